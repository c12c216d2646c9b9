#include "ui/dashboard/pane/process_pane.h"

#include "base/text.h"
#include "output/columns/columns.h"

/* A start time that marks a thread's row, and so sets a main thread apart from its process. */
#define THREAD_MARK (-1.0)

enum {
    NAME_WIDTH = 15,
    DEEPEST_SHOWN = 12,
    INDENT = 2,
    ROWS_AHEAD = 4,  /* below the last one shown, and kept as fresh */
    GIST_CELLS = 20, /* that one process may need in the gist */
};

static bool is_thread(const struct process_row *row)
{
    return row->start_seconds == THREAD_MARK;
}

static bool is_name(const struct column *column)
{
    return column->offset == offsetof(struct process_row, name);
}

static size_t threads_of(const struct process_row *process)
{
    return process->detail && process->detail->threads.count > 1 ? process->detail->threads.count
                                                                 : 0;
}

static struct process_row dress(const struct process_row *process, const struct thread_row *thread)
{
    struct process_row row;

    table_clear_row(&process_table, &row);
    row.pid = thread->tid;
    row.parent_pid = process->pid;
    row.core = thread->core;
    row.name = thread->name;
    row.user = process->user;
    row.state = thread->state;
    row.command = "";
    row.cpu_percent = thread->cpu_percent;
    row.wait_percent = thread->wait_percent;
    row.start_seconds = THREAD_MARK;
    return row;
}

static void add_threads(struct process_pane *pane)
{
    struct listing *listing = &pane->grid.listing;

    pane->thread_rows.count = 0;
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct process_row *process = listing->rows.items[i];

        for (size_t t = 0; t < threads_of(process); t++)
            *array_push(&pane->thread_rows) = dress(process, &process->detail->threads.items[t]);
    }
    for (size_t i = 0; i < pane->thread_rows.count; i++)
        *array_push(&listing->rows) = &pane->thread_rows.items[i];
}

static int parent_in_tree(const struct process_row *row)
{
    return row->parent_pid;
}

static int parent_in_list(const struct process_row *row)
{
    return is_thread(row) ? row->parent_pid : -1;
}

static void widen_names(struct process_pane *pane)
{
    uint32_t depth = 0;

    for (size_t i = 0; i < pane->branches.count; i++)
        if (pane->branches.items[i].depth > depth)
            depth = pane->branches.items[i].depth;

    int *width = &pane->grid.columns[table_column(&process_table, "name") - process_table.columns]
                      .text_width;
    *width = int_max(*width, NAME_WIDTH + INDENT * int_min((int)depth, DEEPEST_SHOWN));
}

static int *find_folded(const struct process_pane *pane, const struct process_row *row)
{
    for (size_t i = 0; i < pane->folded.count && !is_thread(row); i++)
        if (pane->folded.items[i] == row->pid)
            return &pane->folded.items[i];
    return NULL;
}

static void drop_folded(struct process_pane *pane)
{
    const void **rows = pane->grid.listing.rows.items;
    struct branch *branches = pane->branches.items, *fold = NULL;
    size_t kept = 0;

    for (size_t i = 0; i < pane->branches.count; i++) {
        if (fold && branches[i].depth > fold->depth) {
            fold->folded++;
            continue;
        }
        rows[kept] = rows[i];
        branches[kept] = branches[i];
        fold = find_folded(pane, rows[kept]) ? &branches[kept] : NULL;
        kept++;
    }
    pane->grid.listing.rows.count = pane->branches.count = kept;
}

static bool arrange(struct grid *grid)
{
    struct process_pane *pane = (struct process_pane *)grid;

    pane->branches.count = 0;
    if (pane->choice.user || pane->choice.hides_kernel)
        process_choice_narrow(&pane->choice, &grid->listing);
    if (!pane->choice.tree && !pane->choice.threads)
        return false;
    if (pane->choice.threads)
        add_threads(pane);
    grid_sort_all(grid);
    array_reserve(&pane->branches, grid->listing.rows.count);
    pane->branches.count = grid->listing.rows.count;
    process_tree_arrange(&grid->listing, pane->choice.tree ? parent_in_tree : parent_in_list,
                         pane->branches.items);
    if (pane->choice.tree)
        drop_folded(pane);
    widen_names(pane);
    return true;
}

