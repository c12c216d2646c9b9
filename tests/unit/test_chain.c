/* The latency chain, on frames whose every hop is planted. */
#include "../support/bus_bench.h"
#include "../support/support.h"

enum {
    READOUT,
    TO_MODEL,
    TO_PLAN,
    TO_CONTROL,
    TO_SENDCAN,
    HOP_COUNT,
};

struct plan {
    double hop_ms[HOP_COUNT];
    int messages;      /* how many of camera, model, plan, control and sendcan are sent */
    nanos camera_skew; /* of the camera's clock */
    nanos skew;        /* of every clock */
};

static const struct plan usual = {{15, 30, 5, 4, 2}, .messages = 5};

/* A frame that has just reached the end. Its messages come last first, as queues may be read. */
static void send_frame(struct bench *bench, struct plan plan)
{
    const nanos now = bench_advance(bench, 50 * MILLISECOND);
    const uint32_t id = (uint32_t)(now / (50 * MILLISECOND));
    nanos at[HOP_COUNT + 1] = {[HOP_COUNT] = now + plan.skew};

    for (size_t i = HOP_COUNT; i-- > 0;)
        at[i] = at[i + 1] - from_seconds(plan.hop_ms[i] / 1000);

    const nanos start = at[0] + plan.camera_skew, end = at[1] + plan.camera_skew;
    const struct fake_event events[] = {
        fake_camera(end, id, start, end), fake_model(at[2], id, end, 20), fake_plan(at[3], at[2]),
        fake_controls(at[4], at[3]), fake_event(TAG_SENDCAN, at[5], true)};
    for (int i = plan.messages; i-- > 0;)
        bench_feed(bench, events[i]);
    bench_finish_poll(bench);
}

static void send_frames(struct bench *bench, struct plan plan, int count)
{
    while (count-- > 0)
        send_frame(bench, plan);
}

static struct plan cut_to(int messages)
{
    struct plan plan = usual;

    plan.messages = messages;
    return plan;
}

static const struct hop_row *hop(struct bench *bench, size_t index)
{
    assert_int_equal(bench_frame(bench)->hops.count, HOP_COUNT);
    return &bench->frame->hops.items[index];
}

static void hops_add_up_to_the_total(void **state)
{
    double total = 0;

    send_frames(*state, usual, 30);
    for (size_t i = 0; i < HOP_COUNT; i++) {
        const struct hop_row *row = hop(*state, i);

        total += usual.hop_ms[i];
        assert_close(row->mean_ms, usual.hop_ms[i], 1e-9);
        assert_close(row->total_p99_ms, total, 1e-9);
        assert_close(row->share_percent, 100 * usual.hop_ms[i] / 56, 1e-9);
        assert_close(row->lost + row->negative + row->clock_mismatches, 0, 0);
        assert_int_equal(row->estimate, i == TO_SENDCAN);
    }
    assert_close(bench_frame(*state)->system->end_to_end_ms, 56, 1e-9);
}

static void a_frame_in_flight_is_lost_only_once_another_overtakes_it(void **state)
{
    send_frames(*state, usual, 3);
    for (int messages = 1; messages <= 3; messages++) {
        send_frames(*state, cut_to(messages), messages);
        assert_close(hop(*state, (size_t)messages)->lost, 0, 0);
        send_frame(*state, usual);
        assert_close(hop(*state, (size_t)messages)->lost, messages, 0);
    }
}

static void frames_are_lost_to_a_dead_stage_but_not_to_an_absent_one(void **state)
{
    send_frames(*state, cut_to(4), 100);
    assert_close(hop(*state, TO_SENDCAN)->lost, 0, 0);
    assert_close(bench_frame(*state)->system->end_to_end_ms, 54, 1e-9);
    send_frames(*state, cut_to(1), 300);
    assert_close(hop(*state, TO_MODEL)->lost, 100, 0);
    assert_close(bench_frame(*state)->system->end_to_end_ms, NAN, 0);
}

static void a_negative_hop_is_counted_and_kept(void **state)
{
    send_frames(*state, (struct plan){{15, 30, -2, 4, 2}, .messages = 5}, 4);
    assert_close(hop(*state, TO_PLAN)->negative, 4, 0);
    assert_close(hop(*state, TO_PLAN)->p50_ms, -2, 1e-9);
}

static void a_hop_between_two_clocks_is_counted_and_left_out(void **state)
{
    struct plan plan = usual;

    plan.camera_skew = 500 * SECOND;
    send_frames(*state, plan, 4);
    assert_close(hop(*state, TO_MODEL)->clock_mismatches, 4, 0);
    assert_close(hop(*state, TO_MODEL)->p50_ms, NAN, 0);
    assert_close(hop(*state, TO_PLAN)->p50_ms, 5, 1e-9);
}

static void time_spent_suspended_is_taken_off_the_camera_clock(void **state)
{
    struct bench *bench = *state;
    struct plan plan = usual;

    bench->clock.offsets[TIME_BOOT] = plan.camera_skew = 500 * SECOND;
    send_frames(bench, plan, 4);
    assert_close(hop(bench, TO_MODEL)->p50_ms, 30, 1e-9);
}

static void hops_hold_in_a_replay_that_starts_over(void **state)
{
    struct plan plan = usual;

    plan.skew = 7000 * SECOND;
    send_frames(*state, plan, 40);
    plan.skew -= 2 * SECOND;
    send_frames(*state, plan, 40);
    for (size_t i = 0; i < HOP_COUNT; i++) {
        assert_close(hop(*state, i)->max_ms, usual.hop_ms[i], 1e-9);
        assert_close(hop(*state, i)->lost, 0, 0);
    }
}

static void over_a_second_from_end_to_end_is_a_finding(void **state)
{
    struct bench *bench = *state;

    send_frames(bench, (struct plan){{15, 1400, 5, 4, 2}, .messages = 5}, 20);
    assert_contains(bench_findings(bench), "high-latency hop.total");
    for (size_t i = 0; i < bench->frame->findings.count; i++)
        if (bench->frame->findings.items[i].kind == FINDING_HIGH_LATENCY)
            assert_contains(bench->frame->findings.items[i].text, "hop.frame-model takes 1400 ms");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(hops_add_up_to_the_total),
        BENCH_TEST(a_frame_in_flight_is_lost_only_once_another_overtakes_it),
        BENCH_TEST(frames_are_lost_to_a_dead_stage_but_not_to_an_absent_one),
        BENCH_TEST(a_negative_hop_is_counted_and_kept),
        BENCH_TEST(a_hop_between_two_clocks_is_counted_and_left_out),
        BENCH_TEST(time_spent_suspended_is_taken_off_the_camera_clock),
        BENCH_TEST(hops_hold_in_a_replay_that_starts_over),
        BENCH_TEST(over_a_second_from_end_to_end_is_a_finding),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
