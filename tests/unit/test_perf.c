/* The kernel's records, from its rings to a thread's spells, and what may be spent on them. */
#include "../support/support.h"

#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <sys/socket.h>
#include <unistd.h>

#include "source/threads/allowance.h"
#include "source/threads/intake.h"
#include "wire/perf/sched_tracepoints.h"
#include "wire/perf/switch_records.h"
#include "wire/proc/proc_wait.h"
#include "wire/socket_diag.h"

enum {
    SWITCH_ID = 361,
    WAKING_ID = 358,
    RAW_OFFSET = 20,
};

static struct sched_layout real_layout(void)
{
    struct strbuf switches = load_file(fixture_path("sched_switch.format"));
    struct strbuf wakes = load_file(fixture_path("sched_waking.format"));
    struct sched_layout layout;

    assert_true(sched_layout_parse(switches.data, wakes.data, &layout));
    strbuf_free(&switches);
    strbuf_free(&wakes);
    return layout;
}

static void put_raw(struct perf_record *record, size_t offset, uint32_t value)
{
    memcpy(record->body + RAW_OFFSET + offset, &value, sizeof value);
}

static struct perf_record sample_of(uint32_t id, uint32_t flags, int current)
{
    struct perf_record record = {{PERF_RECORD_SAMPLE, .size = 96}};

    put_raw(&record, 0, id | flags << 16);
    put_raw(&record, 4, (uint32_t)current);
    return record;
}

static void a_switch_says_why_the_thread_left_on_old_and_new_kernels(void **state)
{
    static const struct {
        uint32_t state;
        enum sched_change change;
    } cases[] = {{0, SCHED_PREEMPTED}, {0x100, SCHED_PREEMPTED},  {0x800, SCHED_PREEMPTED},
                 {1, SCHED_WAITS},     {2, SCHED_WAITS_FOR_DISK}, {0x82, SCHED_WAITS_FOR_DISK},
                 {4, SCHED_STOPS},     {0x84, SCHED_STOPS}};
    const struct sched_layout layout = real_layout();

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct perf_record record = sample_of(SWITCH_ID, 0, 41);
        sched_records records = {0};

        memcpy(record.body + RAW_OFFSET + 8, "vision", 7);
        put_raw(&record, 32, cases[i].state);
        put_raw(&record, 56, 42);
        sched_layout_decode(&layout, &record, 3, &records);
        assert_int_equal(records.count, 2);
        assert_int_equal(records.items[0].tid, 41);
        assert_int_equal(records.items[0].change, cases[i].change);
        assert_int_equal(records.items[1].tid, 42);
        assert_string_equal(records.items[1].other_name, "vision");
        array_free(&records);
    }
}

static void a_wake_in_an_interrupt_has_no_waker(void **state)
{
    const struct sched_layout layout = real_layout();
    struct perf_record by_thread = sample_of(WAKING_ID, 0x01, 41),
                       by_timer = sample_of(WAKING_ID, 0x09, 41);
    sched_records records = {0};

    (void)state;
    sched_layout_decode(&layout, &by_thread, 0, &records);
    sched_layout_decode(&layout, &by_timer, 0, &records);
    assert_int_equal(records.items[0].other, 41);
    assert_int_equal(records.items[1].other, 0);
    assert_int_equal(records.items[1].on_core, 41);
    array_free(&records);
}

static void a_damaged_format_never_leads_outside_a_record(void **state)
{
    uint64_t random = 1;
    size_t accepted = 0;

    (void)state;
    for (int round = 0; round < 500; round++) {
        struct strbuf switches = load_file(fixture_path("sched_switch.format"));
        struct strbuf wakes = load_file(fixture_path("sched_waking.format"));
        struct perf_record record = sample_of(round % 2 ? SWITCH_ID : WAKING_ID, 0, 1);
        struct sched_layout layout;
        sched_records records = {0};

        random_mutate(&random, round % 2 ? &switches : &wakes);
        if (sched_layout_parse(strbuf_text(&switches), strbuf_text(&wakes), &layout)) {
            sched_layout_decode(&layout, &record, 0, &records);
            accepted++;
        }
        array_free(&records);
        strbuf_free(&switches);
        strbuf_free(&wakes);
    }
    assert_in_range(accepted, 1, 499);
}

