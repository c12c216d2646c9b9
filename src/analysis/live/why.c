#include "analysis/live/why.h"

#include "analysis/live/ranking.h"

#define NEARBY (2 * SECOND)

const char *const why_verdict_names[] = {"all-well", "cause", "cannot-tell", "elsewhere", NULL};

static void copy_findings(struct why_report *report, const struct frame *log)
{
    struct frame *frame = report->frame;

    for (size_t i = 0; i < log->findings.count; i++) {
        struct finding_row row = log->findings.items[i];

        if (row.since > report->to || (row.until && row.until < report->from))
            continue;
        row.until = row.until > report->to ? 0 : row.until;
        row.subject = arena_strdup(&frame->arena, row.subject);
        row.source = arena_strdup(&frame->arena, row.source);
        row.cause = arena_strdup(&frame->arena, row.cause);
        row.id = arena_strdup(&frame->arena, row.id);
        row.cause_id = arena_strdup(&frame->arena, row.cause_id);
        row.worst_text = arena_strdup(&frame->arena, row.worst_text);
        row.advice = arena_strdup(&frame->arena, row.advice);
        row.text = arena_strdup(&frame->arena, row.text ? row.text : row.subject);
        *frame_push(frame, findings) = row;
    }
    /* Ranking compares each with each, so of a long night it gets only the latest. */
    if (frame->findings.count > FINDING_LIMIT) {
        frame->findings.items += frame->findings.count - FINDING_LIMIT;
        frame->findings.count = frame->findings.capacity = FINDING_LIMIT;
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

static void keep_stories_about(struct frame *frame, const struct why_question *question)
{
    struct finding_row *rows = frame->findings.items;
    size_t kept = 0;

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

static void copy_events(struct why_report *report, const struct frame *log)
{
    const bool troubled = report->story_length > 0;
    const nanos from = troubled ? report->trouble_from - NEARBY : report->from;
    const nanos to = troubled ? report->trouble_to + NEARBY : report->to;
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

/* The process that was late if one is known, or else the one that the cause is about. */
static int pid_of_story(const struct why_report *report)
{
    const struct finding_row *rows = report->frame->findings.items;

    if (rows[0].kind == FINDING_SYSTEM_STALL)
        return -1;
    for (size_t i = 0; i < report->story_length; i++)
        if (rows[i].pid > 0 && finding_is_symptom(rows[i].kind))
            return rows[i].pid;
    return rows[0].pid;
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

struct why_report *why_begin(const struct why_question *question, const struct frame *log,
                             const struct frame *latest)
{
    struct why_report *report = xmalloc(sizeof *report);

    *report = (struct why_report){question->from, question->to, frame_create()};
    survey(report, latest);
    copy_findings(report, log);
    if (question->subject || question->pid > 0) {
        if (report->frame->findings.count > 0)
            report->elsewhere = report->frame->findings.items[0].text;
        keep_stories_about(report->frame, question);
    }
    if (report->frame->findings.count > 0) {
        const struct finding_row *first = &report->frame->findings.items[0];

        report->story_length = story_length(report->frame, 0);
        report->trouble_from = first->since;
        report->trouble_to = first->until ? first->until : report->to;
    }
    report->pid = report->story_length ? pid_of_story(report) : pid_to_describe(question, latest);
    copy_events(report, log);
    return report;
}

static void add_to(struct mean *mean, double value)
{
    if (isfinite(value)) {
        mean->sum += value;
        mean->count++;
    }
}

/* NULL for a frame in which something else was wrong. */
static struct mean *figures_for(struct why_report *report, nanos from, nanos to)
{
    const struct frame *found = report->frame;

    if (report->story_length > 0 && to >= report->trouble_from && from < report->trouble_to)
        return report->troubled;
    for (size_t i = 0; i < found->findings.count; i++) {
        const struct finding_row *row = &found->findings.items[i];

        if (to > row->since && (!row->until || from < row->until))
            return NULL;
    }
    return report->healthy;
}

/* It is an estimate, so it may take only what the two measured shares leave. */
static double blocked_percent(const struct process_row *process)
{
    const double left =
        100.0 * process->thread_count - process->cpu_percent - process->wait_percent;
    const double estimate = process->detail ? process->detail->blocked_percent : NAN;

    return process->thread_count > 0 && estimate > left ? fmax(left, 0) : estimate;
}

void why_measure(struct why_report *report, const struct frame *frame, nanos previous)
{
    const struct process_row *process =
        report->pid > 0 ? frame_find_process(frame, report->pid) : NULL;
    struct mean *figures = figures_for(report, previous, frame->time);

    if (process && !report->process)
        report->process = arena_strdup(&report->frame->arena, process->name);
    if (!figures)
        return;
    add_to(&figures[WHY_CPU], frame->system->cpu_percent);
    add_to(&figures[WHY_MEMORY], frame->system->memory_percent);
    add_to(&figures[WHY_DISK_MS], frame->system->disk_latency_ms);
    add_to(&figures[WHY_TEMPERATURE], frame->system->temperature_c);
    if (!process)
        return;
    add_to(&figures[WHY_RUNNING], process->cpu_percent);
    add_to(&figures[WHY_WAITING], process->wait_percent);
    add_to(&figures[WHY_BLOCKED], blocked_percent(process));
}

double why_mean(const struct mean figures[WHY_FIGURE_COUNT], enum why_figure figure)
{
    return figures[figure].count ? figures[figure].sum / (double)figures[figure].count : NAN;
}

double why_asleep(const struct mean figures[WHY_FIGURE_COUNT])
{
    const double awake = why_mean(figures, WHY_RUNNING) + why_mean(figures, WHY_WAITING) +
                         why_mean(figures, WHY_BLOCKED);

    return awake > 100 ? 0 : 100 - awake;
}

/* It runs for most of the time, or for clearly more of it than when all is well. */
static bool computes_too_long(const struct why_report *report)
{
    const double running = why_mean(report->troubled, WHY_RUNNING);
    const double usual = why_mean(report->healthy, WHY_RUNNING);
    const double held_back =
        fmax(why_mean(report->troubled, WHY_WAITING), why_mean(report->troubled, WHY_BLOCKED));

    return !(held_back > running) && (running >= 60 || running >= usual * 1.5 + 10);
}

static const char *explain_symptom(struct why_report *report, const struct finding_row *first)
{
    struct arena *arena = &report->frame->arena;
    const double running = why_mean(report->troubled, WHY_RUNNING);

    report->verdict = WHY_CANNOT_TELL;
    if (first->kind == FINDING_STARVED)
        return arena_format(arena, "%s gets too little input, and pipetop cannot see what feeds it",
                            first->subject);
    if (isnan(running) || !report->process)
        return arena_format(arena,
                            "the trouble starts at %s, but nothing shows where its time went",
                            first->subject);
    if (!computes_too_long(report))
        return arena_format(
            arena,
            "the trouble starts at %s; %s ran for only %.0f%% of the time, so it may be "
            "waiting for its input, a lock or a device",
            first->subject, report->process, running);
    report->verdict = WHY_CAUSE;
    return arena_format(arena,
                        "%s computes for too long: it ran for %.0f%% of the time, and nothing "
                        "else held it back",
                        report->process, running);
}

void why_conclude(struct why_report *report)
{
    const struct finding_row *first = report->frame->findings.items;

    if (report->story_length == 0 && report->elsewhere) {
        report->verdict = WHY_ELSEWHERE;
        report->conclusion = arena_format(
            &report->frame->arena, "nothing was found about this row, but %s", report->elsewhere);
    } else if (report->story_length == 0) {
        report->verdict = WHY_ALL_WELL;
        report->conclusion = report->services + report->stages + report->watched > 0
                                 ? "nothing was late"
                                 : "the machine showed no trouble, but no pipeline or process was "
                                   "watched; name one with -p PID";
    } else if (finding_is_symptom(first->kind)) {
        report->conclusion = explain_symptom(report, first);
    } else {
        report->verdict = WHY_CAUSE;
        report->conclusion = first->text;
    }
}

void why_free(struct why_report *report)
{
    if (!report)
        return;
    frame_release(report->frame);
    free(report);
}
