#include "output/trace/trace_summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"

static const struct {
    const char *key, *noun, *rest;
} irregularities[IRREGULARITY_COUNT] = {
    [IRREGULAR_UNCLOSED] = {"unclosedBegins", "span", "never ended: left out, children kept"},
    [IRREGULAR_UNCLOSED_ASYNC] = {"unclosedAsync", "async span", "never ended: left out"},
    [IRREGULAR_UNMATCHED_END] = {"unmatchedEnds", "end", "matched no begin: left out"},
    [IRREGULAR_NO_DURATION] = {"withoutDuration", "X event", "had no dur: left out"},
    [IRREGULAR_OVERLAP] = {"partialOverlaps", "span",
                           "partly overlapped another on its thread: not taken for its child"},
    [IRREGULAR_BAD_TIME] = {"badTimes", "event", "had no usable ts, or a bad dur: left out"},
    [IRREGULAR_NO_ID] = {"withoutId", "async event", "had no id: left out"},
    [IRREGULAR_NOT_AN_EVENT] = {"withoutPhase", "object", "had no ph: left out"},
    [IRREGULAR_DAMAGE] = {"damagedPlaces", "damaged place", "in the JSON: skipped"},
    [IRREGULAR_NOT_A_ROW] = {"badRows", "line", "held no zone: left out"},
    [IRREGULAR_OWN_CLOCK] = {"threadsOnOwnClock", "thread",
                             "ran on another clock: moved beside the rest, and not in step"},
    [IRREGULAR_MISSING_FRAME] = {"missingFrames", "frame",
                                 "never came: dropped by the program, or without scopes"},
};

static const struct {
    const char *key, *warning;
} endings[] = {
    [TRACE_COMPLETE] = {"complete"},
    [TRACE_GROWING] = {"growing"},
    [TRACE_UNCLOSED] = {"unclosed", "the file was not closed; its writer may not have finished"},
    [TRACE_CUT] = {"cut", "the file is cut short; the events before the cut were read"},
    [TRACE_UNREADABLE] = {"damaged", "the data is damaged; the events before the damage were read"},
    [TRACE_DISCONNECTED] = {"disconnected", "the connection ended; what came before it was read"},
    [TRACE_BEHIND] = {"behind", "the program sends faster than it is read: the newest are missing"},
};

struct trace_summary trace_summarise(const struct trace *trace, const char *path)
{
    struct trace_summary summary = {
        .path = path,
        .format = trace->format,
        .events = trace->events,
        .forgotten = trace->forgotten,
        .length = trace->last - nanos_min(nanos_max(trace->first, trace->horizon), trace->last),
        .ending = trace->ending,
        .is_live = trace->is_live,
    };

    memcpy(summary.irregular, trace->irregular, sizeof summary.irregular);
    for (size_t i = 0; i < trace->tracks.count; i++)
        summary.threads += trace->tracks.items[i]->spans.count > 0;
    return summary;
}

struct trace_summary trace_summarise_growing(const struct trace *trace, const char *path)
{
    struct trace_summary summary = trace_summarise(trace, path);
    uint64_t *irregular = summary.irregular;

    summary.still_open =
        irregular[IRREGULAR_UNCLOSED] - trace->abandoned + irregular[IRREGULAR_UNCLOSED_ASYNC];
    irregular[IRREGULAR_UNCLOSED] = trace->abandoned;
    irregular[IRREGULAR_UNCLOSED_ASYNC] = 0;
    if (summary.ending == TRACE_UNCLOSED || summary.ending == TRACE_CUT)
        summary.ending = TRACE_GROWING;
    return summary;
}

