/* What the recorded scenarios do not show: odd replies, odd clocks, pacing and the search. */
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../support/kotekan_rig.h"
#include "../support/support.h"

#include "analysis/live/analysis.h"
#include "base/text.h"
#include "source/kotekan/buffers.h"
#include "source/kotekan/kotekan.h"
#include "source/kotekan/stage_threads.h"

#define START_MS 1800000000000.0

static struct kotekan_rig rig;

static void start(void)
{
    rig_open(&rig, START_MS);
    rig_reply(&rig, ENDPOINT_STATUS, "{'running':true}");
    rig_reply(&rig, ENDPOINT_BUFFERS, "null");
}

/* /a writes to b, which /z reads. */
static void reply_with_fill(bool full, int slot, double arrival)
{
    char *body = xformat(
        "{'b':{'num_frames':2,'num_full_frame':%d,'frames':[%d,%d],'last_frame_arrival_time':%f,"
        "'producers':{'/a':{'last_frame_released':%d}},"
        "'consumers':{'/z':{'last_frame_acquired':%d,'marked_frame_empty':[0,0]}}}}",
        2 * full, full, full, arrival, slot % 2, slot % 2);

    rig_reply(&rig, ENDPOINT_BUFFERS, body);
    free(body);
}

/* For that many polls at 10 Hz, with a frame every `polls_a_frame`. Returns the findings then. */
static size_t run(int polls, bool full, int polls_a_frame)
{
    for (int i = 0; i < polls; i++) {
        rig_pass(&rig, 100 * MILLISECOND);
        const int frame =
            (int)((rig.model.now - rig.model.started) / (100 * MILLISECOND)) / polls_a_frame;

        reply_with_fill(full, frame, START_MS / 1000 + frame * polls_a_frame * 0.1);
        rig_frame(&rig);
    }
    return rig.frame->findings.count;
}

static bool holds(enum finding_kind kind, const char *subject)
{
    return findings_hold(&rig.model.findings, kind,
                         (struct subject){SUBJECT_NODE, subject, rig.server.state});
}

static void a_third_of_a_second_is_seen_and_a_blip_is_not(void **state)
{
    (void)state;
    start();
    assert_int_equal(run(2, true, 1), 0);
    assert_int_equal(run(1, false, 1), 0);
    assert_int_equal(run(3, true, 1), 1);
    const nanos since = rig.frame->findings.items[0].since;
    for (int i = 0; i < 5; i++) {
        assert_int_equal(run(15, false, 1), 1);
        assert_int_equal(run(1, true, 1), 1);
        assert_int_equal(rig.frame->findings.items[0].since, since);
    }
    assert_int_equal(run(25, false, 1), 0);
    rig_close(&rig);
}

static void a_very_slow_stage_is_not_hung_once_it_has_been_seen_to_move(void **state)
{
    (void)state;
    start();
    run(70, true, 40);
    for (int i = 0; i < 100; i++) {
        run(1, true, 40);
        assert_true(holds(FINDING_BOTTLENECK, "/z") && !holds(FINDING_HUNG, "/z"));
    }
    run(130, true, 100000);
    assert_true(holds(FINDING_HUNG, "/z"));
    rig_close(&rig);
}

static void a_source_is_starved_below_its_rate_but_not_at_it(void **state)
{
    struct expectation expectation = {"/a", 5};

    (void)state;
    start();
    rig.model.expectations = &expectation;
    rig.model.expectation_count = 1;
    assert_int_equal(run(60, false, 2), 0);
    assert_int_equal(run(60, false, 4), 1);
    assert_contains(rig.frame->findings.items[0].text, "/a is starved: 2.");
    run(60, true, 4);
    assert_true(holds(FINDING_BOTTLENECK, "/z") && !holds(FINDING_STARVED, "/a"));
    rig_close(&rig);
}

