#include "../support/metrics_rig.h"
#include "../support/support.h"

#include "output/frame/frame_copy.h"
#include "output/frame/frame_prometheus.h"

static struct metrics_rig rig;

static int set_up(void **state)
{
    (void)state;
    metrics_rig_open(&rig, NULL);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    metrics_rig_close(&rig);
    return 0;
}

static bool scrape_as(const char *content_type, const char *text, size_t length)
{
    return metrics_rig_read(&rig, content_type, text, length);
}

static void scrape(const char *text)
{
    assert_true(scrape_as("", text, strlen(text)));
    assert_int_equal(rig.exporter.counts.skipped, 0);
}

static double current(const char *stage, const char *tracker)
{
    return tracker_named(rig.base.frame, stage, tracker)->current;
}

static void the_whole_text_format_is_read(void **state)
{
    (void)state;
    scrape("\xef\xbb\xbf# HELP a_b Some \\n help # {x\r\n"
           "\n"
           "a_b{z=\"1\",y=\"q\\\"\\\\\\n,}#\",empty=\"\",} -1.5e3 1800000000500\r\n"
           " \tjob:rate:5m\t{ a = \"b\" } \t+Inf\n"
           "a_nan NaN\n"
           "a_big 12345678901234567890\n"
           "x{stage=\"say \\\"hi\\\"\\n\\t\"} 7\n");
    assert_int_equal(rig.exporter.counts.series, 5);
    assert_close(current("a", "a_b{y=\"q\\\"\\\\\\n,}#\",z=\"1\"}"), -1500, 0);
    assert_int_equal(stage_named(rig.base.frame, "a")->trackers.items[0].sampled_at,
                     1800000000500 * MILLISECOND);
    assert_true(current("job", "job:rate:5m{a=\"b\"}") == INFINITY);
    assert_close(current("a", "a_nan"), NAN, 0);
    assert_close(current("a", "a_big"), 12345678901234567890.0, 0);
    assert_close(current("say \"hi\"\n\\t", "x"), 7, 0);
}

static void open_metrics_has_exemplars_units_and_times_in_seconds(void **state)
{
    (void)state;
    scrape("# TYPE a_sent counter\n# UNIT a_sent bytes\n"
           "a_sent_total 10 1700000000.5 # {trace_id=\"x # y\"} 1 2\na_sent_created 5\n# EOF\n");
    scrape("# TYPE a_sent counter\n# UNIT a_sent bytes\n"
           "a_sent_total 30 1700000004.5 # {} 1\na_sent_created 5\n# EOF");
    assert_int_equal(stage_named(rig.base.frame, "a")->trackers.count, 1);
    assert_close(current("a", "a_sent_total"), 5, 1e-6);
    assert_string_equal(tracker_named(rig.base.frame, "a", "a_sent_total")->unit, "bytes/s");
}

static void a_counter_reset_starts_a_new_baseline(void **state)
{
    (void)state;
    scrape("# TYPE n counter\nn 100\n");
    assert_close(current("n", "n"), NAN, 0);
    scrape("# TYPE n counter\nn 110\n");
    assert_close(current("n", "n"), 10, 0);
    scrape("# TYPE n counter\nn 3\n");
    assert_close(current("n", "n"), NAN, 0);
    scrape("# TYPE n counter\nn 23\n");
    assert_close(current("n", "n"), 20, 0);
    assert_close(tracker_named(rig.base.frame, "n", "n")->avg, 15, 0);
}

static void stages_come_from_a_label_or_else_the_prefix(void **state)
{
    static const char text[] = "q_depth{component=\"decode\",node=\"n1\"} 1\nq_size 2\n";

    (void)state;
    scrape(text);
    assert_close(current("decode", "q_depth{node=\"n1\"}"), 1, 0);
    assert_close(current("q", "q_size"), 2, 0);
    rig.exporter.stage_label = "node";
    scrape(text);
    assert_close(current("n1", "q_depth{component=\"decode\"}"), 1, 0);
    assert_int_equal(rig.base.frame->stages.count, 2);
}

static void scrape_buckets(const char *name, int low, int middle, int all)
{
    char *text =
        xformat("# TYPE %s histogram\n%s_bucket{le=\"+Inf\",stage=\"s\"} %d\n"
                "%s_bucket{le=\"0.1\",stage=\"s\"} %d\n%s_bucket{stage=\"s\",le=\"0.5\"} %d\n"
                "%s_sum{stage=\"s\"} %d\n%s_count{stage=\"s\"} %d\n",
                name, name, all, name, low, name, middle, name, all / 5, name, all);

    scrape(text);
    free(text);
}

