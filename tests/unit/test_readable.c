/* What makes the screen readable: short names, units, sentences, charts; and the file of defaults.
 */
#include "../support/screen.h"
#include "../support/support.h"

#include <locale.h>

#include "base/number.h"
#include "base/short_names.h"
#include "base/text.h"
#include "cli/options/config_file.h"
#include "model/topology/tracker.h"
#include "output/frame/log_words.h"
#include "ui/dashboard/labels.h"
#include "ui/widget/chart.h"

static struct arena texts;

static void shared_words_go_first_and_what_differs_stays(void **state)
{
    const char *names[] = {"/writers/cal.kotekan_writer_write_time",
                           "/writers/timing.kotekan_writer_write_time",
                           "/short",
                           NULL,
                           "driverMonitoringState",
                           "carState"};

    (void)state;
    names_shorten(names, COUNT_OF(names), 18, &texts);
    assert_contains(names[0], "/cal");
    assert_contains(names[1], "/timing");
    assert_string_equal(names[2], "/short");
    assert_null(names[3]);
    assert_string_equal(names[4], "driverMonitoring…");
}

static void names_that_differ_in_any_two_places_stay_different(void **state)
{
    enum {
        COUNT = 36
    };
    static const char *const words[] = {"capture", "calibrate", "漢字漢字", "sendToArchive"};
    uint64_t seed = 3;

    (void)state;
    for (size_t cells = 14; cells < 44; cells++) {
        const char *names[COUNT];
        const size_t first = random_below(&seed, 90);

        for (size_t i = 0; i < COUNT; i++)
            names[i] = arena_format(&texts, "/node/gpu_%zu/link_%zu/%s.work_time", first + i / 12,
                                    i / 4 % 3, words[i % 4]);
        names_shorten(names, COUNT, cells, &texts);
        for (size_t i = 0; i < COUNT; i++) {
            assert_in_range(text_width(names[i]), 1, cells);
            for (size_t j = 0; j < i; j++)
                assert_string_not_equal(names[i], names[j]);
        }
    }
}

static void a_port_or_a_host_tells_servers_apart(void **state)
{
    const char *ports[] = {"127.0.0.1:38171", "127.0.0.1:39627"};
    const char *hosts[] = {"cn7.chime:12048", "cn8.chime:12048"};

    (void)state;
    names_shorten(ports, COUNT_OF(ports), 7, &texts);
    names_shorten(hosts, COUNT_OF(hosts), 7, &texts);
    assert_string_equal(ports[1], "…39627");
    assert_string_equal(hosts[1], "cn8…");
}