static void samples_that_share_a_millisecond_are_each_taken_once(void **state)
{
    (void)state;
    start();
    rig_reply(&rig, ENDPOINT_TRACKERS,
              "{'/a':{'t':{'unit':'ms','samples':[{'timestamp':1799999999990,'value':1},"
              "{'timestamp':1799999999995,'value':2},{'timestamp':1799999999995,'value':3}]}}}");
    rig_reply(&rig, ENDPOINT_TRACKERS,
              "{'/a':{'t':{'unit':'ms','samples':[{'timestamp':1799999999995,'value':4},"
              "{'timestamp':1799999999999,'value':5},{'timestamp':1799999999995,'value':2},"
              "{'timestamp':1799999999995,'value':3}]}}}");
    assert_close(latency_named(rig_frame(&rig), "/a.t")->count, 5, 0);
    assert_close(latency_named(rig.frame, "/a.t")->mean_ms, 3, 0);
    assert_close(tracker_named(rig.frame, "/a", "t")->current, 5, 0);

    rig_pass(&rig, 40 * SECOND);
    assert_close(latency_named(rig_frame(&rig), "/a.t")->p50_ms, 3, 0);
    assert_close(latency_named(rig.frame, "/a.t")->age_ms, 40001, 0);
    rig_close(&rig);
}

static void a_server_whose_clock_is_wrong_or_steps_has_true_ages(void **state)
{
    static const double skews[] = {3600, -3600, 0, 5};

    (void)state;
    start();
    for (size_t i = 0; i < COUNT_OF(skews); i++) {
        rig_pass(&rig, SECOND);
        const double seconds = START_MS / 1000 + (double)i + 1 + skews[i];
        char *trackers = xformat("{'/a':{'t':{'unit':'ms','samples':[{'timestamp':%.0f,"
                                 "'value':1}]}}}",
                                 seconds * 1000);

        reply_with_fill(false, (int)i, seconds);
        rig_reply(&rig, ENDPOINT_TRACKERS, trackers);
        assert_close(buffer_named(rig_frame(&rig), "b")->age_ms, 0, 1);
        assert_close(latency_named(rig.frame, "/a.t")->age_ms, 0, 1);
        free(trackers);
    }
    rig_close(&rig);
}

static void gpu_commands_fold_into_their_stage(void **state)
{
    (void)state;
    start();
    rig_reply(&rig, ENDPOINT_BUFFERS,
              "{'in':{'num_frames':4,'consumers':{'/gpu/commands/0':{},'/gpu/commands/1':{}}},"
              "'out':{'num_frames':4,'producers':{'/gpu/commands/12':{}}}}");
    rig_reply(&rig, ENDPOINT_CURRENT,
              "{'/gpu/commands/0':{'copy_u':{'avg':1}},'/gpu/commands/1':{'copy_u':{'avg':2}}}");
    assert_int_equal(rig_frame(&rig)->stages.count, 1);
    assert_int_equal(buffer_named(rig.frame, "in")->consumers.count, 1);
    assert_string_equal(buffer_named(rig.frame, "out")->producers.items[0], "/gpu");
    assert_close(tracker_named(rig.frame, "/gpu", "copy_u")->avg, 1, 0);
    assert_close(tracker_named(rig.frame, "/gpu", "commands/1/copy_u")->avg, 2, 0);
    rig_close(&rig);
}

static void only_lists_of_flags_are_packed(void **state)
{
    static const char *const rows[][2] = {
        {"{\"f\":[\n0,\n1,\n1\n]}", "{\"f\":\"011\"}"},
        {"[[1], [ 0, 1 ]]", "[\"1\", \"01\"]"},
        {"[] [0,] [10] [0,2] [0.5] [0,1"},
        {"\"a[0]\\\"[1]\""},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        size_t length = strlen(rows[i][0]);
        char *packed = buffers_pack(rows[i][0], &length);

        assert_string_equal(packed, rows[i][1] ? rows[i][1] : rows[i][0]);
        assert_int_equal(length, strlen(packed));
        free(packed);
    }
}

static void a_held_frame_is_no_backlog(void **state)
{
    (void)state;
    start();
    rig_reply(&rig, ENDPOINT_BUFFERS,
              "{'b':{'num_frames':2,'num_full_frame':1,'frames':[0,1],'peek_hold':true,'consumers':"
              "{'/z':{'last_frame_acquired':1,'last_frame_released':1,"
              "'marked_frame_empty':[0,0]}}}}");
    assert_close(stage_named(rig_frame(&rig), "/z")->input_full, 0, 0);
    rig_close(&rig);
}

