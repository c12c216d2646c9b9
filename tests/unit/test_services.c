/* Rates, findings and events of services, from messages fed straight to the decoder. */
#include "../support/bus_bench.h"
#include "../support/support.h"
#include "model/topology/service_intake.h"

enum {
    TAG_RADAR = 12,
    TAG_LOG_MESSAGE = 17,
    TAG_CAR_STATE = 21,
    TAG_CAR_PARAMS = 67,
};

/* A publisher. With no `make` it sends bare messages. */
struct feed {
    unsigned tag;
    double hz; /* 0 while it is stopped */
    struct fake_event (*make)(nanos stamp);
    bool invalid;
    nanos skew; /* of its clock */
    nanos due;
};

static void run_feeds(struct bench *bench, struct feed *feeds, size_t count, double seconds)
{
    for (nanos left = from_seconds(seconds); left > 0; left -= BENCH_POLL) {
        const nanos now = bench_advance(bench, BENCH_POLL);

        if (bench->decoder)
            bus_begin_round(&bench->model, bench->decoder->bus);
        for (struct feed *feed = feeds; feed < feeds + count; feed++) {
            if (feed->due <= now - BENCH_POLL)
                feed->due = now - BENCH_POLL + MILLISECOND;
            for (; feed->hz > 0 && feed->due <= now; feed->due += from_seconds(1 / feed->hz))
                bench_feed(bench, feed->make ? feed->make(feed->due + feed->skew)
                                             : fake_event(feed->tag, feed->due + feed->skew,
                                                          !feed->invalid));
        }
        bench_finish_poll(bench);
    }
}

#define run(feeds, seconds) run_feeds(*state, feeds, COUNT_OF(feeds), seconds)

static struct service *service_named(const struct bench *bench, const char *name)
{
    struct service *const *service = bench->decoder->bus->services.items;

    while (strcmp((*service)->name, name) != 0)
        service++;
    return *service;
}

static double onset_seconds(struct bench *bench)
{
    return to_seconds(bench_frame(bench)->findings.items[0].since - BENCH_START);
}

static struct fake_event parked(nanos stamp)
{
    return fake_device(stamp, false);
}

static struct fake_event started(nanos stamp)
{
    return fake_device(stamp, true);
}

static void a_stream_that_stops_does_not_keep_its_rate(void **state)
{
    struct feed feeds[] = {{TAG_RADAR, .hz = 20}};

    run(feeds, 12);
    assert_close(bench_service(*state, "radarState")->rate_hz, 20, 1e-6);
    feeds[0].hz = 0;
    run(feeds, 0.4);
    assert_string_equal(bench_findings(*state), "");
    run(feeds, 4.6);
    assert_close(bench_service(*state, "radarState")->rate_hz, 10, 0.1);
    assert_close(bench_service(*state, "radarState")->age_ms, 5049, 0);
    run(feeds, 6);
    assert_close(bench_service(*state, "radarState")->rate_hz, 0, 0);
    assert_int_equal(bench_service(*state, "radarState")->status, SERVICE_SILENT);
    assert_close(onset_seconds(*state), 12, 0.01);
}

static void a_rate_under_one_hertz_does_not_read_zero(void **state)
{
    struct feed feeds[] = {{TAG_CAR_PARAMS, .hz = 0.02}};

    run(feeds, 30);
    assert_close(bench_service(*state, "carParams")->rate_hz, NAN, 0);
    run(feeds, 50);
    assert_close(bench_service(*state, "carParams")->rate_hz, 0.02, 1e-9);
    assert_int_equal(bench_service(*state, "carParams")->status, SERVICE_OK);
}

