/* Maps: their syntax, the built-in ones, guesses, and what the rules make of mapped stages. */
#include "../support/metrics_rig.h"
#include "../support/support.h"

#include "base/text.h"
#include "source/prometheus/requests.h"
#include "source/prometheus/whereabouts.h"

static struct metrics_rig rig;
static bool is_open;

static int tear_down(void **state)
{
    (void)state;
    if (is_open)
        metrics_rig_close(&rig);
    is_open = false;
    return 0;
}

static const struct frame *run(int rounds, const char *text)
{
    return metrics_rig_run(&rig, rounds, text);
}

static const struct frame *begin(const char *map, int rounds, const char *text)
{
    tear_down(NULL);
    metrics_rig_open(&rig, map);
    is_open = true;
    return run(rounds, text);
}

/* `cures` are pairs of a text and what replaces it, and then NULL. */
static const struct frame *run_sample(const char *name, const char *const *cures)
{
    struct strbuf text = load_file(fixture_path("metrics/%s.prom", name));

    for (; cures && *cures; cures += 2) {
        const char *at = strstr(text.data, cures[0]);
        struct strbuf cured = {0};

        assert_non_null(at);
        strbuf_format(&cured, "%.*s%s%s", (int)(at - text.data), text.data, cures[1],
                      at + strlen(cures[0]));
        strbuf_free(&text);
        text = cured;
    }
    begin(NULL, 8, text.data);
    strbuf_free(&text);
    return rig.base.frame;
}

#define CURED(...) ((const char *const[]){__VA_ARGS__, NULL})

static void assert_finding(size_t index, const char *kind, const char *subject, const char *words)
{
    assert_true(index < rig.base.frame->findings.count);
    const struct finding_row *row = &rig.base.frame->findings.items[index];

    assert_contains(row->text, words);
    assert_string_equal(row->subject, subject);
    assert_string_equal(finding_kind_name(row->kind), kind);
}

static void assert_well(const struct frame *frame)
{
    if (frame->findings.count > 0)
        fail_msg("%s", frame->findings.items[0].text);
    if (coverage_chief_gap(frame))
        fail_msg("%s", coverage_chief_gap(frame)->reason);
    assert_true(coverage_is_whole(frame));
}

static void assert_cannot_tell(const struct frame *frame, const char *words)
{
    assert_int_equal(frame->findings.count, 0);
    assert_non_null(coverage_chief_gap(frame));
    assert_contains(coverage_chief_gap(frame)->reason, words);
}

static void frigate_skips_behind_a_slow_detector(void **state)
{
    (void)state;
    const struct frame *frame = run_sample("frigate-skipping", NULL);
    assert_finding(0, "bottleneck", "cpu1", "frames take 450 ms each; yard drops 8 of 10 frames");
    assert_finding(1, "dropping", "yard", "8 of 10 frames a second");
    assert_string_equal(frame->findings.items[1].cause, "cpu1");
    assert_int_equal(frame->findings.count, 2);
    assert_close(stage_named(frame, "gate")->rate_hz, 5, 0);
    assert_close(tracker_named(frame, "frigate", "frigate_camera_fps{camera_name=\"yard\"}")->avg,
                 10, 0);
    assert_well(run_sample("frigate-skipping", CURED(" 2.0", " 10", " 8.0", " 0")));

    assert_int_equal(run_sample("frigate-skipping", CURED("0.45", "0.01"))->findings.count, 1);
    assert_finding(0, "dropping", "yard", "8 of 10");
    assert_cannot_tell(
        run_sample("frigate-skipping", CURED(" 10.0", " 0", " 2.0", " 0", " 8.0", " 0")),
        "no frames pass");
}

static void frigate_is_read_from_json_too(void **state)
{
    (void)state;
    begin(NULL, 6,
          "{'cameras': {'back door': {'camera_fps': 5, 'process_fps': 3, 'skipped_fps': 2}},"
          " 'detection_fps': 19, 'detectors': {'a': {'inference_speed': 100},"
          " 'b': {'inference_speed': 10}}}");
    assert_finding(0, "bottleneck", "a", "95% busy");
    assert_finding(1, "dropping", "back door", "2 of 5");
}