/* A frame comes at each reading. /quick takes it at once, and /slow takes every other time. */
static void each_reader_of_a_buffer_has_its_own_rate(void **state)
{
    enum {
        SLOTS = 64
    };

    (void)state;
    start();
    for (int i = 0; i < 60; i++) {
        char full[SLOTS + 1] = "", none[SLOTS + 1] = "";

        for (int slot = 0; slot < SLOTS; slot++) {
            full[slot] = slot >= i / 2 && slot <= i ? '1' : '0';
            none[slot] = '0';
        }
        char *body = xformat(
            "{'b':{'num_frames':%d,'num_full_frame':%d,'frames':'%s','last_frame_arrival_time':%f,"
            "'producers':{'/a':{'last_frame_released':%d}},'consumers':"
            "{'/quick':{'marked_frame_empty':'%s'},'/slow':{'marked_frame_empty':'%s'}}}}",
            SLOTS, i - i / 2 + 1, full, START_MS / 1000 + 0.1 * (i + 1), i, full, none);

        rig_pass(&rig, 100 * MILLISECOND);
        rig_reply(&rig, ENDPOINT_BUFFERS, body);
        rig_frame(&rig);
        free(body);
    }
    assert_close(stage_named(rig.frame, "/quick")->rate_hz, 10, 0.1);
    assert_close(stage_named(rig.frame, "/slow")->rate_hz, 5, 0.5);
    rig_close(&rig);
}

static void a_stage_that_has_left_the_config_leaves_the_table(void **state)
{
    (void)state;
    start();
    reply_with_fill(true, 0, 0);
    rig_reply(&rig, ENDPOINT_CURRENT, "{'/a':{'t':{'avg':1}}}");
    rig_reply(&rig, ENDPOINT_BUFFERS, "null");
    rig_reply(&rig, ENDPOINT_CONFIG, "{'x':{'y':{'kotekan_stage':'Work'}},'n':1}");
    assert_int_equal(rig_frame(&rig)->stages.count, 1);
    assert_int_equal(rig.frame->buffers.count, 0);
    assert_null(stage_named(rig.frame, "/x/y")->state);
    rig_close(&rig);
}

static void lost_packets_are_summed_and_a_reset_is_a_new_baseline(void **state)
{
    static const struct {
        int total;
        double rate;
    } steps[] = {{100, NAN}, {100, 0}, {130, 60}, {5, NAN}, {6, 2}};

    (void)state;
    start();
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        char *text = xformat("kotekan_dpdk_rx_lost_packets_total{port='0',stage_name='/net'} %d\n"
                             "kotekan_dpdk_rx_lost_packets_total{port='1',stage_name='/net'} %d\n"
                             "kotekan_write_time_seconds{stage_name='/disk'} 0.25 1800000000000\n",
                             steps[i].total, steps[i].total);

        rig_pass(&rig, SECOND);
        rig_reply(&rig, ENDPOINT_METRICS, text);
        assert_close(stage_named(rig_frame(&rig), "/net")->drops_per_second, steps[i].rate, 0);
        assert_int_equal(holds(FINDING_DROPPING, "/net"), i >= 2);
        free(text);
    }
    assert_contains(rig.frame->findings.items[0].text, "packets");
    assert_close(latency_named(rig.frame, "/disk.kotekan_write_time_seconds")->p50_ms, 250, 0);
    rig_close(&rig);
}

static void an_unknown_counter_is_a_loss_if_its_name_says_so(void **state)
{
    static const struct {
        const char *metric;
        double drops;
    } rows[] = {
        {"kotekan_tap_dropped_frames_total", 7},  {"kotekan_udp_missed_packets_total", 7},
        {"kotekan_align_discarded_total", 7},     {"kotekan_sum_skipped_frame_total", 7},
        {"kotekan_udp_lost_fraction", NAN},       {"kotekan_udp_packets_total", NAN},
        {"kotekan_udp_last_lost_timestamp", NAN}, {"kotekan_hdf5N2Write_add_frame_errors_total", 7},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        start();
        rig_reply(&rig, ENDPOINT_CONFIG, "{'s':{'kotekan_stage':'New'}}");
        for (int total = 0; total <= 7; total += 7) {
            char *text = xformat("# TYPE %s gauge\n%s{stage_name='/s'} %d\n", rows[i].metric,
                                 rows[i].metric, total);

            rig_pass(&rig, SECOND);
            rig_reply(&rig, ENDPOINT_METRICS, text);
            free(text);
        }
        assert_close(stage_named(rig_frame(&rig), "/s")->drops_per_second, rows[i].drops, 0);
        assert_int_equal(holds(FINDING_DROPPING, "/s"), rows[i].drops > 0);
        assert_non_null(tracker_named(rig.frame, "/s", rows[i].metric));
        rig_close(&rig);
    }
}

