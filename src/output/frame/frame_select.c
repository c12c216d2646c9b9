#include "output/frame/frame_select.h"

#include "output/columns/columns.h"
#include "output/frame/frame_copy.h"
#include "output/table/listing.h"

static const struct table *const selectable[] = {&process_table, &service_table, &stage_table,
                                                 &buffer_table,  &latency_table, &field_table,
                                                 &group_table};

bool selection_can_sort_by(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(selectable); i++)
        if (table_guess_column(selectable[i], name))
            return true;
    return false;
}

static void select_rows(struct frame *frame, const struct table *table,
                        const struct selection *selection)
{
    const struct column *order =
        selection->sort ? table_guess_column(table, selection->sort) : NULL;
    struct listing listing = {0};

    listing_fill(&listing, table, frame_rows(frame, table), selection->filter);
    if (table == &process_table)
        process_choice_narrow(&selection->processes, &listing);
    if (order || !selection->keep_order)
        listing_sort(&listing, (struct ordering){order});

    char *items = arena_alloc(&frame->arena, listing.rows.count * table->row_size);
    for (size_t i = 0; i < listing.rows.count; i++)
        memcpy(items + i * table->row_size, listing.rows.items[i], table->row_size);

    const struct rows rows = {items, listing.rows.count, listing.rows.count};
    memcpy((char *)frame + table_column(&frame_table, table->key)->offset, &rows, sizeof rows);
    listing_free(&listing);
}

struct frame *frame_select(const struct frame *frame, const struct selection *selection)
{
    struct frame *selected = selection->busiest == SIZE_MAX
                                 ? frame_borrow(frame)
                                 : frame_clone_thinned(frame, selection->busiest, NULL);

    for (size_t i = 0; i < COUNT_OF(selectable); i++)
        select_rows(selected, selectable[i], selection);
    return selected;
}
