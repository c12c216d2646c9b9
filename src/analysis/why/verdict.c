/* The verdicts, in words. */
#include "analysis/why/why.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"

/* Percent of one core. */
#define MOSTLY_RUNNING 60

static double running_percent(const struct means *means)
{
    const double of_stage = means_of(means, WHY_STAGE_CPU);

    return isnan(of_stage) ? means_of(means, WHY_RUNNING) : of_stage;
}

/* It runs for most of the time, or for clearly more of it than when all is well. */
static bool computes_too_long(const struct answer *answer)
{
    const double running = running_percent(&answer->troubled);
    const double usual = running_percent(&answer->healthy);
    const double held_back =
        fmax(means_of(&answer->troubled, WHY_WAITING), means_of(&answer->troubled, WHY_BLOCKED));

    return !(held_back > running) && (running >= MOSTLY_RUNNING || running >= usual * 1.5 + 10);
}

/* For words that end in a number: "pid 41" is not in "pid 412". */
static bool mentions(const char *text, const char *words)
{
    for (const char *at = text; (at = strstr(at, words)); at++)
        if (!isdigit((unsigned char)at[strlen(words)]))
            return true;
    return false;
}

/* The finding's words, with the pid after its subject unless they have it already. */
static void add_with_pid(struct strbuf *text, const struct finding_row *row, const char *process)
{
    const size_t length = strlen(row->subject);
    const bool leads = text_starts_with(row->text, row->subject) && row->text[length] == ' ';
    const bool is_other = process && !text_starts_with(row->subject, process);
    char pid[32], tag[32];

    snprintf(pid, sizeof pid, "pid %d", row->pid);
    snprintf(tag, sizeof tag, "[%d]", row->pid);
    if (row->pid <= 0 || mentions(row->text, pid) || strstr(row->text, tag)) {
        strbuf_add_text(text, row->text);
        return;
    }
    strbuf_format(text, "%s (%s%s%s)%s", leads ? row->subject : row->text, is_other ? process : "",
                  is_other ? ", " : "", pid, leads ? row->text + length : "");
}

/* Nothing deeper was found, so all that is left is where the time of the late one went. */
static void explain_symptom(struct answer *answer, const struct finding_row *head,
                            struct strbuf *text)
{
    const bool is_stage = answer->troubled.counts[WHY_STAGE_CPU] > 0;
    const char *who = is_stage || !answer->process ? "it" : answer->process;
    const double running = running_percent(&answer->troubled);

    if (head->kind == FINDING_STARVED || head->kind == FINDING_BUDGET || isnan(running)) {
        answer->verdict = head->is_own ? WHY_CAUSE : WHY_CANNOT_TELL;
        strbuf_add_text(text, head->is_own ? "" : "; nothing that pipetop can see explains it");
    } else if (computes_too_long(answer)) {
        strbuf_format(
            text, "; %s computes for too long: it used %.0f%% of a core, and nothing held it back",
            who, running);
        answer->advice = "profile it with perf, or give it less to do";
    } else if (!head->is_own) {
        answer->verdict = WHY_CANNOT_TELL;
        strbuf_format(
            text,
            "; %s used %.0f%% of a core, so it may be waiting for its input, a lock or a device",
            who, running);
    }
}

static void conclude_episode(const struct why_report *report, struct answer *answer,
                             struct strbuf *text)
{
    const struct finding_row *head = answer_findings(report, answer);

    answer->verdict = WHY_CAUSE;
    answer->advice = head->advice ? head->advice : finding_types[head->kind].advice;
    add_with_pid(text, head, head->pid == answer->focus.pid ? answer->process : NULL);
    if (finding_is_symptom(head->kind) || head->kind == FINDING_BUDGET)
        explain_symptom(answer, head, text);
}

static void conclude_blindness(const struct frame *frame, struct answer *answer,
                               struct strbuf *text)
{
    const struct coverage_row *gap = coverage_chief_gap(frame);

    answer->verdict = WHY_CANNOT_TELL;
    if (!gap) {
        strbuf_add_text(text, "the machine showed no trouble, but nothing was watched whose "
                              "progress can be measured");
        answer->advice = "name a process (pipetop why NAME), or start one (pipetop why -- COMMAND)";
        return;
    }
    coverage_add_name(gap, text);
    strbuf_format(text, ": %s", gap->reason);
    answer->advice = gap->remedy;
}

static void add_stray_cycles(const struct frame *frame, struct strbuf *text)
{
    int count = 0;

    for (size_t i = 0; i < frame->events.count; i++)
        if (frame->events.items[i].kind == EVENT_LATE_CYCLE)
            count += frame->events.items[i].count;
    if (count > 0)
        strbuf_format(text, ", but for %d stray cycle%s", count, count == 1 ? "" : "s");
}

static void conclude_quiet(const struct why_report *report, struct answer *answer,
                           struct strbuf *text)
{
    if (report->elsewhere) {
        answer->verdict = WHY_ELSEWHERE;
        strbuf_format(text, "nothing was found about this row, but %s", report->elsewhere);
    } else if (coverage_is_whole(report->frame)) {
        answer->verdict = WHY_ALL_WELL;
        strbuf_add_text(text, "nothing was late in ");
        coverage_add_subjects(report->frame, text);
        add_stray_cycles(report->frame, text);
    } else {
        conclude_blindness(report->frame, answer, text);
    }
}

void why_conclude(struct why_report *report)
{
    struct strbuf text = {0};

    for (size_t i = 0; i < report->answers.count; i++) {
        struct answer *answer = &report->answers.items[i];

        strbuf_clear(&text);
        if (report->episodes)
            conclude_episode(report, answer, &text);
        else
            conclude_quiet(report, answer, &text);
        answer->text = arena_strdup(&report->frame->arena, strbuf_text(&text));
    }
    strbuf_free(&text);
}