static void threads_are_told_apart_by_the_order_in_which_they_began(void **state)
{
    static const struct {
        const char *thread, *stage;
    } rows[] = {
        {"kotekan"},
        {"rest_server"},
        {"/compress", "/compress"},
        {"kotekan", "/compress"},
        {"ink_1/calibrate", "/gpu_0/link_1/calibrate"},
        {"/compress", "/compress"},
        {"ink_1/calibrate", "/gpu_1/link_1/calibrate"},
        {"/recv_a", "/recv_a"},
        {"/recv_b", "/recv_b"},
        {"worker_thread/0", "/recv_a"},
        {"worker_thread/0", "/recv_b"},
        {"worker_thread/1", "/recv_b"},
        {"kotekan"},
    };
    struct process_detail detail = {0};
    size_t unplaced = 0;

    (void)state;
    start();
    rig_reply(&rig, ENDPOINT_CONFIG,
              "{'recv_b':{'kotekan_stage':'bufferRecv','num_threads':2},"
              "'recv_a':{'kotekan_stage':'bufferRecv'},'compress':{'kotekan_stage':'W'},"
              "'gpu_1':{'link_1':{'calibrate':{'kotekan_stage':'W'}}},"
              "'gpu_0':{'link_1':{'calibrate':{'kotekan_stage':'W'}}}}");
    for (size_t i = COUNT_OF(rows); i-- > 0;)
        *array_push(&detail.threads) = (struct thread_row){(int)i, .name = rows[i].thread};
    stage_threads_find(rig.server.pipeline, &detail, true);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        unplaced += rows[i].stage != NULL;
    for (size_t i = 0; i < rig.server.pipeline->nodes.count; i++) {
        const struct node *stage = map_at(&rig.server.pipeline->nodes, i);

        for (size_t j = 0; j < stage->tids.count; j++, unplaced--)
            assert_true(text_equal(rows[stage->tids.items[j]].stage, stage->name));
    }
    assert_int_equal(unplaced, 0);
    array_free(&detail.threads);
    rig_close(&rig);
}

/* /a feeds /z at 10 Hz, beside /b, whose last frame came a minute before. */
static const struct frame *run_beside_a_still_chain(void)
{
    for (int i = 0; i < 30; i++) {
        char *body = xformat("{'x':{'num_frames':8,'num_full_frame':0,'last_frame_arrival_time':%f,"
                             "'producers':{'/a':{'last_frame_released':%d}},'consumers':{'/z':{}}},"
                             "'y':{'num_frames':8,'num_full_frame':0,'last_frame_arrival_time':%f,"
                             "'producers':{'/b':{'last_frame_released':3}},'consumers':{'/c':{}}}}",
                             to_seconds(model_wall_time(&rig.model, rig.model.now)), i % 8,
                             START_MS / 1000 - 60);

        rig_reply(&rig, ENDPOINT_BUFFERS, body);
        rig_pass(&rig, 100 * MILLISECOND);
        free(body);
    }
    return rig_frame(&rig);
}

static void one_chain_that_flows_does_not_vouch_for_another(void **state)
{
    static const struct expectation rests = {"/b", 0};

    (void)state;
    start();
    assert_false(coverage_is_whole(run_beside_a_still_chain()));
    assert_string_equal(coverage_chief_gap(rig.frame)->subject, "/b");
    assert_contains(coverage_chief_gap(rig.frame)->reason, "sent nothing for 63 s");
    rig.model.expectations = &rests;
    rig.model.expectation_count = 1;
    assert_true(coverage_is_whole(run_beside_a_still_chain()));
    rig_close(&rig);
}

