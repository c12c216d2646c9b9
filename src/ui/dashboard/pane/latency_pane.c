#include "ui/dashboard/pane/latency_pane.h"

#include <stdio.h>

#include "base/text.h"
#include "output/columns/columns.h"
#include "ui/dashboard/labels.h"

enum {
    BUSIEST = 6,     /* processes whose waits are shown */
    CANDIDATES = 16, /* the busiest of this frame, of which those of the window are chosen */
    DISK_LIMIT = 8,
    FRAME_LIMIT = 120,
    DURATION_CELLS = 6,
    OLD_MS = 3000, /* from which the age of the samples is worth a column */
};

enum rank {
    RANK_BLANK, /* no samples, or only zeros */
    RANK_MACHINE,
    RANK_REPEAT, /* another pane has the same figures */
    RANK_WATCHED,
    RANK_SOURCE,
    RANK_TROUBLE,
};

struct latency_line {
    struct latency_row row;
    enum rank rank;
    struct trail trail; /* its first step is what Enter opens */
    int importance;     /* within its rank */
};

struct latency_pane {
    struct grid grid;
    struct table table;
    ARRAY(struct latency_line) lines;
    struct arena arena;
    size_t source_hint;
    bool is_zoomed, has_old_samples;
};

static bool is_repeat(const struct frame *frame, const char *name, struct arena *arena)
{
    const char *suffix = ".interval";

    for (size_t i = 0; i < frame->hops.count; i++)
        if (text_equal(frame->hops.items[i].name, name))
            return true;
    return name && text_ends_with(name, suffix) &&
           frame_find_service(frame, arena_strndup(arena, name, strlen(name) - strlen(suffix)));
}

/* What comes before the last dot: a service or a stage, if it is of either. */
static const char *owner_of(const char *name, struct arena *arena)
{
    const char *dot = name ? strrchr(name, '.') : NULL;

    return dot ? arena_strndup(arena, name, (size_t)(dot - name)) : NULL;
}

static void add_own_row(struct latency_pane *pane, const struct latency_row *row)
{
    const struct frame *frame = grid_frame(&pane->grid);
    const char *owner = owner_of(row->name, &pane->arena);
    const struct service_row *service = owner ? frame_find_service(frame, owner) : NULL;
    const bool is_blank = row->count == 0 || row->max_ms == 0;
    struct latency_line line = {
        *row, is_blank ? RANK_BLANK : RANK_SOURCE, {{{&latency_table, row}}}};

    if (is_repeat(frame, row->name, &pane->arena))
        line.rank = RANK_REPEAT;
    else if (frame_blame_of(frame, row->name, row->source) == BLAME_CAUSE ||
             frame_blame_of(frame, owner, row->source) == BLAME_CAUSE)
        line.rank = RANK_TROUBLE;
    line.importance =
        service ? int_clamp(service->importance, 0, IMPORTANCE_LIMIT - 2) : IMPORTANCE_LIMIT - 1;
    line.row.name = metric_label(
        row->name, frame_source_type(frame, row->source, &pane->source_hint), &pane->arena);
    pane->has_old_samples |= row->age_ms > OLD_MS && line.rank != RANK_REPEAT;
    *array_push(&pane->lines) = line;
}

/* Of the figure in each frame of the window. */
static struct distribution measure(struct player *player, const struct trail *trail, size_t frames)
{
    double values[FRAME_LIMIT];
    struct tally tally = {0};

    history_read(&player->history, trail, values, frames);
    for (size_t i = 0; i < frames; i++)
        if (isfinite(values[i]))
            tally_add(&tally, values[i]);
    return tally_finish(&tally);
}

/* The kernel gives only totals, so each sample is one frame's mean, and the row an estimate. */
static void add_machine_row(struct latency_pane *pane, struct latency_line line, size_t frames)
{
    const struct distribution seen = measure(pane->grid.context, &line.trail, frames);

    line.row = latency_row_of(line.row.name, line.row.source, &seen);
    line.row.age_ms = NAN;
    line.row.estimate = true;
    if (seen.count > 0)
        *array_push(&pane->lines) = line;
}

struct candidate {
    const struct process_row *process;
    double load;
};

/* Keeps the list in order, the heaviest first. */
static void nominate(struct candidate list[CANDIDATES], struct candidate candidate)
{
    size_t at = CANDIDATES;

    for (; at > 0 && list[at - 1].load < candidate.load; at--)
        if (at < CANDIDATES)
            list[at] = list[at - 1];
    if (at < CANDIDATES)
        list[at] = candidate;
}

