#include "../support/support.h"

#include "analysis/live/causes.h"
#include "analysis/live/why.h"
#include "model/model.h"
#include "monitor/session/journal.h"

#define START (1000 * SECOND)
#define POLL (100 * MILLISECOND)

struct bench {
    struct manual_clock clock;
    struct model model;
};

static int set_up(void **state)
{
    struct bench *bench = xmalloc(sizeof *bench);

    bench->clock = manual_clock_at(START, START);
    model_init(&bench->model, &bench->clock.clock, 10 * SECOND);
    *state = bench;
    return 0;
}

static int tear_down(void **state)
{
    model_free(&((struct bench *)*state)->model);
    free(*state);
    return 0;
}

/* One poll for each character: '#' claims. */
static void play(struct bench *bench, const char *pattern, nanos confirm)
{
    struct findings *findings = &bench->model.findings;
    const struct claim claim = {.kind = FINDING_SLOW, .subject = "modelV2", .confirm = confirm};

    for (; *pattern; pattern++) {
        bench->clock.now += POLL;
        model_set_time(&bench->model, &bench->clock.clock);
        findings_begin_round(findings, bench->model.now);
        if (*pattern == '#')
            findings_claim(findings, &claim, "modelV2 is slow");
        findings_end_round(findings);
    }
}

static struct frame *next_frame(struct bench *bench)
{
    struct model *model = &bench->model;
    struct frame *frame = model_snapshot(
        model, model_window(model), (struct period){model->last_frame, model->now}, causes_rank);

    model->last_frame = model->now;
    return frame;
}

static size_t findings_in_next_frame(struct bench *bench)
{
    struct frame *frame = next_frame(bench);
    const size_t count = frame->findings.count;

    frame_release(frame);
    return count;
}

static void a_claim_must_hold_without_a_break_to_be_shown(void **state)
{
    play(*state, "##.##.##", 2 * POLL);
    assert_int_equal(findings_in_next_frame(*state), 0);
    play(*state, "#", 2 * POLL);
    assert_int_equal(findings_in_next_frame(*state), 1);
}

static void a_fault_that_comes_and_goes_is_one_finding(void **state)
{
    play(*state, "#.....#.........##", 0);

    struct frame *frame = next_frame(*state);
    assert_int_equal(frame->findings.count, 1);
    assert_int_equal(frame->findings.items[0].since, START + POLL);
    assert_int_equal(frame->findings.items[0].until, 0);
    frame_release(frame);
}

static void a_short_fault_between_frames_is_in_the_next_one_only(void **state)
{
    play(*state, "..###..............................", 0);

    struct frame *frame = next_frame(*state);
    assert_int_equal(frame->findings.count, 1);
    assert_int_equal(frame->findings.items[0].until, START + 5 * POLL);
    frame_release(frame);
    play(*state, ".", 0);
    assert_int_equal(findings_in_next_frame(*state), 0);
}

static void an_ended_finding_is_told_as_it_was_at_its_worst(void **state)
{
    static const double percents[] = {30, 90, 16};
    struct bench *bench = *state;
    struct findings *findings = &bench->model.findings;

    for (size_t i = 0; i < COUNT_OF(percents); i++) {
        play(bench, ".", 0);
        findings_claim(findings, &(struct claim){FINDING_BLOCKED, "a", .severity = percents[i]},
                       "%g", percents[i]);
    }
    for (int ended = 0; ended < 2; ended++) {
        struct frame *frame = next_frame(bench);

        assert_string_equal(frame->findings.items[0].text, ended ? "90" : "16");
        frame_release(frame);
        play(bench, ".", 0);
    }
}

static void the_journal_lists_a_finding_once_with_its_end(void **state)
{
    static const char *const frames[] = {"..#", "###", "#..", "..........................", "#"};
    struct journal journal;
    size_t beginnings = 0;

    journal_init(&journal);
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        play(*state, frames[i], 0);
        struct frame *frame = next_frame(*state);
        beginnings += journal_add(&journal, frame).findings == 1U << FINDING_SLOW;
        frame_release(frame);
    }
    const struct frame *all = journal_frame(&journal);
    assert_int_equal(beginnings, 2);
    assert_int_equal(all->findings.count, 2);
    assert_int_equal(all->findings.items[0].until, START + 7 * POLL);
    assert_int_equal(all->findings.items[1].until, 0);
    journal_free(&journal);
}

static void repeats_fold_within_a_frame_and_log_lines_can_be_left_out(void **state)
{
    struct bench *bench = *state;
    struct model *model = &bench->model;

    for (int frames = 0; frames < 2; frames++) {
        play(bench, ".", 0);
        for (int i = 0; i < 3; i++)
            event_add(model, EVENT_LOG, model->now, "kernel", "i2c timed out");

        struct frame *frame = next_frame(bench);
        assert_int_equal(frame->events.count, 1);
        assert_int_equal(frame->events.items[0].count, 3);
        frame_release(frame);
    }
    model->redacted = true;
    event_add(model, EVENT_LOG, model->now, "kernel", "a secret");
    assert_int_equal(model->events.count, 2);
}