static const struct finding_row *finding_of(enum finding_kind kind)
{
    for (size_t i = 0; i < rig.frame->findings.count; i++)
        if (rig.frame->findings.items[i].kind == kind)
            return &rig.frame->findings.items[i];
    fail_msg("no finding is %s", finding_kind_name(kind));
    return NULL;
}

/* /a stops after 5 s. The server, pid 7, goes 6 s later, and the rules run for 8 s more. */
static void lose_after_a_stop(int watchdog_seconds, enum finding_kind of_process, int pid)
{
    char *config = xformat("{'m':{'kotekan_stage':'monitorBuffer','bufs':['b'],'timeout':%d}}",
                           watchdog_seconds);

    start();
    rig.server.state->pid = 7;
    run(1, false, 1);
    rig_reply(&rig, ENDPOINT_CONFIG, config);
    pipeline_node(rig.server.pipeline, "/a")->pid = 7;
    run(49, false, 1);
    for (int i = 0; i < 60; i++) {
        rig_pass(&rig, 100 * MILLISECOND);
        reply_with_fill(false, 50, START_MS / 1000 + 5);
        rig_frame(&rig);
    }
    rig_reply(&rig, ENDPOINT_STATUS, "{'running':false}");
    for (const nanos end = rig.model.now; rig.model.now < end + 8 * SECOND;) {
        rig_pass(&rig, 100 * MILLISECOND);
        analysis_begin_round(&rig.model);
        findings_claim(
            &rig.model.findings,
            &(struct claim){of_process, subject_of_process("kotekan", pid), end, .share = 1},
            "text");
        analysis_end_round(&rig.model);
    }
    rig_frame(&rig);
    free(config);
}

static void a_lost_server_is_put_down_to_its_watchdog_or_its_process(void **state)
{
    static const struct {
        int watchdog_seconds;
        enum finding_kind of_process;
        int pid;
        const char *cause_of_loss;
    } rows[] = {
        {6, FINDING_PROCESS_DOWN, 8, "/a"},       {6, FINDING_PROCESS_DOWN, 7, "/a"},
        {60, FINDING_PROCESS_DOWN, 7, "kotekan"}, {60, FINDING_BLOCKED, 7, "kotekan"},
        {60, FINDING_PROCESS_DOWN, 8, NULL},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        lose_after_a_stop(rows[i].watchdog_seconds, rows[i].of_process, rows[i].pid);
        assert_true(text_equal(finding_of(FINDING_SOURCE_LOST)->cause, rows[i].cause_of_loss));
        assert_null(finding_of(FINDING_STARVED)->cause);
        rig_close(&rig);
    }
}

static void figures_older_than_two_periods_have_their_age(void **state)
{
    (void)state;
    start();
    run(3, false, 1);
    rig_pass(&rig, 1900 * MILLISECOND);
    assert_close(buffer_named(rig_frame(&rig), "b")->old_ms, NAN, 0);
    rig_pass(&rig, 1100 * MILLISECOND);
    assert_close(buffer_named(rig_frame(&rig), "b")->old_ms, 3000, 1);
    assert_close(stage_named(rig.frame, "/a")->old_ms, 3000, 1);
    rig_close(&rig);
}

static void a_server_that_stops_answering_is_not_shown_as_fresh(void **state)
{
    (void)state;
    start();
    reply_with_fill(true, 0, 0);
    server_wait_for(&rig.server, ENDPOINT_BUFFERS, SECOND);
    assert_int_equal(rig.server.state->status, SOURCE_AVAILABLE);
    server_wait_for(&rig.server, ENDPOINT_BUFFERS, 3 * SECOND);
    assert_int_equal(rig.server.state->status, SOURCE_ERROR);
    assert_close(buffer_named(rig_frame(&rig), "b")->full_frames, NAN, 0);
    reply_with_fill(true, 0, 0);
    assert_int_equal(rig.server.state->status, SOURCE_AVAILABLE);
    assert_close(buffer_named(rig_frame(&rig), "b")->full_frames, 2, 0);
    rig_close(&rig);
}