static bool is_blamed(const struct grid *grid, const struct process_row *row)
{
    return frame_blames_process(grid_frame(grid), row->pid);
}

static int rank(const struct grid *grid, const void *any)
{
    const struct process_row *row = any;

    return row->pid < 0 || is_blamed(grid, row) ? 2 : row->watched;
}

/* Where the cell is narrow, the levels nearest the root give way to the name. */
static void draw_branch(struct branch branch, struct area *cell)
{
    const int depth = (int)branch.depth;
    const int levels = int_min(depth, int_max(1, (cell->width - NAME_WIDTH / 2) / INDENT));

    for (int level = depth - levels; level < depth; level++) {
        const bool goes_on = level < BRANCH_DEPTH_LIMIT && (branch.trunks >> level & 1);

        draw_char(area_take_left(cell, INDENT), 0, 0, STYLE_DIM,
                  level + 1 == depth ? (goes_on ? U'├' : U'└') : (goes_on ? U'│' : U' '));
    }
}

static void draw_cell(const struct grid *grid, struct grid_cell cell)
{
    const struct process_pane *pane = (const struct process_pane *)grid;
    const struct process_row *row = cell.row;

    if (is_name(cell.column)) {
        const struct branch branch =
            pane->branches.count > 0 ? pane->branches.items[cell.position] : (struct branch){0};

        draw_branch(branch, &cell.area);
        if (branch.folded > 0)
            area_take_left(&cell.area,
                           draw_format(cell.area, 0, 0, STYLE_ACCENT, "+%u ", branch.folded));
        cell.style = is_thread(row)         ? STYLE_GOOD
                     : is_blamed(grid, row) ? STYLE_BAD
                     : row->watched         ? STYLE_BOLD
                                            : STYLE_PLAIN;
    }
    cells_draw(grid, cell);
}

static void draw_history(const struct grid *grid, struct area cell, const void *any)
{
    const struct process_row *row = any;
    const struct thread_row thread = {.tid = row->pid};

    if (!is_thread(row)) {
        cells_draw_history(grid, cell, row);
        return;
    }

    const struct process_row *owner = frame_find_process(grid_frame(grid), row->parent_pid);
    draw_trail(grid->context, cell,
               (struct trail){
                   {{&process_table, owner}, {&process_detail_table}, {&thread_table, &thread}}});
}

static const struct grid_ops ops = {
    .extras = {HISTORY_EXTRA("SPIKES", "cpuSeconds", 4, draw_history)},
    .draw_cell = draw_cell,
    .arrange = arrange,
    .rank = rank,
    .hides_blank = true,
    .when_empty = "No process matches.",
};

static struct grid *create(struct player *player)
{
    struct process_pane *pane = xcalloc(1, sizeof *pane);

    grid_init(&pane->grid, &process_table, &ops, player);
    return &pane->grid;
}

static void destroy(struct grid *grid)
{
    struct process_pane *pane = (struct process_pane *)grid;

    grid_free(grid);
    array_free(&pane->branches);
    array_free(&pane->thread_rows);
    array_free(&pane->folded);
    free(pane);
}

/* A thread stands for its process. */
static struct pick selected(struct grid *grid)
{
    const struct process_row *row = grid_selected(grid);

    row = row && is_thread(row) ? frame_find_process(grid_frame(grid), row->parent_pid) : row;
    return (struct pick){row ? &process_table : NULL, row};
}

const struct pane_ops process_pane_ops = {create, destroy, .selected = selected};

