/* The replies recorded from real kotekan servers, each at the time when it was given. */
#include "../support/kotekan_rig.h"
#include "../support/support.h"

#include "base/text.h"

static struct kotekan_rig rig;

static cJSON *load_json(const char *scenario, int poll, const char *file)
{
    struct strbuf text = load_file(shared_path("kotekan/%s/%02d/%s", scenario, poll, file));
    cJSON *json = cJSON_Parse(text.data);

    strbuf_free(&text);
    return json;
}

static void deliver(const char *scenario, int poll, enum endpoint endpoint, const cJSON *entry)
{
    struct strbuf body =
        load_file(shared_path("kotekan/%s/%02d/%s", scenario, poll, json_text(entry, "file")));
    const int status = (int)json_number(entry, "status");
    const nanos wait = (nanos)json_number(entry, "unix_ms") * MILLISECOND -
                       model_wall_time(&rig.model, rig.model.now);

    rig_pass(&rig, wait > 0 ? wait : 0);
    server_receive(&rig.server, &rig.model, endpoint,
                   &(struct http_reply){.status = status,
                                        .problem = status == 200 ? NULL : "HTTP 404",
                                        .body = body.data,
                                        .length = body.length});
    strbuf_free(&body);
}

static const struct frame *play_poll(const char *scenario, int poll)
{
    cJSON *index = load_json(scenario, poll, "_http.json");

    if (poll == 0)
        rig_open(&rig, json_number(json_member(index, "/status"), "unix_ms"));
    for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++) {
        const cJSON *entry = json_member(index, endpoints[i].path);

        if (entry && (i == ENDPOINT_STATUS || rig.server.running))
            deliver(scenario, poll, i, entry);
    }
    cJSON_Delete(index);
    return rig_frame(&rig);
}

static const struct frame *play(const char *scenario, int polls)
{
    for (int poll = 0; poll < polls; poll++)
        play_poll(scenario, poll);
    return rig.frame;
}

static void assert_no_finding_ever(const char *scenario, int polls, double expected_hz)
{
    const struct expectation expectation = {"/gen", expected_hz};

    for (int poll = 0; poll < polls; poll++) {
        assert_int_equal(play_poll(scenario, poll)->findings.count, 0);
        rig.model.expectations = &expectation;
        rig.model.expectation_count = expected_hz > 0;
    }
    rig_close(&rig);
}

static void assert_verdict(size_t count, enum finding_kind kind, const char *subject,
                           const char *words)
{
    assert_int_equal(rig.frame->findings.count, count);
    assert_int_equal(rig.frame->findings.items[0].kind, kind);
    assert_string_equal(rig.frame->findings.items[0].subject, subject);
    assert_string_equal(rig.frame->findings.items[0].source, "node:1");
    assert_contains(rig.frame->findings.items[0].text, words);
    assert_string_equal(stage_named(rig.frame, subject)->state, finding_kind_name(kind));
}

static void healthy_pipelines_get_no_finding(void **state)
{
    (void)state;
    assert_no_finding_ever("a_healthy", 5, 0);
    assert_no_finding_ever("a_healthy", 5, 47);
    assert_no_finding_ever("c_starved", 5, 0);
    assert_no_finding_ever("c_starved", 5, 0.4);
    assert_no_finding_ever("d_no_cpu_monitor", 2, 47);
    assert_no_finding_ever("e1_never_started", 2, 47);
}

static void a_pipeline_that_is_stopped_is_lost_and_blames_no_stage(void **state)
{
    size_t losses = 0;

    (void)state;
    for (int poll = 0; poll < 6; poll++) {
        const struct frame *frame = play_poll("e2_stop_restart", poll);

        for (size_t i = 0; i < frame->findings.count; i++, losses++)
            assert_int_equal(frame->findings.items[i].kind, FINDING_SOURCE_LOST);
    }
    assert_true(losses > 0);
    rig_close(&rig);
}

