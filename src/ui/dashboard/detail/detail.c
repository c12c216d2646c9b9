#include "ui/dashboard/detail/detail.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "ui/dashboard/detail/detail_state.h"
#include "ui/dashboard/detail/late_cycles.h"
#include "ui/dashboard/findings.h"
#include "ui/dashboard/header.h"
#include "ui/dashboard/identity.h"

enum {
    TALLEST_PLOT = 13, /* lines, with its title */
    FEWEST_ROWS = 4,
    ROOMY_MESSAGE = 20,     /* lines; with fewer, a message gives up none for unasked plots */
    SUBSCRIBERS_WIDTH = 48, /* beside a message, on a screen of at least three times that */
};

static int draw_facts(const struct detail *detail, struct area area)
{
    const struct frame *frame = detail->view.player->frame;
    const struct detail_kind *kind = detail->kind;
    struct facts facts = {area};

    if (!detail->row) {
        facts_begin(&facts, kind->noun);
        facts_add(&facts, "", STYLE_WARNING, "%s",
                  kind->table == &process_table && frame->omitted_processes > 0
                      ? "idle or not running at this moment"
                      : "not there at this moment");
    } else if (kind->describe) {
        kind->describe(&facts, frame, detail->row);
    } else {
        facts_begin(&facts, kind->noun);
        facts_add_row(&facts, kind->table, detail->row, NULL);
    }
    return facts_height(&facts);
}

/* A table that is empty takes no room, unless it has something to say about that. */
static bool has_table(const struct detail *detail)
{
    return detail->kind->inner && (detail->message || detail->inner.grid.rows.count > 0 ||
                                   detail->inner.grid.ops->when_empty);
}

/* The inner table comes first, but leaves a plot room unless that would take its last rows. */
static int plot_height(const struct detail *detail, int height)
{
    /* Opening a field must not move the plots. */
    const size_t count = detail->focus == ON_MESSAGE ? SIZE_MAX : detail->inner.grid.rows.count;

    if (!has_table(detail))
        return height;
    if (detail->focus == ON_MESSAGE && !message_tree_plotted(detail->message, 0) &&
        height < ROOMY_MESSAGE)
        return 0;

    const int rows = count < (size_t)height ? int_max(1, (int)count) : height;
    const int plot =
        int_clamp(height - GRID_CHROME - rows, int_max(LOWEST_PLOT, height / 4), TALLEST_PLOT);
    return height - plot >= GRID_CHROME + int_min(rows, FEWEST_ROWS) ? plot : 0;
}

static void draw_tables(struct detail *detail, struct area area)
{
    const bool has_both = detail->message && area.width >= 3 * SUBSCRIBERS_WIDTH;

    if (has_both || detail->focus != ON_MESSAGE)
        grid_draw_titled(&detail->inner.grid,
                         has_both ? area_take_right(&area, SUBSCRIBERS_WIDTH) : area,
                         detail->kind->inner->title, detail->focus == ON_INNER);
    area_take_right(&area, has_both);
    if (has_both || detail->focus == ON_MESSAGE)
        message_tree_draw(detail->message, area, detail->focus == ON_MESSAGE);
}

static void draw(struct view *view, struct area area)
{
    struct detail *detail = detail_of(view);
    const struct detail_kind *kind = detail->kind;

    area = header_draw(view->player, area);
    if (area.height == 0)
        return;

    const struct area rule = area_take_top(&area, 1);
    draw_format(rule, draw_rule(rule, STYLE_ACCENT, kind->noun), 0, STYLE_ACCENT, "%s%s",
                detail->name ? detail->name : "", detail->name ? " " : "");
    area_take_top(&area, findings_draw_about(view->player->frame, detail->name, detail->pid,
                                             area_part(area, 0, 0, area.width, area.height / 6)));
    area_take_top(&area, draw_facts(detail, area_part(area, 0, 0, area.width, area.height / 2)));
    if (detail->cycles.rows.count > 0)
        grid_draw_titled(&detail->cycles,
                         area_take_top(&area, GRID_CHROME + (int)size_min(detail->cycles.rows.count,
                                                                          (size_t)area.height / 2)),
                         "Worst cycles of the last minute", detail->focus == ON_CYCLES);

    const int height = plot_height(detail, area.height);
    if (height > 1)
        detail_draw_plots(detail, area_take_top(&area, height));
    if (has_table(detail))
        draw_tables(detail, area);
}

static struct message_tree *message_of(struct view *view)
{
    return ((struct detail *)view)->message;
}

static void wait_for_message(struct view *view, struct waitset *set)
{
    if (message_of(view))
        message_tree_wait(message_of(view), set);
}

static bool wake(struct view *view, const struct waitset *set)
{
    (void)set;
    return message_of(view) && message_tree_wake(message_of(view));
}

static void destroy(struct view *view)
{
    struct detail *detail = (struct detail *)view;
    struct attention *attention = session_attention(view->player->session);

    if (attention && detail->pid > 0)
        attention->opened_pid = detail->previous_pid;
    if (detail->message)
        message_tree_close(detail->message);
    grid_free(&detail->inner.grid);
    grid_free(&detail->cycles);
    frame_release(detail->frame);
    arena_free(&detail->arena);
    free(detail);
}

static void attend(struct detail *detail)
{
    struct attention *attention = session_attention(detail->view.player->session);

    if (!attention || detail->pid <= 0)
        return;
    detail->previous_pid = attention->opened_pid;
    attention->opened_pid = detail->pid;
    player_hurry(detail->view.player);
}

void detail_open(struct view *view, const struct table *table, const void *row)
{
    static const struct view_ops ops = {.keymaps = {&detail_keymap, &player_keymap},
                                        draw,
                                        detail_grid,
                                        wait_for_message,
                                        wake,
                                        .destroy = destroy};
    struct detail *detail = xcalloc(1, sizeof *detail);

    detail->view = (struct view){&ops, view->player};
    detail->open = detail_open;
    detail->kind = detail_kind_of(table, &detail->arena);
    detail->identity = row ? row_copy_identity(table, row, &detail->arena) : NULL;
    detail->name = arena_strdup(&detail->arena, table_text(table, row, "name"));
    detail->pid = row && table == &process_table ? ((const struct process_row *)row)->pid : 0;
    detail->inner.trail = (struct trail){{{table, detail->identity}}};
    grid_init(&detail->inner.grid, detail->kind->inner, detail->kind->inner_ops, view->player);
    grid_init(&detail->cycles, &late_cycle_table, &late_cycle_ops, detail->name);
    if (table == &service_table && detail->name)
        detail->message = message_tree_open(view->player, row, &detail->no_message);
    detail->focus = detail->message ? ON_MESSAGE : ON_INNER;
    attend(detail);
    view_open(view, &detail->view);
}

void detail_open_subject(struct view *view, const char *subject, const char *source, int pid)
{
    static const struct table *const tables[] = {&stage_table, &service_table, &buffer_table,
                                                 &hop_table,   &latency_table, &source_table};
    const struct frame *frame = view->player->frame;
    const void *row = NULL;

    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        row = frame_find_named(frame, tables[i], subject, source);
        if (row) {
            detail_open(view, tables[i], row);
            return;
        }
    }
    row = pid > 0 ? frame_find_process(frame, pid) : NULL;
    row = row ? row : frame_find_named(frame, &process_table, subject, NULL);
    detail_open(view, row ? &process_table : &system_table, row);
}
