/* One event of the Trace Event Format. */
#include "source/trace/formats.h"

enum {
    MICROSECOND_PLACES = 3
};

enum field {
    FIELD_OTHER,
    FIELD_PHASE,
    FIELD_NAME,
    FIELD_CATEGORY,
    FIELD_TIME,
    FIELD_DURATION,
    FIELD_PID,
    FIELD_TID,
    FIELD_ARGUMENTS,
    FIELD_ID,
    FIELD_ID2,
    FIELD_REACH,
    FIELD_BINDING,
    FIELD_COUNT,
};

/* Only the fields in `present` are set; clearing the others would cost as much as scanning. */
struct fields {
    unsigned present;
    struct json_token tokens[FIELD_COUNT];
};

#define KEY(a, b, c, d)                                                                            \
    ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

static enum field field_named(const struct json_token *key)
{
    uint32_t packed = 0;

    for (size_t i = key->length <= 4 ? key->length : 0; i-- > 0;)
        packed = packed << 8 | (uint8_t)key->text[i];
    switch (packed) {
    // clang-format off
    case KEY('p', 'h', 0, 0):     return FIELD_PHASE;
    case KEY('n', 'a', 'm', 'e'): return FIELD_NAME;
    case KEY('c', 'a', 't', 0):   return FIELD_CATEGORY;
    case KEY('t', 's', 0, 0):     return FIELD_TIME;
    case KEY('d', 'u', 'r', 0):   return FIELD_DURATION;
    case KEY('p', 'i', 'd', 0):   return FIELD_PID;
    case KEY('t', 'i', 'd', 0):   return FIELD_TID;
    case KEY('a', 'r', 'g', 's'): return FIELD_ARGUMENTS;
    case KEY('i', 'd', 0, 0):     return FIELD_ID;
    case KEY('i', 'd', '2', 0):   return FIELD_ID2;
    case KEY('s', 0, 0, 0):       return FIELD_REACH;
    case KEY('b', 'p', 0, 0):     return FIELD_BINDING;
    default:                      return FIELD_OTHER;
        // clang-format on
    }
}

static const struct json_token *field(const struct fields *fields, enum field which)
{
    static const struct json_token absent = {.text = ""};

    return fields->present & 1u << which ? &fields->tokens[which] : &absent;
}

static struct trace_text process_id(struct json_trace *reader, const struct fields *fields)
{
    const struct json_token *pid = field(fields, FIELD_PID);

    return is_missing(pid) ? trace_text_of("0") : json_trace_text(reader, pid);
}

/* An event without a tid is on the main thread, whose tid is the pid. */
static struct track *track_of(struct json_trace *reader, const struct fields *fields)
{
    struct trace_process *process = trace_process(reader->trace, process_id(reader, fields));
    const struct json_token *tid = field(fields, FIELD_TID);

    return trace_track(reader->trace, process,
                       is_missing(tid) ? process_id(reader, fields) : json_trace_text(reader, tid));
}

static uint32_t note_of(struct json_trace *reader, const struct fields *fields, struct track *track)
{
    const struct json_token *arguments = field(fields, FIELD_ARGUMENTS);
    const bool has_any = arguments->type == JSON_OBJECT && arguments->length > strlen("{}");

    return trace_note(reader->trace, track, json_trace_text(reader, field(fields, FIELD_CATEGORY)),
                      (struct trace_text){arguments->text, has_any ? arguments->length : 0});
}

/* Fills in what every kind has. False, and counted, without a time. */
static bool start_span(struct json_trace *reader, const struct fields *fields, enum span_kind kind,
                       struct span *span)
{
    *span = (struct span){.kind = kind & SPAN_KIND_MASK};
    if (!json_scaled_integer(field(fields, FIELD_TIME), MICROSECOND_PLACES, &span->start)) {
        reader->trace->irregular[IRREGULAR_BAD_TIME]++;
        return false;
    }
    span->name = trace_name(reader->trace, json_trace_text(reader, field(fields, FIELD_NAME)));
    return true;
}

