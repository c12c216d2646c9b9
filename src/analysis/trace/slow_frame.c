#include "analysis/trace/slow_frame.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "model/distribution.h"

#define WAIT_MARK "[WAIT]" /* starts the name of a scope in which a thread only waits */
#define PACE_TOLERANCE 1.3 /* a share or a call that grew by less than this factor is as usual */
#define LEAST_SHARE 0.02   /* of the frame's extra time, for a scope to be worth a line */

enum {
    COMPARED_LIMIT = 31
};

/* What one scope took of some frames. */
struct usage {
    double self;             /* cut to the frames */
    double calls, call_time; /* of the calls that reach into them, whole */

    const struct track *track, *busiest;
    double on_track, on_busiest;
    size_t threads;
};

/* Some frames, in order. */
struct sample {
    const struct trace_frame *frames[COMPARED_LIMIT];
    size_t count;
    double length;
    struct usage *usages; /* by name */
};

struct frame_figures frames_measure(const struct trace *trace)
{
    struct frame_figures figures = {trace->frames.count, .usual = trace_usual_frame(trace)};
    struct tally durations = {0};

    for (size_t i = 0; i < trace->frames.count; i++) {
        tally_add(&durations, (double)frame_duration(&trace->frames.items[i]));
        figures.slow += frame_is_slow(&trace->frames.items[i], figures.usual);
    }
    const struct distribution spread = tally_finish(&durations);
    figures.p95 = spread.p95;
    figures.longest = spread.max;
    return figures;
}

const struct trace_frame *frames_slowest(const struct trace *trace)
{
    const struct trace_frame *slowest = NULL;

    for (size_t i = 0; i < trace->frames.count; i++) {
        const struct trace_frame *frame = &trace->frames.items[i];

        if (frame_is_held(frame) && (!slowest || frame_duration(frame) > frame_duration(slowest)))
            slowest = frame;
    }
    return slowest;
}

static int compare_places(const void *left, const void *right)
{
    const struct trace_frame *a = *(const struct trace_frame *const *)left;
    const struct trace_frame *b = *(const struct trace_frame *const *)right;

    return (a > b) - (a < b);
}

static bool can_compare(const struct trace_frame *other, const struct trace_frame *frame)
{
    return other != frame && other->held_from == other->start;
}

/* The frames that are nearest to the median, and no more than half of all. */
static void choose_usual(const struct trace *trace, const struct trace_frame *frame, nanos usual,
                         struct sample *sample)
{
    nanos distances[COMPARED_LIMIT];
    size_t candidates = 0;

    for (size_t i = 0; i < trace->frames.count; i++) {
        const struct trace_frame *other = &trace->frames.items[i];
        const nanos distance = llabs(frame_duration(other) - usual);
        size_t place = sample->count;

        if (!can_compare(other, frame))
            continue;
        candidates++;
        if (place == COMPARED_LIMIT && distance >= distances[--place])
            continue;
        for (; place > 0 && distances[place - 1] > distance; place--) {
            distances[place] = distances[place - 1];
            sample->frames[place] = sample->frames[place - 1];
        }
        distances[place] = distance;
        sample->frames[place] = other;
        sample->count = size_min(sample->count + 1, COMPARED_LIMIT);
    }
    sample->count = size_min(sample->count, (candidates + 1) / 2);
    qsort(sample->frames, sample->count, sizeof *sample->frames, compare_places);
}

static void charge(struct usage *usage, const struct track *track, double time)
{
    if (usage->track != track) {
        usage->track = track;
        usage->on_track = 0;
        usage->threads++;
    }
    usage->self += time;
    usage->on_track += time;
    if (usage->busiest == track || usage->on_track > usage->on_busiest) {
        usage->busiest = track;
        usage->on_busiest = usage->on_track;
    }
}

static void measure_track(struct sample *sample, const struct track *track)
{
    struct nesting nesting = {0};
    size_t first = 0;

    for (size_t i = 0; i < track->spans.count && first < sample->count; i++) {
        const struct span *span = &track->spans.items[i];
        const nanos end = nesting_enter(&nesting, span)->end;
        const struct nesting_level *parent = nesting_parent(&nesting);

        while (first < sample->count && sample->frames[first]->end <= span->start)
            first++;
        for (size_t j = first; j < sample->count && sample->frames[j]->start < end; j++) {
            const nanos from = nanos_max(span->start, sample->frames[j]->start);
            const double inside = (double)(nanos_min(end, sample->frames[j]->end) - from);
            struct usage *usage = &sample->usages[span->name];

            if (inside <= 0)
                continue;
            charge(usage, track, inside);
            usage->calls++;
            usage->call_time += (double)(end - span->start);
            if (parent)
                charge(&sample->usages[parent->span->name], track, -inside);
        }
    }
    array_free(&nesting.levels);
}

