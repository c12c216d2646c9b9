#include "output/trace/frame_report.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "output/trace/trace_summary.h"

#define USUAL_MARGIN 0.05 /* a frame within this of the median needs no explanation */
#define NAMED_SHARE 0.2   /* of the extra time, for a scope to be named as a cause */

enum {
    NAMED_LIMIT = 3
};

static const struct {
    const char *key, *remark;
} roles[] = {
    [SUSPECT_WORK] = {"work", ""},
    [SUSPECT_WAIT] = {"wait", " (waiting, not work)"},
    [SUSPECT_BYSTANDER] = {"bystander", " (at its usual pace)"},
};

static void add_time(struct strbuf *out, const char *before, double time)
{
    char text[TIME_TEXT_SIZE];

    strbuf_format(out, "%s%s", before, duration_format(text, time));
}

void frame_figures_describe(const struct frame_figures *figures, struct strbuf *out)
{
    add_time(out, "usual ", (double)figures->usual);
    add_time(out, ", slowest ", figures->longest);
    strbuf_format(out, ", %zu of %zu slow", figures->slow, figures->count);
}

static void add_name(const struct suspect *suspect, struct strbuf *out)
{
    strbuf_format(out, "%s on %s", suspect->name, suspect->thread);
    if (suspect->threads > 1)
        strbuf_format(out, " and %zu more", suspect->threads - 1);
}

void suspect_describe(const struct suspect *suspect, struct strbuf *out)
{
    char calls[NUMBER_TEXT_SIZE];

    add_name(suspect, out);
    add_time(out, ": ", suspect->time);
    strbuf_format(out, " in %.0f call%s", suspect->calls, suspect->calls == 1 ? "" : "s");
    if (suspect->usual_calls > 0) {
        add_time(out, "; usually ", suspect->usual_time);
        strbuf_format(out, " in %s", number_any(calls, suspect->usual_calls, 8));
    } else {
        strbuf_add_text(out, "; usually not there");
    }
    strbuf_add_text(out, roles[suspect->role].remark);
}

/* The greatest of that role, if it grew by `least` or more. */
static const struct suspect *first_of(const struct slow_frame *slow, enum suspect_role role,
                                      double least)
{
    for (size_t i = 0; i < slow->suspect_count; i++)
        if (slow->suspects[i].role == role && suspect_growth(&slow->suspects[i]) >= least)
            return &slow->suspects[i];
    return NULL;
}

static void add_work(const struct slow_frame *slow, double least, struct strbuf *out)
{
    for (size_t i = 0; i < slow->suspect_count && i < NAMED_LIMIT; i++) {
        const struct suspect *suspect = &slow->suspects[i];

        if (suspect->role != SUSPECT_WORK || suspect_growth(suspect) < least)
            break;
        strbuf_add_char(out, ' ');
        add_name(suspect, out);
        add_time(out, " took ", suspect_growth(suspect));
        strbuf_add_text(out, " more.");
    }
}

static void add_wait(const struct suspect *wait, bool work_is_seen, struct strbuf *out)
{
    strbuf_add_char(out, ' ');
    add_name(wait, out);
    add_time(out, " was waiting, for ", suspect_growth(wait));
    strbuf_format(out, " more: the work is on another thread%s.",
                  work_is_seen ? "" : ", and no scope there accounts for it");
}

static void add_cause(const struct slow_frame *slow, double extra, struct strbuf *out)
{
    const struct suspect *wait = first_of(slow, SUSPECT_WAIT, NAMED_SHARE * extra);
    const struct suspect *bystander = first_of(slow, SUSPECT_BYSTANDER, extra / 2);
    const bool is_explained = slow->explained >= extra / 2;

    add_work(slow, NAMED_SHARE * extra, out);
    if (is_explained && !first_of(slow, SUSPECT_WORK, NAMED_SHARE * extra))
        strbuf_add_text(out, " No one scope stands out: many took a little more.");
    if (wait)
        add_wait(wait, is_explained, out);
    if (is_explained || wait)
        return;
    if (!bystander) {
        strbuf_add_text(out, " Most of the extra time lies outside any scope.");
        return;
    }
    strbuf_add_text(out, " No scope slowed down enough to explain it. ");
    add_name(bystander, out);
    strbuf_add_text(out, " went on for longer at its usual pace: either it had more to do, or it "
                         "only runs beside the frames.");
}

void slow_frame_describe(const struct slow_frame *slow, struct strbuf *out)
{
    const struct trace_frame *frame = &slow->frame;
    const double extra = (double)(frame_duration(frame) - slow->usual);

    strbuf_format(out, "Frame %" PRIu64, frame->number);
    add_time(out, " took ", (double)frame_duration(frame));
    if (slow->compared == 0) {
        strbuf_add_text(out, ". There is no other whole frame to compare it with.");
        return;
    }
    if (extra <= USUAL_MARGIN * (double)slow->usual) {
        add_time(out, ", which is not slow: the usual frame takes ", (double)slow->usual);
        strbuf_add_char(out, '.');
        return;
    }
    add_time(out, ", which is ", extra);
    add_time(out, " more than the usual ", (double)slow->usual);
    strbuf_add_char(out, '.');
    if (frame->held_from == frame->start) {
        add_cause(slow, extra, out);
        return;
    }
    add_work(slow, NAMED_SHARE * extra, out);
    add_time(out, " The spans of its first ",
             (double)(nanos_min(frame->held_from, frame->end) - frame->start));
    strbuf_add_text(out, " are no longer held, so nothing can be said of those.");
}

static void put_ms(struct json_writer *writer, const char *key, double time)
{
    json_put_number(writer, key, round(time) / 1e6);
}

static void write_suspect(const struct suspect *suspect, struct json_writer *writer)
{
    json_open_object(writer, NULL);
    json_put_text(writer, "name", suspect->name);
    json_put_text(writer, "thread", suspect->thread);
    json_put_text(writer, "role", roles[suspect->role].key);
    put_ms(writer, "selfMs", suspect->time);
    put_ms(writer, "usualSelfMs", suspect->usual_time);
    json_put_number(writer, "count", suspect->calls);
    json_put_rounded(writer, "usualCount", suspect->usual_calls, 2);
    json_close_object(writer);
}

static void write_slowest(const struct slow_frame *slow, struct json_writer *writer)
{
    struct strbuf text = {0};

    slow_frame_describe(slow, &text);
    json_open_object(writer, "slowest");
    json_put_integer(writer, "number", (int64_t)slow->frame.number);
    put_ms(writer, "durationMs", (double)frame_duration(&slow->frame));
    json_put_text(writer, "text", text.data);
    json_open_array(writer, "scopes");
    for (size_t i = 0; i < slow->suspect_count; i++)
        write_suspect(&slow->suspects[i], writer);
    json_close_array(writer);
    json_close_object(writer);
    strbuf_free(&text);
}

void frames_write_json(const struct frame_figures *figures, const struct slow_frame *slowest,
                       struct json_writer *writer)
{
    json_open_object(writer, "frames");
    json_put_integer(writer, "count", (int64_t)figures->count);
    json_put_integer(writer, "slow", (int64_t)figures->slow);
    put_ms(writer, "p50Ms", (double)figures->usual);
    put_ms(writer, "p95Ms", figures->p95);
    put_ms(writer, "maxMs", figures->longest);
    if (slowest)
        write_slowest(slowest, writer);
    else
        json_put_null(writer, "slowest");
    json_close_object(writer);
}