void process_pane_annotate(const struct grid *grid, struct strbuf *title)
{
    const struct process_pane *pane = (const struct process_pane *)grid;

    if (pane->choice.user)
        strbuf_format(title, " of %s", pane->choice.user);
    strbuf_format(title, "%s%s%s%s", pane->choice.tree ? ", tree" : "",
                  pane->choice.threads ? ", threads" : "",
                  pane->choice.hides_kernel ? ", not the kernel's" : "",
                  grid_frame(grid)->omitted_processes > 0 ? ", idle ones left out" : "");
}

void process_pane_summarise(struct grid *grid, int width, struct strbuf *line)
{
    char cpu[NUMBER_TEXT_SIZE];

    for (size_t i = 0; i < grid_count(grid) && cells_of(strbuf_text(line)) + GIST_CELLS <= width;
         i++) {
        const struct process_row *row = grid_row(grid, i);

        strbuf_format(line, "%s%s %s%s", i ? ", " : "", row->name ? row->name : "?",
                      row->awaited ? "down" : number_fixed(cpu, row->cpu_percent, 0, 4),
                      isnan(row->cpu_percent) ? "" : "%");
    }
}

void process_pane_choose(struct process_pane *pane, struct process_choice choice)
{
    for (size_t i = 0; i < process_table.column_count; i++) {
        const enum column_choice named = process_choice_of(&choice, &process_table.columns[i]);

        pane->grid.columns[i].text_width = 0;
        if (named != CHOICE_USUAL)
            pane->grid.columns[i].choice = named;
    }
    if (choice.user != pane->user)
        text_copy(pane->user, sizeof pane->user, choice.user);
    pane->choice = choice;
    pane->choice.user = pane->user[0] ? pane->user : NULL;
    pane->choice.columns = NULL;
    pane->grid.stale = true;
}

void process_pane_fold(struct process_pane *pane)
{
    const struct process_row *row = selected(&pane->grid).row;
    int *folded = row ? find_folded(pane, row) : NULL;

    if (folded)
        *folded = pane->folded.items[--pane->folded.count];
    else if (row)
        *array_push(&pane->folded) = row->pid;
    if (row)
        grid_select(&pane->grid, row);
}

void process_pane_fold_all(struct process_pane *pane)
{
    const size_t count = pane->folded.count > 0 ? 0 : grid_count(&pane->grid);

    pane->folded.count = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        const struct process_row *row = grid_row(&pane->grid, i);
        const uint32_t depth = pane->branches.items[i].depth;

        if (pane->branches.items[i + 1].depth > depth && (depth == 1 || row->is_kernel_thread))
            *array_push(&pane->folded) = row->pid;
    }
    pane->grid.stale = true;
}

/*
 * In the order of CPU, any frame may bring other rows into view. In another order a row comes when
 * it has just been read, or from just below.
 */
static size_t busiest_to_come(struct process_pane *pane)
{
    struct grid *grid = &pane->grid;

    if (grid_count(grid) <= grid->height ||
        grid_sort_column(grid)->offset != offsetof(struct process_row, cpu_percent))
        return 0;
    return grid->filter[0] || grid->ordering.reversed || pane->choice.tree || pane->choice.user
               ? SIZE_MAX
               : grid->top + grid->height;
}

void process_pane_attend(struct process_pane *pane, struct attention *attention)
{
    struct grid *grid = &pane->grid;
    int previous = 0;

    attention->threads = pane->choice.threads;
    attention->disk_rates = false;
    for (size_t i = 0; i < process_table.column_count; i++)
        attention->disk_rates |= process_column_is_disk_rate(&process_table.columns[i]) &&
                                 grid_shows(grid, &process_table.columns[i]);
    attention->is_partial = true;
    attention->busiest = busiest_to_come(pane);
    attention->visible_pids.count = 0;

    const size_t ahead = attention->busiest > 0 || attention->threads ? 0 : ROWS_AHEAD;
    for (size_t i = grid->top; i < grid->top + grid->height + ahead && i < grid_count(grid); i++) {
        const struct process_row *row = grid_row(grid, i);
        const int pid = is_thread(row) ? row->parent_pid : row->pid;

        if (pid > 0 && pid != previous)
            *array_push(&attention->visible_pids) = previous = pid;
    }
}