static void the_collector_has_a_full_queue(void **state)
{
    (void)state;
    run_sample("otelcol-queue-full", NULL);
    assert_finding(0, "bottleneck", "otlp/store",
                   "1000 of 1000 batches queued; it drops 300 points");
    assert_finding(1, "dropping", "otlp/store", "sending them fails");
    assert_well(
        run_sample("otelcol-queue-full", CURED("1000\n# TYPE otelcol_exporter_send",
                                               "3\n# TYPE otelcol_exporter_send", "300/s", "0")));

    const struct frame *frame =
        begin(NULL, 6,
              "otelcol_exporter_queue_capacity{exporter='otlp',t='a'} 9000\n"
              "otelcol_exporter_queue_capacity{exporter='otlp',t='b'} 100\n"
              "otelcol_exporter_queue_size{exporter='otlp',t='a'} 200\n"
              "otelcol_exporter_queue_size{exporter='otlp',t='b'} 97\n"
              "otelcol_receiver_accepted_spans_total{receiver='otlp'} 9/s\n");
    assert_finding(0, "bottleneck", "otlp", "97 of 100");
    assert_close(stage_named(frame, "otlp (receiver)")->rate_hz, 9, 0);
}

static void mediamtx_loses_and_discards(void **state)
{
    (void)state;
    const struct frame *frame = run_sample("mediamtx-untyped", NULL);
    assert_int_equal(frame->findings.count, 2);
    assert_close(stage_named(frame, "yard")->bytes_per_second, 500000, 0);
    assert_close(stage_named(frame, "yard")->drops_per_second, 40, 0);
    assert_close(stage_named(frame, "yard to s2")->drops_per_second, 100, 0);
    assert_close(tracker_named(frame, "paths", "paths_inbound_bytes{name=\"yard\",state=\"ready\"}")
                     ->current,
                 500000, 0);
    assert_well(run_sample("mediamtx-untyped", CURED("40/s", "7", " 100/s", " 0")));
}

static void triton_queues_and_vector_is_busy(void **state)
{
    (void)state;
    const struct frame *frame = run_sample("triton-counters", NULL);
    assert_finding(0, "bottleneck", "detect",
                   "about 8 requests queued; requests take 450 ms each, 400 ms of it queued");
    assert_close(latency_named(frame, "detect.wait")->mean_ms, 400, 1e-6);
    assert_true(latency_named(frame, "detect.time")->estimate);
    assert_well(run_sample("triton-counters", CURED("9000000", "640000", "8000000", "40000")));

    frame = run_sample("vector-components", NULL);
    assert_finding(0, "bottleneck", "parse", "99% busy");
    assert_close(stage_named(frame, "store")->busy_percent, 5, 1e-9);
    assert_well(run_sample("vector-components", CURED("0.99", "0.3")));
    assert_int_equal(run_sample("vector-components", CURED("0.05", "0.98"))->findings.count, 1);
    assert_finding(0, "bottleneck", "store", "it holds up parse");
}

static void vllm_has_no_created_trackers(void **state)
{
    (void)state;
    const struct frame *frame = run_sample("vllm-names", NULL);
    assert_well(frame);
    assert_int_equal(frame->latencies.count, 2);
    assert_int_equal(stage_named(frame, "vllm")->trackers.count, 2);
}

#define NATS(slow, pending)                                                                        \
    "{'port': 4222, 'max_pending': 67108864, 'in_msgs': 50/s, 'out_msgs': 100/s, "                 \
    "'slow_consumers': " slow "}\f{'server_id': 'N', 'num_connections': 3, 'connections': ["       \
    "{'cid': 1, 'ip': '::1', 'port': 7, 'out_bytes': 0, 'subscriptions': 0, 'pending_bytes': 0},"  \
    "{'cid': 2, 'ip': '::1', 'port': 8, 'out_bytes': 3e6/s, 'subscriptions': 1, "                  \
    "'pending_bytes': 0}, {'cid': 3, 'out_bytes': 3e6/s, 'subscriptions': 1, "                     \
    "'pending_bytes': " pending ", 'name': 'viewer'}]}"