static void a_histogram_gives_estimates_over_the_window(void **state)
{
    static const char name[] = "t_seconds{stage=\"s\"}";

    (void)state;
    scrape_buckets("t_seconds", 1000, 1000, 1000);
    assert_close(latency_named(rig.base.frame, name)->p50_ms, NAN, 0);
    scrape_buckets("t_seconds", 1060, 1095, 1100);
    const struct latency_row *row = latency_named(rig.base.frame, name);
    assert_true(row->estimate);
    assert_close(row->count, 100, 0);
    assert_close(row->mean_ms, 200, 1e-9);
    assert_close(row->p50_ms, 100 * 50.0 / 60, 1e-9);
    assert_close(row->p90_ms, 100 + 400 * 30.0 / 35, 1e-9);
    assert_close(row->p99_ms, 500, 1e-9);
    assert_close(row->max_ms, NAN, 0);

    for (int i = 0; i < 9; i++)
        scrape_buckets("t_seconds", 1060, 1095, 1100);
    assert_close(latency_named(rig.base.frame, name)->count, 100, 0);
    scrape_buckets("t_seconds", 1060, 1095, 1100);
    assert_close(latency_named(rig.base.frame, name)->count, 0, 0);
    assert_close(latency_named(rig.base.frame, name)->p50_ms, NAN, 0);

    scrape_buckets("t_seconds", 0, 2000, 2000);
    assert_close(latency_named(rig.base.frame, name)->count, NAN, 0);
    scrape_buckets("t_seconds", 0, 2010, 2010);
    assert_close(latency_named(rig.base.frame, name)->p50_ms, 300, 1e-9);
}

static void only_durations_are_latencies(void **state)
{
    (void)state;
    scrape_buckets("size_bytes", 0, 0, 0);
    scrape_buckets("size_bytes", 0, 10, 10);
    assert_int_equal(rig.base.frame->latencies.count, 0);
    assert_close(tracker_named(rig.base.frame, "s", "size_bytes{stage=\"s\"}")->p50, 0.3, 1e-9);
    scrape("boot_time_seconds 1.7e9\nstep_duration_ms{stage=\"s\"} 4\nuptime_seconds 9\n");
    assert_int_equal(rig.base.frame->latencies.count, 1);
    assert_close(latency_named(rig.base.frame, "step_duration_ms{stage=\"s\"}")->p50_ms, 4, 0);
}

static void a_summary_shows_its_own_quantiles(void **state)
{
    (void)state;
    scrape("# TYPE gc_seconds summary\ngc_seconds{quantile=\"0.5\"} 0.002\n"
           "gc_seconds{quantile=\"0.75\"} 0.003\ngc_seconds{quantile=\"1\"} 0.009\n"
           "gc_seconds_sum 1\ngc_seconds_count 4\n");
    const struct latency_row *row = latency_named(rig.base.frame, "gc_seconds");
    assert_false(row->estimate);
    assert_close(row->p50_ms, 2, 1e-12);
    assert_close(row->p90_ms, NAN, 0);
    assert_close(row->max_ms, 9, 1e-12);
    assert_close(current("gc", "gc_seconds{quantile=\"0.75\"}"), 0.003, 0);
    assert_int_equal(rig.base.frame->latencies.count, 1);
}

static void a_last_line_needs_no_end(void **state)
{
    (void)state;
    scrape("a 1\nb 12");
    assert_close(current("b", "b"), 12, 0);
    scrape("b 7");
    assert_close(current("b", "b"), 7, 0);
}

static void untyped_counters_and_histograms_get_rates_and_means(void **state)
{
    (void)state;
    metrics_rig_run(&rig, 3,
                    "t_seconds_bucket{le='+Inf'} 10/s\nt_seconds_sum 2/s\nt_seconds_count 10/s\n"
                    "s_ms{quantile='0.5'} 3\ns_ms_count 2/s\ns_ms_sum 8/s\n"
                    "n_total 5/s\nrx_dropped 4/s\nthread_count 9\n");
    assert_close(latency_named(rig.base.frame, "t_seconds")->mean_ms, 200, 1e-9);
    assert_close(latency_named(rig.base.frame, "s_ms")->mean_ms, 4, 1e-9);
    assert_close(latency_named(rig.base.frame, "s_ms")->p50_ms, 3, 1e-9);
    assert_close(current("t", "t_seconds_count"), 10, 0);
    assert_close(current("n", "n_total"), 5, 0);
    assert_close(current("rx", "rx_dropped"), 4, 0);
    assert_close(current("thread", "thread_count"), 9, 0);
}