void trace_summary_add_facts(const struct trace_summary *summary, struct strbuf *out)
{
    char length[TIME_TEXT_SIZE];

    strbuf_format(out, "%s, %" PRIu64 " event%s", summary->format, summary->events,
                  plural(summary->events));
    if (summary->threads > 0)
        strbuf_format(out, ", %zu thread%s", summary->threads, plural(summary->threads));
    if (summary->length > 0)
        strbuf_format(out, ", %s%s", summary->forgotten ? "newest " : "",
                      duration_format(length, (double)summary->length));
    if (summary->still_open > 0 && !summary->is_live)
        strbuf_format(out, ", %" PRIu64 " still open", summary->still_open);
}

size_t trace_summary_add_warnings(const struct trace_summary *summary, const char *prefix,
                                  struct strbuf *out)
{
    size_t lines = 0;

    if (endings[summary->ending].warning) {
        strbuf_format(out, "%s%s\n", prefix, endings[summary->ending].warning);
        lines++;
    }
    if (summary->forgotten && !summary->is_watched) {
        strbuf_format(out, "%sthe oldest %" PRIu64 " events were let go, to bound memory\n", prefix,
                      summary->forgotten);
        lines++;
    }
    for (size_t i = 0; i < IRREGULARITY_COUNT; i++) {
        const uint64_t count = summary->irregular[i];

        if (count == 0)
            continue;
        strbuf_format(out, "%s%" PRIu64 " %s%s %s\n", prefix, count, irregularities[i].noun,
                      plural(count), irregularities[i].rest);
        lines++;
    }
    return lines;
}

const char *trace_summary_excuse(const struct trace_summary *summary)
{
    if (summary->is_live && summary->events == 0)
        return "the program sent no events";
    return summary->events == 0 ? "the trace is empty: it has no events"
                                : "the trace is empty of finished spans, so there are no scopes";
}

void trace_summary_write_json(const struct trace_summary *summary, struct json_writer *writer)
{
    json_put_text(writer, "file", summary->path);
    json_put_text(writer, "format", summary->format);
    json_put_integer(writer, "events", (int64_t)summary->events);
    json_put_integer(writer, "threads", (int64_t)summary->threads);
    json_put_number(writer, "durationMs", to_ms(summary->length));
    json_put_text(writer, "ending", endings[summary->ending].key);
    if (summary->forgotten)
        json_put_integer(writer, "forgottenSpans", (int64_t)summary->forgotten);
    json_open_object(writer, "irregular");
    for (size_t i = 0; i < IRREGULARITY_COUNT; i++)
        json_put_integer(writer, irregularities[i].key, (int64_t)summary->irregular[i]);
    json_close_object(writer);
}

static uint64_t count_in(const cJSON *object, const char *key)
{
    return (uint64_t)fmin(fmax(json_number(object, key), 0), 1e18);
}

struct trace_summary trace_summary_read_json(const cJSON *object, const char *path,
                                             struct arena *arena)
{
    struct strbuf format = {0};

    text_add_cut(&format, json_text(object, "format") ? json_text(object, "format") : "", 32);

    struct trace_summary summary = {
        .path = path,
        .format = arena_format(arena, "saved figures of %s", format.data ? format.data : "a trace"),
        .events = count_in(object, "events"),
        .forgotten = count_in(object, "forgottenSpans"),
        .threads = (size_t)count_in(object, "threads"),
        .length = from_seconds(json_number(object, "durationMs") / 1e3),
    };
    for (size_t i = 0; i < IRREGULARITY_COUNT; i++)
        summary.irregular[i] = count_in(json_member(object, "irregular"), irregularities[i].key);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_equal(json_text(object, "ending"), endings[i].key))
            summary.ending = (enum trace_ending)i;
    strbuf_free(&format);
    return summary;
}

char *duration_format(char out[TIME_TEXT_SIZE], double nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    char number[NUMBER_TEXT_SIZE];
    size_t unit = 0;

    for (; unit + 1 < COUNT_OF(units) && fabs(nanoseconds) >= 999.5; unit++)
        nanoseconds /= 1000;
    snprintf(out, TIME_TEXT_SIZE, "%s %s", number_any(number, nanoseconds, 12), units[unit]);
    return out;
}
