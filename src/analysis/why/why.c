#include "analysis/why/why.h"

#include "analysis/live/ranking.h"
#include "base/text.h"

#define TIME_TO_NOTICE (2 * SECOND) /* a trouble that was there before the watching began */
#define NEARBY (2 * SECOND)

const char *const why_verdict_names[] = {"all-well", "cause", "cannot-tell", "elsewhere", NULL};

/* Each is quoted at its worst. */
static void copy_findings(struct why_report *report, const struct frame *log, nanos end)
{
    struct frame *frame = report->frame;

    for (size_t i = 0; i < log->findings.count; i++) {
        struct finding_row row = log->findings.items[i];
        const char *text = row.worst_text ? row.worst_text : row.text;

        if (row.since > report->to || (row.until && row.until < report->from))
            continue;
        row.until = row.until > end ? 0 : row.until;
        row.subject = arena_strdup(&frame->arena, row.subject);
        row.source = arena_strdup(&frame->arena, row.source);
        row.cause = arena_strdup(&frame->arena, row.cause);
        row.id = arena_strdup(&frame->arena, row.id);
        row.cause_id = arena_strdup(&frame->arena, row.cause_id);
        row.advice = arena_strdup(&frame->arena, row.advice);
        row.text = arena_strdup(&frame->arena, text ? text : row.subject);
        row.worst_text = NULL;
        *frame_push(frame, findings) = row;
    }
    findings_rank(frame);
}

static bool concerns(const struct finding_row *row, const struct why_question *question)
{
    if (question->pid > 0 && row->pid == question->pid)
        return true;
    /* A latency row is named for its service or stage, and a dot. */
    const size_t length = strlen(row->subject);
    return question->subject && strncmp(question->subject, row->subject, length) == 0 &&
           (question->subject[length] == '\0' || question->subject[length] == '.');
}

static void keep_stories_about(struct why_report *report, const struct why_question *question)
{
    struct frame *frame = report->frame;
    struct finding_row *rows = frame->findings.items;
    size_t kept = 0;

    if (frame->findings.count > 0 && story_standing(frame, 0) != STORY_BACKGROUND)
        report->elsewhere = rows[0].text;
    for (size_t first = 0, length; first < frame->findings.count; first += length) {
        bool wanted = false;

        length = story_length(frame, first);
        for (size_t i = 0; i < length; i++)
            wanted |= concerns(&rows[first + i], question);
        if (wanted) {
            memmove(&rows[kept], &rows[first], length * sizeof *rows);
            kept += length;
        }
    }
    frame->findings.count = kept;
}

static bool has_named_process(const coverage_list *rows, int pid)
{
    for (size_t i = 0; i < rows->count; i++)
        if (rows->items[i].is_essential && rows->items[i].pid > 0 &&
            (!pid || rows->items[i].pid == pid))
            return true;
    return false;
}

static bool is_in_a_pipeline(const struct frame *frame, int pid)
{
    for (size_t i = 0; i < frame->services.count; i++)
        if (frame->services.items[i].publisher_pid == pid)
            return true;
    for (size_t i = 0; i < frame->stages.count; i++)
        if (frame->stages.items[i].pid == pid)
            return true;
    return false;
}

/* What was checked of other things says nothing of a process that is no part of them. */
static void cover_asked_process(struct frame *frame, const struct frame *latest, int pid)
{
    const struct process_row *process = frame_find_process(latest, pid);

    if (process && !has_named_process(&frame->checked, pid) &&
        !has_named_process(&frame->unchecked, pid) && !is_in_a_pipeline(latest, pid))
        coverage_unchecked(
            frame,
            (struct coverage_row){arena_strdup(&frame->arena, process->name ? process->name : ""),
                                  "its progress", .remedy = "watch it for a while", .pid = pid,
                                  .is_essential = true},
            "it was not watched");
}

static void copy_events(struct why_report *report, const struct frame *log)
{
    const struct episode *worst = &report->answers.items[0].episode;
    const nanos from = report->episodes ? worst->lead.from - NEARBY : report->from;
    const nanos to = report->episodes ? worst->lead.to + NEARBY : report->to;
    struct frame *frame = report->frame;

    for (size_t i = 0; i < log->events.count; i++) {
        struct event_row row = log->events.items[i];

        if (row.time < from || row.time > to)
            continue;
        row.subject = arena_strdup(&frame->arena, row.subject);
        row.text = arena_strdup(&frame->arena, row.text ? row.text : "");
        *frame_push(frame, events) = row;
    }
}

/* What was late if that is known, or else what the cause is about. */
static struct focus focus_of_story(const struct frame *frame, size_t first)
{
    const struct finding_row *head = &frame->findings.items[first], *chosen = head;