static void switch_records_wrap_around_and_a_full_ring_is_a_loss(void **state)
{
    static struct perf_event_mmap_page control = {.data_head = 1016, .data_tail = 1016};
    static uint8_t data[1024];
    struct perf_ring ring = {-1, &control, data, sizeof data};
    sched_records records = {0};

    (void)state;
    for (nanos time = 1; time <= 60; time++) {
        const struct perf_event_header header = {PERF_RECORD_SWITCH,
                                                 time % 2 ? PERF_RECORD_MISC_SWITCH_OUT : 0, 16};

        memcpy(data + control.data_head % sizeof data, &header, 8);
        memcpy(data + (control.data_head + 8) % sizeof data, &time, 8);
        control.data_head += 16;
    }
    assert_false(switch_records_read(&ring, 7, 50, &records));
    assert_int_equal(records.count, 50);
    assert_true(switch_records_read(&ring, 7, 60, &records));
    for (size_t i = 0; i < 60; i++) {
        assert_int_equal(records.items[i].time, i + 1);
        assert_int_equal(records.items[i].change, i % 2 ? SCHED_RUNS : SCHED_WAITS);
    }
    array_free(&records);
}

static void noise_in_a_ring_is_never_read_past_its_head(void **state)
{
    uint64_t seed = 4;
    size_t found = 0;

    (void)state;
    for (int round = 0; round < 2000; round++) {
        struct perf_event_header data[128];
        const size_t tail = random_below(&seed, COUNT_OF(data)) * sizeof *data;
        struct perf_event_mmap_page control = {.data_head = tail + random_below(&seed, sizeof data),
                                               .data_tail = tail};
        sched_records records = {0};

        for (size_t i = 0; i < COUNT_OF(data); i++)
            data[i] = (struct perf_event_header){PERF_RECORD_SWITCH, (uint16_t)random_next(&seed),
                                                 (uint16_t)(4 * random_below(&seed, 80))};
        switch_records_read(&(struct perf_ring){-1, &control, (uint8_t *)data, sizeof data}, 7,
                            NEVER, &records);
        assert_in_range(control.data_tail, tail + 16 * records.count, control.data_head);
        found += records.count;
        array_free(&records);
    }
    assert_true(found > 0);
}

/* A socket pair stands in for the kernel. */
static void a_damaged_reply_about_sockets_is_read_within_its_bounds(void **state)
{
    static const struct {
        struct nlmsghdr header;
        struct inet_diag_msg message;
        struct rtattr attribute;
        uint8_t info[60];
    } whole = {{sizeof whole, SOCK_DIAG_BY_FAMILY, .nlmsg_seq = 2},
               {AF_INET, 1, .idiag_rqueue = 9},
               {RTA_LENGTH(sizeof whole.info), INET_DIAG_INFO}};
    uint64_t seed = 5;
    size_t unharmed = 0;

    (void)state;
    for (int round = 0; round < 2000; round++) {
        struct socket_state answer = {0};
        struct strbuf reply = {0};
        int ends[2];

        strbuf_add(&reply, &whole, sizeof whole);
        random_mutate(&seed, &reply);
        assert_int_equal(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends), 0);
        assert_int_equal(send(ends[1], reply.data, reply.length, 0), reply.length);

        struct socket_diag diag = {ends[0], .sequence = 1};
        if (round % 2 ? socket_diag_unix(&diag, 1, &answer)
                      : socket_diag_tcp(&diag, answer.local, answer.remote, &answer))
            assert_true(((const struct nlmsghdr *)(void *)reply.data)->nlmsg_len <= reply.length);
        unharmed += answer.received == 9;
        socket_diag_close(&diag);
        close(ends[1]);
        strbuf_free(&reply);
    }
    assert_in_range(unharmed, 100, 900);
}

