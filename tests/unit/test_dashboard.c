#include "../support/screen.h"
#include "../support/support.h"

#include <locale.h>

#include "output/columns/columns.h"
#include "ui/dashboard/identity.h"
#include "ui/dashboard/pane/stage_lines.h"
#include "ui/keymaps.h"
#include "ui/widget/grid.h"

/* Any key that some table has, but for those that quit or touch files. */
static int random_key(uint64_t *seed)
{
    size_t count = 0;

    while (all_keymaps[count])
        count++;
    for (;;) {
        const struct keymap *keymap = all_keymaps[random_below(seed, count)];
        const int key = keymap->bindings[random_below(seed, keymap->count)].keys[0];

        if (key != 'q' && key != 's' && key != 'b')
            return key;
    }
}

static void press_at_random(const char *path, uint64_t seed, int presses)
{
    struct screen_rig rig;

    screen_open(&rig, path);
    for (int i = 0; i < presses; i++) {
        const size_t most = i % 4 ? 12 : 60;

        stack_press(&rig.stack, i % 5 ? random_key(&seed) : i % 2 ? K_ESCAPE : K_ENTER);
        if (random_below(&seed, 2))
            screen_wake(&rig);
        screen_draw(&rig, 1 + (int)random_below(&seed, most * 4),
                    1 + (int)random_below(&seed, most));
    }
    screen_close(&rig);
}

static void any_keys_at_any_size_down_to_one_cell(void **state)
{
    (void)state;
    setlocale(LC_CTYPE, "C.UTF-8");
    press_at_random(fixture_path("screen/frames.json"), 1, 4000);
}

#define FRAME_KEYS                                                                                 \
    "\"schemaVersion\":1,\"kind\":\"pipetop-frame\",\"time\":\"2026-01-31T14:02:11Z\""

/* Every list has rows, with nothing known or with absurd figures. */
static void add_hollow_row(struct strbuf *out, const struct table *table, const char *number)
{
    strbuf_add_text(out, "{\"\":0");
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        const bool is_list = column->type == COLUMN_LIST;

        if (column->table) {
            strbuf_format(out, ",\"%s\":%s", column->key, is_list ? "[{}," : "");
            add_hollow_row(out, column->table, number);
            strbuf_add_text(out, is_list ? "]" : "");
        } else if (column_is_numeric(column)) {
            strbuf_format(out, ",\"%s\":%s", column->key, number);
        }
    }
    strbuf_add_text(out, table == &frame_table ? "," FRAME_KEYS "}\n" : "}");
}

static void frames_with_nothing_known_or_absurd_figures_are_drawn(void **state)
{
    static const char *const numbers[] = {"null", "0", "1e300", "-1e300", "2000000000"};
    struct strbuf log = {0};

    (void)state;
    strbuf_add_text(&log, "{" FRAME_KEYS "}\n");
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        add_hollow_row(&log, &frame_table, numbers[i]);
    press_at_random(store_text(scratch_path("hollow.json"), log.data), 2, 4000);
    strbuf_free(&log);
}

static void every_binding_has_a_key_a_help_text_and_one_action(void **state)
{
    (void)state;
    for (const struct keymap *const *keymap = all_keymaps; *keymap; keymap++) {
        for (size_t i = 0; i < (*keymap)->count; i++) {
            const struct binding *binding = &(*keymap)->bindings[i];

            assert_true(binding->keys[0] && (binding->help || i > 0) &&
                        !binding->act != !binding->act_with);
        }
    }
}

enum {
    SERIES = 3 * GRID_ROW_LIMIT,
    SCRAMBLER = 1237, /* has no factor in common with SERIES */
};

/* Two stages share the series, in no order. Each series has its number for a value. */
static void open_many_series(struct screen_rig *rig)
{
    struct strbuf log = {0};

    strbuf_add_text(&log, "{" FRAME_KEYS ",\"stages\":[");
    for (int stage = 0; stage < 2; stage++) {
        strbuf_format(&log, "%s{\"name\":\"%s\",\"source\":\"host:1\",\"trackers\":[",
                      stage ? "," : "", stage ? "zed" : "app");
        for (int i = stage; i < SERIES; i += 2)
            strbuf_format(&log, "%s{\"name\":\"%s_n%dx\",\"current\":%d}", i > 1 ? "," : "",
                          stage ? "zed" : "app", i * SCRAMBLER % SERIES, i * SCRAMBLER % SERIES);
        strbuf_add_text(&log, "]}");
    }
    strbuf_add_text(&log, "]}\n");
    screen_open(rig, store_text(scratch_path("series.json"), log.data));
    screen_draw(rig, 80, 24);
    strbuf_free(&log);
}

static struct grid *type(struct screen_rig *rig, const char *keys)
{
    for (; *keys; keys++)
        stack_press(&rig->stack, *keys);
    screen_draw(rig, 80, 24);

    struct view *top = rig->stack.views.items[rig->stack.views.count - 1];
    return top->ops->grid(top);
}

static void assert_shown(const struct screen_rig *rig, const char *words)
{
    struct strbuf text = {0};

    canvas_write_text(&rig->canvas, &text);
    assert_non_null(strstr(text.data, words));
    strbuf_free(&text);
}