static const char *name_of_wait(const struct candidate *list, const struct process_row *process,
                                struct arena *arena)
{
    const char *name = process->name ? process->name : "?";

    for (size_t i = 0; i < BUSIEST && list[i].process; i++)
        if (list[i].process != process && text_equal(list[i].process->name, process->name))
            return arena_format(arena, "core wait: %s %d", name, process->pid);
    return arena_format(arena, "core wait: %s", name);
}

static bool is_a_stage(const struct frame *frame, int pid)
{
    for (size_t i = 0; i < frame->stages.count; i++)
        if (frame->stages.items[i].pid == pid)
            return true;
    return false;
}

/* Beside a watched pipeline, only its own processes count. */
static void add_waits(struct latency_pane *pane, const struct frame *frame, size_t frames)
{
    const double watched_bonus = 1e6;
    const bool has_subject = frame_has_subject(frame);
    struct candidate now[CANDIDATES] = {0}, lately[CANDIDATES] = {0};

    for (size_t i = 0; i < frame->processes.count; i++) {
        const struct process_row *process = &frame->processes.items[i];

        if (process->watched ||
            (process->cpu_percent > 0 && (!has_subject || is_a_stage(frame, process->pid))))
            nominate(now, (struct candidate){process, fmax(process->cpu_percent, 0) +
                                                          watched_bonus * process->watched});
    }
    for (size_t i = 0; i < CANDIDATES && now[i].process; i++) {
        const struct trail cpu = {{{&process_table, now[i].process}},
                                  table_spark_column(&process_table)};
        const struct distribution seen = measure(pane->grid.context, &cpu, frames);

        nominate(lately,
                 (struct candidate){now[i].process, fmax(seen.mean * (double)seen.count, 0) +
                                                        watched_bonus * now[i].process->watched});
    }
    for (size_t i = 0; i < BUSIEST && lately[i].process; i++) {
        const struct process_row *process = lately[i].process;
        const struct latency_line line = {
            {name_of_wait(lately, process, &pane->arena),
             arena_format(&pane->arena, "pid %d", process->pid)},
            process->watched ? RANK_WATCHED : RANK_MACHINE,
            {{{&process_table, process}}, table_column(&process_table, "waitPerRunMs")}};

        add_machine_row(pane, line, frames);
    }
}

static void add_disks(struct latency_pane *pane, const struct system_row *system, size_t frames)
{
    for (size_t i = 0; i < system->disks.count && i < DISK_LIMIT; i++) {
        const struct disk_row *disk = &system->disks.items[i];
        const struct latency_line line = {
            {arena_format(&pane->arena, "disk request: %s", disk->name ? disk->name : "?"),
             SOURCE_PROC},
            RANK_MACHINE,
            {{{&system_table}, {&disk_table, disk}}, table_column(&disk_table, "latencyMs")}};

        add_machine_row(pane, line, frames);
    }
}

static size_t frames_in_window(const struct history *history, double seconds)
{
    size_t frames = 1;

    while (frames < FRAME_LIMIT && frames <= history->index &&
           history_span(history, frames + 1) < seconds)
        frames++;
    return frames;
}

static bool is_listed(const struct latency_pane *pane, const struct latency_line *line)
{
    return pane->is_zoomed || pane->grid.filter[0] || line->rank != RANK_REPEAT;
}

static size_t take_frame(struct grid *grid, int width)
{
    struct latency_pane *pane = (struct latency_pane *)grid;
    const struct player *player = grid->context;
    const struct frame *frame = player->frame;
    const size_t frames = frames_in_window(&player->history, frame->window_seconds);
    size_t listed = 0;

    (void)width;
    arena_free(&pane->arena);
    pane->lines.count = 0;
    pane->has_old_samples = false;
    for (size_t i = 0; i < frame->latencies.count; i++)
        add_own_row(pane, &frame->latencies.items[i]);
    if (frame->system && frame_is_about_machine(frame)) {
        add_waits(pane, frame, frames);
        add_disks(pane, frame->system, frames);
    }
    grid_set_rows(grid, ROWS_OF(pane->lines));
    for (size_t i = 0; i < pane->lines.count; i++)
        listed += is_listed(pane, &pane->lines.items[i]);
    return listed;
}

