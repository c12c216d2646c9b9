#include "monitor/session/why.h"

#include "output/columns/columns.h"

#define RECENT (60 * SECOND)

/* A long log is sampled: this many frames from the trouble, and as many from either side of it. */
enum {
    FRAMES_PER_PART = 160
};

/* Offsets from a session's start, which its index knows, stand in for wall times. */
struct reach {
    struct session *session;
    size_t first, last;
    nanos wall_offset;
};

static void measure(struct why_report *report, const struct reach *reach, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const struct frame *frame = session_frame(reach->session, i);
        const nanos step = session_moment(reach->session, i).offset -
                           (i > reach->first ? session_moment(reach->session, i - 1).offset : 0);

        if (frame)
            why_measure(report, frame, frame->time - (step > 0 && step < RECENT ? step : SECOND));
        frame_release(frame);
    }
}

static size_t index_of(const struct reach *reach, nanos wall)
{
    const size_t index = session_index_at(reach->session, wall - reach->wall_offset);

    return index < reach->first ? reach->first : index > reach->last ? reach->last : index;
}

static void measure_around_trouble(struct why_report *report, const struct reach *reach)
{
    const size_t end = reach->last + 1;
    const size_t began = report->story_length ? index_of(reach, report->trouble_from) : end;
    const size_t ended = report->story_length ? index_of(reach, report->trouble_to) + 1 : end;

    measure(report, reach, began - size_min(began - reach->first, FRAMES_PER_PART), began);
    measure(report, reach, began, size_min(ended, began + FRAMES_PER_PART));
    measure(report, reach, ended, size_min(end, ended + FRAMES_PER_PART));
}

/* What the report only passes on: what was recorded, and the slowest frames of its time. */
static void add_context(struct why_report *report, const struct frame *all,
                        const struct frame *latest)
{
    const struct frame *const sources[] = {all, latest};
    struct frame *frame = report->frame;

    if (latest->origin) {
        struct origin_row *origin = arena_alloc(&frame->arena, sizeof *origin);

        *origin = *latest->origin;
        table_own_row(&origin_table, origin, &frame->arena);
        frame->origin = origin;
    }
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        for (size_t k = 0; k < sources[i]->slowest.count; k++) {
            const struct slow_item_row *row = &sources[i]->slowest.items[k];
            const nanos end = row->time + from_seconds(row->total_ms / 1000);
            struct slow_item_row *kept = end >= report->from && row->time <= report->to
                                             ? slowest_add(&frame->slowest, row, &frame->arena)
                                             : NULL;

            if (kept)
                table_own_row(&slow_item_table, kept, &frame->arena);
        }
    }
}

static struct why_report *ask(struct session *session, size_t last, nanos span,
                              struct why_question question)
{
    const struct frame *latest = session_frame(session, last);

    if (!latest)
        return NULL;

    const nanos offset = session_moment(session, last).offset;
    const nanos start = offset > span ? offset - span : 0;
    const struct reach reach = {session, session_index_at(session, start), last,
                                latest->time - offset};

    question.from = reach.wall_offset + start;
    question.to = latest->time;
    /* A log's first frame, and a capture's only one, tell of the time before them too. */
    if (start == 0 && session_moment(session, reach.first).offset == 0)
        question.from -= offset > 0 ? offset / (nanos)(last - reach.first)
                                    : from_seconds(latest->window_seconds);

    struct why_report *report = why_begin(&question, session_finding_log(session), latest);
    add_context(report, session_finding_log(session), latest);
    measure_around_trouble(report, &reach);
    why_conclude(report);
    frame_release(latest);
    return report;
}

struct why_report *session_why(struct session *session, size_t index, const char *subject, int pid)
{
    return ask(session, index, RECENT, (struct why_question){.subject = subject, .pid = pid});
}

struct why_report *session_why_overall(struct session *session)
{
    const struct session_state state = session_state(session);

    /* A torn line can pass for a frame until it is read in full. */
    for (size_t end = state.end; end > state.first; end--) {
        struct why_report *report = ask(session, end - 1, NEVER, (struct why_question){0});

        if (report)
            return report;
    }
    return NULL;
}