static void dates_are_neither_latencies_nor_if_created_trackers(void **state)
{
    (void)state;
    scrape("a_last_run_time_seconds 0\na_last_delay_seconds 0\na_step_time_seconds 0\n");
    assert_int_equal(rig.base.frame->latencies.count, 1);
    for (int i = 0; i < 2; i++)
        scrape("a_last_run_time_seconds 1.8e9\na_last_delay_seconds 1.8e9\n"
               "a_step_time_seconds 0.5\n# TYPE a_n_created gauge\na_n_created 1.7e9\n"
               "b_jobs_created 5\n");
    assert_int_equal(rig.base.frame->latencies.count, 1);
    assert_close(latency_named(rig.base.frame, "a_step_time_seconds")->max_ms, 500, 0);
    assert_int_equal(stage_named(rig.base.frame, "a")->trackers.count, 3);
    assert_close(current("b", "b_jobs_created"), 5, 0);
}

static void json_is_read_as_samples(void **state)
{
    (void)state;
    metrics_rig_run(
        &rig, 1,
        "\xef\xbb\xbf {'up': true, 'word': 'x', 'no': null, 'pool': {'size': '2.5',"
        " 'loads': [1, 2], 'members': [{'age': 3, 'name': 'a\\n\\u00e9'}, {'age': 4}]}}");
    assert_int_equal(rig.exporter.counts.series, 6);
    assert_close(current("up", "up"), 1, 0);
    assert_close(current("pool", "pool.size"), 2.5, 0);
    assert_close(current("pool", "pool.loads{index=\"1\"}"), 2, 0);
    assert_close(current("pool", "pool.members.age{name=\"a\\n\xc3\xa9\"}"), 3, 0);
    assert_close(current("pool", "pool.members.age{index=\"1\"}"), 4, 0);
}

static void a_json_key_may_begin_with_anything(void **state)
{
    static const char bytes[] = "._:a \0";
    uint64_t seed = 3;

    (void)state;
    metrics_rig_run(&rig, 1, "{'.kibana': {'docs': 3}}");
    assert_close(current(".kibana", ".kibana.docs"), 3, 0);
    for (int round = 0; round < 300; round++) {
        char text[] = "{\"???\": {\"?\": 1}}";

        for (size_t i = 0; i < sizeof text; i++)
            if (text[i] == '?')
                text[i] = bytes[random_below(&seed, sizeof bytes - 1)];
        assert_true(scrape_as("", text, sizeof text - 1));
        assert_int_equal(rig.exporter.counts.series, 1);
    }
}

static void shelved_series_give_the_same_rows_without_a_copy(void **state)
{
    static const char text[] =
        "a_total 5/s\nb_queue_size 1\nb_seconds_sum 2/s\nb_seconds_count 4/s\nb_sent_total 7/s";

    (void)state;
    metrics_rig_run(&rig, 2, text);
    rig.exporter.shelf = shelf_create(&rig.base.clock.clock, rig.exporter.state, 10 * SECOND);
    struct frame *copy = frame_clone(metrics_rig_run(&rig, 3, text));

    assert_int_equal(copy->stages.count, 2);
    assert_ptr_equal(tracker_named(copy, "a", "a_total"),
                     tracker_named(rig_frame(&rig.base), "a", "a_total"));
    assert_ptr_equal(tracker_named(copy, "b", "b_sent_total"),
                     tracker_named(rig_frame(&rig.base), "b", "b_sent_total"));
    assert_false(scrape_as("", "<", 1));
    assert_close(tracker_named(copy, "b", "rate")->current, 7, 0);
    assert_int_equal(rig.base.frame->latencies.count, 0);
    assert_close(tracker_named(copy, "a", "a_total")->avg, 5, 0);
    assert_close(tracker_named(copy, "b", "b_queue_size")->current, 1, 0);
    assert_close(stage_named(copy, "b")->input_full, 1, 0);
    assert_close(latency_named(copy, "b_seconds")->mean_ms, 500, 0);
    frame_release(copy);
}

static void bad_lines_are_counted_and_bad_replies_refused(void **state)
{
    static const char mixed[] = "a 1\nb 2\nc 3\nd 4\ne{x=\"1\",x=\"2\"} 1\nf 1x\ng{x=\"\n9h 1\n";
    static const struct {
        const char *type, *text, *words;
    } cases[] = {
        {"", "\n<!DOCTYPE html>\n", "HTML"},
        {"", "{\"a\": [1, 2", "cut short"},
        {"", "{\"a\": 1} {}", "not one document"},
        {"application/openmetrics-text", "a 1\n", "# EOF"},
        {"", "Hello there\n", "not Prometheus text"},
    };

    (void)state;
    assert_true(scrape_as("", mixed, strlen(mixed)));
    assert_int_equal(rig.exporter.counts.skipped, 4);
    assert_int_equal(rig.exporter.counts.first_skipped, 5);
    assert_false(scrape_as("", "a 5x", 4));
    assert_string_equal(stage_named(rig.base.frame, "a")->state, "stale");
    assert_close(current("a", "a"), NAN, 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(scrape_as(cases[i].type, cases[i].text, strlen(cases[i].text)));
        assert_contains(rig.exporter.error.text, cases[i].words);
    }
}