/* Serves for that long at those costs. Returns the share of the server's time that was taken. */
static double serve(const double cost_ms[ENDPOINT_COUNT], nanos duration, int asked[ENDPOINT_COUNT])
{
    nanos taken = 0, due;

    rig_open(&rig, START_MS);
    while (rig.model.now - rig.model.started < duration) {
        const enum endpoint next = server_next(&rig.server, &due);
        const nanos cost = from_seconds(cost_ms[next] / 1000);
        const char *body = next == ENDPOINT_STATUS    ? "{\"running\":true}"
                           : next == ENDPOINT_METRICS ? ""
                                                      : "null";

        rig_pass(&rig, (due > rig.model.now ? due - rig.model.now : 0) + cost);
        server_receive(&rig.server, &rig.model, next,
                       &(struct http_reply){.status = 200,
                                            .body = body,
                                            .length = strlen(body),
                                            .round_trip = cost,
                                            .server_time = cost});
        taken += cost;
        asked[next]++;
    }
    rig_close(&rig);
    return (double)taken / (double)duration;
}

static void a_big_pipeline_gives_under_a_twentieth_of_its_time(void **state)
{
    static const double big[] = {0.5, 11, 1, 11, 0.4, 360, 3},
                        slow[] = {0.5, 50, 50, 50, 50, 50, 50};
    int asked[ENDPOINT_COUNT] = {0}, ignored[ENDPOINT_COUNT] = {0};

    (void)state;
    assert_true(serve(big, 300 * SECOND, asked) < 0.04);
    assert_true(asked[ENDPOINT_BUFFERS] >= 500 && asked[ENDPOINT_TRACKERS] >= 4);
    for (nanos duration = 20 * SECOND; duration < 90 * SECOND; duration += SECOND)
        assert_true(serve(big, duration, ignored) < 0.05);
    assert_true(serve(slow, 60 * SECOND, ignored) < 0.05);
}

static void a_slow_link_is_not_charged_to_the_server(void **state)
{
    static const double distant[] = {40.5, 41, 41, 41, 40.4, 46, 40.5};
    int asked[ENDPOINT_COUNT] = {0};

    (void)state;
    serve(distant, 10 * SECOND, asked);
    assert_in_range(asked[ENDPOINT_BUFFERS], 70, 101);
}

static void a_small_pipeline_is_polled_ten_times_a_second(void **state)
{
    static const double small[] = {0.5, 1, 1, 1, 0.4, 6, 0.5};
    int asked[ENDPOINT_COUNT] = {0};

    (void)state;
    serve(small, 10 * SECOND, asked);
    assert_in_range(asked[ENDPOINT_BUFFERS], 95, 101);
    assert_in_range(asked[ENDPOINT_TRACKERS], 9, 11);
    assert_int_equal(asked[ENDPOINT_CONFIG], 1);
}

static void turn(struct source *source, struct waitset *set)
{
    waitset_reset(set);
    waitset_wake_by(set, rig.model.now + 10 * MILLISECOND);
    source->ops->wait(source, set);
    waitset_wait(set, rig.model.now);
    rig_pass(&rig, 10 * MILLISECOND);
    source->ops->wake(source, &rig.model, set);
    source->ops->frame(source, &rig.model);
}

static void the_search_sends_nothing_and_then_asks_for_the_status(void **state)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    const struct source_config config = {&rig.clock.clock, .root = "", .search = true};
    struct waitset set = {0};
    struct source *source;
    struct error error;
    char request[64] = "";
    int probe, client;

    (void)state;
    rig_open(&rig, START_MS);
    assert_int_equal(bind(server, (struct sockaddr *)&address, sizeof address), 0);
    getsockname(server, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    assert_true(
        kotekan_open_searching(&config, ntohs(address.sin_port), &rig.model, &source, &error));
    turn(source, &set);
    turn(source, &set);
    assert_contains(rig.model.sources.items[1]->detail, "nothing listens");

    listen(server, 4);
    rig_pass(&rig, 2 * SECOND);
    while ((probe = accept(server, NULL, NULL)) < 0)
        turn(source, &set);
    while ((client = accept(server, NULL, NULL)) < 0)
        turn(source, &set);
    while (recv(client, request, sizeof request - 1, MSG_DONTWAIT) < 0)
        turn(source, &set);
    assert_contains(request, "GET /status HTTP/1.1");
    assert_int_equal(recv(probe, request, sizeof request, 0), 0);
    source->ops->close(source);
    close(client), close(probe), close(server);
    waitset_free(&set);
    rig_close(&rig);
}