static void nats_names_its_slow_client(void **state)
{
    (void)state;
    assert_well(begin(NULL, 8, NATS("3", "60000")));
    assert_int_equal(rig.base.frame->stages.count, 3);
    assert_close(stage_named(rig.base.frame, "::1:8")->bytes_per_second, 3e6, 0);
    begin(NULL, 8, NATS("0", "2e6/s"));
    assert_finding(0, "bottleneck", "viewer", "of 64.0M bytes queued; the backlog grows");
    begin(NULL, 8, NATS("0", "3e6/s"));
    assert_finding(0, "hung", "viewer", "stopped reading");
    begin(NULL, 8, NATS("0", "9e6"));
    assert_finding(0, "bottleneck", "viewer", "queued");
    begin(NULL, 4, NATS("1/s", "0"));
    assert_finding(0, "dropping", "server", "clients");
}

static const char chain[] = "flow read -> scale -> write\n"
                            "stage step {step}\n items frames\n out n\n queue q\n capacity 8\n";

#define CHAIN(rate, second, third)                                                                 \
    "n{step='read'} " rate "\nn{step='scale'} " rate "\nn{step='write'} " rate "\n"                \
    "q{step='scale'} " second "\nq{step='write'} " third "\n"

static void the_common_rules_apply_to_a_users_map(void **state)
{
    (void)state;
    assert_well(begin(chain, 10, CHAIN("30/s", "1", "0")));
    assert_string_equal(buffer_named(rig.base.frame, "scale.in")->producers.items[0], "read");
    assert_int_equal(rig.base.frame->buffers.count, 2);
    assert_int_equal(run(4, CHAIN("300", "0", "0"))->findings.count, 1);
    assert_finding(0, "starved", "read", "has stopped");

    assert_int_equal(begin(chain, 6, CHAIN("30/s", "8", "8"))->findings.count, 1);
    assert_finding(0, "bottleneck", "write", "8 of 8 frames queued; it holds up scale");
    run(7, CHAIN("180", "8", "8"));
    assert_finding(0, "hung", "write", "nothing taken for 7");

    begin(chain, 1, CHAIN("30/s", "0", "0"));
    rig.base.model.expectations = &(struct expectation){"scale", 60};
    rig.base.model.expectation_count = 1;
    run(8, CHAIN("30/s", "0", "0"));
    assert_finding(0, "starved", "scale", "30 of 60 frames");

    begin("stage s\nout n", 1, "n 3/s");
    rig.base.model.expectations = &(struct expectation){"s", 6};
    rig.base.model.expectation_count = 1;
    for (int i = 0; i < 9 && rig.base.frame->findings.count == 0; i++)
        run(1, "n 3/s");
    assert_finding(0, "starved", "s", "3 of 6 items");
}

static void a_restart_or_a_wandering_queue_is_no_fault(void **state)
{
    (void)state;
    begin("stage s\n out n\n queue q\n capacity 1000\n drops d\n on-demand", 3,
          "n 500/s\nq 0\nd 50");
    for (int i = 1; i < 12; i++) {
        char *text = xformat("n %d\nq %d\nd 0", 500 * i, 4 * i);

        assert_int_equal(run(1, text)->findings.count, 0);
        free(text);
    }
    assert_well(rig.base.frame);
    assert_close(stage_named(rig.base.frame, "s")->rate_hz, 500, 0);
}