static void too_many_series_are_refused(void **state)
{
    struct strbuf text = {0};

    (void)state;
    for (int i = 0; i <= 200000; i++)
        strbuf_add_text(&text, "a 1\n");
    assert_false(scrape_as("", text.data, text.length));
    assert_contains(rig.exporter.error.text, "over 200000 series");
    strbuf_clear(&text);
    for (int i = 0; i <= 200000; i++)
        strbuf_add_text(&text, i ? ",1" : "[1");
    strbuf_add_char(&text, ']');
    assert_false(scrape_as("", text.data, text.length));
    assert_contains(rig.exporter.error.text, "over 200000 numbers");
    strbuf_clear(&text);
    strbuf_repeat(&text, '[', 100000);
    strbuf_repeat(&text, ']', 100000);
    assert_true(scrape_as("", text.data, text.length));
    strbuf_free(&text);
}

static void whatever_is_read_is_written_as_valid_text(void **state)
{
    uint64_t seed = 3;

    (void)state;
    for (int round = 0; round < 1500; round++) {
        struct strbuf text = {0}, out = {0};

        strbuf_format(&text,
                      "# TYPE h_seconds histogram\nh_seconds_bucket{le=\"1\",stage=\"a\\\\\"} %d\n"
                      "h_seconds_bucket{le=\"+Inf\",stage=\"a\\\\\"} %d 5\n"
                      "# TYPE s_ms summary\ns_ms{quantile=\"0.5\",b=\"\\n\"} 1\ns_ms_count 2\n",
                      round, 2 * round);
        random_mutate(&seed, &text);
        scrape_as("", strbuf_text(&text), text.length);
        frame_write_prometheus(rig.base.frame, &out);
        if (round % 3 == 0)
            scrape(out.data);
        strbuf_free(&text);
        strbuf_free(&out);
    }
}

static void rows_that_share_labels_make_one_series_and_labels_are_bounded(void **state)
{
    struct frame *frame = frame_create();
    struct strbuf out = {0};

    (void)state;
    for (int pid = 1; pid <= 3; pid++)
        *frame_push(frame, processes) = (struct process_row){.pid = pid,
                                                             .name = "a\"\\\n\x1b\xff",
                                                             .cpu_percent = 25,
                                                             .wait_percent = NAN,
                                                             .rss_mib = 1,
                                                             .watched = pid < 3};
    for (int i = 0; i < 2005; i++)
        *frame_push(frame, buffers) = (struct buffer_row){arena_format(&frame->arena, "b%d", i),
                                                          .frames = NAN, .age_ms = NAN};
    frame_write_prometheus(frame, &out);
    assert_contains(out.data,
                    "\npipetop_process_cpu_ratio{process=\"a\\\"\\\\\\n?\xef\xbf\xbd\"} 0.5\n");
    assert_contains(out.data, "} 2097152\n");
    assert_contains(out.data, "\npipetop_omitted_series 5\n");
    assert_null(strstr(out.data, "wait_ratio"));
    strbuf_free(&out);
    frame_release(frame);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_whole_text_format_is_read),
        TEST(open_metrics_has_exemplars_units_and_times_in_seconds),
        TEST(a_counter_reset_starts_a_new_baseline),
        TEST(stages_come_from_a_label_or_else_the_prefix),
        TEST(a_histogram_gives_estimates_over_the_window),
        TEST(only_durations_are_latencies),
        TEST(a_summary_shows_its_own_quantiles),
        TEST(a_last_line_needs_no_end),
        TEST(untyped_counters_and_histograms_get_rates_and_means),
        TEST(dates_are_neither_latencies_nor_if_created_trackers),
        TEST(json_is_read_as_samples),
        TEST(a_json_key_may_begin_with_anything),
        TEST(shelved_series_give_the_same_rows_without_a_copy),
        TEST(bad_lines_are_counted_and_bad_replies_refused),
        TEST(too_many_series_are_refused),
        TEST(whatever_is_read_is_written_as_valid_text),
        TEST(rows_that_share_labels_make_one_series_and_labels_are_bounded),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