static void damaged_replies_do_no_harm(void **state)
{
    static const char *const files[] = {"status.json",           "buffers.json", "config.json",
                                        "trackers_current.json", "metrics.txt",  "trackers.json",
                                        "cpu_ult.json"};
    uint64_t seed = 1;

    (void)state;
    shared_path("kotekan");
    start();
    for (int round = 0; round < 700; round++) {
        const size_t file = random_below(&seed, ENDPOINT_COUNT);
        struct strbuf body = load_file(shared_path("kotekan/c_starved/00/%s", files[file]));

        if (round % 3)
            random_mutate(&seed, &body);
        rig_pass(&rig, 100 * MILLISECOND);
        rig_reply(&rig, (enum endpoint)(round % 5 ? file : random_below(&seed, ENDPOINT_COUNT)),
                  strbuf_text(&body));
        rig_frame(&rig);
        strbuf_free(&body);
    }
    rig_close(&rig);
}

static void a_fleet_is_asked_for_large_replies_seldom_and_for_buffers_often(void **state)
{
    struct pacing one, fleet;
    const nanos asked = 960 * SECOND;

    (void)state;
    pacing_init(&one, SECOND, 1);
    pacing_init(&fleet, SECOND, 64);
    for (struct pacing *pacing = &one; pacing; pacing = pacing == &one ? &fleet : NULL) {
        pacing_record(pacing, ENDPOINT_BUFFERS, asked, MILLISECOND, 8000);
        pacing_record(pacing, ENDPOINT_TRACKERS, asked, 6 * MILLISECOND, 250000);
    }
    assert_true(pacing_due(&one, ENDPOINT_TRACKERS) == asked + SECOND);
    assert_close(to_seconds(pacing_due(&fleet, ENDPOINT_TRACKERS) - asked), 52, 0.1);
    assert_true(pacing_due(&fleet, ENDPOINT_BUFFERS) < asked + SECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fleet_is_asked_for_large_replies_seldom_and_for_buffers_often),
        cmocka_unit_test(a_third_of_a_second_is_seen_and_a_blip_is_not),
        cmocka_unit_test(a_very_slow_stage_is_not_hung_once_it_has_been_seen_to_move),
        cmocka_unit_test(a_source_is_starved_below_its_rate_but_not_at_it),
        cmocka_unit_test(samples_that_share_a_millisecond_are_each_taken_once),
        cmocka_unit_test(a_server_whose_clock_is_wrong_or_steps_has_true_ages),
        cmocka_unit_test(gpu_commands_fold_into_their_stage),
        cmocka_unit_test(only_lists_of_flags_are_packed),
        cmocka_unit_test(a_held_frame_is_no_backlog),
        cmocka_unit_test(each_reader_of_a_buffer_has_its_own_rate),
        cmocka_unit_test(a_stage_that_has_left_the_config_leaves_the_table),
        cmocka_unit_test(lost_packets_are_summed_and_a_reset_is_a_new_baseline),
        cmocka_unit_test(an_unknown_counter_is_a_loss_if_its_name_says_so),
        cmocka_unit_test(threads_are_told_apart_by_the_order_in_which_they_began),
        cmocka_unit_test(one_chain_that_flows_does_not_vouch_for_another),
        cmocka_unit_test(a_lost_server_is_put_down_to_its_watchdog_or_its_process),
        cmocka_unit_test(figures_older_than_two_periods_have_their_age),
        cmocka_unit_test(a_server_that_stops_answering_is_not_shown_as_fresh),
        cmocka_unit_test(a_big_pipeline_gives_under_a_twentieth_of_its_time),
        cmocka_unit_test(a_slow_link_is_not_charged_to_the_server),
        cmocka_unit_test(a_small_pipeline_is_polled_ten_times_a_second),
        cmocka_unit_test(the_search_sends_nothing_and_then_asks_for_the_status),
        cmocka_unit_test(damaged_replies_do_no_harm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
