/* Captures from a model made by hand, the names of their figures, and live budgets. */
#include "../support/support.h"

#include "monitor/files/budget_file.h"
#include "monitor/files/measurement.h"
#include "monitor/live_budget.h"
#include "output/capture/capture.h"
#include "output/capture/comparison.h"
#include "output/columns/columns.h"

#define START (100 * SECOND)

struct scene {
    struct manual_clock clock;
    struct model model;
    struct source_state *bus;
    struct service *service;
    struct frame *frame;
    struct measurement saved;
};

static int set_up(void **state)
{
    struct scene *scene = *state = xcalloc(1, sizeof *scene);

    scene->clock = manual_clock_at(START, 0);
    model_init(&scene->model, &scene->clock.clock, 10 * SECOND);
    scene->bus = source_state_add(&scene->model, SOURCE_BUS, "bus");
    source_state_set(scene->bus, SOURCE_AVAILABLE, "1 queue");
    scene->service =
        bus_add_service(bus_add(&scene->model, scene->bus), "carState", scene->model.now);
    scene->service->present = true;
    scene->frame = frame_create();
    scene->frame->system = &scene->model.machine.row;
    return 0;
}

static int tear_down(void **state)
{
    struct scene *scene = *state;

    measurement_free(&scene->saved);
    frame_release(scene->frame);
    model_free(&scene->model);
    free(scene);
    return 0;
}

static void poll_after(struct scene *scene, nanos step)
{
    scene->model.now += step;
    model_record_poll(&scene->model, 0, 0);
}

static void receive(struct scene *scene, nanos stamp, bool valid)
{
    *(struct message *)ring_push(&scene->service->messages) =
        (struct message){.received = scene->model.now, .stamp = stamp, .valid = valid};
}

/* Writes a capture, reads it back, and returns its document. */
static const cJSON *save(struct scene *scene, const struct model *model)
{
    struct capture *capture =
        capture_take(&(struct capture_request){&(struct capture_context){.recorded = true},
                                               model,
                                               {START, scene->model.now},
                                               1,
                                               10,
                                               scene->frame,
                                               scene->frame});
    struct strbuf text = {0};
    struct error error;

    capture_render(capture, &text);
    capture_free(capture);
    measurement_free(&scene->saved);
    assert_true(measurement_load(&scene->saved, store_text(scratch_path("c.json"), text.data), NULL,
                                 &error));
    strbuf_free(&text);
    return scene->saved.file.document;
}

#define assert_figure(scene, name, expected)                                                       \
    assert_close(figures_value(&(scene)->saved.figures, name), expected, 1e-9)

static void assert_json(const cJSON *value, const char *expected)
{
    char *text = cJSON_PrintUnformatted(value);

    assert_string_equal(text, expected);
    free(text);
}

static void a_poll_sees_the_newest_message_and_published_counts_them_all(void **state)
{
    struct scene *scene = *state;

    for (int poll = 0; poll < 10; poll++) {
        poll_after(scene, 100 * MILLISECOND);
        receive(scene, scene->model.now - 60 * MILLISECOND, false);
        receive(scene, scene->model.now - 10 * MILLISECOND, true);
    }
    scene->model.now += SECOND / 4;
    save(scene, &scene->model);
    assert_figure(scene, "carState.observedReceiveRateHz", 8);
    assert_figure(scene, "carState.invalidMessages", 0);
    assert_figure(scene, "carState.publicationAgeAtReceiveMs.max", 10);
    assert_figure(scene, "carState.published.rateHz", 20);
    assert_figure(scene, "carState.published.invalidMessages", 10);
}

static void odd_timestamps_are_counted_and_never_averaged_in(void **state)
{
    static const nanos stamps[] = {START, START, 0, START - 1, 2 * START};
    struct scene *scene = *state;

    for (size_t i = 0; i < COUNT_OF(stamps); i++) {
        poll_after(scene, SECOND);
        receive(scene, stamps[i], true);
    }

    const cJSON *service =
        json_member(json_member(save(scene, &scene->model), "services"), "carState");
    assert_json(json_member(service, "timestampDiscontinuities"),
                "{\"repeated\":1,\"regressed\":1}");
    assert_json(json_member(json_member(service, "publicationAgeAtReceiveMs"), "missingCounts"),
                "{\"missing_or_zero_timestamp\":1,\"future_timestamp_clock_mismatch\":1}");
    assert_figure(scene, "carState.publicationAgeAtReceiveMs.sampleCount", 3);
}

