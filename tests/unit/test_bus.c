/* The live source, on queue files in a scratch folder and a clock that the test moves. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../support/bus_bench.h"
#include "../support/fake_queue.h"
#include "../support/support.h"

enum {
    RING = 256000,
    TAG_CAR_STATE = 21,
};

static const char *folder;

static const char *path_of(const char *name)
{
    return scratch_path("%s/%s", folder, name);
}

static struct fake_queue create(const char *name)
{
    return fake_queue_open(path_of(name), 15, RING);
}

static void attach(struct bench *bench)
{
    bench_open_bus(bench, (struct source_config){.addresses = {(const char *[]){path_of("")}, 1}});
    bench_finish_poll(bench);
}

static void send_event(struct fake_queue *queue, struct fake_event event)
{
    fake_queue_send(queue, event.bytes, event.length);
}

/* Publishes at 100 Hz, with polls in between. */
static void drive(struct bench *bench, struct fake_queue *queue, unsigned tag, int messages)
{
    for (int i = 1; i <= messages; i++) {
        send_event(queue, fake_event(tag, bench_advance(bench, 10 * MILLISECOND), true));
        if (i % 10 == 0)
            bench_finish_poll(bench);
    }
}

static const struct source_state *bus_state(const struct bench *bench)
{
    return source_state_find(&bench->model, SOURCE_BUS);
}

static void without_a_bus_nothing_is_polled_until_one_appears(void **state)
{
    struct bench *bench = *state;

    folder = "later/dev/shm";
    bench_open_bus(bench, (struct source_config){.root = scratch_path("later"), .search = true});
    bench_wait(bench, SECOND);
    assert_int_equal(bus_state(bench)->status, SOURCE_UNAVAILABLE);
    assert_false(bench->source->wants_polls);
    assert_int_equal(bench_frame(bench)->services.count, 0);
    assert_int_equal(bench->model.buses.items[0]->services.count, 6);

    struct fake_queue queue = create("msgq_carState");
    drive(bench, &queue, TAG_CAR_STATE, 200);
    assert_string_equal(bus_state(bench)->detail, "1 queue");
    assert_true(bench->source->wants_polls);
    assert_close(bench_service(bench, "carState")->messages, 200, 0);
    assert_close(bench_service(bench, "carState")->rate_hz, 100, 1e-6);
    assert_close(bench_service(bench, "carState")->bytes_per_second, 28000, 1e-3);
    assert_string_equal(bench_findings(bench), "");
    fake_queue_close(&queue);
}

static void naming_another_source_leaves_the_bus_alone(void **state)
{
    struct bench *bench = *state;

    bench_open_bus(bench, (struct source_config){.root = ""});
    assert_null(bench->source);
    assert_null(bus_state(bench));
}

static void the_prefix_is_honoured_under_both_namings(void **state)
{
    const char *const folders[] = {"new/dev/shm/msgq_P", "old/dev/shm/P"};

    (void)state;
    setenv("OPENPILOT_PREFIX", "P", 1);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        void *bench;

        folder = folders[i];
        struct fake_queue queue = create("carState");
        bench_setup(&bench);
        bench_open_bus(
            bench, (struct source_config){.root = scratch_path("%.3s", folder), .search = true});
        drive(bench, &queue, TAG_CAR_STATE, 100);
        assert_close(bench_service(bench, "carState")->messages, 100, 0);
        fake_queue_close(&queue);
        bench_teardown(&bench);
    }
    unsetenv("OPENPILOT_PREFIX");
}

static void unrelated_files_are_passed_over(void **state)
{
    folder = "unrelated";
    struct fake_queue zeros = create("pulse-shm-1"), fork = create("frogpilotPlan");

    store_text(path_of("sem.lock"), "1");
    assert_int_equal(mkfifo(path_of("msgq_pipe"), 0600), 0);
    assert_int_equal(mkdir(path_of("msgq_folder"), 0700), 0);
    send_event(&fork, fake_event(109, 5, true));
    attach(*state);
    assert_string_equal(bus_state(*state)->detail, "1 queue");
    assert_close(bench_service(*state, "frogpilotPlan")->expected_hz, NAN, 0);

    store_text(path_of("msgq_odd"), "this is no ring");
    bench_wait(*state, 6 * SECOND);
    assert_string_equal(bus_state(*state)->detail, "1 queue; msgq_odd: unrecognised layout");
    assert_string_equal(bench_findings(*state), "");
    fake_queue_close(&zeros);
    fake_queue_close(&fork);
}