static void the_end_of_a_silence_is_not_taken_for_slowness(void **state)
{
    struct feed feeds[] = {{TAG_RADAR, .hz = 20}};
    const struct bench *bench = *state;

    run(feeds, 5);
    feeds[0].hz = 0;
    run(feeds, 4);

    const struct service *service = service_named(bench, "radarState");
    assert_int_equal(service->last_gap.to, NEVER);
    feeds[0].hz = 20;
    run(feeds, 10);
    assert_string_equal(bench_findings(*state), "silent radarState");
    assert_int_equal(service->last_gap.from, BENCH_START + 4951 * MILLISECOND);
    assert_int_equal(service->last_gap.to, BENCH_START + 9001 * MILLISECOND);
    assert_contains(bench_events(*state), "gap: radarState sent nothing for 4.");
    assert_int_equal(bench_service(*state, "radarState")->status, SERVICE_OK);
}

static void a_slow_rate_is_found_and_dated(void **state)
{
    struct feed feeds[] = {{TAG_RADAR, .hz = 17}};

    run(feeds, 20);
    assert_string_equal(bench_findings(*state), "");
    feeds[0].hz = 20;
    run(feeds, 20);
    feeds[0].hz = 10;
    run(feeds, 8);
    assert_string_equal(bench_findings(*state), "slow radarState");
    assert_string_equal(bench_frame(*state)->findings.items[0].text,
                        "radarState is slow: 10.0 of 20 Hz from radard");
    assert_close(onset_seconds(*state), 40, 0.2);
    assert_int_equal(bench_service(*state, "radarState")->status, SERVICE_SLOW);
}

static void the_main_loop_may_lag_by_only_a_tenth(void **state)
{
    struct feed feeds[] = {{TAG_SELFDRIVE_STATE, .hz = 88}, {TAG_CONTROLS_STATE, .hz = 88}};

    run(feeds, 5);
    assert_string_equal(bench_findings(*state), "slow selfdriveState");
}

static void an_expectation_sets_overrides_or_lifts_a_rate(void **state)
{
    static const struct expectation expected[] = {
        {"tag109", 50}, {"radarState", 10}, {"carState", 0}};
    struct feed feeds[] = {{109, .hz = 20}, {TAG_RADAR, .hz = 10}, {TAG_CAR_STATE, .hz = 1}};
    struct bench *bench = *state;

    bench->model.expectations = expected;
    bench->model.expectation_count = COUNT_OF(expected);
    run(feeds, 5);
    assert_string_equal(bench_findings(bench), "slow tag109");
    assert_close(bench_service(bench, "radarState")->expected_hz, 10, 0);
}

static void on_demand_services_and_the_ever_invalid_ui_raise_nothing(void **state)
{
    struct feed feeds[] = {{TAG_UI_DEBUG, .hz = 20, .invalid = true},
                           {TAG_LOG_MESSAGE, .hz = 3, .invalid = true}};

    run(feeds, 2);
    assert_int_equal(bench_service(*state, "uiDebug")->status, SERVICE_OK);
    feeds[0].hz = feeds[1].hz = 0;
    run(feeds, 20);
    assert_close(bench_service(*state, "uiDebug")->invalid_messages, 40, 0);
    assert_int_equal(bench_service(*state, "uiDebug")->status, SERVICE_IDLE);
    assert_string_equal(bench_findings(*state), "");
    assert_string_equal(bench_events(*state), "");
}

static void parking_and_starting_again_raise_nothing(void **state)
{
    struct feed feeds[] = {{.hz = 2, .make = started}, {TAG_CAR_STATE, .hz = 100}};

    run(feeds, 3);
    feeds[0].make = parked;
    run(feeds, 0.1);
    feeds[1].hz = 0;
    run(feeds, 60);
    assert_int_equal(bench_service(*state, "carState")->status, SERVICE_IDLE);
    feeds[0].make = started;
    run(feeds, 8);
    feeds[1].hz = 100;
    run(feeds, 5);
    assert_close(bench_service(*state, "carState")->rate_hz, 100, 1e-6);
    assert_string_equal(bench_findings(*state), "");
    assert_string_equal(bench_events(*state), "");
}

static void a_service_that_does_not_come_back_with_the_car_is_silent(void **state)
{
    struct feed feeds[] = {{.hz = 2, .make = parked}, {TAG_CAR_STATE, .hz = 100}};

    run(feeds, 1);
    feeds[1].hz = 0;
    run(feeds, 1);
    feeds[0].make = started;
    run(feeds, 31);
    assert_string_equal(bench_findings(*state), "silent carState");
}

