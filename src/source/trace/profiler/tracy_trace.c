#include "source/trace/profiler/tracy_trace.h"

#include <inttypes.h>
#include <math.h>

#include "wire/json/json_writer.h"

struct open_zone {
    nanos start;
    struct tracy_name *location; /* NULL if its name is in its lane's text */
    size_t name_at, text_at;     /* in its lane's text */
};

/* A thread or a fiber. */
struct lane {
    struct tracy_name *name;
    struct lane *fiber; /* that this thread is running */
    ARRAY(struct open_zone) zones;
    struct strbuf text; /* for each open zone, its name if it brought one, then what is attached */
};

struct frame_set {
    uint64_t address;
    uint64_t count;
    bool is_open;
    nanos start;
};

void tracy_trace_init(struct tracy_trace *reader, const struct tracy_welcome *welcome,
                      struct trace *trace, struct strbuf *queries)
{
    *reader =
        (struct tracy_trace){trace, .names = {trace, queries}, .on_demand = welcome->on_demand,
                             .earlier_frames = welcome->earlier_frames};
    strbuf_format(&reader->scratch, "%" PRIu64, welcome->pid);
    reader->process = trace_process(trace, trace_text_of(reader->scratch.data));
    trace_rename(trace, &reader->process->name, trace_text_of(welcome->program));
}

static void free_lane(void *value)
{
    struct lane *lane = value;

    array_free(&lane->zones);
    strbuf_free(&lane->text);
    free(lane);
}

void tracy_trace_free(struct tracy_trace *reader)
{
    map_free(&reader->lanes, free_lane);
    map_free(&reader->frame_sets, free);
    tracy_names_free(&reader->names);
    strbuf_free(&reader->scratch);
}

static struct lane *find_lane(struct tracy_trace *reader, enum tracy_query kind, uint64_t id)
{
    struct tracy_name *name = tracy_name(&reader->names, kind, id);
    struct lane *lane = map_get(&reader->lanes, &name->key, sizeof name->key);

    if (lane)
        return lane;
    strbuf_clear(&reader->scratch);
    if (kind == TRACY_ASK_FIBER_NAME)
        strbuf_format(&reader->scratch, "fiber %zu", reader->lanes.count);
    else
        strbuf_format(&reader->scratch, "%" PRIu64, id);
    name->track = trace_track(reader->trace, reader->process, trace_text_of(reader->scratch.data));
    lane = xcalloc(1, sizeof *lane);
    lane->name = name;
    map_put(&reader->lanes, &name->key, sizeof name->key, lane);
    return lane;
}

static struct lane *thread_of(struct tracy_trace *reader, const struct tracy_item *item)
{
    if (!reader->thread || reader->thread->name->key.address != item->thread)
        reader->thread = find_lane(reader, TRACY_ASK_THREAD_NAME, item->thread);
    return reader->thread;
}

static struct lane *lane_of(struct tracy_trace *reader, const struct tracy_item *item)
{
    struct lane *thread = thread_of(reader, item);

    return thread->fiber ? thread->fiber : thread;
}

static void switch_fiber(struct tracy_trace *reader, const struct tracy_item *item)
{
    struct lane *thread = thread_of(reader, item);

    thread->fiber = item->address ? find_lane(reader, TRACY_ASK_FIBER_NAME, item->address) : NULL;
}

static uint32_t index_of(struct tracy_trace *reader, enum tracy_query kind, uint64_t address)
{
    return trace_cached_name(reader->trace, &tracy_name(&reader->names, kind, address)->name);
}

static void hold_text(struct tracy_trace *reader, struct lane *lane, const char *text,
                      size_t length)
{
    strbuf_add(&lane->text, text, length);
    reader->open_text += length;
    if (reader->open_text > TRACY_OPEN_TEXT_LIMIT)
        reader->trace->over_limit = "64 MiB of text in open zones";
}

static void begin_zone(struct tracy_trace *reader, const struct tracy_item *item)
{
    struct lane *lane = lane_of(reader, item);
    struct open_zone zone = {item->time, .name_at = lane->text.length};

    if (item->role == TRACY_ZONE_BEGIN)
        zone.location = tracy_name(&reader->names, TRACY_ASK_LOCATION, item->address);
    else
        hold_text(reader, lane, item->text, item->length);
    zone.text_at = lane->text.length;
    reader->newest_begin = nanos_max(reader->newest_begin, item->time);
    *array_push(&lane->zones) = zone;
    if (++reader->open_zones > TRACY_OPEN_ZONE_LIMIT)
        reader->trace->over_limit = "a million open zones";
}

