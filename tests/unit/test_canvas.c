#include "../support/screen.h"
#include "../support/support.h"

#include <locale.h>
#include <math.h>

#include "ui/term/key.h"
#include "ui/widget/chart.h"

static struct canvas canvas;

static struct area blank(const char *locale, int width, int height)
{
    if (!setlocale(LC_CTYPE, locale))
        skip();
    return canvas_reset(&canvas, width, height);
}

static void assert_shows(const char *expected)
{
    struct strbuf text = {0};

    canvas_write_text(&canvas, &text);
    assert_string_equal(strbuf_text(&text), expected);
    strbuf_free(&text);
    canvas_free(&canvas);
}

static void control_characters_never_reach_the_terminal(void **state)
{
    (void)state;
    draw_text(blank("C.UTF-8", 20, 1), 0, 0, STYLE_PLAIN, "a\033[2J\r\n\x7f\xc2\x9b\xff!");
    assert_shows("a?[2J????\xef\xbf\xbd!\n");
}

static void text_is_cut_between_characters_with_a_mark(void **state)
{
    const struct area area = blank("C.UTF-8", 8, 3);

    (void)state;
    draw_text(area_part(area, 0, 0, 5, 1), 0, 0, STYLE_PLAIN, "日本語");
    draw_text(area_part(area, 0, 1, 4, 1), 0, 0, STYLE_PLAIN, "日本語");
    draw_text(area, -1, 2, STYLE_PLAIN, "日本語");
    assert_shows("日本…\n日 …\n 本語\n");
}

static void overwriting_half_of_a_wide_character_removes_it(void **state)
{
    const struct area area = blank("C.UTF-8", 6, 1);

    (void)state;
    draw_text(area, 0, 0, STYLE_PLAIN, "日本語");
    draw_char(area, 1, 0, STYLE_PLAIN, 'a');
    draw_char(area, 2, 0, STYLE_PLAIN, 'b');
    assert_shows(" ab 語\n");
}

static void the_c_locale_gets_only_ascii(void **state)
{
    const struct area area = blank("C", 12, 2);

    (void)state;
    draw_rule(area, STYLE_PLAIN, "é▼");
    draw_bar(area_part(area, 0, 1, 4, 1), STYLE_PLAIN, 0.5);
    assert_shows("- ?v -------\n##..\n");
}

static void lines_break_between_words(void **state)
{
    (void)state;
    assert_int_equal(draw_wrapped(blank("C", 7, 3), 0, STYLE_PLAIN, "one two unbreakable x"), 3);
    assert_shows("one two\nunbreak\nable x\n");
}

static void a_sparkline_tells_zero_from_unknown(void **state)
{
    const double values[] = {9, 0, NAN, 50, 100, INFINITY, 100};

    (void)state;
    draw_sparkline(blank("C.UTF-8", 6, 1), STYLE_PLAIN, values, COUNT_OF(values), 0);
    assert_shows("▁ ▄▇ ▇\n");
}

static void a_plot_has_its_scale_and_takes_any_magnitude(void **state)
{
    const double values[] = {0, 5, 10}, extremes[] = {-1.7e308, 1.7e308};
    struct area area = blank("C.UTF-8", 10, 3);

    (void)state;
    draw_plot(area_take_top(&area, 2), STYLE_PLAIN, values, COUNT_OF(values), 0);
    draw_sparkline(area, STYLE_PLAIN, extremes, COUNT_OF(extremes), 0);
    assert_shows("    10│ ▁█\n     0│▁██\n        ▁▇\n");
}

static void keys_are_read_in_every_dialect(void **state)
{
    static const struct {
        const char *bytes;
        size_t taken;
        int key;
    } cases[] = {
        {"q", 1, 'q'},          {"é", 2, 0xe9},
        {"\n", 1, K_ENTER},     {"\033[A", 3, K_UP},
        {"\033OAq", 3, K_UP},   {"\033[1~", 4, K_HOME},
        {"\033OP", 3, K_F1},    {"\033[[A", 4, K_F1},
        {"\033q", 1, K_ESCAPE}, {"\033[1;5P", 6, K_NONE},
        {"\033[1", 0, K_NONE},  {"\033", 0, K_NONE},
        {"\xc3", 0, K_NONE},    {"\033[200~", 6, K_NONE},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int key = K_NONE;

        assert_int_equal(key_decode(cases[i].bytes, strlen(cases[i].bytes), &key), cases[i].taken);
        assert_int_equal(key, cases[i].key);
    }
}

static void any_bytes_are_consumed_as_keys(void **state)
{
    static const char alphabet[] = "\033\033[[O1;~A\0q\xc3\xe2\xf0\x80\xff";
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < 20000; round++) {
        const size_t length = 1 + random_below(&seed, 24);
        char *bytes = xmalloc(length);
        int key;

        for (size_t i = 0; i < length; i++)
            bytes[i] = alphabet[random_below(&seed, sizeof alphabet - 1)];
        assert_in_range(key_decode(bytes, length, &key), length > 16, length);
        free(bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_characters_never_reach_the_terminal),
        cmocka_unit_test(text_is_cut_between_characters_with_a_mark),
        cmocka_unit_test(overwriting_half_of_a_wide_character_removes_it),
        cmocka_unit_test(the_c_locale_gets_only_ascii),
        cmocka_unit_test(lines_break_between_words),
        cmocka_unit_test(a_sparkline_tells_zero_from_unknown),
        cmocka_unit_test(a_plot_has_its_scale_and_takes_any_magnitude),
        cmocka_unit_test(keys_are_read_in_every_dialect),
        cmocka_unit_test(any_bytes_are_consumed_as_keys),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