static struct fake_event quick_model(nanos stamp)
{
    return fake_model(stamp, (uint32_t)(stamp / (50 * MILLISECOND)), 0, 20);
}

static void only_what_a_daemon_checks_can_make_it_invalid(void **state)
{
    struct feed feeds[] = {{TAG_CAR_STATE, .hz = 100}, {TAG_PLAN, .hz = 20}, {TAG_RADAR, .hz = 20}};

    run(feeds, 2);
    feeds[2].hz = 0;
    run(feeds, 0.7);
    feeds[1].invalid = true;
    run(feeds, 20);
    feeds[0].invalid = true; /* card reads neither */
    run(feeds, 1);
    assert_string_equal(bench_findings(*state),
                        "silent radarState; invalid longitudinalPlan<radarState; invalid carState");
}

static void an_input_is_the_cause_even_if_its_reader_seems_to_fail_first(void **state)
{
    struct feed feeds[] = {{TAG_PLAN, .hz = 20}, {.hz = 20, .make = quick_model}};

    run(feeds, 2);
    feeds[0].hz = 0;
    run(feeds, 0.1);
    feeds[1].hz = 0;
    run(feeds, 1);
    assert_string_equal(bench_findings(*state), "silent modelV2; silent longitudinalPlan<modelV2");
    assert_false(bench_frame(*state)->findings.items[1].is_own);
}

static void a_daemon_whose_input_keeps_coming_is_itself_at_fault(void **state)
{
    struct feed feeds[] = {
        {TAG_RADAR, .hz = 20}, {TAG_PLAN, .hz = 20}, {.hz = 20, .make = quick_model}};

    run(feeds, 2);
    feeds[0].hz = 0;
    run(feeds, 0.1);
    feeds[1].hz = 0; /* plannerd reads radarState, but does not wait for it */
    run(feeds, 1);
    assert_string_equal(bench_findings(*state), "silent radarState; silent longitudinalPlan");

    const struct finding_row *plan = &bench_frame(*state)->findings.items[1];
    assert_true(plan->is_own);
    assert_contains(plan->text, "though modelV2 kept coming");
}

static void faults_between_two_polls_are_seen(void **state)
{
    for (int i = 1; i <= 200; i++) {
        const nanos stamp = BENCH_START + i * 10 * MILLISECOND;

        if (i % 100 == 1)
            bench_advance(*state, SECOND);
        bench_feed(*state, fake_event(TAG_CAR_STATE, stamp, i < 110 || i > 140));
        if (i < 160 || i > 190)
            bench_feed(*state, fake_event(TAG_CONTROLS_STATE, stamp, true));
        if (i % 100 == 0)
            bench_finish_poll(*state);
    }
    assert_string_equal(bench_findings(*state), "invalid carState; silent controlsState");
}

static void a_suspend_is_not_blamed_on_the_publisher(void **state)
{
    struct feed feeds[] = {{TAG_CAR_STATE, .hz = 100}, {TAG_RADAR, .hz = 20}};
    struct bench *bench = *state;

    run(feeds, 2);
    bench->clock.offsets[TIME_BOOT] = feeds[0].skew = 3600 * SECOND;
    bench->model.last_gap = bench_advance(bench, 700 * MILLISECOND);
    run(feeds, 3);
    assert_string_equal(bench_findings(bench), "");
    assert_string_equal(bench_events(bench), "");
    assert_close(bench_service(bench, "carState")->age_ms, 9, 0);
    assert_close(bench_service(bench, "carState")->interval_max_ms, 10, 0);
    assert_close(bench_service(bench, "carState")->clock_mismatches, 0, 0);
}