static void a_queue_is_known_by_its_tag_whatever_its_name(void **state)
{
    folder = "renamed";
    struct fake_queue queue = create("msgq_visionV9");

    attach(*state);
    send_event(&queue, fake_model(bench_advance(*state, BENCH_POLL), 1, 0, 25));
    bench_finish_poll(*state);
    assert_close(bench_service(*state, "visionV9")->expected_hz, 20, 0);
    assert_close(bench_service(*state, "visionV9")->readings.items[0].value, 25, 1e-3);
    fake_queue_close(&queue);
}

static void a_leftover_under_the_other_naming_does_not_hide_the_live_queue(void **state)
{
    folder = "both";
    struct fake_queue old = fake_queue_open(path_of("carState"), 12, RING);
    struct fake_queue new = create("msgq_carState");

    send_event(&old, fake_event(TAG_CAR_STATE, SECOND, true));
    attach(*state);
    drive(*state, &new, TAG_CAR_STATE, 100);
    assert_int_equal(bench_frame(*state)->services.count, 1);
    assert_int_equal(bench_service(*state, "carState")->slots, 15);
    assert_string_equal(bench_findings(*state), "");
    fake_queue_close(&old);
    fake_queue_close(&new);
}

static void history_says_that_the_car_is_parked_and_is_not_counted(void **state)
{
    folder = "parked";
    struct fake_queue device = create("msgq_deviceState"), car = create("msgq_carState");

    send_event(&car, fake_event(TAG_CAR_STATE, BENCH_START - 600 * SECOND, false));
    send_event(&device, fake_device(BENCH_START - 200 * MILLISECOND, false));
    attach(*state);
    assert_close(bench_service(*state, "deviceState")->age_ms, 200, 0);
    assert_close(bench_service(*state, "deviceState")->messages, 0, 0);
    bench_wait(*state, 3 * SECOND);
    assert_int_equal(bench_service(*state, "carState")->status, SERVICE_IDLE);
    assert_string_equal(bench_findings(*state), "");
    fake_queue_close(&device);
    fake_queue_close(&car);
}

static void a_publisher_that_died_before_we_came_is_silent(void **state)
{
    folder = "dead";
    struct fake_queue car = create("msgq_carState"), unused = create("msgq_radarState");

    send_event(&car, fake_event(TAG_CAR_STATE, BENCH_START - 600 * SECOND, true));
    attach(*state);
    bench_wait(*state, SECOND);
    assert_string_equal(bench_findings(*state), "silent carState");
    assert_int_equal(bench_service(*state, "radarState")->status, SERVICE_IDLE);
    fake_queue_close(&car);
    fake_queue_close(&unused);
}

static void frame_packets_are_counted_and_their_ids_followed(void **state)
{
    folder = "vision";
    struct fake_queue queue = create("msgq_visionipc_camerad_0");

    attach(*state);
    for (uint64_t id = 1; id <= 20; id++) {
        const uint64_t packet[6] = {0, 0, id, (uint64_t)bench_advance(*state, 50 * MILLISECOND)};

        if (id != 7)
            fake_queue_send(&queue, packet, sizeof packet);
        bench_finish_poll(*state);
    }
    assert_close(bench_service(*state, "visionipc_camerad_0")->messages, 19, 0);
    assert_close(bench_service(*state, "visionipc_camerad_0")->interval_p50_ms, 50, 0);
    assert_string_equal(bench_events(*state), "frame-skip: visionipc_camerad_0 skipped frame 7");
    fake_queue_close(&queue);
}

static void our_own_overrun_is_not_blamed_on_the_publisher(void **state)
{
    folder = "overrun";
    struct fake_queue queue = fake_queue_open(path_of("msgq_modelV2"), 15, 8192);
    uint32_t id = 0;

    attach(*state);
    for (int poll = 0; poll < 10; poll++) {
        for (int i = 0; i < 37; i++)
            send_event(&queue, fake_model(bench_advance(*state, 50 * MILLISECOND), ++id, 0, 20));
        bench_finish_poll(*state);
    }
    assert_close(bench_service(*state, "modelV2")->overruns, 10, 0);
    assert_close(bench_service(*state, "modelV2")->rate_hz, 20, 1e-6);
    assert_string_equal(bench_findings(*state), "");
    assert_string_equal(bench_events(*state), "");
    fake_queue_close(&queue);
}

