/*
 * The rows of `tracy-csvexport -u`: name, file, line, start, duration, and in later releases thread
 * and text. It quotes nothing, and names and texts may hold the separator, so a row is found by its
 * run of numbers.
 */
#include "source/trace/formats.h"

enum {
    LINE,
    START,
    DURATION,
    THREAD,
    NUMBER_LIMIT,
};

/* Half a pair of quotes stays, so that no part of "1,000" passes for a number. */
static struct trace_text trimmed(const char *from, const char *to)
{
    while (from < to && *from == ' ')
        from++;
    while (from < to && (to[-1] == ' ' || to[-1] == '\r'))
        to--;
    if (to - from >= 2 && *from == '"' && to[-1] == '"')
        return (struct trace_text){from + 1, (size_t)(to - from - 2)};
    return (struct trace_text){from, (size_t)(to - from)};
}

static const char *field_end(const struct tracy_rows *reader, const char *at, const char *end)
{
    const char *separator = memchr(at, reader->separator, (size_t)(end - at));

    return separator ? separator : end;
}

static bool to_integer(struct trace_text text, int64_t *value)
{
    return text.length > 0 &&
           json_scaled_integer(&(struct json_token){text.data, text.length, JSON_STRING}, 0, value);
}

/* `at` is a separator. */
static bool take_numbers(const struct tracy_rows *reader, const char *at, const char *end,
                         struct trace_text fields[NUMBER_LIMIT], int64_t values[NUMBER_LIMIT])
{
    for (int i = 0; i < (reader->has_threads ? NUMBER_LIMIT : THREAD); i++) {
        if (at == end)
            return false;

        const char *from = at + 1;
        at = field_end(reader, from, end);
        fields[i] = trimmed(from, at);
        if (!to_integer(fields[i], &values[i]))
            return false;
    }
    return true;
}

/* A spreadsheet that saves the file again quotes it as CSV does. */
static uint32_t name_of(struct tracy_rows *reader, const char *from, const char *to)
{
    struct strbuf *name = &reader->scratch;

    if (to - from < 2 || *from != '"' || to[-1] != '"')
        return trace_name(reader->trace, (struct trace_text){from, (size_t)(to - from)});
    strbuf_clear(name);
    for (from++, to--; from < to; from += 1 + (from[0] == '"' && from[1] == '"'))
        strbuf_add_char(name, *from);
    return trace_name(reader->trace, (struct trace_text){name->data, name->length});
}

/* Without a thread nothing is known of what holds what, so the zones are async. */
static void add_zone(struct tracy_rows *reader, struct span span, struct trace_text thread)
{
    struct trace *trace = reader->trace;
    struct track *track = trace_track(trace, trace_process(trace, trace_text_of("tracy")), thread);

    trace->events++;
    if (reader->has_threads || span.duration < 0) {
        trace_add_span(trace, track, span);
        return;
    }
    struct span half = {span.start, {.id = trace->events}, span.name, .kind = SPAN_BEGIN};
    span_set_note(&half, trace_note(trace, track, trace_text_of(""), trace_text_of("")));
    trace_add_async(trace, half);
    half.start = span_end(&span);
    half.kind = SPAN_END;
    trace_add_async(trace, half);
}

static bool read_row(struct tracy_rows *reader, const char *line, const char *end)
{
    struct trace_text fields[NUMBER_LIMIT] = {[THREAD] = trace_text_of("0")};
    int64_t values[NUMBER_LIMIT];

    for (const char *name_end = field_end(reader, line, end); name_end < end;) {
        const char *file_end = field_end(reader, name_end + 1, end);

        if (take_numbers(reader, file_end, end, fields, values)) {
            add_zone(
                reader,
                (struct span){values[START], {values[DURATION]}, name_of(reader, line, name_end)},
                fields[THREAD]);
            return true;
        }
        name_end = file_end;
    }
    return false;
}

static bool has_column(const char *header, size_t length, const char *name)
{
    return memmem(header, length, name, strlen(name));
}

static void read_header(struct tracy_rows *reader, const char *line, size_t length)
{
    reader->separator = line[strspn(line, "\"name ")];
    reader->has_threads = has_column(line, length, "thread");
    reader->has_texts = has_column(line, length, "value");
}

/* Beside the texts of zones, which may go on for lines, lie the samples of plots. */
static void read_line(struct tracy_rows *reader, const char *line, const char *end)
{
    if (!reader->separator)
        read_header(reader, line, (size_t)(end - line));
    else if (!read_row(reader, line, end) && !reader->has_texts && trimmed(line, end).length > 0)
        reader->trace->irregular[IRREGULAR_NOT_A_ROW]++;
}

size_t tracy_rows_feed(struct tracy_rows *reader, const char *bytes, size_t length, bool is_all)
{
    const char *at = bytes, *end = bytes + length;

    for (const char *newline; (newline = memchr(at, '\n', (size_t)(end - at))); at = newline + 1)
        read_line(reader, at, newline);
    return is_all && reader->separator && read_row(reader, at, end) ? length : (size_t)(at - bytes);
}