static void a_replay_with_its_old_stamps_is_healthy_and_marked(void **state)
{
    struct feed feeds[] = {{TAG_CAR_STATE, .hz = 100, .skew = -900 * SECOND},
                           {TAG_RADAR, .hz = 20, .skew = 5000 * SECOND}};

    run(feeds, 12);
    assert_close(bench_service(*state, "carState")->rate_hz, 100, 0.1);
    assert_close(bench_service(*state, "radarState")->clock_mismatches, 240, 0);
    assert_string_equal(bench_findings(*state), "");
    assert_string_equal(bench_events(*state), "");
}

static struct fake_event stuck_stamp(nanos stamp)
{
    (void)stamp;
    return fake_event(TAG_CAR_STATE, SECOND, true);
}

static struct fake_event no_stamp(nanos stamp)
{
    (void)stamp;
    return fake_event(TAG_RADAR, 0, true);
}

static void without_useful_stamps_the_polls_give_the_rate(void **state)
{
    struct feed feeds[] = {{.hz = 100, .make = stuck_stamp}, {.hz = 20, .make = no_stamp}};

    run(feeds, 12);
    assert_close(bench_service(*state, "carState")->rate_hz, 100, 1);
    assert_close(bench_service(*state, "radarState")->rate_hz, 20, 0.2);
    assert_string_equal(bench_findings(*state), "");
}

static void no_rate_is_shown_before_one_can_be_measured(void **state)
{
    bench_feed(*state, fake_event(TAG_CAR_STATE, BENCH_START, true));
    bench_advance(*state, 30 * MILLISECOND);
    assert_close(bench_service(*state, "carState")->rate_hz, NAN, 0);
}

static struct fake_event laboured_model(nanos stamp)
{
    return fake_model(stamp, (uint32_t)(stamp / (50 * MILLISECOND)), 0, 45);
}

static struct fake_event full_device(nanos stamp)
{
    struct fake_event event = started(stamp);

    fake_event_set(&event, 25, 1, 91);
    return event;
}

static void reported_figures_are_held_to_their_limits(void **state)
{
    struct feed feeds[] = {{.hz = 2, .make = full_device}, {.hz = 20, .make = laboured_model}};

    run(feeds, 2);
    assert_string_equal(bench_findings(*state), "slow modelV2; memory deviceState");
    assert_string_equal(
        bench_frame(*state)->findings.items[0].text,
        "modelV2 reports model execution of 45.0 ms on average; the limit is 40 ms");
}

static void frame_ids_that_skip_or_repeat_are_events_and_a_new_count_is_not(void **state)
{
    static const uint32_t ids[] = {UINT32_MAX, 0, 1, 1, 5, 6, 2, 3};

    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        bench_feed(*state, fake_model(bench_advance(*state, 50 * MILLISECOND), ids[i], 0, 20));
        bench_finish_poll(*state);
    }
    assert_string_equal(bench_events(*state), "frame-repeat: modelV2 repeated frame 1; "
                                              "frame-skip: modelV2 skipped 3 frames, 2 to 4");
    assert_string_equal(bench_findings(*state), "dropping modelV2");
}

static void an_alert_is_one_event_however_long_it_is_shown(void **state)
{
    static const char *const shown[] = {"", "Take control", "Take control", "", "Take control"};

    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        struct fake_event event = fake_controls(bench_advance(*state, 10 * MILLISECOND), 0);

        fake_event_set(&event, 116, 2, 3);
        fake_event_set_text(&event, 1, shown[i]);
        bench_feed(*state, event);
        ((struct bench *)*state)->model.last_frame = bench_advance(*state, 0);
    }
    assert_string_equal(bench_events(*state), "alert: Take control; alert: Take control");
    assert_string_equal(bench_service(*state, "controlsState")->note, "softDisabling");
}

static void feed_error_log(struct bench *bench, const char *record)
{
    struct fake_event event = fake_event(TAG_ERROR_LOG, bench_advance(bench, 1), true);

    fake_event_set_body_text(&event, record);
    bench_feed(bench, event);
}

static void feed_system_log(struct bench *bench, unsigned priority, const char *entry)
{
    struct fake_event event = fake_event(TAG_SYSTEM_LOG, bench_advance(bench, 1), true);

    fake_event_set(&event, 1, 1, priority);
    fake_event_set_text(&event, 0, "kernel");
    fake_event_set_text(&event, 1, entry);
    bench_feed(bench, event);
}