static void assert_trackers_as_served(const cJSON *served)
{
    for (const cJSON *owner = served->child; owner; owner = owner->next) {
        if (text_equal(owner->string, CPU_MONITOR))
            continue;
        assert_int_equal(stage_named(rig.frame, owner->string)->trackers.count,
                         cJSON_GetArraySize(owner));
        for (const cJSON *entry = owner->child; entry; entry = entry->next) {
            const struct tracker_row *row = tracker_named(rig.frame, owner->string, entry->string);

            assert_string_equal(row->unit, json_text(entry, "unit"));
            assert_close(row->current, json_number(json_member(entry, "cur"), "value"), 0);
            assert_close(row->avg, json_number(entry, "avg"), 0);
            assert_close(row->std, json_number(entry, "std"), 0);
            assert_close(row->min, json_number(entry, "min"), 0);
            assert_close(row->max, json_number(entry, "max"), 0);
        }
    }
}

static void assert_buffers_as_served(const cJSON *served)
{
    assert_int_equal(rig.frame->buffers.count, cJSON_GetArraySize(served));
    for (const cJSON *entry = served->child; entry; entry = entry->next) {
        const struct buffer_row *row = buffer_named(rig.frame, entry->string);

        assert_close(row->full_frames, json_number(entry, "num_full_frame"), 0);
        assert_close(row->frames, json_number(entry, "num_frames"), 0);
        assert_int_equal(row->producers.count, cJSON_GetArraySize(json_member(entry, "producers")));
        assert_int_equal(row->consumers.count, cJSON_GetArraySize(json_member(entry, "consumers")));
    }
}

static void every_figure_is_the_one_that_was_served(void **state)
{
    static const struct {
        const char *name;
        int polls;
        size_t stages;
    } scenarios[] = {
        {"a_healthy", 5, 5},        {"b_slow_consumer", 5, 5}, {"c_starved", 5, 5},
        {"d_no_cpu_monitor", 2, 5}, {"f_crash_dump", 4, 6},    {"g_big", 3, 112},
        {"h_valve_threads", 3, 4},  {"i_chord_ring", 3, 4},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        for (int poll = 0; poll < scenarios[i].polls; poll++) {
            cJSON *trackers = load_json(scenarios[i].name, poll, "trackers_current.json");
            cJSON *buffers = load_json(scenarios[i].name, poll, "buffers.json");

            assert_int_equal(play_poll(scenarios[i].name, poll)->stages.count, scenarios[i].stages);
            assert_int_equal(rig.server.state->status, SOURCE_AVAILABLE);
            assert_trackers_as_served(trackers);
            assert_buffers_as_served(buffers);
            cJSON_Delete(trackers);
            cJSON_Delete(buffers);
        }
        rig_close(&rig);
    }
}

static void percentiles_count_each_sample_once(void **state)
{
    const struct frame *frame = play("a_healthy", 5);
    const struct latency_row *row = latency_named(frame, "/pre/rfi_clean.work_time");

    (void)state;
    assert_close(row->count, 281, 0);
    assert_close(row->p50_ms, 2.150354, 1e-6);
    assert_close(row->p99_ms, 35.211532, 1e-6);
    assert_close(row->max_ms, 47.950078, 1e-6);
    assert_int_equal(tracker_named(frame, "/pre/rfi_clean", "work_time")->sampled_at,
                     1798166618489 * MILLISECOND);
    assert_close(stage_named(frame, "/science/beamform")->cpu_user_percent, 15, 0);
    assert_close(stage_named(frame, "/science/beamform")->cpu_system_percent, 1, 0);
    rig_close(&rig);
}

static void a_slow_consumer_is_told_from_its_victims_and_its_neighbour(void **state)
{
    (void)state;
    assert_int_equal(play("b_slow_consumer", 1)->findings.count, 0);
    for (int poll = 1; poll < 5; poll++)
        play_poll("b_slow_consumer", poll);
    assert_verdict(1, FINDING_BOTTLENECK, "/science/beamform", "CPU-bound");
    assert_contains(rig.frame->findings.items[0].text, "/pre/rfi_clean and /gen");
    assert_int_equal(rig.frame->findings.items[0].since, 1798166632894 * MILLISECOND);
    assert_string_equal(stage_named(rig.frame, "/gen")->state, "blocked");
    assert_string_equal(stage_named(rig.frame, "/pre/rfi_clean")->state, "blocked");
    assert_null(stage_named(rig.frame, "/science/power_monitor")->state);
    assert_close(stage_named(rig.frame, "/science/power_monitor")->input_full, 0, 0);
    rig_close(&rig);
}

