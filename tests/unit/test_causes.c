/* What explains what, on a made-up bus: camera -> model -> plan -> control, and gps apart. */
#include "../support/support.h"

#include "analysis/live/analysis.h"
#include "analysis/live/ranking.h"

#define START (1000 * SECOND)

enum {
    CAMERAD = 1,
    MODELD,
    PLANNERD,
    CONTROLSD,
    GPSD,
    LOGGERD
};

static struct manual_clock timer;
static struct model model;
static struct bus *bus;

static void add_service(const char *name, int publisher, int reader)
{
    struct service *service = bus_add_service(bus, name, START);
    char daemon[] = {(char)('0' + publisher), 0}, other[] = {(char)('0' + reader), 0};

    service_set_publisher(service, bus_daemon(&model, bus, daemon, publisher));
    *array_push(&service->link->readers) =
        (struct port){bus_daemon(&model, bus, other, reader), NAN};
    bus_rewire(bus);
}

static int set_up(void **state)
{
    (void)state;
    timer = manual_clock_at(START + 20 * SECOND, START + 20 * SECOND);
    model_init(&model, &timer.clock, 10 * SECOND);
    bus = bus_add(&model, source_state_add(&model, SOURCE_BUS, "bus"));
    add_service("camera", CAMERAD, MODELD);
    add_service("model", MODELD, PLANNERD);
    add_service("odometry", MODELD, LOGGERD);
    add_service("plan", PLANNERD, CONTROLSD);
    add_service("control", CONTROLSD, PLANNERD);
    add_service("gps", GPSD, LOGGERD);
    findings_begin_round(&model.findings, model.now);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    model_free(&model);
    return 0;
}

static void claim_at(double second, struct claim claim)
{
    claim.since = START + from_seconds(second);
    findings_claim(&model.findings, &claim, "text");
}

static struct subject service(const char *name)
{
    return subject_of_link(bus->pipeline, pipeline_link(bus->pipeline, name));
}

/* A victim is written with ">" before it. */
static void assert_order(const struct frame *frame, const char *expected)
{
    struct strbuf order = {0};

    for (size_t i = 0; i < frame->findings.count; i++) {
        const struct finding_row *row = &frame->findings.items[i];

        strbuf_format(&order, "%s%s%s:%s", i ? " " : "", row->cause ? ">" : "",
                      finding_kind_name(row->kind), row->subject);
    }
    assert_string_equal(strbuf_text(&order), expected);
    strbuf_free(&order);
}

static void assert_ranked(const char *expected)
{
    analysis_end_round(&model);

    struct frame *frame = analysis_frame(&model, model_window(&model), model_window(&model));
    assert_order(frame, expected);
    frame_release(frame);
}

static void the_cause_beneath_a_late_service_comes_first(void **state)
{
    (void)state;
    claim_at(0, (struct claim){FINDING_THERMAL, subject_named("temperature")});
    claim_at(1, (struct claim){FINDING_SLOW, service("model"), .share = 0.3});
    claim_at(2, (struct claim){FINDING_INVALID, service("plan")});
    claim_at(3, (struct claim){FINDING_CPU_CONTENTION, subject_of_process("modeld", MODELD),
                               .share = 0.4});
    claim_at(1, (struct claim){FINDING_BLOCKED, subject_of_process("loggerd", LOGGERD)});
    assert_ranked(
        "cpu-contention:modeld >slow:model >invalid:plan blocked:loggerd thermal:temperature");
}

static void a_cause_that_is_too_small_for_the_delay_explains_nothing(void **state)
{
    (void)state;
    claim_at(0, (struct claim){FINDING_SLOW, service("camera"), .share = 0.2});
    claim_at(0, (struct claim){FINDING_CPU_CONTENTION, subject_of_process("modeld", MODELD),
                               .share = 0.25});
    claim_at(1, (struct claim){FINDING_SILENT, service("model"), .share = 1});
    assert_ranked("slow:camera silent:model cpu-contention:modeld");
}

static void a_death_does_not_explain_the_trouble_that_came_before_it(void **state)
{
    (void)state;
    claim_at(0, (struct claim){FINDING_SLOW, service("model"), .share = 0.5, .is_own = true});
    claim_at(1,
             (struct claim){FINDING_BLOCKED, subject_of_process("modeld", MODELD), .share = 0.5});
    claim_at(
        19, (struct claim){FINDING_PROCESS_DOWN, subject_of_process("modeld", MODELD), .share = 1});
    claim_at(19, (struct claim){FINDING_SILENT, service("odometry"), .share = 1});
    assert_ranked("blocked:modeld >slow:model process-down:modeld >silent:odometry");
}