static void warnings_and_worse_become_log_lines(void **state)
{
    for (int i = 0; i < 3; i++)
        feed_error_log(*state, "{\"msg\":\"%s %n\",\"levelnum\":40,\"ctx\":{\"daemon\":\"card\"}}");
    feed_error_log(*state, "{\"msg\": \"chatter\", \"levelnum\": 20}");
    feed_error_log(*state, "{\"msg\": {\"event\": \"commIssue\"}, \"levelnum\": 40}");
    feed_error_log(*state, "not JSON");
    feed_system_log(*state, 4, "{\"MESSAGE\": \"ufs: timeout\"}");
    feed_system_log(*state, 6, "{\"MESSAGE\": \"link is up\"}");
    assert_string_equal(bench_events(*state), "log: %s %n; log: {\"event\":\"commIssue\"}; "
                                              "log: not JSON; log: ufs: timeout");

    const struct event_row *events = bench_frame(*state)->events.items;
    assert_string_equal(events[0].subject, "card");
    assert_int_equal(events[0].count, 3);
    assert_string_equal(events[3].subject, "kernel");
}

static void a_damaged_complaint_accuses_no_service_that_it_does_not_name(void **state)
{
    struct bench *bench = *state;
    uint64_t seed = 8;
    size_t accused = 0;

    for (int round = 0; round < 1000; round++) {
        struct strbuf record = {0};

        strbuf_add_text(&record, "{\"msg\": {\"event\": \"commIssue\", \"invalid\": {\"a\": 1}, "
                                 "\"not_alive\": [\"modelV2\", 7], \"not_freq_ok\": [\"can\"]}}");
        random_mutate(&seed, &record);
        feed_error_log(bench, record.data);
        assert_true(
            decoder_channel_named(bench->decoder, "deviceState")->service->declared_dead.to !=
            NEVER);
        accused +=
            decoder_channel_named(bench->decoder, "modelV2")->service->declared_dead.to == NEVER;
        bench_finish_poll(bench);
        strbuf_free(&record);
    }
    assert_in_range(accused, 1, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(a_damaged_complaint_accuses_no_service_that_it_does_not_name),
        BENCH_TEST(a_stream_that_stops_does_not_keep_its_rate),
        BENCH_TEST(a_rate_under_one_hertz_does_not_read_zero),
        BENCH_TEST(the_end_of_a_silence_is_not_taken_for_slowness),
        BENCH_TEST(a_slow_rate_is_found_and_dated),
        BENCH_TEST(the_main_loop_may_lag_by_only_a_tenth),
        BENCH_TEST(an_expectation_sets_overrides_or_lifts_a_rate),
        BENCH_TEST(on_demand_services_and_the_ever_invalid_ui_raise_nothing),
        BENCH_TEST(parking_and_starting_again_raise_nothing),
        BENCH_TEST(a_service_that_does_not_come_back_with_the_car_is_silent),
        BENCH_TEST(only_what_a_daemon_checks_can_make_it_invalid),
        BENCH_TEST(a_daemon_whose_input_keeps_coming_is_itself_at_fault),
        BENCH_TEST(an_input_is_the_cause_even_if_its_reader_seems_to_fail_first),
        BENCH_TEST(faults_between_two_polls_are_seen),
        BENCH_TEST(a_suspend_is_not_blamed_on_the_publisher),
        BENCH_TEST(a_replay_with_its_old_stamps_is_healthy_and_marked),
        BENCH_TEST(without_useful_stamps_the_polls_give_the_rate),
        BENCH_TEST(no_rate_is_shown_before_one_can_be_measured),
        BENCH_TEST(reported_figures_are_held_to_their_limits),
        BENCH_TEST(frame_ids_that_skip_or_repeat_are_events_and_a_new_count_is_not),
        BENCH_TEST(an_alert_is_one_event_however_long_it_is_shown),
        BENCH_TEST(warnings_and_worse_become_log_lines),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
