/* Episodes, coverage and lost sources: what `why` makes of findings and of their absence. */
#include "../support/support.h"

#include <time.h>

#include "analysis/live/analysis.h"
#include "base/time_spec.h"
#include "output/frame/why_report.h"

#define START (1000 * SECOND)
#define AT(second) (START + (nanos)((second)*SECOND))
#define FOUND(kind_, name, from, to, ...)                                                          \
    {                                                                                              \
        kind_, name, .pid = -1, .since = AT(from), .until = AT(to), .text = name " is so",         \
                     .id = name #from, __VA_ARGS__                                                 \
    }

static const struct coverage_row flow = {"bus", "its progress", "it flows", .is_essential = true};
static const struct coverage_row stillness = {"bus", "its progress", "it is still",
                                              .is_essential = true};

/* Each letter is a frame: c for checked, g for a gap, e for an early one. */
static struct why_report *ask(struct finding_row *rows, size_t count, const char *frames)
{
    const struct frame log = {.findings = {rows, count}};
    struct coverage_tally tally = {0};

    for (const char *letter = frames; *letter; letter++) {
        struct coverage_row row = *letter == 'c' ? flow : stillness;
        struct frame frame = {0};

        row.is_early = *letter == 'e';
        *(*letter == 'c' ? &frame.checked : &frame.unchecked) = (coverage_list){&row, 1};
        coverage_tally_add(&tally, &frame);
    }

    struct why_report *report =
        why_begin(&(struct why_question){AT(0), AT(600)}, &log, &log, &tally);
    why_conclude(report);
    return report;
}

/* Episodes are written worst first, with "|" after each; the notes follow. */
static void assert_episodes(struct finding_row *rows, size_t count, const char *frames,
                            const char *expected)
{
    struct why_report *report = ask(rows, count, frames);
    struct strbuf order = {0};

    for (size_t i = 0, episode = 0; i < count; i++) {
        const struct episode *current = &report->answers.items[episode].episode;
        const bool ends = episode < report->episodes && i + 1 == current->first + current->count;

        strbuf_format(&order, "%s%s", report->frame->findings.items[i].id, ends ? "|" : " ");
        episode += ends && episode + 1 < report->episodes;
    }
    assert_string_equal(strbuf_text(&order), expected);
    strbuf_free(&order);
    why_free(report);
}

static void assert_verdict(struct finding_row *rows, size_t count, const char *frames,
                           enum why_verdict verdict, const char *words)
{
    struct why_report *report = ask(rows, count, frames);

    assert_string_equal(why_verdict_names[report->answers.items[0].verdict],
                        why_verdict_names[verdict]);
    assert_contains(report->answers.items[0].text, words);
    why_free(report);
}

static void the_victims_pid_is_given_though_the_culprits_begins_with_it(void **state)
{
    struct finding_row row = {FINDING_HUNG,   "a",
                              .pid = 41,      .since = AT(1),
                              .until = AT(9), .text = "a waits for b (pid 412)"};

    (void)state;
    assert_verdict(&row, 1, "c", WHY_CAUSE, "a (pid 41) waits for b (pid 412)");
    row.text = "a waits for b (pid 412) and for itself (pid 41)";
    assert_verdict(&row, 1, "c", WHY_CAUSE, "a waits for b");
}

static void the_worst_episode_leads_and_not_the_earliest(void **state)
{
    struct finding_row rows[] = {
        FOUND(FINDING_BOTTLENECK, "blip", 5, 6, .share_percent = 100),
        FOUND(FINDING_HUNG, "stall", 100, 130, .share_percent = 100),
        FOUND(FINDING_SILENT, "victim", 101, 130, .cause_id = "stall100"),
        FOUND(FINDING_LEAK, "leak", 0, 600, .is_background = true),
        FOUND(FINDING_SLOW, "other", 300, 320, .share_percent = 80),
    };

    (void)state;
    assert_episodes(rows, COUNT_OF(rows), "c", "stall100 victim101|other300|blip5|leak0 ");
}

static void spells_of_one_fault_are_one_episode_told_by_its_worst(void **state)
{
    struct finding_row rows[] = {
        FOUND(FINDING_SLOW, "a", 10, 11, .share_percent = 20),
        FOUND(FINDING_SLOW, "a", 18, 22, .share_percent = 60, .worst_text = "a is at its worst"),
        FOUND(FINDING_SLOW, "a", 90, 91, .share_percent = 20),
    };

    (void)state;
    assert_episodes(rows, COUNT_OF(rows), "c", "a18 a10|a90|");
    assert_verdict(rows, COUNT_OF(rows), "c", WHY_CANNOT_TELL, "a is at its worst");
}