static void a_bus_that_went_away_or_was_thinned_has_no_rates(void **state)
{
    struct scene *scene = *state;

    poll_after(scene, SECOND);
    receive(scene, START, true);
    poll_after(scene, SECOND);
    scene->model.buses.items[0]->thinned = true;
    save(scene, &scene->model);
    assert_figure(scene, "carState.published.rateHz", NAN);

    scene->model.buses.items[0]->thinned = false;
    source_state_set(scene->bus, SOURCE_UNAVAILABLE, "gone");
    assert_json(json_member(json_member(save(scene, &scene->model), "messageSource"), "status"),
                "\"error\"");
    assert_figure(scene, "carState.observedReceiveRateHz", NAN);
    assert_figure(scene, "carState.receiveAgeMs.max", 1000);
}

static void add_stage(struct frame *frame, const char *source, const char *name, double cpu)
{
    struct stage_row *stage = frame_push(frame, stages);

    table_clear_row(&stage_table, stage);
    stage->name = name;
    stage->source = source;
    stage->cpu_user_percent = cpu;
    *arena_push(&frame->arena, &stage->trackers) = (struct tracker_row){"time", "s", .max = 2};
    *arena_push(&frame->arena, &stage->trackers) = (struct tracker_row){"size", "B", .max = 7};
}

static void a_frame_alone_makes_a_capture_whose_rows_have_names(void **state)
{
    struct scene *scene = *state;

    add_stage(scene->frame, "east", "/both", 10);
    add_stage(scene->frame, "west", "/both", 20);
    add_stage(scene->frame, "west", "/one", 30);
    *frame_push(scene->frame, latencies) =
        (struct latency_row){"/one.time", "west", .max_ms = 2000};
    save(scene, NULL);
    assert_figure(scene, "modelV2.reportedModelExecutionMs.sampleCount", 0);
    assert_figure(scene, "stage.east:/both.cpuUserPercent", 10);
    assert_figure(scene, "stage.west:/both.cpuUserPercent", 20);
    assert_figure(scene, "stage./one.cpuUserPercent", 30);
    assert_figure(scene, "/one.time.max", 2000);
    assert_figure(scene, "/one.size.max", 7);
}

static bool is_claimed(struct scene *scene, struct live_budget *live, const char *subject)
{
    struct findings findings;

    findings_init(&findings, 0);
    live_budget_measure(live, &scene->model, scene->frame);
    live_budget_claim(live, &findings);

    const bool claimed = findings_hold(&findings, FINDING_BUDGET, subject_named(subject));
    assert_int_equal(findings.open.count, claimed);
    findings_free(&findings);
    return claimed;
}

static void a_live_budget_follows_the_window(void **state)
{
    const char *path =
        store_text(scratch_path("live.budget"),
                   "carState.published.rateHz >= 0.5\nselfdriveStateSP.interval.max < 1");
    struct scene *scene = *state;
    struct error error;
    struct budget_file file;

    assert_true(budget_file_load_live(&file, path, NULL, &(struct reading){0}, &error));
    struct live_budget *live = live_budget_create(&file.budget);

    for (int second = 1; second <= 30; second++) {
        poll_after(scene, SECOND);
        if (second > 15)
            receive(scene, scene->model.now, true);
        assert_int_equal(is_claimed(scene, live, "carState.published.rateHz"),
                         second >= 10 && second < 20);
    }
    live_budget_free(live);
    budget_file_free(&file);
}

static void a_damaged_capture_is_compared_or_refused(void **state)
{
    struct scene *scene = *state;
    char *whole = cJSON_PrintUnformatted(save(scene, &scene->model));
    const struct comparand before = measurement_comparand(&scene->saved);
    struct strbuf text = {0};
    uint64_t seed = 3;

    for (int round = 0; round < 150; round++) {
        struct measurement damaged;
        struct comparison comparison;
        struct error error = {0};

        strbuf_clear(&text);
        strbuf_add_text(&text, whole);
        random_mutate(&seed, &text);
        if (!measurement_load(&damaged,
                              store_file(scratch_path("damaged"), strbuf_text(&text), text.length),
                              NULL, &error)) {
            assert_contains(error.text, "damaged: ");
            continue;
        }
        const struct comparand after = measurement_comparand(&damaged);
        comparison_make(&comparison, &before, &after);
        comparison_write_json(&comparison, &text);
        comparison_write_report(&comparison, &(struct comparison_style){.all = true}, &text);
        comparison_free(&comparison);
        measurement_free(&damaged);
    }
    strbuf_free(&text);
    free(whole);
}

#define scene_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        scene_test(a_poll_sees_the_newest_message_and_published_counts_them_all),
        scene_test(odd_timestamps_are_counted_and_never_averaged_in),
        scene_test(a_bus_that_went_away_or_was_thinned_has_no_rates),
        scene_test(a_frame_alone_makes_a_capture_whose_rows_have_names),
        scene_test(a_live_budget_follows_the_window),
        scene_test(a_damaged_capture_is_compared_or_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