static void every_form_of_a_figure_is_read_however_it_is_spaced(void **state)
{
    static const char *const maps[] = {
        "stage {who}\nwhere env!=test\nin a+b_{who}{k=\"x*\"}\nbusy w ms\nworkers 2\ntime t/a us\n",
        "\xef\xbb\xbf# c\r\n\tSTAGE { who }  # d\r\n  where env != \"test\"\r\n"
        " in  a + b_{ who } { k = \"x*\" , }\r\n\r\nbusy\xc2\xa0w\tms\rworkers 2 \ntime t / a us",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        const struct frame *frame =
            begin(maps[i], 4,
                  "a_total{who='p'} 4/s\nb_p{k='xy'} 6/s\nb_p{k='y'} 90/s\nw{who='p'} 500/s\n"
                  "t{who='p'} 8000/s\na_total{who='p',env='test'} 70/s\n");

        assert_close(stage_named(frame, "p")->rate_hz, 10, 1e-9);
        assert_close(stage_named(frame, "p")->busy_percent, 25, 1e-9);
        assert_close(tracker_named(frame, "p", "time")->current, 2, 1e-9);
    }
}

static void a_mistake_gets_its_line_and_the_nearest_word(void **state)
{
    static const char *const cases[][2] = {
        {"stage a\r\n\r\n  qeueu n", "line 3: 'qeueu' is no word of a map; the nearest is 'queue'"},
        {"out n", "line 1: 'out' needs a stage line"},
        {"stage a\ntime n", "needs a unit"},
        {"stage a\ntime n msx", "the nearest is 'ms'"},
        {"stage a\nin n per-secnod", "the nearest is 'per-second'"},
        {"stage a\ndrops a_b c_d", "put a + before c_d"},
        {"stage a\nin a / b", "can be ratios"},
        {"stage a\ncapacity = 5", "no = follows 'capacity'"},
        {"stage a\nin 5", "only a capacity"},
        {"stage a\nin n{a=~\"b\"}", "a condition is"},
        {"stage a\nin n{a=\"b\"", "no closing brace"},
        {"stage {a\nin n", "line 1: the braces"},
        {"stage a\nin *a*b*c*", "over 3"},
        {"stage a\nworkers 2 3", "'3' is left over"},
        {"stage a\nstage b\nin n", "line 1: this stage names no metric"},
        {"flow a", "two or more"},
        {"request http://elsewhere/x", "a request is a path"},
        {"request /a/../%6bill", "ends a kotekan"},
        {"# nothing", "no stage line"},
    };
    struct error error;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(metric_map_parse("m", cases[i][0], &error));
        assert_contains(error.text, cases[i][1]);
    }
}