static void a_message_newer_than_the_poll_waits_for_the_next(void **state)
{
    struct bench *bench = *state;

    folder = "early";
    struct fake_queue queue = create("msgq_carState");
    attach(bench);
    bench->clock.now += MILLISECOND;
    send_event(&queue, fake_event(TAG_CAR_STATE, bench->clock.now, true));
    bench_finish_poll(bench);
    assert_close(bench_service(bench, "carState")->messages, 0, 0);
    bench_wait(bench, BENCH_POLL);
    assert_close(bench_service(bench, "carState")->age_ms, 100, 0);
    assert_close(bench_service(bench, "carState")->clock_mismatches, 0, 0);
    fake_queue_close(&queue);
}

static void add_process(struct bench *bench, int pid, const char *name)
{
    process_set_comm(process_add(&bench->model, pid, sizeof(struct process)), name);
}

static void restarts_and_evictions_are_events(void **state)
{
    folder = "events";
    struct fake_queue queue = create("msgq_carState");

    attach(*state);
    fake_queue_set_writer(&queue, 100);
    add_process(*state, 15, "dump.py");
    for (uint64_t id = 1; id <= 14; id++) /* as in a healthy car */
        fake_queue_subscribe(&queue, id);
    drive(*state, &queue, TAG_CAR_STATE, 1100);
    assert_string_equal(bench_events(*state), "");
    assert_string_equal(bench_findings(*state), "");

    fake_queue_subscribe(&queue, 15);
    drive(*state, &queue, TAG_CAR_STATE, 10);
    assert_string_equal(bench_findings(*state), "slots carState");
    assert_contains(bench_frame(*state)->findings.items[0].text, "from 14 to 15 of its 15");
    assert_contains(bench_frame(*state)->findings.items[0].text, "ended processes 14, dump.py 1");

    for (uint64_t id = 16; id < 31; id++) /* which leaves the count as it was */
        fake_queue_subscribe(&queue, id);
    drive(*state, &queue, TAG_CAR_STATE, 10);
    fake_queue_set_writer(&queue, 200);
    drive(*state, &queue, TAG_CAR_STATE, 10);
    assert_string_equal(bench_events(*state),
                        "reader-reset: carState evicted its readers, with 15 of 15 slots taken; "
                        "publisher-restart: carState has a new publisher");
    assert_close(bench_service(*state, "carState")->messages, 1130, 0);
    fake_queue_close(&queue);
}

static void a_slot_that_its_busy_owner_no_longer_reads_is_no_fault(void **state)
{
    folder = "idle-slot";
    struct fake_queue idle = create("msgq_carOutput"), used = create("msgq_carState");
    const struct expectation no_rates[] = {{"carOutput", 0}, {"carState", 0}};
    struct bench *bench = *state;

    bench->model.expectations = no_rates;
    bench->model.expectation_count = COUNT_OF(no_rates);
    add_process(bench, 101, "ui");
    fake_queue_subscribe(&idle, 101);
    fake_queue_subscribe(&used, 101);
    attach(bench);
    for (int round = 0; round < 30; round++) {
        drive(bench, &idle, 125, 40);
        drive(bench, &used, TAG_CAR_STATE, 10);
        fake_queue_catch_up(&used, 0);
    }
    assert_true(bench_service(bench, "carOutput")->subscribers.items[0].backlog_percent > 50);
    assert_string_equal(bench_findings(bench), "");
    fake_queue_close(&idle);
    fake_queue_close(&used);
}

static void a_subscriber_that_falls_behind_is_named_and_a_dead_one_is_not(void **state)
{
    folder = "peers";
    struct fake_queue queue = create("msgq_carState");

    add_process(*state, 100, "card");
    add_process(*state, 101, "prompt");
    add_process(*state, 102, "laggard");
    fake_queue_set_writer(&queue, UINT64_C(0xabcdef) << 32 | 100);
    for (uint64_t id = 101; id <= 103; id++)
        fake_queue_subscribe(&queue, id);
    attach(*state);
    for (int round = 0; round < 7; round++) {
        drive(*state, &queue, TAG_CAR_STATE, 100);
        fake_queue_catch_up(&queue, 0);
    }
    assert_string_equal(bench_findings(*state), "slow laggard");

    const struct service_row *row = bench_service(*state, "carState");
    assert_int_equal(row->status, SERVICE_OK);
    assert_string_equal(row->publisher, "card");
    assert_int_equal(row->subscribers.count, 2);
    assert_close(row->subscribers.items[1].backlog_percent, 100.0 * 700 * 288 / RING, 1e-9);
    fake_queue_close(&queue);
}

static void truncate_file(const char *path)
{
    assert_int_equal(truncate(path, 0), 0);
}

static void remove_file(const char *path)
{
    assert_int_equal(unlink(path), 0);
}