static void assert_values(struct grid *grid, int first, int step)
{
    assert_int_equal(grid_count(grid), GRID_ROW_LIMIT);
    for (int i = 0; i < GRID_ROW_LIMIT; i++)
        assert_int_equal(
            column_number(table_column(grid->table, "current"), grid_row(grid, (size_t)i)),
            first + i * step);
}

static void too_many_trackers_are_cut_to_the_start_of_their_order(void **state)
{
    struct screen_rig rig;

    (void)state;
    open_many_series(&rig);
    struct grid *grid = type(&rig, "/N\r");
    assert_string_equal(table_text(grid->table, grid_row(grid, GRID_ROW_LIMIT - 1), "name"), "app");
    assert_shown(&rig, "of 2000; filter for 4000 more");

    grid_sort_by(grid, table_column(grid->table, "current"));
    assert_values(grid, SERIES - 1, -1);
    assert_values(type(&rig, "I"), 0, 1);
    grid_sort_by(grid, table_column(grid->table, "tracker"));
    assert_values(grid, 0, 1);
    assert_values(type(&rig, "I"), SERIES - 1, -1);
    grid_sort_by(grid, table_column(grid->table, "name"));
    assert_string_equal(
        table_text(grid->table, grid_row(type(&rig, "I"), GRID_ROW_LIMIT - 1), "name"), "zed");

    assert_int_equal(grid_count(type(&rig, "/4998x\r")), 1);
    assert_int_equal(grid->unlisted, 0);
    assert_shown(&rig, "n4998x");

    grid = type(&rig, "\r");
    grid_sort_by(grid, table_column(grid->table, "current"));
    assert_values(grid, SERIES - 2, -2);
    assert_shown(&rig, "of 2000; filter for 1000 more");
    assert_int_equal(grid_count(type(&rig, "/n2x\r")), 1);
    screen_close(&rig);
}

static bool takes_as_new(struct stage_lines *lines, struct stage_row stage)
{
    struct frame *frame = frame_create();

    *frame_push(frame, stages) = stage;
    const bool is_new = stage_lines_take_frame(lines, frame);
    frame_release(frame);
    return is_new;
}

static void lines_stand_until_a_stage_or_its_trackers_change(void **state)
{
    struct tracker_row scrapes[] = {{"depth"}, {"depth"}};
    struct stage_lines lines = {0};
    struct stage_row stage;

    (void)state;
    table_clear_row(&stage_table, &stage);
    stage.name = "app";
    stage.source = "host:1";
    stage.trackers.items = &scrapes[0];
    stage.trackers.count = 1;
    assert_true(takes_as_new(&lines, stage));
    assert_false(takes_as_new(&lines, stage));
    stage.trackers.items = &scrapes[1];
    assert_true(takes_as_new(&lines, stage));
    stage.rate_hz = 1;
    assert_true(takes_as_new(&lines, stage));
    stage.rate_hz = 2;
    assert_true(takes_as_new(&lines, stage));
    assert_false(takes_as_new(&lines, stage));
    stage_lines_free(&lines);
}

static void a_row_is_sought_to_both_sides_of_its_last_place(void **state)
{
    const struct tracker_row rows[] = {{"a"}, {"b"}, {"c"}, {"d"}, {"e"}, {"f"}, {"g"}};
    const struct rows all = {rows, COUNT_OF(rows)};
    struct row_search search = {0, 0};

    (void)state;
    assert_ptr_equal(rows_find(&tracker_table, all, &rows[4], &search), &rows[4]);
    search.patience = 3;
    assert_ptr_equal(rows_find(&tracker_table, all, &(struct tracker_row){"d"}, &search), &rows[3]);
    assert_null(rows_find(&tracker_table, all, &(struct tracker_row){"a"}, &search));
    for (size_t i = 0; i < all.count; i++)
        assert_ptr_equal(rows_find(&tracker_table, all, &(struct tracker_row){rows[i].name},
                                   &(struct row_search){3, SIZE_MAX}),
                         &rows[i]);
}

static void the_usual_order_of_the_log_is_the_newest_first(void **state)
{
    struct screen_rig rig;

    (void)state;
    screen_open(&rig, fixture_path("screen/frames.json"));
    struct grid *grid = type(&rig, "l>o");
    assert_true(column_compare(table_column(grid->table, "time"), grid_row(grid, 0),
                               grid_row(grid, grid_count(grid) - 1)) > 0);
    screen_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_keys_at_any_size_down_to_one_cell),
        cmocka_unit_test(frames_with_nothing_known_or_absurd_figures_are_drawn),
        cmocka_unit_test(every_binding_has_a_key_a_help_text_and_one_action),
        cmocka_unit_test(too_many_trackers_are_cut_to_the_start_of_their_order),
        cmocka_unit_test(lines_stand_until_a_stage_or_its_trackers_change),
        cmocka_unit_test(the_usual_order_of_the_log_is_the_newest_first),
        cmocka_unit_test(a_row_is_sought_to_both_sides_of_its_last_place),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