    if (head->kind == FINDING_SYSTEM_STALL)
        return (struct focus){-1};
    for (size_t i = story_length(frame, first); i-- > 0;)
        if (head[i].pid > 0 && finding_is_symptom(head[i].kind))
            chosen = &head[i];
    return (struct focus){chosen->pid, chosen->subject, chosen->source};
}

/* A share that is unknown is less than any that is known. */
static bool is_busier(const struct process_row *a, const struct process_row *b)
{
    return a->cpu_percent > fmax(b->cpu_percent, -1);
}

static int pid_to_describe(const struct why_question *question, const struct frame *latest)
{
    const struct process_row *busiest = NULL;

    if (question->pid > 0)
        return question->pid;
    if (question->subject) {
        const struct service_row *service = frame_find_service(latest, question->subject);

        return service ? service->publisher_pid : -1;
    }
    for (size_t i = 0; i < latest->processes.count; i++) {
        const struct process_row *process = &latest->processes.items[i];

        if (process->watched && (!busiest || is_busier(process, busiest)))
            busiest = process;
    }
    return busiest ? busiest->pid : -1;
}

static void survey(struct why_report *report, const struct frame *latest)
{
    report->frame->host = arena_strdup(&report->frame->arena, latest->host);
    report->services = latest->services.count;
    report->stages = latest->stages.count;
    for (size_t i = 0; i < latest->processes.count; i++)
        report->watched += latest->processes.items[i].watched;
}

/* Whoever names a process wants to hear what holds it back, even if it keeps its pace. */
static void add_episodes(struct why_report *report, nanos end)
{
    struct frame *frame = report->frame;
    const bool keeps_pace = coverage_is_whole(frame) && !has_named_process(&frame->checked, 0);
    const episode_list episodes =
        episodes_form(frame, (struct episode_scope){{report->from, report->to}, end, keeps_pace});

    for (size_t i = 0; i < episodes.count; i++) {
        const struct episode *episode = &episodes.items[i];

        *arena_push(&frame->arena, &report->answers) =
            (struct answer){*episode, focus_of_story(frame, episode->first)};
        report->first_note = episode->first + episode->count;
    }
    report->episodes = episodes.count;
}

struct why_report *why_begin(const struct why_question *question, const struct frame *log,
                             const struct frame *latest, struct coverage_tally *tally)
{
    const nanos end = nanos_max(question->end, question->to);
    struct why_report *report = xmalloc(sizeof *report);

    *report = (struct why_report){question->from, question->to, .frame = frame_create()};
    survey(report, latest);
    coverage_tally_finish(tally, report->frame);
    copy_findings(report, log, end);
    if (question->subject || question->pid > 0)
        keep_stories_about(report, question);
    if (question->pid > 0)
        cover_asked_process(report->frame, latest, question->pid);
    add_episodes(report, end);
    if (report->episodes == 0)
        *arena_push(&report->frame->arena, &report->answers) =
            (struct answer){.focus = {pid_to_describe(question, latest)}};
    copy_events(report, log);
    return report;
}

static bool is_during(const struct episode *episode, nanos from, nanos to)
{
    return episode->count > 0 && to >= episode->lead.from && from < episode->lead.to;
}

/* Whether the process, or the whole machine, was in other trouble then. */
static bool is_disturbed(const struct why_report *report, int pid, const struct frame *frame)
{
    for (size_t i = 0; i < frame->findings.count; i++) {
        const struct finding_row *row = &frame->findings.items[i];

        if (report->episodes && !row->is_background &&
            (row->pid == pid || row->kind == FINDING_SYSTEM_STALL))
            return true;
    }
    return false;
}

/* A log may have no list of processes. */
static const char *name_of_process(const struct frame *frame, int pid)
{
    const struct process_row *process = frame_find_process(frame, pid);

    for (size_t i = 0; !process && i < frame->services.count; i++)
        if (frame->services.items[i].publisher_pid == pid)
            return frame->services.items[i].publisher;
    return process ? process->name : NULL;
}

void why_measure(struct why_report *report, const struct frame *frame, nanos previous)
{
    const bool may_hide_trouble = report->episodes && frame->time < report->from + TIME_TO_NOTICE;

    for (size_t i = 0; i < report->answers.count; i++) {
        struct answer *answer = &report->answers.items[i];
        const int pid = answer->focus.pid;

        if (pid > 0 && !answer->process)
            answer->process = arena_strdup(&report->frame->arena, name_of_process(frame, pid));
        if (is_during(&answer->episode, previous, frame->time))
            means_add(&answer->troubled, frame, answer->focus);
        else if (i < WHY_MEASURED_LIMIT && !may_hide_trouble && !is_disturbed(report, pid, frame))
            means_add(&answer->healthy, frame, answer->focus);
    }
}

void why_free(struct why_report *report)
{
    if (!report)
        return;
    frame_release(report->frame);
    free(report);
}
