#include "../support/support.h"

#include "monitor/monitor.h"

#define START (500 * SECOND)
#define WALL (1798166614 * SECOND)

struct bench {
    struct manual_clock clock;
    struct monitor *monitor;
    struct model *model;
    struct waitset set;
};

static void open_bench(struct bench *bench, bool capturing)
{
    struct error error;

    *bench = (struct bench){.clock = manual_clock_at(START, WALL)};
    const struct monitor_config config = {
        .sources = {.clock = &bench->clock.clock,
                    .root = scratch_path("empty"),
                    .capturing = capturing,
                    .poll_period = 50 * MILLISECOND,
                    .frame_period = SECOND},
        .window = 10 * SECOND,
    };
    bench->monitor = monitor_open(&config, &error);
    assert_non_null(bench->monitor);
    bench->model = monitor_model(bench->monitor);
}

static void close_bench(struct bench *bench)
{
    monitor_close(bench->monitor);
    waitset_free(&bench->set);
}

/* Sleeps as asked, and then `late` longer. Returns whether that made a frame. */
static bool turn(struct bench *bench, nanos late)
{
    waitset_reset(&bench->set);
    monitor_wait(bench->monitor, &bench->set);
    if (bench->set.deadline > bench->clock.now)
        bench->clock.now = bench->set.deadline;
    bench->clock.now += late;

    const struct frame *frame = monitor_wake(bench->monitor, &bench->set);
    frame_release(frame);
    return frame != NULL;
}

static void with_nothing_to_poll_it_wakes_only_for_frames(void **state)
{
    struct bench bench;

    (void)state;
    open_bench(&bench, false);
    assert_false(turn(&bench, 0));
    for (int second = 1; second <= 3; second++) {
        assert_true(turn(&bench, MILLISECOND));
        assert_int_equal(bench.clock.now, START + second * SECOND + MILLISECOND);
    }
    assert_int_equal(bench.model->missed_polls, 0);
    close_bench(&bench);
}

static void missed_slots_are_counted_and_never_made_up(void **state)
{
    struct bench bench;

    (void)state;
    open_bench(&bench, true);
    turn(&bench, 0);
    turn(&bench, 230 * MILLISECOND);
    assert_int_equal(bench.model->missed_polls, 4);
    turn(&bench, 0);
    assert_int_equal(bench.clock.now, START + 300 * MILLISECOND);
    assert_int_equal(bench.model->polls.count, 3);
    close_bench(&bench);
}

static void a_stop_brings_one_frame_and_a_new_baseline(void **state)
{
    struct bench bench;

    (void)state;
    open_bench(&bench, false);
    turn(&bench, 0);
    assert_true(turn(&bench, 3600 * SECOND + 1));
    assert_int_equal(bench.model->last_gap, bench.clock.now);
    assert_true(turn(&bench, 0));
    assert_int_equal(bench.clock.now, START + 3602 * SECOND);
    close_bench(&bench);
}

static void a_suspend_brings_a_new_baseline(void **state)
{
    struct bench bench;

    (void)state;
    open_bench(&bench, false);
    turn(&bench, 0);
    bench.clock.offsets[TIME_BOOT] += 3600 * SECOND;
    bench.clock.offsets[TIME_WALL] += 3600 * SECOND;
    assert_true(turn(&bench, 0));
    assert_int_equal(bench.model->last_gap, START + SECOND);
    close_bench(&bench);
}

static void setting_the_clock_back_changes_only_the_time_shown(void **state)
{
    struct bench bench;

    (void)state;
    open_bench(&bench, false);
    turn(&bench, 0);
    bench.clock.offsets[TIME_WALL] -= 3600 * SECOND;
    assert_true(turn(&bench, 0));
    assert_int_equal(bench.clock.now, START + SECOND);
    assert_int_equal(model_wall_time(bench.model, bench.model->now), WALL - 3599 * SECOND);
    assert_int_equal(bench.model->last_gap, LONG_AGO);
    close_bench(&bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_nothing_to_poll_it_wakes_only_for_frames),
        cmocka_unit_test(missed_slots_are_counted_and_never_made_up),
        cmocka_unit_test(a_stop_brings_one_frame_and_a_new_baseline),
        cmocka_unit_test(a_suspend_brings_a_new_baseline),
        cmocka_unit_test(setting_the_clock_back_changes_only_the_time_shown),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
