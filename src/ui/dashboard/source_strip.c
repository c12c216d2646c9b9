#include "ui/dashboard/source_strip.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "output/frame/relevance.h"

enum {
    NAMED_SOURCES = 4, /* more are only counted */
    BRIEF_SOURCES = 2, /* the same, where they share the first line */
    SOURCE_CELLS = 22,
};

/* With `room` on a line of their own, sources are named in full and say what they found. */
static void add_source(struct strip *strip, const struct source_row *source, int room,
                       bool is_alone)
{
    static const struct {
        const char *word;
        enum style style;
        int priority;
    } looks[] = {
        [SOURCE_AVAILABLE] = {"ok", STYLE_PLAIN, 3},
        [SOURCE_UNAVAILABLE] = {"unavailable", STYLE_WARNING, 1},
        [SOURCE_ERROR] = {"error", STYLE_BAD, 1},
    };
    const bool has_room = room > 0;
    const char *name = has_room || !source->type ? source->name : source->type;
    const bool is_well = source->status == SOURCE_AVAILABLE;
    struct strbuf text = {0};
    char number[NUMBER_TEXT_SIZE];

    /* How much of the threads is seen says more than "ok", and their detail begins with that. */
    const char *scope = is_well && !has_room && source->detail && text_equal(name, SOURCE_THREADS)
                            ? strstr(source->detail, " of ")
                            : NULL;
    if (scope)
        strbuf_format(&text, "by %.*s", (int)(scope - source->detail), source->detail);
    else
        strbuf_add_text(&text, looks[source->status].word);
    if (is_well && !isnan(source->round_trip_ms))
        strbuf_format(&text, " %3s ms", /* of one width, so that the line stands still */
                      number_fixed(number, source->round_trip_ms, source->round_trip_ms < 9.95, 5));
    if (has_room && source->detail && *source->detail &&
        (!is_well || is_alone ||
         cells_of(name) + cells_of(text.data) + cells_of(source->detail) < room))
        strbuf_format(&text, ", %s", source->detail);
    strip_add_cut(strip, looks[source->status].priority + (scope != NULL), name,
                  looks[source->status].style, text.data,
                  (size_t)int_max(SOURCE_CELLS, room - cells_of(name)));
    strbuf_free(&text);
}

/* Whether one that is not there was named or has been lost, and was not merely looked for. */
static bool is_missed(const struct frame *frame, const struct source_row *source)
{
    for (size_t i = 0; i < frame->findings.count; i++)
        if (text_equal(frame->findings.items[i].subject, source->name))
            return true;
    for (size_t i = 0; i < frame->unchecked.count; i++)
        if (frame->unchecked.items[i].is_essential &&
            text_equal(frame->unchecked.items[i].subject, source->name))
            return true;
    return source->status == SOURCE_ERROR || frame_has_stages(frame, source->name);
}

/* Neither the machine and a file, which go without saying, nor what was only looked for. */
static bool is_worth_naming(const struct frame *frame, const struct source_row *source)
{
    if (source->status != SOURCE_AVAILABLE)
        return is_missed(frame, source);
    if (text_equal(source->type, SOURCE_THREADS))
        return frame_has_watched_process(frame) || frame_has_stages(frame, source->name);
    return !text_equal(source->type, SOURCE_PROC) && !text_equal(source->type, SOURCE_FILE);
}

static size_t count_sources(const struct frame *frame, size_t *available)
{
    size_t count = 0;

    *available = 0;
    for (size_t i = 0; i < frame->sources.count; i++) {
        const bool counts = is_worth_naming(frame, &frame->sources.items[i]);

        count += counts;
        *available += counts && frame->sources.items[i].status == SOURCE_AVAILABLE;
    }
    return count;
}

bool source_strip_has_any(const struct frame *frame)
{
    size_t available;

    return count_sources(frame, &available) > 0;
}

void source_strip_add(struct strip *strip, const struct frame *frame, int width)
{
    size_t available;
    const size_t count = count_sources(frame, &available);

    if (count > (width ? NAMED_SOURCES : BRIEF_SOURCES)) {
        strip_add(strip, 1, "sources", available == count ? STYLE_PLAIN : STYLE_BAD,
                  "%zu of %zu ok", available, count);
        return;
    }
    for (size_t i = 0; i < frame->sources.count && count > 0; i++)
        if (is_worth_naming(frame, &frame->sources.items[i]))
            add_source(strip, &frame->sources.items[i], width / (int)count - 4, count == 1);
}