static void read_span(struct json_trace *reader, const struct fields *fields, enum span_kind kind)
{
    const struct json_token *duration = field(fields, FIELD_DURATION);
    struct trace *trace = reader->trace;
    struct span span;

    if (!start_span(reader, fields, kind, &span))
        return;
    if (kind == SPAN_WHOLE && !json_scaled_integer(duration, MICROSECOND_PLACES, &span.duration)) {
        trace->irregular[is_missing(duration) ? IRREGULAR_NO_DURATION : IRREGULAR_BAD_TIME]++;
        return;
    }
    struct track *track = track_of(reader, fields);
    if (kind != SPAN_WHOLE || trace_wants_details(trace))
        span_set_note(&span, note_of(reader, fields, track));
    trace_add_span(trace, track, span);
}

/* FNV-1a. With 64 bits, two ids that are open at once do not collide in practice. */
static uint64_t hash_on(uint64_t hash, const struct json_token *token)
{
    for (size_t i = 0; i <= token->length; i++)
        hash = (hash ^ (i < token->length ? (uint8_t)token->text[i] : 0)) * UINT64_C(0x100000001b3);
    return hash;
}

/* Ids count within a category; a local one, also within its process. */
static bool identify(const struct fields *fields, uint64_t *id)
{
    const struct json_token local = json_find_member(field(fields, FIELD_ID2), "local");
    const struct json_token global = json_find_member(field(fields, FIELD_ID2), "global");
    const struct json_token *given = !is_missing(&local)    ? &local
                                     : !is_missing(&global) ? &global
                                                            : field(fields, FIELD_ID);

    *id = hash_on(hash_on(UINT64_C(0xcbf29ce484222325), field(fields, FIELD_CATEGORY)), given);
    if (given == &local)
        *id = hash_on(*id, field(fields, FIELD_PID));
    return !is_missing(given);
}

static void read_async(struct json_trace *reader, const struct fields *fields, enum span_kind kind)
{
    struct span half;

    if (!start_span(reader, fields, kind, &half))
        return;
    if (!identify(fields, &half.id)) {
        reader->trace->irregular[IRREGULAR_NO_ID]++;
        return;
    }
    span_set_note(&half, note_of(reader, fields, track_of(reader, fields)));
    trace_add_async(reader->trace, half);
}

/* No figure depends on a mark, so one that is faulty is not worth a warning. */
static void read_mark(struct json_trace *reader, const struct fields *fields, enum span_kind kind)
{
    struct span mark;

    if (!trace_wants_details(reader->trace) || is_missing(field(fields, FIELD_TIME)) ||
        !start_span(reader, fields, kind, &mark))
        return;
    if (kind == SPAN_INSTANT) {
        mark.id = (uint8_t)field(fields, FIELD_REACH)->text[0];
    } else if (kind != SPAN_COUNTER) {
        if (!identify(fields, &mark.id))
            return;
        mark.id = hash_on(mark.id, field(fields, FIELD_NAME));
    }
    if (kind == SPAN_FLOW_END && !json_token_is(field(fields, FIELD_BINDING), "e"))
        mark.kind = SPAN_FLOW_END_BEFORE;
    span_set_note(&mark, note_of(reader, fields, track_of(reader, fields)));
    trace_add_mark(reader->trace, mark);
}

/* False unless it is an instant that pipetop wrote for a frame. */
static bool read_frame(struct json_trace *reader, const struct fields *fields)
{
    const struct json_token *arguments = field(fields, FIELD_ARGUMENTS);
    int64_t start, duration, number;

    if (!json_token_is(field(fields, FIELD_CATEGORY), TRACE_FRAME_CATEGORY))
        return false;

    const struct json_token given[] = {json_find_member(arguments, "number"),
                                       json_find_member(arguments, "durationNs")};
    if (!json_scaled_integer(field(fields, FIELD_TIME), MICROSECOND_PLACES, &start) ||
        !json_scaled_integer(&given[0], 0, &number) ||
        !json_scaled_integer(&given[1], 0, &duration))
        return false;
    trace_add_frame(reader->trace, (uint64_t)number, start, start + duration);
    return true;
}