static void old_kernels_switch_records_are_not_used(void **state)
{
    (void)state;
    assert_false(switch_records_suffice("4.9.103"));
    assert_true(switch_records_suffice("4.17.0-rc1"));
    assert_true(switch_records_suffice("10.1"));
}

static void the_intruder_is_who_had_the_core_longest_and_not_who_gave_it_back(void **state)
{
    const struct sched_record switches[] = {{1000, SCHED_RUNS, 20, 1, .on_core = 10},
                                            {9000, SCHED_RUNS, 30, 1, .on_core = 20},
                                            {9100, SCHED_RUNS, 10, 1, .on_core = 30}};
    struct core_history history = {0};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        core_history_note(&history, &switches[i]);
    assert_int_equal(core_history_tenant(&history, 1, (struct period){1000, 9100}), 20);
    assert_int_equal(core_history_tenant(&history, 1, (struct period){8990, 9100}), 30);
    assert_int_equal(core_history_tenant(&history, 0, (struct period){1000, 9100}),
                     SCHED_OTHER_UNKNOWN);
    core_history_free(&history);
}

static void tracing_stays_under_half_a_percent_at_any_rate(void **state)
{
    const nanos step = 100 * MILLISECOND, length = 100 * SECOND;

    (void)state;
    for (int rate = 100; rate < 1000000; rate *= 3) {
        const double cost = tracing_cost(VANTAGE_SWITCHES, (struct switch_rates){rate, 0});
        struct tracing_allowance allowance = {LONG_AGO};
        nanos traced = 0;

        for (nanos now = 0; now < length; now += step) {
            if (tracing_is_allowed(&allowance, cost, now, step)) {
                tracing_spend(&allowance, cost, step);
                traced += step;
            }
        }
        assert_true(cost * (double)traced / (double)length < 0.005);
        assert_close((double)traced / (double)length, tracing_duty(cost), 0.02);
        assert_int_equal(traced == length, rate < 1000);
    }
}

static void a_futex_call_tells_a_mutex_from_a_join_and_a_condition(void **state)
{
    (void)state;
    assert_true(
        wait_from_syscall("202 0x1000 0x80 0x2 0x0 0x0 0x0 0x7f00 0x7f10", CALLS_X86_64).is_mutex);
    assert_true(wait_from_syscall("202 0x1000 0x109 0x4d2 0x0 0x0 0x0 0x7f00 0x7f10", CALLS_X86_64)
                    .is_join);
    assert_false(
        wait_from_syscall("202 0x1000 0x189 0x0 0x0 0x0 0x0 0x7f00 0x7f10", CALLS_X86_64).is_mutex);
    assert_int_equal(
        wait_from_syscall("202 0x1000 0x80 0x1f4 0x0 0x0 0x0 0x7f00 0x7f10", CALLS_X86_64).signals,
        500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_switch_says_why_the_thread_left_on_old_and_new_kernels),
        cmocka_unit_test(a_wake_in_an_interrupt_has_no_waker),
        cmocka_unit_test(a_damaged_format_never_leads_outside_a_record),
        cmocka_unit_test(switch_records_wrap_around_and_a_full_ring_is_a_loss),
        cmocka_unit_test(noise_in_a_ring_is_never_read_past_its_head),
        cmocka_unit_test(a_damaged_reply_about_sockets_is_read_within_its_bounds),
        cmocka_unit_test(old_kernels_switch_records_are_not_used),
        cmocka_unit_test(the_intruder_is_who_had_the_core_longest_and_not_who_gave_it_back),
        cmocka_unit_test(tracing_stays_under_half_a_percent_at_any_rate),
        cmocka_unit_test(a_futex_call_tells_a_mutex_from_a_join_and_a_condition),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