/* Tracy's own statistics go by a zone's place in the source, so a name given later is only text. */
static void attach(struct tracy_trace *reader, const struct tracy_item *item)
{
    struct lane *lane = lane_of(reader, item);
    struct strbuf *text = &reader->scratch;

    if (lane->zones.count == 0 || !trace_wants_details(reader->trace))
        return;

    const size_t held = lane->text.length - lane->zones.items[lane->zones.count - 1].text_at;
    strbuf_clear(text);
    strbuf_add_text(text, held ? "; " : "");
    if (item->role == TRACY_ZONE_VALUE)
        strbuf_format(text, "%" PRIu64, item->address);
    else
        strbuf_add(text, item->text, item->length);
    hold_text(reader, lane, text->data, size_min(text->length, TRACY_ZONE_TEXT_LIMIT - held));
}

static struct trace_text name_of(const struct lane *lane, const struct open_zone *zone)
{
    if (zone->location)
        return trace_text_of(zone->location->name.text);
    return (struct trace_text){strbuf_text(&lane->text) + zone->name_at,
                               zone->text_at - zone->name_at};
}

static struct json_writer open_arguments(struct tracy_trace *reader)
{
    struct json_writer writer = {&reader->scratch};

    strbuf_clear(&reader->scratch);
    json_open_object(&writer, NULL);
    return writer;
}

static uint32_t close_arguments(struct tracy_trace *reader, struct json_writer *writer,
                                const struct lane *lane)
{
    json_close_object(writer);
    return trace_note(reader->trace, lane->name->track, trace_text_of(""),
                      (struct trace_text){reader->scratch.data, reader->scratch.length});
}

static void end_zone(struct tracy_trace *reader, const struct tracy_item *item)
{
    struct trace *trace = reader->trace;
    struct lane *lane = lane_of(reader, item);

    if (lane->zones.count == 0) {
        /* A program that records on demand may have begun the zone before the connection. */
        trace->irregular[IRREGULAR_UNMATCHED_END] += !reader->on_demand;
        return;
    }
    const struct open_zone *zone = &lane->zones.items[--lane->zones.count];
    struct span span = {zone->start, .name = zone->location
                                                 ? trace_cached_name(trace, &zone->location->name)
                                                 : trace_name(trace, name_of(lane, zone))};
    if (__builtin_sub_overflow(item->time, zone->start, &span.duration))
        span.duration = -1;
    if (lane->text.length > zone->text_at) {
        struct json_writer writer = open_arguments(reader);

        json_put_text(&writer, "text", lane->text.data + zone->text_at);
        span_set_note(&span, close_arguments(reader, &writer, lane));
    }
    if (lane->text.length > zone->name_at) {
        reader->open_text -= lane->text.length - zone->name_at;
        strbuf_truncate(&lane->text, zone->name_at);
    }
    reader->open_zones--;
    trace->events++;
    trace_add_span(trace, lane->name->track, span);
}

void tracy_trace_add_open_zones(const struct tracy_trace *reader, struct trace *trace)
{
    for (size_t i = 0; i < reader->lanes.count; i++) {
        const struct lane *lane = map_at(&reader->lanes, i);

        for (size_t j = 0; j < lane->zones.count; j++)
            trace_add_span(
                trace, trace->tracks.items[lane->name->track->index],
                (struct span){lane->zones.items[j].start, .kind = SPAN_BEGIN,
                              .name = trace_name(trace, name_of(lane, &lane->zones.items[j]))});
    }
}

static struct frame_set *frame_set_of(struct tracy_trace *reader, uint64_t address)
{
    struct frame_set *set = map_get(&reader->frame_sets, &address, sizeof address);

    if (set)
        return set;
    set = xmalloc(sizeof *set);
    *set = (struct frame_set){address, address ? 0 : reader->earlier_frames};
    map_put(&reader->frame_sets, &set->address, sizeof address, set);
    tracy_name(&reader->names, TRACY_ASK_FRAME_NAME, address);
    return set;
}