static bool arrange(struct grid *grid)
{
    size_t kept = 0;

    for (size_t i = 0; i < grid->listing.rows.count; i++)
        if (is_listed((const struct latency_pane *)grid, grid->listing.rows.items[i]))
            grid->listing.rows.items[kept++] = grid->listing.rows.items[i];
    grid->listing.rows.count = kept;
    return false;
}

static int rank(const struct grid *grid, const void *row)
{
    const struct latency_line *line = row;

    (void)grid;
    return IMPORTANCE_LIMIT * (int)line->rank + line->importance;
}

static bool hides(const struct grid *grid, const struct column *column)
{
    if (column->offset == offsetof(struct latency_row, age_ms))
        return !((const struct latency_pane *)grid)->has_old_samples;
    return column->offset == offsetof(struct latency_row, estimate) ||
           cells_hide_source(grid, column);
}

/* An estimate has a ~ before it, in place of a decimal. */
static const char *format_duration(char text[FILL_TEXT_SIZE], double ms, bool is_estimate)
{
    char number[NUMBER_TEXT_SIZE];

    is_estimate &= isfinite(ms);
    snprintf(text, FILL_TEXT_SIZE, "%s%s", is_estimate ? "~" : "",
             number_duration(number, ms, DURATION_CELLS - (size_t)is_estimate));
    return text;
}

static void draw_cell(const struct grid *grid, struct grid_cell cell)
{
    const struct latency_line *line = cell.row;
    const bool is_own = line->trail.steps[0].table == &latency_table;
    char text[FILL_TEXT_SIZE];

    if (cell.column->decimals > 0)
        cell.text = format_duration(text, column_number(cell.column, cell.row), line->row.estimate);
    if (cell.column == latency_table.columns && line->rank == RANK_TROUBLE)
        cell.style = STYLE_WARNING;
    draw_frame_cell(grid->context, cell, &latency_table, cell.column,
                    is_own ? line->trail.steps[0].row : cell.row);
}

static void draw_history(const struct grid *grid, struct area cell, const void *row)
{
    draw_trail(grid->context, cell, ((const struct latency_line *)row)->trail);
}

static struct grid *create(struct player *player)
{
    static const struct grid_ops ops = {.extras = {HISTORY_EXTRA("SPIKES", NULL, 2, draw_history)},
                                        hides,
                                        draw_cell,
                                        arrange,
                                        rank,
                                        .hides_blank = true,
                                        .when_empty = "Nothing is timed just now."};
    struct latency_pane *pane = xmalloc(sizeof *pane);

    *pane = (struct latency_pane){.table = latency_table};
    pane->table.row_size = sizeof(struct latency_line);
    grid_init(&pane->grid, &pane->table, &ops, player);
    return &pane->grid;
}

static void destroy(struct grid *grid)
{
    struct latency_pane *pane = (struct latency_pane *)grid;

    grid_free(grid);
    array_free(&pane->lines);
    arena_free(&pane->arena);
    free(pane);
}

static void fit(struct grid *grid, size_t lines, bool zoomed)
{
    struct latency_pane *pane = (struct latency_pane *)grid;

    (void)lines;
    grid->stale |= zoomed != pane->is_zoomed;
    pane->is_zoomed = zoomed;
}

static struct pick selected(struct grid *grid)
{
    const struct latency_line *line = grid_selected(grid);

    return line ? (struct pick){line->trail.steps[0].table, line->trail.steps[0].row}
                : (struct pick){0};
}

const struct pane_ops latency_pane_ops = {create, destroy, take_frame, fit, selected};

void latency_pane_annotate(const struct grid *grid, struct strbuf *title)
{
    const double window = grid_frame(grid)->window_seconds;
    char text[NUMBER_TEXT_SIZE];

    if (window > 0)
        strbuf_format(title, ", last %s s", number_fixed(text, window, window < 1, 4));
}

void latency_pane_summarise(struct grid *grid, int width, struct strbuf *line)
{
    const struct latency_row *first = grid_count(grid) ? grid_row(grid, 0) : NULL;
    char text[FILL_TEXT_SIZE];

    if (first)
        strbuf_format(line, "%s p99 %s", first->name ? first->name : "",
                      format_duration(text, first->p99_ms, first->estimate));
    if (grid_count(grid) > 1 && cells_of(strbuf_text(line)) + cells_of(", and 99 more") <= width)
        strbuf_format(line, ", and %zu more", grid_count(grid) - 1);
}
