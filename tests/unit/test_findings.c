#include "../support/support.h"

#include "analysis/live/analysis.h"
#include "analysis/why/why.h"
#include "model/model.h"
#include "monitor/session/finding_log.h"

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
    const struct claim claim = {
        .kind = FINDING_SLOW, .subject = subject_named("modelV2"), .confirm = confirm};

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
    struct frame *frame =
        analysis_frame(model, model_window(model), (struct period){model->last_frame, model->now});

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
        findings_claim(
            findings, &(struct claim){FINDING_BLOCKED, subject_named("a"), .severity = percents[i]},
            "%g", percents[i]);
    }
    for (int ended = 0; ended < 2; ended++) {
        struct frame *frame = next_frame(bench);

        assert_string_equal(frame->findings.items[0].text, ended ? "90" : "16");
        frame_release(frame);
        play(bench, ".", 0);
    }
}

static void the_log_lists_a_finding_once_with_its_end(void **state)
{
    static const char *const frames[] = {"..#", "###", "#..", "..........................", "#"};
    struct finding_log log;
    size_t beginnings = 0;

    finding_log_init(&log);
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        play(*state, frames[i], 0);
        struct frame *frame = next_frame(*state);
        beginnings += finding_log_add(&log, frame).findings == KIND_BIT(FINDING_SLOW);
        frame_release(frame);
    }
    const struct frame *all = finding_log_frame(&log);
    assert_int_equal(beginnings, 2);
    assert_int_equal(all->findings.count, 2);
    assert_int_equal(all->findings.items[0].until, START + 7 * POLL);
    assert_int_equal(all->findings.items[1].until, 0);
    finding_log_free(&log);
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

static void two_processes_of_one_name_have_a_finding_each(void **state)
{
    struct bench *bench = *state;

    play(bench, ".", 0);
    for (int pid = 7; pid <= 8; pid++)
        findings_claim(&bench->model.findings,
                       &(struct claim){FINDING_BLOCKED, subject_of_process("sleep", pid)},
                       "stopped");

    struct frame *frame = next_frame(bench);
    assert_int_equal(frame->findings.count, 2);
    assert_int_equal(frame->findings.items[0].pid + frame->findings.items[1].pid, 15);
    frame_release(frame);
}

static void a_weaker_claim_does_not_overwrite_stronger_evidence(void **state)
{
    struct bench *bench = *state;
    const struct claim by_rate = {FINDING_SLOW, subject_named("a"), .severity = 9};
    const struct claim reported = {FINDING_SLOW, subject_named("a"), .severity = 1, .is_own = true};

    play(bench, ".", 0);
    findings_claim(&bench->model.findings, &reported, "reported");
    findings_claim(&bench->model.findings, &by_rate, "by rate");
    play(bench, ".", 0);
    findings_claim(&bench->model.findings, &by_rate, "by rate");

    struct frame *frame = next_frame(bench);
    assert_string_equal(frame->findings.items[0].text, "by rate");
    assert_string_equal(frame->findings.items[0].worst_text, "reported");
    frame_release(frame);
}

static void a_bottleneck_that_turns_out_to_be_hung_is_one_finding(void **state)
{
    struct bench *bench = *state;

    for (int i = 0; i < 10; i++) {
        play(bench, ".", 0);
        findings_claim(
            &bench->model.findings,
            &(struct claim){i < 3 || i > 7 ? FINDING_BOTTLENECK : FINDING_HUNG, subject_named("a")},
            "a");
    }
    play(bench, ".", 0);

    struct frame *frame = next_frame(bench);
    assert_int_equal(frame->findings.count, 1);
    assert_int_equal(frame->findings.items[0].kind, FINDING_HUNG);
    assert_int_equal(frame->findings.items[0].since, START + POLL);
    frame_release(frame);
}

static void why_describes_the_busiest_process_even_behind_one_not_yet_measured(void **state)
{
    struct process_row rows[] = {
        {.pid = 1, .cpu_percent = NAN, .watched = true},
        {.pid = 2, .cpu_percent = 40, .watched = true},
        {.pid = 3, .cpu_percent = 10, .watched = true},
    };
    const struct frame frame = {.processes = {rows, COUNT_OF(rows)}};
    struct why_report *report =
        why_begin(&(struct why_question){0}, &frame, &frame, &(struct coverage_tally){0});

    (void)state;
    assert_int_equal(report->answers.items[0].focus.pid, 2);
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
        WITH_MODEL(the_log_lists_a_finding_once_with_its_end),
        WITH_MODEL(repeats_fold_within_a_frame_and_log_lines_can_be_left_out),
        WITH_MODEL(two_processes_of_one_name_have_a_finding_each),
        WITH_MODEL(a_weaker_claim_does_not_overwrite_stronger_evidence),
        WITH_MODEL(a_bottleneck_that_turns_out_to_be_hung_is_one_finding),
        cmocka_unit_test(why_describes_the_busiest_process_even_behind_one_not_yet_measured),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