static void measure(const struct trace *trace, struct sample *sample)
{
    sample->usages = xcalloc(trace->names.count, sizeof *sample->usages);
    for (size_t i = 0; i < sample->count; i++)
        sample->length += (double)frame_duration(sample->frames[i]);
    for (size_t i = 0; i < trace->tracks.count; i++)
        measure_track(sample, trace->tracks.items[i]);
}

/* A thread that runs beside the frames fills the same share of a long one, with the same calls. */
static bool kept_its_pace(const struct sample *slow, const struct sample *usual, size_t name)
{
    const struct usage *now = &slow->usages[name], *before = &usual->usages[name];
    const double stretch = slow->length / (usual->length / (double)usual->count);
    const double tolerance = fmin(PACE_TOLERANCE, sqrt(stretch));

    return before->calls > 0 &&
           now->self / slow->length < tolerance * before->self / usual->length &&
           now->call_time / now->calls < tolerance * before->call_time / before->calls;
}

static void name_suspect(const struct trace *trace, const char *name, const struct track *track,
                         struct suspect *suspect)
{
    const char *thread = trace_track_name(trace, track);

    text_copy(suspect->name, sizeof suspect->name, name);
    if (thread)
        text_copy(suspect->thread, sizeof suspect->thread, thread);
    else
        snprintf(suspect->thread, sizeof suspect->thread, "thread %s", track->id);
}

/* Work comes first, so that no number of idle threads can crowd it out. */
static bool outranks(const struct suspect *a, const struct suspect *b)
{
    return a->role != b->role ? a->role < b->role : suspect_growth(a) > suspect_growth(b);
}

static void enter_suspect(struct slow_frame *result, const struct suspect *suspect)
{
    size_t place = result->suspect_count;

    if (place == SUSPECT_LIMIT && !outranks(suspect, &result->suspects[--place]))
        return;
    for (; place > 0 && outranks(suspect, &result->suspects[place - 1]); place--)
        result->suspects[place] = result->suspects[place - 1];
    result->suspects[place] = *suspect;
    result->suspect_count = size_min(result->suspect_count + 1, SUSPECT_LIMIT);
}

static void find_suspects(const struct trace *trace, const struct sample *slow,
                          const struct sample *usual, struct slow_frame *result)
{
    const double extra = (double)(frame_duration(&result->frame) - result->usual);

    for (uint32_t i = 0; i < trace->names.count; i++) {
        const struct usage *now = &slow->usages[i], *before = &usual->usages[i];
        const char *name = trace_name_at(trace, i);
        struct suspect suspect = {
            .threads = now->threads,
            .time = now->self,
            .usual_time = fmax(0, before->self) / (double)usual->count,
            .calls = now->calls,
            .usual_calls = before->calls / (double)usual->count,
        };

        if (!now->busiest || suspect_growth(&suspect) <= 0)
            continue;
        suspect.role = text_starts_with(name, WAIT_MARK) ? SUSPECT_WAIT
                       : kept_its_pace(slow, usual, i)   ? SUSPECT_BYSTANDER
                                                         : SUSPECT_WORK;
        if (suspect.role == SUSPECT_WORK)
            result->explained += suspect_growth(&suspect);
        if (suspect_growth(&suspect) >= LEAST_SHARE * extra) {
            name_suspect(trace, name, now->busiest, &suspect);
            enter_suspect(result, &suspect);
        }
    }
}

void slow_frame_explain(const struct trace *trace, const struct trace_frame *frame,
                        struct slow_frame *result)
{
    struct sample slow = {{frame}, 1}, usual = {0};

    *result = (struct slow_frame){*frame, trace_usual_frame(trace)};
    choose_usual(trace, frame, result->usual, &usual);
    result->compared = usual.count;
    if (usual.count == 0 || frame_duration(frame) <= result->usual)
        return;
    measure(trace, &slow);
    measure(trace, &usual);
    find_suspects(trace, &slow, &usual, result);
    free(slow.usages);
    free(usual.usages);
}