static void a_name_that_the_reply_lacks_is_no_all_well(void **state)
{
    static const char *const cases[][2] = {
        {"stage {s}\nout done\ndrops frmaes_lost",
         "no frmaes_lost; the nearest is frames_lost_total"},
        {"stage {t}\nout done", "there is no label t; the nearest is s"},
        {"stage {s}\nout done\ndrops frames_lost{wyh=\"a\"}", "no label wyh; the nearest is why"},
        {"stage {s}\nwhere hwy!=\"a\"\nout done\ndrops frames_lost", "no label hwy"},
        {"stage {s}\nout done\nqueue backlog", "line 3 of"},
        {"stage {s}\nout done\ncapacity 1,000", "there is no 1,000"},
        {"stage {s}\nout done\ntime done / count ms", "there is no count"},
        {"stage {s}\nin dnoe\nout done", "no dnoe; the nearest is done"},
        {"stage {s}\nout done\nflow a -> bb", "no stage bb; the nearest is b"},
        {"stage {s}\nout finished", "there is no finished"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_cannot_tell(
            begin(cases[i][0], 4,
                  "done{s='a'} 5/s\ndone{s='b'} 5/s\nframes_lost_total{s='a',why='x'} 0"),
            cases[i][1]);
}

static void a_name_that_may_yet_come_is_no_mistake(void **state)
{
    static const char *const maps[] = {
        "stage {s}\nout finished\nout done",
        "stage {s}\nout done + retried",
        "stage {s}\nout done\nqueue vector_buffer_events",
        "stage {s}\nout done{reason!=\"test\"}",
        "stage {s}\nout done\nstage client {id}\nqueue unsent\ncapacity room",
        "stage {s}\nout done\ndrops refused",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        assert_well(begin(maps[i], 4, "done{s='a'} 5/s\nroom 9"));
    assert_contains(rig.exporter.state->detail, "there is no refused");
}

static void plain_names_are_guessed_and_others_are_not(void **state)
{
    (void)state;
    begin(NULL, 6, "app_queue_size{stage='a'} 64\napp_queue_capacity{stage='a'} 64\n");
    assert_finding(0, "bottleneck", "a", "64 of 64 items queued");
    assert_contains(rig.base.frame->findings.items[0].text, "guess");
    assert_well(begin(NULL, 6, "rx_queue_size 1\nrx_queue_capacity 64\nrx_frames_total 9/s\n"));
    run(3, "rx_queue_size 1\nrx_queue_capacity 64\nrx_frames_total 9/s\nrx_dropped_total 2/s\n");
    assert_finding(0, "dropping", "rx", "2 frames a second");
    begin(NULL, 6, "{'workers': [{'name': 'w', 'queueDepth': 5, 'queueCapacity': 5}]}");
    assert_finding(0, "bottleneck", "w", "5 of 5");

    assert_cannot_tell(begin(NULL, 6, "http_requests_total 9/s\ncpu_utilization 1\n"), "no map");
    assert_contains(rig.exporter.choice.draft.data, "counter http_requests_total");
    assert_cannot_tell(begin(NULL, 6, "{'a': 1}"), "no map");
    assert_cannot_tell(begin(NULL, 6, "app_frames_total{job='a'} 9/s"), "guess");
}

static void a_guess_that_could_be_wrong_gives_no_verdict(void **state)
{
    (void)state;
    assert_cannot_tell(begin(NULL, 9, "tx_queue_length 1000\ntx_packets_total 10/s"), "a setting");
    run(9, "tx_queue_length 1001\ntx_packets_total 10/s");
    assert_finding(0, "bottleneck", "tx", "1001 packets queued");
    begin(NULL, 9, "tx_samples_pending 900\ntx_samples_in_total 600/s\ntx_samples_total 50/s");
    assert_finding(0, "bottleneck", "tx", "900 samples queued");

    assert_cannot_tell(begin(NULL, 9, "tx_in_total 600/s\ntx_out_total 50/s\ntx_dropped_total 0"),
                       "more than it puts out");
    assert_well(begin(NULL, 9, "tx_in_total 600/s\ntx_out_total 590/s\ntx_dropped_total 0"));
    assert_cannot_tell(begin(NULL, 9, "mail_queue_size 0\napp_frames_total{job='a'} 9/s"),
                       "none that moves");
}

static void a_draft_is_a_map_that_reads_as_the_guess_did(void **state)
{
    static const char text[] = "x_queue_length{queue='a'} 9\nx_queue_limit{queue='a'} 9\n"
                               "x_duration_seconds_sum{queue='a'} 1/s\n"
                               "x_duration_seconds_count{queue='a'} 4/s\nother 1\n";

    (void)state;
    begin(NULL, 1, text);
    char *draft = xstrdup(rig.exporter.choice.draft.data);

    begin(draft, 6, text);
    assert_finding(0, "bottleneck", "a", "9 of 9 items queued; items take 250 ms each");
    assert_null(strstr(rig.base.frame->findings.items[0].text, "guess"));
    free(draft);
}

static void only_the_paths_of_the_user_and_the_map_are_planned(void **state)
{
    static const char *const cases[][3] = {
        {"", "/a", "/b?x"},           {"/", "/a", "/b?x"},  {"/b", "/a", "/b?x"},
        {"/p/b?k", "/p/a", "/p/b?k"}, {"/other", "/other"}, {"/ab", "/ab"},
    };
    struct metric_map *map =
        metric_map_parse("m", "request /a\nrequest /b?x\nstage s\nin n", &(struct error){0});
    request_list list = {0};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        requests_plan(&list, cases[i][0], map);
        assert_int_equal(list.count, cases[i][2] ? 2 : 1);
        for (size_t j = 0; j < list.count; j++)
            assert_string_equal(list.items[j], cases[i][j + 1]);
    }
    requests_free(&list);
    metric_map_free(map);
}

static void damaged_maps_and_replies_are_read_or_refused_with_a_reason(void **state)
{
    uint64_t seed = 21;
    size_t accepted = 0;

    (void)state;
    begin(NULL, 1, NATS("0", "0"));
    for (size_t round = 0; round < 700; round++) {
        struct strbuf text = {0}, reply = load_file(fixture_path("metrics/nats-connz.json"));
        struct error error;

        strbuf_add_text(&text, rig.atlas.maps.items[round % rig.atlas.maps.count]->text);
        random_mutate(&seed, &text);
        struct metric_map *map = metric_map_parse("m", strbuf_text(&text), &error);
        assert_true(map || text_starts_with(error.text, "line ") || strstr(error.text, "no stage"));
        accepted += map != NULL;
        metric_map_free(map);

        random_mutate(&seed, &reply);
        if (!metrics_rig_read(&rig, "", strbuf_text(&reply), reply.length))
            assert_contains(rig.exporter.error.text, "the reply");
        strbuf_free(&text);
        strbuf_free(&reply);
    }
    assert_in_range(accepted, 50, 650);
}

static void a_hint_from_a_damaged_page_is_short_and_has_no_query(void **state)
{
    uint64_t seed = 6;
    size_t hints = 0;

    (void)state;
    begin(NULL, 1, "up 1");
    for (int round = 0; round < 4000; round++) {
        struct strbuf page = {0}, hint = {0};

        strbuf_add_text(&page, "<a href='//b/metrics'></a><a href=\"./metrics?key=1\">");
        random_mutate(&seed, &page);
        whereabouts_add(
            &(struct http_reply){.status = 200,
                                 .body = page.data,
                                 .length = page.length,
                                 .location = round % 2 ? page.data + page.length / 2 : NULL},
            "/status", &rig.atlas, &hint);
        assert_true(hint.length < 160 && !strpbrk(strbuf_text(&hint), "?#"));
        hints += round % 2 == 0 && hint.length > 0;
        strbuf_free(&page);
        strbuf_free(&hint);
    }
    assert_in_range(hints, 100, 1900);
}

static void stages_past_the_limit_are_said_to_be_left_out(void **state)
{
    struct strbuf text = {0};

    (void)state;
    for (int i = 0; i <= TALLY_STAGE_LIMIT; i++)
        strbuf_format(&text, "n{s='%d'} 5/s\n", i);
    assert_cannot_tell(begin("stage {s}\nout n", 3, text.data), "first 2000 stages");
    strbuf_free(&text);
}

#define TEST(name) cmocka_unit_test_teardown(name, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(frigate_skips_behind_a_slow_detector),
        TEST(frigate_is_read_from_json_too),
        TEST(the_collector_has_a_full_queue),
        TEST(mediamtx_loses_and_discards),
        TEST(triton_queues_and_vector_is_busy),
        TEST(vllm_has_no_created_trackers),
        TEST(nats_names_its_slow_client),
        TEST(the_common_rules_apply_to_a_users_map),
        TEST(a_restart_or_a_wandering_queue_is_no_fault),
        TEST(every_form_of_a_figure_is_read_however_it_is_spaced),
        TEST(a_mistake_gets_its_line_and_the_nearest_word),
        TEST(a_name_that_the_reply_lacks_is_no_all_well),
        TEST(a_name_that_may_yet_come_is_no_mistake),
        TEST(plain_names_are_guessed_and_others_are_not),
        TEST(a_guess_that_could_be_wrong_gives_no_verdict),
        TEST(a_draft_is_a_map_that_reads_as_the_guess_did),
        TEST(only_the_paths_of_the_user_and_the_map_are_planned),
        TEST(damaged_maps_and_replies_are_read_or_refused_with_a_reason),
        TEST(a_hint_from_a_damaged_page_is_short_and_has_no_query),
        TEST(stages_past_the_limit_are_said_to_be_left_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
