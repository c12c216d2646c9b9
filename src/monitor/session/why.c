#include "monitor/session/why.h"

#include "output/columns/columns.h"

#define RECENT (60 * SECOND)
#define AROUND_A_MOMENT SECOND

/* The most frames that are read for the figures, so that a long log is answered quickly. */
enum {
    FRAMES_OF_THE_WHOLE = 240,
    FRAMES_OF_THE_WORST = 160,
    FRAMES_OF_AN_EPISODE = 8,
};

typedef ARRAY(size_t) index_list;

/* Offsets from a session's start, which its index knows, stand in for wall times. */
struct reach {
    struct session *session;
    size_t first, last; /* of the frames that may be looked at */
    nanos wall_offset;
};

static size_t index_of(const struct reach *reach, nanos wall)
{
    const size_t index = session_index_at(reach->session, wall - reach->wall_offset);

    return index < reach->first ? reach->first : index > reach->last ? reach->last : index;
}

/* Adds at most that many, evenly spread, the last among them. */
static void spread(index_list *indices, size_t first, size_t last, size_t most)
{
    const size_t all = last - first + 1, count = size_min(all, most);

    for (size_t i = 1; i <= count; i++)
        *array_push(indices) = first + i * all / count - 1;
}

static void tally_coverage(struct coverage_tally *tally, const struct reach *reach,
                           const struct why_question *question)
{
    index_list indices = {0};

    spread(&indices, index_of(reach, question->from), index_of(reach, question->to),
           FRAMES_OF_THE_WHOLE);
    for (size_t i = 0; i < indices.count; i++) {
        const struct frame *frame = session_frame(reach->session, indices.items[i]);

        if (frame)
            coverage_tally_add(tally, frame);
        frame_release(frame);
    }
    array_free(&indices);
}

static void measure(struct why_report *report, const struct reach *reach, size_t index)
{
    const struct frame *frame = session_frame(reach->session, index);
    const nanos step =
        session_moment(reach->session, index).offset -
        (index > reach->first ? session_moment(reach->session, index - 1).offset : 0);

    if (frame)
        why_measure(report, frame, frame->time - (step > 0 && step < RECENT ? step : SECOND));
    frame_release(frame);
}

static int by_index(const void *left, const void *right)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;

    return (a > b) - (a < b);
}

/* With no episode, only the time asked about is measured; else all, for the healthy figures. */
static void measure_episodes(struct why_report *report, const struct reach *reach)
{
    index_list indices = {0};

    spread(&indices, report->episodes ? reach->first : index_of(reach, report->from),
           report->episodes ? reach->last : index_of(reach, report->to), FRAMES_OF_THE_WHOLE);
    for (size_t i = 0; i < report->episodes && i < WHY_MEASURED_LIMIT; i++) {
        const struct period lead = report->answers.items[i].episode.lead;
        const size_t first = index_of(reach, lead.from);

        spread(&indices, first,
               size_min(index_of(reach, nanos_max(lead.to, lead.from)) + 1, reach->last),
               i == 0 ? FRAMES_OF_THE_WORST : FRAMES_OF_AN_EPISODE);
    }
    if (indices.count > 1)
        qsort(indices.items, indices.count, sizeof *indices.items, by_index);
    for (size_t i = 0; i < indices.count; i++)
        if (i == 0 || indices.items[i] != indices.items[i - 1])
            measure(report, reach, indices.items[i]);
    array_free(&indices);
}

/* What the report only passes on: what was recorded, and the slowest frames of its time. */
static void add_context(struct why_report *report, const struct frame *all,
                        const struct frame *latest)
{
    const struct frame *const sources[] = {all, latest};
    struct frame *frame = report->frame;

    if (latest->origin) {
        struct origin_row *origin = arena_copy(&frame->arena, latest->origin, sizeof *origin);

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

/* `asked` is in offsets, and is cut to the frames up to `last`. */
static struct why_report *ask(struct session *session, size_t last, struct period asked,
                              struct why_question question)
{
    const struct frame *newest = session_frame(session, last);

    if (!newest)
        return NULL;

    const nanos length = session_moment(session, last).offset;
    const struct reach reach = {session, session_state(session).first, last, newest->time - length};
    struct coverage_tally tally = {0};

    question.from = reach.wall_offset + nanos_max(asked.from, 0);
    question.to = reach.wall_offset + nanos_min(asked.to, length);
    question.end = newest->time;
    /* A log's first frame, and a capture's only one, tell of the time before them too. */
    if (asked.from <= 0 && session_moment(session, reach.first).offset == 0)
        question.from -= length > 0 ? length / (nanos)(last - reach.first)
                                    : from_seconds(newest->window_seconds);
    tally_coverage(&tally, &reach, &question);

    const struct frame *then = session_frame(session, index_of(&reach, question.to));
    struct why_report *report =
        why_begin(&question, session_finding_log(session), then ? then : newest, &tally);
    report->recorded_from = session_state(session).title && length > 0 ? reach.wall_offset : NEVER;
    add_context(report, session_finding_log(session), then ? then : newest);
    measure_episodes(report, &reach);
    why_conclude(report);
    frame_release(then);
    frame_release(newest);
    return report;
}

struct why_report *session_why(struct session *session, size_t index, const char *subject, int pid)
{
    const nanos offset = session_moment(session, index).offset;

    return ask(session, index, (struct period){offset - RECENT, offset},
               (struct why_question){.subject = subject, .pid = pid});
}

static void say_where_it_ends(const struct session *session, struct error *error)
{
    const struct session_state state = session_state(session);
    const nanos length = session_moment(session, state.end - 1).offset;
    char from[TIME_TEXT_SIZE], to[TIME_TEXT_SIZE];

    error_set(error, "cannot say why at that time: %s lasts %.1f s, from %s to %s", state.title,
              to_seconds(length), time_format_local(from, state.began),
              time_format_local(to, state.began + length));
}

struct why_report *session_why_overall(struct session *session, nanos span, struct error *error)
{
    const struct session_state state = session_state(session);
    const nanos moment = session_landmark(session), from = nanos_max(moment, 0);
    struct period asked = {from, span == NEVER ? NEVER : from + span};

    if (moment >= 0 && span == NEVER)
        asked = (struct period){moment - AROUND_A_MOMENT, moment + AROUND_A_MOMENT};
    if (state.end > 0 && moment - AROUND_A_MOMENT > session_moment(session, state.end - 1).offset) {
        say_where_it_ends(session, error);
        return NULL;
    }
    /* A torn line can pass for a frame until it is read in full. */
    for (size_t end = state.end; end > state.first; end--) {
        struct why_report *report = ask(session, end - 1, asked, (struct why_question){0});

        if (report)
            return report;
    }
    error_set(error, "cannot say why: there is no frame");
    return NULL;
}