static void a_metric_loses_its_unit_its_owner_and_the_keys_of_its_labels(void **state)
{
    static const char *const names[][2] = {
        {"app_send_time_seconds{peer=\"a\",link=\"2\"}", "send_time{a,link=2}"},
        {"/writers/cal.app_late_total", "/writers/cal.late"},
        {"modelV2.executionMs", "modelV2.execution"},
        {"apple_count{id=\"342a093ebbb1f3b004ee766b4f04e1c5\"}", "apple_count{342a093e}"},
        {"app_{text=\"a\\\"b.c\"", "app_{a\\\"b.c"},
        {"RMs", "RMs"},
        {"", ""},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(metric_label(names[i][0], "app", &texts), names[i][1]);
    assert_string_equal(path_label("/docker/0cb44a3acc2f6993ff4496caefb9b123/web", &texts),
                        "/docker/0cb44a3a/web");
}

static void a_structured_log_line_reads_as_a_sentence_even_if_cut_short(void **state)
{
    static const char *const lines[][2] = {
        {"{\"event\":\"commIssue\",\"error\":true,\"invalid\":[],\"not_alive\":[\"a\",\"b\"]}",
         "commIssue; not alive: a, b"},
        {"{ \"late\": true, \"at\": {\"x\": 1, \"y\": \"2,}\"}, \"note\": \"cut \\\"sho",
         "late; at: x 1, y 2,}; note: cut \"sho"},
        {"plain {text}", "plain {text}"},
        {"{braces}", "{braces}"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_string_equal(log_line_in_words(lines[i][0], &texts), lines[i][1]);
}

static void mangled_text_is_survived_by_each_reader_of_it(void **state)
{
    static const char sample[] = "{\"event\":\"a/b_c\",\"d\":[1,{\"e\":\"\\u00e9 é\"}]}\n"
                                 "--delay = '2'\r\n# x\ntree\nm{k=\"v\\\"\",n=\"1\"}";
    uint64_t seed = 5;

    (void)state;
    for (int round = 0; round < 2000; round++) {
        const size_t cells = 1 + random_below(&seed, 30);
        struct strbuf text = {0};
        struct setting setting;

        strbuf_add_text(&text, sample);
        random_mutate(&seed, &text);

        const char *names[] = {strbuf_text(&text), sample};
        assert_in_range(strlen(log_line_in_words(names[0], &texts)), 0, 3 * text.length);
        assert_in_range(strlen(metric_label(names[0], "a", &texts)), 0, text.length);
        names_shorten(names, COUNT_OF(names), cells, &texts);
        assert_in_range(text_width(names[0]), 0, cells);
        for (char *rest = text.data; rest;)
            if (config_file_take_line(&rest, &setting))
                assert_null(strpbrk(setting.name, " =\r\n"));
        strbuf_free(&text);
    }
}

static void a_setting_may_be_spelled_in_any_usual_way(void **state)
{
    static const char *const lines[] = {"delay=2",           " delay = 2 \r",
                                        "--delay 2",         "delay\t\"2\"",
                                        "delay = 2  # slow", "delay '2' # it's slow"};
    struct setting setting;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        char *rest = arena_strdup(&texts, lines[i]);

        assert_true(config_file_take_line(&rest, &setting));
        assert_string_equal(setting.name, "delay");
        assert_string_equal(setting.value, "2");
    }
}

static void times_get_the_unit_that_suits_them(void **state)
{
    const struct tracker_row tiny = {"write", "seconds", .current = 2e-5, .avg = 3e-5};
    const struct tracker_row count = {"lost", "frames", .current = 2e-5};
    char text[NUMBER_TEXT_SIZE];

    (void)state;
    assert_string_equal(tracker_row_readable(&tiny).unit, "us");
    assert_string_equal(number_any(text, tracker_row_readable(&tiny).avg, 2), "30");
    assert_string_equal(tracker_row_readable(&count).unit, "frames");
    assert_string_equal(time_unit_for(999.9).name, "s");
    assert_string_equal(number_duration(text, 0.02, 6), "20.0us");
    assert_string_equal(number_duration(text, 1240, 6), "1.2s");
    assert_string_equal(number_duration(text, 12.6, 5), "13ms");
    assert_string_equal(number_duration(text, NAN, 6), "-");
    assert_string_equal(number_clock(text, 67.25, 8), "1:07.25");
    assert_string_equal(number_clock(text, 86400, 8), "1440:00");
    assert_string_equal(number_clock(text, 86400 * 100, 8), "2400h");
}

static const char *departures(const double *values, struct norm norm)
{
    struct canvas canvas = {0};
    struct strbuf text = {0};

    draw_departures(canvas_reset(&canvas, 8, 1), STYLE_PLAIN, values, 8, norm);
    canvas_write_text(&canvas, &text);

    const char *line = arena_strndup(&texts, text.data, text.length - 1);
    canvas_free(&canvas);
    strbuf_free(&text);
    return line;
}

static void a_chart_is_flat_while_all_is_normal_and_shows_a_spike_or_a_dip(void **state)
{
    const struct norm rises = {NAN}, rate = {20, .falls = true};

    (void)state;
    assert_string_equal(departures((double[]){60, 66, 57, 64, 59, 67, 58, 63}, rises), "▁▁▁▁▁▁▁▁");
    assert_string_equal(departures((double[]){60, 61, NAN, 60, 130, 61, 60, 20}, rises),
                        "▁▁ ▁▇▁▁▁");
    assert_string_equal(departures((double[]){20, 20, 20, 40, 40, 40, 40, 40}, rises), "▁▁▁▇▇▇▇▇");
    assert_string_equal(departures((double[]){20, 19.6, 21, 17, 10, 0, 0, 20}, rate), "▁▁▁▃▅▇▇▁");
}

static int free_texts(void **state)
{
    (void)state;
    arena_free(&texts);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_words_go_first_and_what_differs_stays),
        cmocka_unit_test(names_that_differ_in_any_two_places_stay_different),
        cmocka_unit_test(a_port_or_a_host_tells_servers_apart),
        cmocka_unit_test(a_metric_loses_its_unit_its_owner_and_the_keys_of_its_labels),
        cmocka_unit_test(a_structured_log_line_reads_as_a_sentence_even_if_cut_short),
        cmocka_unit_test(mangled_text_is_survived_by_each_reader_of_it),
        cmocka_unit_test(a_setting_may_be_spelled_in_any_usual_way),
        cmocka_unit_test(times_get_the_unit_that_suits_them),
        cmocka_unit_test(a_chart_is_flat_while_all_is_normal_and_shows_a_spike_or_a_dip),
    };

    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, free_texts);
}
