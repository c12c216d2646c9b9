#include "ui/dashboard/process_pane.h"

#include "output/columns/columns.h"

/* A start time that marks a thread's row, and so sets a main thread apart from its process. */
#define THREAD_MARK (-1.0)

enum {
    NAME_WIDTH = 15,
    DEEPEST_SHOWN = 12,
    INDENT = 2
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

    int *width =
        &pane->grid.text_widths[table_column(&process_table, "name") - process_table.columns];
    *width = int_max(*width, NAME_WIDTH + INDENT * int_min((int)depth, DEEPEST_SHOWN));
}

static bool arrange(struct grid *grid)
{
    struct process_pane *pane = (struct process_pane *)grid;

    pane->branches.count = 0;
    if (!pane->tree && !pane->threads)
        return false;
    if (pane->threads)
        add_threads(pane);
    listing_sort(&grid->listing, grid->ordering);
    array_reserve(&pane->branches, grid->listing.rows.count);
    pane->branches.count = grid->listing.rows.count;
    process_tree_arrange(&grid->listing, pane->tree ? parent_in_tree : parent_in_list,
                         pane->branches.items);
    widen_names(pane);
    return true;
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
        if (pane->branches.count > 0)
            draw_branch(pane->branches.items[cell.position], &cell.area);
        cell.style = is_thread(row) ? STYLE_GOOD : row->watched ? STYLE_BOLD : STYLE_PLAIN;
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
                   {{&process_table, owner}, {&process_detail_table}, {&thread_table, &thread}}},
               0);
}

static const struct grid_ops ops = {
    .extras = {HISTORY_EXTRA("CPU", "core", 3, draw_history)},
    .draw_cell = draw_cell,
    .arrange = arrange,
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
    free(pane);
}

/* A thread stands for its process. */
static const void *selected(struct grid *grid)
{
    const struct process_row *row = grid_selected(grid);

    return row && is_thread(row) ? frame_find_process(grid_frame(grid), row->parent_pid) : row;
}

const struct pane_ops process_pane_ops = {create, destroy, .selected = selected};

void process_pane_annotate(const struct grid *grid, struct strbuf *title)
{
    const struct process_pane *pane = (const struct process_pane *)grid;

    strbuf_format(title, "%s%s%s", pane->tree ? ", tree" : "", pane->threads ? ", threads" : "",
                  grid_frame(grid)->omitted_processes > 0 ? ", idle ones left out" : "");
}

void process_pane_set_shape(struct process_pane *pane, bool tree, bool threads)
{
    pane->tree = tree;
    pane->threads = threads;
    pane->grid.stale = true;
    memset(pane->grid.text_widths, 0, sizeof pane->grid.text_widths);
}

void process_pane_attend(struct process_pane *pane, struct attention *attention)
{
    struct grid *grid = &pane->grid;
    int previous = 0;

    attention->threads = pane->threads;
    attention->visible_pids.count = 0;
    for (size_t i = grid->top; i < grid->top + grid->height && i < grid_count(grid); i++) {
        const struct process_row *row = grid_row(grid, i);
        const int pid = is_thread(row) ? row->parent_pid : row->pid;

        if (pid > 0 && pid != previous)
            *array_push(&attention->visible_pids) = previous = pid;
    }
}
