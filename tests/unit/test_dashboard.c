#include "../support/screen.h"
#include "../support/support.h"

#include <locale.h>

#include "output/columns/columns.h"
#include "ui/keymaps.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_keys_at_any_size_down_to_one_cell),
        cmocka_unit_test(frames_with_nothing_known_or_absurd_figures_are_drawn),
        cmocka_unit_test(every_binding_has_a_key_a_help_text_and_one_action),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