static void a_slow_source_is_starved_given_its_rate(void **state)
{
    static const struct expectation expectation = {"/gen", 47};

    (void)state;
    play("c_starved", 1);
    rig.model.expectations = &expectation;
    rig.model.expectation_count = 1;
    for (int poll = 1; poll < 5; poll++)
        play_poll("c_starved", poll);
    assert_verdict(1, FINDING_STARVED, "/gen", "of 47 frames a second");
    assert_int_equal(rig.frame->findings.items[0].until, 0);
    rig_close(&rig);
}

static void cpu_is_unknown_without_the_monitor(void **state)
{
    (void)state;
    assert_close(stage_named(play("d_no_cpu_monitor", 2), "/gen")->cpu_user_percent, NAN, 0);
    rig_close(&rig);
}

static void a_stopped_pipeline_keeps_no_figures_and_a_restart_doubles_none(void **state)
{
    const struct frame *frame = play("e2_stop_restart", 4);

    (void)state;
    assert_int_equal(rig.server.state->status, SOURCE_UNAVAILABLE);
    assert_contains(rig.server.state->detail, "not running");
    assert_string_equal(stage_named(frame, "/gen")->state, "stale");
    assert_close(stage_named(frame, "/gen")->cpu_user_percent, NAN, 0);
    assert_close(tracker_named(frame, "/gen", "frame_fill_time")->current, NAN, 0);
    assert_close(buffer_named(frame, "raw_buf")->full_frames, NAN, 0);
    assert_int_equal(frame->latencies.count, 0);

    play_poll("e2_stop_restart", 4);
    frame = play_poll("e2_stop_restart", 5);
    assert_int_equal(rig.server.state->status, SOURCE_AVAILABLE);
    assert_null(stage_named(frame, "/science/beamform")->state);
    assert_close(stage_named(frame, "/science/beamform")->cpu_user_percent, 20, 0);
    rig_close(&rig);
}

static void a_stage_that_stands_still_is_hung(void **state)
{
    (void)state;
    play("f_crash_dump", 4);
    assert_verdict(1, FINDING_HUNG, "/science/beamform", "no frame taken for 1.6 s");
    rig_close(&rig);
}

static void one_slow_stage_is_found_among_112(void **state)
{
    (void)state;
    play("g_big", 3);
    assert_verdict(1, FINDING_BOTTLENECK, "/node/gpu_2/link_1/calibrate", "waiting on");
    rig_close(&rig);
}

static void a_valve_drops_for_the_stage_behind_it(void **state)
{
    const struct frame *frame = play("h_valve_threads", 3);

    (void)state;
    assert_verdict(2, FINDING_BOTTLENECK, "/disk", "waiting on");
    assert_int_equal(frame->findings.items[1].kind, FINDING_DROPPING);
    assert_string_equal(frame->findings.items[1].subject, "/valve");
    assert_string_equal(frame->findings.items[1].cause, "/disk");
    assert_close(stage_named(frame, "/valve")->drops_per_second, 38, 0.3);
    assert_close(stage_named(frame, "/disk")->cpu_user_percent, 18, 0);
    assert_close(stage_named(frame, "/one_shot")->cpu_user_percent, NAN, 0);
    assert_close(buffer_named(frame, "unused_buf")->age_ms, NAN, 0);
    rig_close(&rig);
}

static void a_ring_hides_what_is_behind_it(void **state)
{
    (void)state;
    play("i_chord_ring", 3);
    assert_verdict(1, FINDING_BOTTLENECK, "/to_ring", "behind the ring buffer");
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(healthy_pipelines_get_no_finding),
        cmocka_unit_test(a_pipeline_that_is_stopped_is_lost_and_blames_no_stage),
        cmocka_unit_test(every_figure_is_the_one_that_was_served),
        cmocka_unit_test(percentiles_count_each_sample_once),
        cmocka_unit_test(a_slow_consumer_is_told_from_its_victims_and_its_neighbour),
        cmocka_unit_test(a_slow_source_is_starved_given_its_rate),
        cmocka_unit_test(cpu_is_unknown_without_the_monitor),
        cmocka_unit_test(a_stopped_pipeline_keeps_no_figures_and_a_restart_doubles_none),
        cmocka_unit_test(a_stage_that_stands_still_is_hung),
        cmocka_unit_test(one_slow_stage_is_found_among_112),
        cmocka_unit_test(a_valve_drops_for_the_stage_behind_it),
        cmocka_unit_test(a_ring_hides_what_is_behind_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