/* Frames come on no thread, so a named one is an async span of a track that has no other. */
static void add_named_frame(struct tracy_trace *reader, const struct frame_set *set, nanos end)
{
    struct trace *trace = reader->trace;
    struct track *track = trace_track(trace, reader->process, trace_text_of("frames"));
    struct span half = {set->start,
                        {.id = set->address},
                        index_of(reader, TRACY_ASK_FRAME_NAME, set->address),
                        .kind = SPAN_BEGIN};

    span_set_note(&half, trace_note(trace, track, trace_text_of("frame"), trace_text_of("")));
    trace_add_async(trace, half);
    half.start = end;
    half.kind = SPAN_END;
    trace_add_async(trace, half);
}

/* The trace's frames are those without a name; until one comes, those of the first named set. */
static void end_frame(struct tracy_trace *reader, struct frame_set *set, nanos end)
{
    if (!reader->main_set || (set->address == 0 && reader->main_set != set)) {
        reader->main_set = set;
        reader->trace->frames.count = 0;
    }
    set->count++;
    reader->trace->events++;
    if (set == reader->main_set)
        trace_add_frame(reader->trace, set->count, set->start, end);
    if (set->address)
        add_named_frame(reader, set, end);
}

static void mark_frame(struct tracy_trace *reader, const struct tracy_item *item)
{
    struct frame_set *set = frame_set_of(reader, item->address);

    if (set->is_open && item->role != TRACY_FRAME_START)
        end_frame(reader, set, item->time);
    set->is_open = item->role != TRACY_FRAME_END;
    set->start = item->time;
}

static void add_sample(struct tracy_trace *reader, const struct tracy_item *item)
{
    reader->trace->events++;
    if (!trace_wants_details(reader->trace) || !isfinite(item->value))
        return;

    const struct lane *lane = lane_of(reader, item);
    struct span mark = {item->time, .name = index_of(reader, TRACY_ASK_PLOT_NAME, item->address),
                        .kind = SPAN_COUNTER};
    struct json_writer writer = open_arguments(reader);
    json_put_number(&writer, "", item->value);
    span_set_note(&mark, close_arguments(reader, &writer, lane));
    trace_add_mark(reader->trace, mark);
}

static void add_message(struct tracy_trace *reader, const struct tracy_item *item)
{
    struct span mark = {item->time, .kind = SPAN_INSTANT};

    reader->trace->events++;
    if (!trace_wants_details(reader->trace))
        return;
    if (item->role == TRACY_MESSAGE)
        mark.name = trace_name(reader->trace, (struct trace_text){item->text, item->length});
    else
        mark.name = index_of(reader, TRACY_ASK_STRING, item->address);
    span_set_note(&mark, trace_note(reader->trace, lane_of(reader, item)->name->track,
                                    trace_text_of(""), trace_text_of("")));
    trace_add_mark(reader->trace, mark);
}

/* A client that is built for fibers overwrites half of this time, so it may lie far too early. */
static void take_crash(struct tracy_trace *reader, const struct tracy_item *item)
{
    struct tracy_item report = *item;

    report.time = nanos_max(item->time, reader->newest_begin);
    reader->has_crashed = true;
    add_message(reader, &report);
}

static void take_goodbye(struct tracy_trace *reader, const struct tracy_item *item)
{
    (void)item;
    reader->has_ended = true;
}

void tracy_trace_take(void *context, const struct tracy_item *item)
{
    static void (*const takers[TRACY_ROLE_COUNT])(struct tracy_trace *,
                                                  const struct tracy_item *) = {
        [TRACY_ZONE_BEGIN] = begin_zone,
        [TRACY_DESCRIBED_ZONE_BEGIN] = begin_zone,
        [TRACY_ZONE_END] = end_zone,
        [TRACY_ZONE_TEXT] = attach,
        [TRACY_ZONE_NAME] = attach,
        [TRACY_ZONE_VALUE] = attach,
        [TRACY_FIBER_ENTER] = switch_fiber,
        [TRACY_FIBER_LEAVE] = switch_fiber,
        [TRACY_FRAME_MARK] = mark_frame,
        [TRACY_FRAME_START] = mark_frame,
        [TRACY_FRAME_END] = mark_frame,
        [TRACY_PLOT_INTEGER] = add_sample,
        [TRACY_PLOT_REAL] = add_sample,
        [TRACY_MESSAGE] = add_message,
        [TRACY_CONSTANT_MESSAGE] = add_message,
        [TRACY_CRASH] = take_crash,
        [TRACY_GOODBYE] = take_goodbye,
    };
    struct tracy_trace *reader = context;

    if (reader->trace->over_limit)
        return;
    if (takers[item->role])
        takers[item->role](reader, item);
    else
        tracy_names_take_answer(&reader->names, item);
}