static void a_passing_trouble_does_not_speak_for_a_lasting_one(void **state)
{
    struct finding_row rows[] = {
        FOUND(FINDING_HUNG, "parent", 1, 2, .share_percent = 100),
        FOUND(FINDING_BOTTLENECK, "child", 2, 9, .share_percent = 100),
    };

    (void)state;
    assert_episodes(rows, COUNT_OF(rows), "c", "child2 parent1|");
}

static void a_long_fault_does_not_swallow_one_that_begins_during_it(void **state)
{
    struct finding_row rows[] = {
        FOUND(FINDING_PROCESS_DOWN, "ui", 0, 600, .share_percent = 100),
        FOUND(FINDING_SLOW, "model", 200, 210, .share_percent = 50),
    };

    (void)state;
    assert_episodes(rows, COUNT_OF(rows), "c", "ui0|model200|");
}

static void a_source_that_is_lost_ends_the_episode_that_led_to_it(void **state)
{
    struct finding_row rows[] = {
        FOUND(FINDING_HUNG, "writer", 5, 600, .source = "node"),
        FOUND(FINDING_SOURCE_LOST, "node", 32, 600, .source = "node", .is_own = true),
    };

    (void)state;
    assert_episodes(rows, COUNT_OF(rows), "c", "writer5 node32|");
}

static void what_made_nothing_late_is_a_note_only_if_that_is_known(void **state)
{
    struct finding_row waits[] = {
        FOUND(FINDING_CPU_CONTENTION, "logger", 5, 50, .share_percent = 40)};
    struct finding_row heat[] = {FOUND(FINDING_THERMAL, "heat", 5, 50, .is_background = true)};
    struct finding_row budget[] = {FOUND(FINDING_BUDGET, "p99", 5, 50, .is_background = true)};

    (void)state;
    assert_verdict(waits, 1, "c", WHY_ALL_WELL, "nothing was late in bus");
    assert_verdict(waits, 1, "g", WHY_CAUSE, "logger");
    assert_verdict(heat, 1, "c", WHY_ALL_WELL, "bus");
    assert_verdict(heat, 1, "g", WHY_CANNOT_TELL, "bus: it is still");
    assert_verdict(budget, 1, "c", WHY_CANNOT_TELL, "p99");
}

static void all_well_owns_up_to_stray_late_cycles(void **state)
{
    struct event_row events[] = {
        {.kind = EVENT_LATE_CYCLE, .subject = "audio", .time = AT(5), .text = "late", .count = 2},
        {.kind = EVENT_LOG, .subject = "kernel", .time = AT(6), .text = "a line", .count = 1},
    };
    struct coverage_row checked = flow;
    const struct frame log = {.events = {events, COUNT_OF(events)}, .checked = {&checked, 1}};
    struct coverage_tally tally = {0};

    (void)state;
    coverage_tally_add(&tally, &log);

    struct why_report *report =
        why_begin(&(struct why_question){AT(0), AT(600)}, &log, &log, &tally);
    why_conclude(report);
    assert_string_equal(report->answers.items[0].text,
                        "nothing was late in bus, but for 2 stray cycles");
    why_free(report);
}

static void progress_must_be_kept_for_most_of_the_time_and_to_the_end(void **state)
{
    (void)state;
    assert_verdict(NULL, 0, "eeeeeeeegggccc", WHY_ALL_WELL, "bus");
    assert_verdict(NULL, 0, "ccccgccccc", WHY_ALL_WELL, "bus");
    assert_verdict(NULL, 0, "ccccccgggg", WHY_CANNOT_TELL, "it is still");
    assert_verdict(NULL, 0, "ccccccccccccgg", WHY_CANNOT_TELL, "it is still");
    assert_verdict(NULL, 0, "ggggggggcc", WHY_CANNOT_TELL, "it is still");
    assert_verdict(NULL, 0, "eee", WHY_CANNOT_TELL, "it is still");
    assert_verdict(NULL, 0, "", WHY_CANNOT_TELL, "nothing was watched");
}

static void a_share_of_several_threads_is_told_in_threads(void **state)
{
    struct process_row process = process_row_unknown(7);
    struct finding_row rows[] = {
        {FINDING_CPU_CONTENTION, "pool", .pid = 7, .since = AT(1), .text = "pool waits"}};
    struct why_report *report = ask(rows, 1, "g");
    struct strbuf text = {0};

    (void)state;
    process.name = "pool";
    process.cpu_percent = 98;
    process.wait_percent = 260;
    why_measure(
        report,
        &(struct frame){AT(3), .system = &(struct system_row){0}, .processes = {&process, 1}},
        AT(2));
    why_write_text(report, &text);
    assert_contains(text.data, "Likely cause  pool (pid 7) waits\n");
    assert_contains(text.data, "running 98%, 2.6 threads waiting for a core\n");
    strbuf_free(&text);
    why_free(report);
}