static void read_metadata(struct json_trace *reader, const struct fields *fields)
{
    const struct json_token *what = field(fields, FIELD_NAME);
    const struct json_token name = json_find_member(field(fields, FIELD_ARGUMENTS), "name");
    const struct json_token index = json_find_member(field(fields, FIELD_ARGUMENTS), "sort_index");
    struct track *track = track_of(reader, fields);

    if (json_token_is(what, "thread_name"))
        trace_rename(reader->trace, &track->name, json_trace_text(reader, &name));
    else if (json_token_is(what, "process_name"))
        trace_rename(reader->trace, &track->process->name, json_trace_text(reader, &name));
    else if (json_token_is(what, "thread_sort_index"))
        json_scaled_integer(&index, 0, &track->sort_index);
    else if (json_token_is(what, "process_sort_index"))
        json_scaled_integer(&index, 0, &track->process->sort_index);
}

static void read_by_phase(struct json_trace *reader, const struct fields *fields)
{
    static const struct phase {
        void (*read)(struct json_trace *reader, const struct fields *fields, enum span_kind kind);
        enum span_kind kind;
    } phases[128] = {
        ['X'] = {read_span, SPAN_WHOLE},
        ['B'] = {read_span, SPAN_BEGIN},
        ['E'] = {read_span, SPAN_END},
        ['b'] = {read_async, SPAN_BEGIN},
        ['e'] = {read_async, SPAN_END},
        ['i'] = {read_mark, SPAN_INSTANT},
        ['I'] = {read_mark, SPAN_INSTANT},
        ['R'] = {read_mark, SPAN_INSTANT},
        ['n'] = {read_mark, SPAN_INSTANT},
        ['C'] = {read_mark, SPAN_COUNTER},
        ['s'] = {read_mark, SPAN_FLOW_START},
        ['t'] = {read_mark, SPAN_FLOW_STEP},
        ['f'] = {read_mark, SPAN_FLOW_END},
        /* The older async events: start, finish, and two kinds of step. */
        ['S'] = {read_async, SPAN_BEGIN},
        ['F'] = {read_async, SPAN_END},
        ['T'] = {read_mark, SPAN_INSTANT},
        ['p'] = {read_mark, SPAN_INSTANT},
    };
    const uint8_t letter = (uint8_t)field(fields, FIELD_PHASE)->text[0];

    reader->trace->events++;
    if (letter == 'i' && read_frame(reader, fields))
        return;
    if (letter == 'M')
        read_metadata(reader, fields);
    else if (letter < COUNT_OF(phases) && phases[letter].read)
        phases[letter].read(reader, fields, phases[letter].kind);
}

void chrome_read_event(struct json_cursor *cursor, void *context)
{
    struct json_trace *reader = context;
    const char *start = cursor->at - 1;
    struct json_token key;
    struct fields fields;

    fields.present = 0;
    while (json_next_key(cursor, &key)) {
        const enum field which = field_named(&key);

        if (!json_take_value(cursor, &fields.tokens[which]))
            break;
        fields.present |= 1u << which;
    }
    if (cursor->state != JSON_GOOD || !fields.present)
        return;

    const struct json_token record = {start, (size_t)(cursor->at - start), JSON_OBJECT};
    if (field(&fields, FIELD_PHASE)->type == JSON_STRING)
        read_by_phase(reader, &fields);
    else if (!s6_read_frame(reader, &record))
        reader->trace->irregular[IRREGULAR_NOT_AN_EVENT]++;
}
