#include "../support/support.h"

#include <locale.h>
#include <math.h>

#include "base/clock.h"
#include "base/nearest.h"
#include "base/number.h"
#include "base/text.h"

static void assert_safe(const char *text, const char *expected)
{
    struct strbuf out = {0};

    text_add_safe(&out, text);
    assert_string_equal(strbuf_text(&out), expected);
    strbuf_free(&out);
}

static void assert_cut(size_t (*cut)(struct strbuf *, const char *, size_t), const char *text,
                       size_t cells, const char *expected, size_t expected_cells)
{
    struct strbuf out = {0};

    assert_int_equal(cut(&out, text, cells), expected_cells);
    assert_string_equal(strbuf_text(&out), expected);
    strbuf_free(&out);
}

static void control_characters_never_reach_a_terminal(void **state)
{
    (void)state;
    assert_safe("a\033[2Jb\r\n\177", "a?[2Jb???");
    assert_safe("csi \xc2\x9b", "csi ?");
    assert_safe("raw csi \x9b", "raw csi \xef\xbf\xbd");
    assert_safe("overlong \xc0\x9b", "overlong \xef\xbf\xbd\xef\xbf\xbd");
    assert_safe("Überhitzt 日本", "Überhitzt 日本");
}

static void wide_names_are_cut_between_characters(void **state)
{
    (void)state;
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    assert_int_equal(text_width("日本語"), 6);
    assert_cut(text_add_cut, "日本語", 6, "日本語", 6);
    assert_cut(text_add_cut, "日本語", 4, "日…", 3);
    assert_cut(text_add_cut, "abc", 0, "", 0);
    assert_cut(text_add_cut_front, "/science/beamform", 9, "…beamform", 9);
    setlocale(LC_CTYPE, "C");
    assert_cut(text_add_cut, "日本語abc", 5, "???a~", 5);
}

static void a_copy_never_splits_a_character(void **state)
{
    char out[5];

    (void)state;
    text_copy(out, sizeof out, "ab日本");
    assert_string_equal(out, "ab");
    text_copy(out, sizeof out, NULL);
    assert_string_equal(out, "");
}

static void any_bytes_become_safe_and_fit(void **state)
{
    uint64_t seed = 15;

    (void)state;
    setlocale(LC_CTYPE, "C.UTF-8");
    for (int round = 0; round < 5000; round++) {
        struct strbuf text = {0}, out = {0};
        const size_t cells = random_below(&seed, 12);

        strbuf_add_text(&text, "a日本\xc2\x9b e\xcc\x81 \xf0\x9f\x9a\x97 tail");
        random_mutate(&seed, &text);
        const size_t used = (round % 2 ? text_add_cut : text_add_cut_front)(&out, text.data, cells);
        assert_true(used <= cells);
        assert_int_equal(text_width(strbuf_text(&out)), used);
        for (const char *cursor = strbuf_text(&out); *cursor;)
            assert_false(text_is_control(text_decode(&cursor)));
        strbuf_free(&text);
        strbuf_free(&out);
    }
}

static void numbers_are_rescaled_and_never_clipped(void **state)
{
    char out[NUMBER_TEXT_SIZE];

    (void)state;
    assert_string_equal(number_fixed(out, 1495.24, 1, 6), "1495.2");
    assert_string_equal(number_fixed(out, 1495.24, 1, 5), "1495");
    assert_string_equal(number_fixed(out, 14952, 1, 4), "15k");
    assert_string_equal(number_fixed(out, 14952, 0, 2), "*");
    assert_string_equal(number_fixed(out, -0.01, 1, 5), "0.0");
    assert_string_equal(number_fixed(out, NAN, 1, 5), "-");
    assert_string_equal(number_fixed(out, 1e300, 1, 7), "1e+300");
    assert_string_equal(number_any(out, 0.06021, 7), "0.0602");
    assert_string_equal(number_any(out, 2.4e-5, 7), "2.4e-05");
    assert_string_equal(number_any(out, 20, 4), "20");
    assert_string_equal(number_bytes(out, 3.9 * (1 << 20), 5), "3.9M");
    assert_string_equal(number_bytes(out, 412.0 * (1 << 20), 5), "412M");
    assert_string_equal(number_bytes(out, 1000, 5), "1.0K");
}

static void times_are_written_and_read_back(void **state)
{
    const nanos wall = 1798166614 * SECOND + 489 * MILLISECOND;
    char out[TIME_TEXT_SIZE];
    nanos read;

    (void)state;
    assert_string_equal(time_format_iso(out, wall), "2026-12-25T02:43:34.489Z");
    assert_true(time_parse_iso(out, &read));
    assert_int_equal(read, wall);
    assert_true(time_parse_iso("2026-12-25T03:43:34.489000+01:00", &read));
    assert_int_equal(read, wall);
    assert_false(time_parse_iso("2026-12-25T02:43:34", &read));
    assert_false(time_parse_iso("9999-12-25T02:43:34Z", &read));
    assert_string_equal(time_format_span(out, 350 * MILLISECOND), "350 ms");
    assert_string_equal(time_format_span(out, 4200 * MILLISECOND), "4.2 s");
    assert_string_equal(time_format_span(out, 9000 * SECOND), "2.5 h");
}

static const char *nearest_of(const char *word, size_t within)
{
    struct nearest nearest = nearest_to(word, within);

    nearest_consider_all(&nearest, (const char *const[]){"aEgo", "vEgo", "vEgoRaw", NULL});
    return nearest.name;
}

static void a_slip_finds_the_nearest_name(void **state)
{
    char endless[NEAREST_WORD_LIMIT + 2] = {0};

    (void)state;
    assert_string_equal(nearest_of("vEog", 1), "vEgo");
    assert_string_equal(nearest_of("xEgo", 1), "aEgo");
    assert_string_equal(nearest_of("*Raw", 0), "vEgoRaw");
    assert_null(nearest_of("speed", 2));
    assert_non_null(nearest_of("speed", NEAREST_FAR));
    assert_null(nearest_of(memset(endless, 'v', sizeof endless - 1), NEAREST_FAR));
}

static void searching_and_ordering_agree_with_the_c_library(void **state)
{
    uint64_t seed = 5;

    (void)state;
    for (int round = 0; round < 20000; round++) {
        char a[8] = "", b[8] = "";

        for (size_t i = 0; i < sizeof a - 1; i++) {
            a[i] = "aAb0019."[random_below(&seed, 9)];
            b[i] = (char)(random_below(&seed, 3) ? a[i] : "aAb0019."[random_below(&seed, 9)]);
        }
        /* musl finds nothing in an empty text, not even an empty part. */
        assert_int_equal(text_contains(a, b + 4), !b[4] || strcasestr(a, b + 4));
        assert_int_equal(text_compare(a, b) < 0, strverscmp(a, b) < 0);
        assert_int_equal(text_compare(a, b) > 0, strverscmp(a, b) > 0);
    }
    assert_false(text_contains(NULL, ""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(searching_and_ordering_agree_with_the_c_library),
        cmocka_unit_test(control_characters_never_reach_a_terminal),
        cmocka_unit_test(wide_names_are_cut_between_characters),
        cmocka_unit_test(a_copy_never_splits_a_character),
        cmocka_unit_test(any_bytes_become_safe_and_fit),
        cmocka_unit_test(numbers_are_rescaled_and_never_clipped),
        cmocka_unit_test(times_are_written_and_read_back),
        cmocka_unit_test(a_slip_finds_the_nearest_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