static struct frame *round_at(struct model *model, double second, const struct claim *claim)
{
    model->now = AT(second);
    analysis_begin_round(model);
    if (claim)
        findings_claim(&model->findings, claim, "writer is hung");
    analysis_end_round(model);
    return analysis_frame(model, model_window(model), (struct period){model->now - 1, model->now});
}

static void an_alarm_does_not_clear_because_its_source_is_lost(void **state)
{
    struct manual_clock timer = manual_clock_at(START, START);
    struct model model;

    (void)state;
    model_init(&model, &timer.clock, 10 * SECOND);

    struct source_state *source = source_state_add(&model, "kotekan", "node:1");
    source_state_set(source, SOURCE_AVAILABLE, "well");
    frame_release(
        round_at(&model, 1, &(struct claim){FINDING_HUNG, {SUBJECT_NODE, "writer", source}}));
    source_state_set(source, SOURCE_UNAVAILABLE, "refused");
    frame_release(round_at(&model, 2, NULL));

    struct frame *blind = round_at(&model, 60, NULL);
    assert_int_equal(blind->findings.count, 2);
    assert_string_equal(blind->findings.items[0].text, "kotekan at node:1 was lost: refused");
    assert_int_equal(blind->findings.items[0].since, AT(1));
    assert_string_equal(blind->findings.items[1].text, "writer is hung (as last seen)");
    assert_false(blind->findings.items[1].until || coverage_is_whole(blind));
    frame_release(blind);

    source_state_set(source, SOURCE_AVAILABLE, "well");
    struct frame *back = round_at(&model, 70, NULL);
    assert_int_equal(back->findings.count, 0);
    frame_release(back);
    model_free(&model);
}

static double offset_of(const char *text, nanos length)
{
    struct time_spec spec;
    struct error error;
    nanos began;

    assert_true(time_parse_iso("2026-01-31T23:58:30.400+01:00", &began));
    return time_spec_parse(&spec, text, &error) ? to_seconds(time_spec_offset(spec, began, length))
                                                : NAN;
}

static void a_moment_is_an_offset_or_a_local_time_of_day(void **state)
{
    (void)state;
    setenv("TZ", "CET-1", 1);
    tzset();
    assert_close(offset_of("12.5", NEVER), 12.5, 1e-6);
    assert_close(offset_of("2:05", NEVER), 125, 1e-6);
    assert_close(offset_of("23:59:00", NEVER), 29.6, 1e-6);
    assert_close(offset_of("23:58:30", NEVER), 0, 1e-6);
    assert_close(offset_of("00:01:00", 600 * SECOND), 149.6, 1e-6);
    assert_close(offset_of("1:00:00", 3650 * SECOND), 3600, 1e-6);
    assert_close(offset_of("30:00:00", NEVER), 108000, 1e-6);
    for (const char *const *bad =
             (const char *const[]){"", "-1", "1:", "1:2:3:4", "noon", "1e99", NULL};
         *bad; bad++)
        assert_close(offset_of(*bad, NEVER), NAN, 0);
}

static void any_text_is_a_moment_or_a_refusal(void **state)
{
    uint64_t seed = 15;

    (void)state;
    for (int round = 0; round < 5000; round++) {
        struct strbuf text = {0};

        strbuf_add_text(&text, "14:02:11.5");
        random_mutate(&seed, &text);
        assert_false(offset_of(strbuf_text(&text), NEVER) < 0);
        strbuf_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_victims_pid_is_given_though_the_culprits_begins_with_it),
        cmocka_unit_test(the_worst_episode_leads_and_not_the_earliest),
        cmocka_unit_test(spells_of_one_fault_are_one_episode_told_by_its_worst),
        cmocka_unit_test(a_passing_trouble_does_not_speak_for_a_lasting_one),
        cmocka_unit_test(a_long_fault_does_not_swallow_one_that_begins_during_it),
        cmocka_unit_test(a_source_that_is_lost_ends_the_episode_that_led_to_it),
        cmocka_unit_test(what_made_nothing_late_is_a_note_only_if_that_is_known),
        cmocka_unit_test(all_well_owns_up_to_stray_late_cycles),
        cmocka_unit_test(progress_must_be_kept_for_most_of_the_time_and_to_the_end),
        cmocka_unit_test(a_share_of_several_threads_is_told_in_threads),
        cmocka_unit_test(an_alarm_does_not_clear_because_its_source_is_lost),
        cmocka_unit_test(a_moment_is_an_offset_or_a_local_time_of_day),
        cmocka_unit_test(any_text_is_a_moment_or_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
