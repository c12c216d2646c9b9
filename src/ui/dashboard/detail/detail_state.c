#include "ui/dashboard/detail/detail_state.h"

#include "output/columns/columns.h"
#include "ui/dashboard/identity.h"

static const void *find_row(const struct detail *detail, const struct frame *frame)
{
    const struct table *table = detail->kind->table;
    struct row_search search = {.patience = SIZE_MAX};

    if (table == &system_table)
        return frame->system;
    if (table == &process_table && detail->pid <= 0) /* it is down, and only its name is known */
        return frame_find_named(frame, table, detail->name, NULL);
    return rows_find(table, frame_rows(frame, table), detail->identity, &search);
}

/* The first cycles to come take the focus, since they are what a stage is opened for. */
static void take_cycles(struct detail *detail, const struct stage_row *stage)
{
    const struct rows cycles = stage ? ROWS_OF(stage->late_cycles) : (struct rows){0};

    if ((cycles.count > 0) != (detail->cycles.rows.count > 0))
        detail->focus = cycles.count > 0 ? ON_CYCLES : ON_INNER;
    grid_set_rows(&detail->cycles, cycles);
}

static struct rows inner_rows(const struct detail *detail)
{
    const struct table *table = detail->kind->table;
    const void *row = detail->row;

    if (row && table == &process_table) {
        table = &process_detail_table;
        row = ((const struct process_row *)row)->detail;
    }
    return row ? column_rows(table_column(table, detail->kind->inner->key), row) : (struct rows){0};
}

/* Frames share the trackers of a large endpoint, which then need not be listed again. */
static void take_inner_rows(struct detail *detail)
{
    struct grid *grid = &detail->inner.grid;
    const struct rows rows = inner_rows(detail);

    if (rows.items != grid->rows.items || rows.count != grid->rows.count)
        grid_set_rows(grid, rows);
}

struct detail *detail_of(struct view *view)
{
    struct detail *detail = (struct detail *)view;
    const struct frame *before = detail->frame;

    if (before == view->player->frame)
        return detail;
    detail->frame = frame_hold(view->player->frame);
    detail->row = find_row(detail, detail->frame);
    if (detail->kind->inner)
        take_inner_rows(detail);
    if (detail->kind->table == &stage_table)
        take_cycles(detail, detail->row);
    frame_release(before);
    return detail;
}

struct grid *detail_grid(struct view *view)
{
    struct detail *detail = detail_of(view);

    if (detail->focus == ON_MESSAGE)
        return message_tree_grid(detail->message);
    if (detail->focus == ON_CYCLES)
        return &detail->cycles;
    return detail->kind->inner ? &detail->inner.grid : NULL;
}