static void fill_with_noise(const char *path)
{
    FILE *file = fopen(path, "r+");
    uint64_t seed = 3;

    for (size_t i = 0; i < (RING + 384) / 8; i++)
        fwrite(&(uint64_t){random_next(&seed)}, 8, 1, file);
    fclose(file);
}

static void check_recovery(struct bench *bench, void (*harm)(const char *),
                           enum source_status status)
{
    struct fake_queue queue = create("msgq_carState");

    attach(bench);
    drive(bench, &queue, TAG_CAR_STATE, 100);
    fake_queue_close(&queue);
    harm(path_of("msgq_carState"));
    bench_wait(bench, 6 * SECOND);
    assert_int_equal(bus_state(bench)->status, status);
    assert_int_equal(bench_service(bench, "carState")->status, SERVICE_SILENT);

    store_text(path_of("msgq_carState"), "");
    queue = fake_queue_open(path_of("msgq_carState"), 25, 1 << 20);
    drive(bench, &queue, TAG_CAR_STATE, 600);
    assert_close(bench_service(bench, "carState")->messages, 700, 0);
    assert_int_equal(bench_service(bench, "carState")->slots, 25);
    assert_int_equal(bench_service(bench, "carState")->status, SERVICE_OK);
    fake_queue_close(&queue);
}

static void a_queue_truncated_to_nothing_is_picked_up_again(void **state)
{
    folder = "truncated";
    check_recovery(*state, truncate_file, SOURCE_UNAVAILABLE);
}

static void a_queue_that_is_removed_is_picked_up_again(void **state)
{
    folder = "removed";
    check_recovery(*state, remove_file, SOURCE_UNAVAILABLE);
}

static void a_queue_filled_with_noise_is_an_error_until_it_is_sound(void **state)
{
    folder = "noise";
    check_recovery(*state, fill_with_noise, SOURCE_ERROR);
}

static void a_replaced_queue_loses_no_message(void **state)
{
    folder = "replaced";
    struct fake_queue first = create("msgq_carState"), second = create(".next");

    attach(*state);
    drive(*state, &first, TAG_CAR_STATE, 100);
    assert_int_equal(rename(path_of(".next"), path_of("msgq_carState")), 0);
    drive(*state, &second, TAG_CAR_STATE, 600);
    assert_close(bench_service(*state, "carState")->messages, 700, 0);
    fake_queue_close(&first);
    fake_queue_close(&second);
}

static void a_ring_that_is_resized_counts_nothing_twice(void **state)
{
    folder = "resized";
    struct fake_queue queue = fake_queue_open(path_of("msgq_carState"), 15, 10 << 20);

    attach(*state);
    drive(*state, &queue, TAG_CAR_STATE, 100);
    fake_queue_close(&queue);
    queue = create("msgq_carState");
    drive(*state, &queue, TAG_CAR_STATE, 2000);
    assert_close(bench_service(*state, "carState")->messages, 2100, 0);
    assert_close(bench_service(*state, "carState")->overruns, 0, 0);
    fake_queue_close(&queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(without_a_bus_nothing_is_polled_until_one_appears),
        BENCH_TEST(naming_another_source_leaves_the_bus_alone),
        cmocka_unit_test(the_prefix_is_honoured_under_both_namings),
        BENCH_TEST(unrelated_files_are_passed_over),
        BENCH_TEST(a_queue_is_known_by_its_tag_whatever_its_name),
        BENCH_TEST(a_leftover_under_the_other_naming_does_not_hide_the_live_queue),
        BENCH_TEST(history_says_that_the_car_is_parked_and_is_not_counted),
        BENCH_TEST(a_publisher_that_died_before_we_came_is_silent),
        BENCH_TEST(frame_packets_are_counted_and_their_ids_followed),
        BENCH_TEST(our_own_overrun_is_not_blamed_on_the_publisher),
        BENCH_TEST(a_message_newer_than_the_poll_waits_for_the_next),
        BENCH_TEST(restarts_and_evictions_are_events),
        BENCH_TEST(a_slot_that_its_busy_owner_no_longer_reads_is_no_fault),
        BENCH_TEST(a_subscriber_that_falls_behind_is_named_and_a_dead_one_is_not),
        BENCH_TEST(a_queue_truncated_to_nothing_is_picked_up_again),
        BENCH_TEST(a_queue_that_is_removed_is_picked_up_again),
        BENCH_TEST(a_queue_filled_with_noise_is_an_error_until_it_is_sound),
        BENCH_TEST(a_replaced_queue_loses_no_message),
        BENCH_TEST(a_ring_that_is_resized_counts_nothing_twice),
    };

    unsetenv("OPENPILOT_PREFIX");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
