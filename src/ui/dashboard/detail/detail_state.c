#include "ui/dashboard/detail/detail_state.h"

#include "output/columns/columns.h"
#include "ui/dashboard/identity.h"

static const void *find_row(const struct detail *detail, const struct frame *frame)
{
    const struct table *table = detail->kind->table;
    size_t hint = 0;

    if (table == &system_table)
        return frame->system;
    if (table == &process_table && detail->pid <= 0) /* it is down, and only its name is known */
        return frame_find_named(frame, table, detail->name, NULL);
    return rows_find(table, frame_rows(frame, table), detail->identity, &hint);
}

/* The first cycles to come take the focus, since they are what a stage is opened for. */
static void take_cycles(struct detail *detail, const struct stage_row *stage)
{
    const struct rows cycles = stage ? ROWS_OF(stage->late_cycles) : (struct rows){0};

    if ((cycles.count > 0) != (detail->cycles.rows.count > 0))
        detail->focus = cycles.count > 0 ? ON_CYCLES : ON_INNER;
    grid_set_rows(&detail->cycles, cycles);
}

struct detail *detail_of(struct view *view)
{
    struct detail *detail = (struct detail *)view;

    if (detail->revision == view->player->revision)
        return detail;
    detail->revision = view->player->revision;
    detail->row = find_row(detail, view->player->frame);
    if (detail->kind->inner)
        grid_set_rows(&detail->inner.grid,
                      detail->row ? detail->kind->inner_rows(detail->row) : (struct rows){0});
    if (detail->kind->table == &stage_table)
        take_cycles(detail, detail->row);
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