static void a_killed_child_explains_only_its_own_parents_halt(void **state)
{
    (void)state;
    claim_at(5, (struct claim){FINDING_PROCESS_DOWN, subject_of_process("child", 20), .share = 1,
                               .dependant_pid = 21});
    claim_at(5, (struct claim){FINDING_LATE, subject_of_process("parent", 21), .share = 1});
    claim_at(5, (struct claim){FINDING_LATE, subject_of_process("other", 22), .share = 1});
    assert_ranked("process-down:child >late:parent late:other");
}

static void timing_alone_links_nothing(void **state)
{
    (void)state;
    claim_at(5, (struct claim){FINDING_SILENT, service("gps"), .share = 1});
    claim_at(5.1, (struct claim){FINDING_SILENT, service("plan"), .share = 1});
    assert_ranked("silent:gps silent:plan");
}

static void a_time_that_a_daemon_reports_outranks_the_rates_around_it(void **state)
{
    (void)state;
    claim_at(4.9, (struct claim){FINDING_SLOW, service("odometry"), .share = 0.3});
    claim_at(4.9, (struct claim){FINDING_SLOW, service("plan"), .share = 0.3});
    claim_at(5, (struct claim){FINDING_SLOW, service("model"), .share = 0.4, .is_own = true});
    assert_ranked("slow:model >slow:odometry >slow:plan");
}

static void of_two_that_read_each_other_the_earlier_is_the_cause(void **state)
{
    (void)state;
    claim_at(5.2, (struct claim){FINDING_SILENT, service("plan"), .share = 1});
    claim_at(5, (struct claim){FINDING_SILENT, service("control"), .share = 1});
    assert_ranked("silent:control >silent:plan");
}

static void a_stall_takes_the_blame_from_its_victims_but_not_from_older_trouble(void **state)
{
    (void)state;
    claim_at(10, (struct claim){FINDING_SILENT, service("camera")});
    claim_at(0, (struct claim){FINDING_SILENT, service("gps")});
    claim_at(10, (struct claim){FINDING_SYSTEM_STALL, subject_named("machine")});
    claim_at(11, (struct claim){FINDING_SILENT, service("model")});
    assert_ranked("system-stall:machine >silent:camera >silent:model silent:gps");
}

static void a_service_of_another_bus_is_no_cause(void **state)
{
    const struct subject first = service("model");

    (void)state;
    bus = bus_add(&model, source_state_add(&model, SOURCE_BUS, "other"));
    add_service("model", 7, 8);
    add_service("plan", 8, 9);
    claim_at(1, (struct claim){FINDING_SILENT, first});
    claim_at(2, (struct claim){FINDING_SILENT, service("plan")});
    assert_ranked("silent:model silent:plan");
}

static void rows_that_blame_each_other_or_have_no_ids_still_have_one_head(void **state)
{
    struct finding_row rows[] = {
        {FINDING_SLOW, "a", .since = 1, .id = "1", .cause_id = "2"},
        {FINDING_SLOW, "b", .since = 1, .id = "2", .cause_id = "1"},
        {FINDING_SLOW, "old", .since = 2, .cause = "older"},
        {FINDING_BLOCKED, "older", .since = 3},
    };
    struct frame frame = {.findings = {rows, COUNT_OF(rows)}};

    (void)state;
    findings_rank(&frame);
    assert_order(&frame, "blocked:older >slow:old slow:b >slow:a");
}

int main(void)
{
#define ON_BUS(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        ON_BUS(the_cause_beneath_a_late_service_comes_first),
        ON_BUS(a_cause_that_is_too_small_for_the_delay_explains_nothing),
        ON_BUS(a_killed_child_explains_only_its_own_parents_halt),
        ON_BUS(timing_alone_links_nothing),
        ON_BUS(a_death_does_not_explain_the_trouble_that_came_before_it),
        ON_BUS(a_time_that_a_daemon_reports_outranks_the_rates_around_it),
        ON_BUS(of_two_that_read_each_other_the_earlier_is_the_cause),
        ON_BUS(a_stall_takes_the_blame_from_its_victims_but_not_from_older_trouble),
        ON_BUS(a_service_of_another_bus_is_no_cause),
        cmocka_unit_test(rows_that_blame_each_other_or_have_no_ids_still_have_one_head),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