static struct finding_row at(int second, enum finding_kind kind, const char *subject, int pid)
{
    const bool of_a_service = finding_is_symptom(kind);

    return (struct finding_row){kind, subject, of_a_service ? "bus" : NULL, pid,
                                START + second * SECOND};
}

static struct finding_row caused_by(struct finding_row row, const char *cause)
{
    row.cause = cause;
    return row;
}

/* A victim is written with ">" before it. */
static void assert_ranked(struct finding_row *rows, size_t count, const char *expected)
{
    struct frame frame = {.findings = {rows, count, count}};
    struct strbuf order = {0};

    causes_rank(&frame);
    for (size_t i = 0; i < count; i++)
        strbuf_format(&order, "%s%s%s:%s", i ? " " : "", rows[i].cause ? ">" : "",
                      finding_kind_names[rows[i].kind], rows[i].subject);
    assert_string_equal(strbuf_text(&order), expected);
    strbuf_free(&order);
}

static void the_cause_beneath_a_late_service_comes_first(void **state)
{
    struct finding_row rows[] = {
        at(0, FINDING_THERMAL, "temperature", -1),
        at(1, FINDING_SLOW, "modelV2", 7),
        caused_by(at(2, FINDING_INVALID, "longitudinalPlan", 8), "modelV2"),
        at(3, FINDING_CPU_CONTENTION, "modeld", 7),
        at(1, FINDING_BLOCKED, "loggerd", 9),
    };

    (void)state;
    assert_ranked(rows, COUNT_OF(rows),
                  "cpu-contention:modeld >slow:modelV2 >invalid:longitudinalPlan "
                  "blocked:loggerd thermal:temperature");
}

static void a_stall_takes_the_blame_from_its_victims_but_not_from_older_trouble(void **state)
{
    struct finding_row rows[] = {
        at(10, FINDING_SILENT, "can", 1),
        at(0, FINDING_SILENT, "gpsLocation", 3),
        at(10, FINDING_SYSTEM_STALL, "machine", -1),
        at(11, FINDING_SILENT, "modelV2", 2),
    };

    (void)state;
    assert_ranked(rows, COUNT_OF(rows),
                  "system-stall:machine >silent:can >silent:modelV2 silent:gpsLocation");
}

static void a_bottleneck_outranks_trouble_that_makes_nothing_late(void **state)
{
    struct finding_row rows[] = {at(0, FINDING_CPU_CONTENTION, "loggerd", 1),
                                 at(5, FINDING_BOTTLENECK, "/disk", -1)};

    (void)state;
    assert_ranked(rows, COUNT_OF(rows), "bottleneck:/disk cpu-contention:loggerd");
}

static void findings_that_blame_each_other_still_have_one_head(void **state)
{
    struct finding_row rows[] = {
        caused_by(at(0, FINDING_CPU_CONTENTION, "a", 1), "b"),
        caused_by(at(0, FINDING_CPU_CONTENTION, "b", 2), "a"),
        caused_by(at(5, FINDING_SLOW, "c", 3), "nobody"),
    };

    (void)state;
    assert_ranked(rows, COUNT_OF(rows), "cpu-contention:b >cpu-contention:a slow:c");
}

static void why_describes_the_busiest_process_even_behind_one_not_yet_measured(void **state)
{
    struct process_row rows[] = {
        {.pid = 1, .cpu_percent = NAN, .watched = true},
        {.pid = 2, .cpu_percent = 40, .watched = true},
        {.pid = 3, .cpu_percent = 10, .watched = true},
    };
    const struct frame frame = {.processes = {rows, COUNT_OF(rows)}};
    struct why_report *report = why_begin(&(struct why_question){0}, &frame, &frame);

    (void)state;
    assert_int_equal(report->pid, 2);
    why_free(report);
}

int main(void)
{
#define WITH_MODEL(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        WITH_MODEL(a_claim_must_hold_without_a_break_to_be_shown),
        WITH_MODEL(a_fault_that_comes_and_goes_is_one_finding),
        WITH_MODEL(a_short_fault_between_frames_is_in_the_next_one_only),
        WITH_MODEL(an_ended_finding_is_told_as_it_was_at_its_worst),
        WITH_MODEL(the_journal_lists_a_finding_once_with_its_end),
        WITH_MODEL(repeats_fold_within_a_frame_and_log_lines_can_be_left_out),
        cmocka_unit_test(the_cause_beneath_a_late_service_comes_first),
        cmocka_unit_test(a_stall_takes_the_blame_from_its_victims_but_not_from_older_trouble),
        cmocka_unit_test(a_bottleneck_outranks_trouble_that_makes_nothing_late),
        cmocka_unit_test(findings_that_blame_each_other_still_have_one_head),
        cmocka_unit_test(why_describes_the_busiest_process_even_behind_one_not_yet_measured),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
