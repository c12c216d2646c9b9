#include "../support/screen.h"
#include "../support/support.h"

#include <locale.h>

#include "output/columns/columns.h"
#include "ui/dashboard/pane/process_tree.h"
#include "ui/widget/grid.h"
#include "ui/widget/pane_layout.h"

static struct process_row process(int pid, const char *name, double cpu, double rss)
{
    struct process_row row;

    table_clear_row(&process_table, &row);
    row.pid = pid;
    row.name = name;
    row.cpu_percent = cpu;
    row.rss_mib = rss;
    return row;
}

static int pid_of(const void *row)
{
    return ((const struct process_row *)row)->pid;
}

static struct strbuf picture_of(struct grid *grid, int width, int height)
{
    struct canvas canvas = {0};
    struct strbuf text = {0};

    grid_draw(grid, canvas_reset(&canvas, width, height), true);
    canvas_write_text(&canvas, &text);
    canvas_free(&canvas);
    return text;
}

static void any_position_is_as_a_full_sort_would_have_it(void **state)
{
    static struct process_row rows[700];
    uint64_t seed = 7;
    struct listing expected = {0};
    struct grid grid;

    (void)state;
    grid_init(&grid, &process_table, NULL, NULL);
    for (int round = 0; round < 30; round++) {
        const struct rows all = {rows, 1 + random_below(&seed, COUNT_OF(rows))};

        for (size_t i = 0; i < all.count; i++)
            rows[i] = process((int)(i * 7919 % 1009), round % 2 ? "a" : "b",
                              random_below(&seed, 9) ? (double)random_below(&seed, 4) : NAN,
                              random_fraction(&seed));
        rows[0].state = "down";
        grid_set_rows(&grid, all);
        grid_sort_by(&grid, &process_table.columns[random_below(&seed, 7)]);
        grid.ordering.reversed = random_below(&seed, 2);
        listing_fill(&expected, &process_table, all, NULL);
        listing_sort(&expected, grid.ordering);
        for (int probe = 0; probe < 8; probe++) {
            const size_t position = random_below(&seed, all.count);

            assert_ptr_equal(grid_row(&grid, position), expected.rows.items[position]);
        }
    }
    listing_free(&expected);
    grid_free(&grid);
}

static void the_selection_stays_with_its_item_through_a_resort(void **state)
{
    struct process_row rows[] = {process(1, "a", 30, 1), process(2, "b", 20, 2),
                                 process(3, "c", 10, 3)};
    struct grid grid;

    (void)state;
    grid_init(&grid, &process_table, NULL, NULL);
    grid_set_rows(&grid, (struct rows){rows, 3});
    grid_move(&grid, 1);
    rows[1].cpu_percent = 0;
    grid_set_rows(&grid, (struct rows){rows, 3});
    assert_int_equal(pid_of(grid_selected(&grid)), 2);
    assert_int_equal(grid.cursor, 2);

    grid_set_rows(&grid, (struct rows){rows, 1});
    assert_int_equal(pid_of(grid_selected(&grid)), 1);
    grid_set_rows(&grid, (struct rows){rows, 3});
    assert_int_equal(pid_of(grid_selected(&grid)), 2);
    grid_free(&grid);
}

static void wide_names_and_large_numbers_keep_the_columns_in_line(void **state)
{
    const struct process_row rows[] = {process(4194304, "日本語の名前", 1495.2, 2048),
                                       process(7, "sh", 0.5, 1)};
    struct grid grid;

    (void)state;
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        skip();
    grid_init(&grid, &process_table, NULL, NULL);
    grid_set_rows(&grid, (struct rows){rows, 2});

    struct strbuf text = picture_of(&grid, 34, 3);
    assert_string_equal(text.data, "     PID NAME          CPU%▼  RSS\n"
                                   " 4194304 日本語の名前  1495  2.0G\n"
                                   "       7 sh             0.5  1.0M\n");
    strbuf_free(&text);
    grid_free(&grid);
}

static void the_sorted_column_is_shown_however_unimportant(void **state)
{
    const struct process_row rows[] = {process(7, "sh", 0.5, 1)};
    struct grid grid;

    (void)state;
    grid_init(&grid, &process_table, NULL, NULL);
    grid_set_rows(&grid, (struct rows){rows, 1});
    grid_sort_by(&grid, table_column(&process_table, "threads"));

    struct strbuf text = picture_of(&grid, 30, 2);
    assert_contains(text.data, "THR");
    strbuf_free(&text);
    grid_free(&grid);
}

static int parent_of(const struct process_row *row)
{
    return row->parent_pid;
}

static void a_tree_survives_hidden_parents_and_cycles(void **state)
{
    static const int families[][2] = {{5, 2}, {2, 99}, {8, 9}, {9, 8}, {6, 2}, {7, 5}};
    static const int pids[] = {2, 5, 7, 6, 8, 9};
    static const uint32_t depths[] = {0, 1, 2, 1, 0, 0};
    struct process_row rows[COUNT_OF(families)];
    struct branch branches[COUNT_OF(families)];
    struct listing listing = {0};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        rows[i] = (struct process_row){.pid = families[i][0], .parent_pid = families[i][1]};
    listing_fill(&listing, &process_table, (struct rows){rows, COUNT_OF(rows)}, NULL);
    process_tree_arrange(&listing, parent_of, branches);
    assert_int_equal(listing.rows.count, COUNT_OF(rows));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_int_equal(pid_of(listing.rows.items[i]), pids[i]);
        assert_int_equal(branches[i].depth, depths[i]);
    }
    listing_free(&listing);
}

static void panes_fill_any_height_and_the_focus_is_never_squeezed_out(void **state)
{
    (void)state;
    for (int height = 1; height < 80; height++) {
        struct pane_claim claims[] = {{1, 1, 1}, {1000, 4, 5}, {30, 4, 4}, {7, 7, 4}};
        int sum = 0;

        pane_layout_share(claims, COUNT_OF(claims), 3, height);
        for (size_t i = 0; i < COUNT_OF(claims); i++)
            sum += claims[i].height;
        assert_int_equal(claims[3].height, int_min(height, 7));
        assert_in_range(sum, height < 16 ? int_min(height, 7) : height, height);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_position_is_as_a_full_sort_would_have_it),
        cmocka_unit_test(the_selection_stays_with_its_item_through_a_resort),
        cmocka_unit_test(wide_names_and_large_numbers_keep_the_columns_in_line),
        cmocka_unit_test(the_sorted_column_is_shown_however_unimportant),
        cmocka_unit_test(a_tree_survives_hidden_parents_and_cycles),
        cmocka_unit_test(panes_fill_any_height_and_the_focus_is_never_squeezed_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
