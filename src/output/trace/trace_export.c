#include "output/trace/trace_export.h"

#include <errno.h>

#include "base/file.h"
#include "output/trace/trace_arguments.h"
#include "output/trace/trace_lanes.h"
#include "output/trace/trace_writer.h"
#include "wire/stream_writer.h"

enum {
    FLUSH_BYTES = 256 * 1024,
    KEPT_ID_DIGITS = 9, /* which leaves room below 2^31 for new ones */
};

struct exported_process {
    int pid; /* 0 until it has been named in the file */
    lanes async_lanes;
};

struct exported_track {
    int tid;                          /* likewise */
    ARRAY(const struct span *) roots; /* in which a flow can be anchored */
};

struct exporter {
    struct trace *trace;
    struct trace_writer writer;
    struct stream_writer *file;
    int failure; /* an errno */
    nanos origin;
    struct exported_process *processes;
    struct exported_track *tracks;
    struct map kept_tids;
    int last_id;       /* of a process or a thread */
    int64_t last_link; /* of a flow or an async span */
};

static void flush(struct exporter *exporter, enum write_extent extent)
{
    struct strbuf *text = &exporter->writer.text;

    if (!exporter->failure && !stream_write(exporter->file, text->data, text->length, extent))
        exporter->failure = errno;
    strbuf_clear(text);
}

static void end_event(struct exporter *exporter)
{
    trace_event_close(&exporter->writer);
    if (exporter->writer.text.length >= FLUSH_BYTES)
        flush(exporter, WRITE_SOME);
}

/* The id as a number, if it is one that every importer takes; otherwise 0. */
static int plain_id(const char *id)
{
    const size_t digits = strspn(id, "0123456789");

    return id[digits] || digits > KEPT_ID_DIGITS || *id == '0' ? 0 : (int)strtol(id, NULL, 10);
}

static void write_name(struct exporter *exporter, const char *what, struct trace_place place,
                       const char *name, const char *id, int64_t sort_index)
{
    const bool is_word = id[strspn(id, "-0123456789")];
    char *stand_in = is_word ? xstrdup(id) : xformat("%s %s", what, id);

    trace_write_name(&exporter->writer, what, place, name ? name : stand_in, sort_index);
    free(stand_in);
}

static int pid_of(struct exporter *exporter, const struct trace_process *process, int tid)
{
    int *pid = &exporter->processes[process->index].pid;

    if (!*pid) {
        *pid = plain_id(process->id) ? plain_id(process->id) : ++exporter->last_id;
        write_name(exporter, "process", (struct trace_place){*pid, tid}, process->name, process->id,
                   process->sort_index);
    }
    return *pid;
}

/* Perfetto takes a tid that two processes share for one thread, so only the first keeps it. */
static struct trace_place place_of(struct exporter *exporter, const struct track *track)
{
    struct exported_track *exported = &exporter->tracks[track->index];
    const bool is_new = !exported->tid;

    if (is_new && plain_id(track->id) && !map_get_text(&exporter->kept_tids, track->id)) {
        map_put_text(&exporter->kept_tids, track->id, exported);
        exported->tid = plain_id(track->id);
    } else if (is_new) {
        exported->tid = ++exporter->last_id;
    }
    const struct trace_place place = {pid_of(exporter, track->process, exported->tid),
                                      exported->tid};
    if (is_new)
        write_name(exporter, "thread", place, trace_track_name(exporter->trace, track), track->id,
                   track->sort_index);
    return place;
}

static struct trace_place take_lane(struct exporter *exporter, lanes *pool,
                                    const struct trace_process *process, const char *name,
                                    const struct span *span)
{
    const int free_tid = lanes_take(pool, span->start, span_end(span));
    const int tid = free_tid ? free_tid : ++exporter->last_id;
    const struct trace_place place = {pid_of(exporter, process, tid), tid};

    if (!free_tid) {
        char *numbered = xformat("%s #%zu", name, pool->count + 1);

        lanes_add(pool, tid, span_end(span));
        trace_write_name(&exporter->writer, "thread", place, numbered, 0);
        free(numbered);
    }
    return place;
}

/* A begin without an end upsets importers, but where it happened is worth keeping. */
static void write_span(struct exporter *exporter, const struct span *span, struct trace_place place)
{
    const struct note *note = trace_note_of(exporter->trace, span);
    const char *name = trace_name_at(exporter->trace, span->name);
    const nanos start = span->start - exporter->origin;

    if (span->kind == SPAN_WHOLE) {
        trace_span_open(&exporter->writer, name, note->category, place, start,
                        start + span->duration);
    } else {
        char *remark = xformat("%s (never ended)", name);

        trace_event_open(&exporter->writer, 'i', remark, note->category, place, start);
        json_put_text(&exporter->writer.json, "s", "t");
        free(remark);
    }
    trace_arguments_write(note->arguments, &exporter->writer.json);
    end_event(exporter);
}

static void note_root(struct exporter *exporter, const struct track *track, const struct span *span)
{
    struct exported_track *exported = &exporter->tracks[track->index];
    const size_t count = exported->roots.count;

    if (exporter->trace->marks.count > 0 && span->kind == SPAN_WHOLE &&
        (count == 0 || span_end(exported->roots.items[count - 1]) <= span->start))
        *array_push(&exported->roots) = span;
}

/* A span that partly overlaps another moves to a thread of its own, with all that it holds. */
static void write_track(struct exporter *exporter, const struct track *track)
{
    const struct trace_place home = place_of(exporter, track);
    const char *name = trace_track_name(exporter->trace, track);
    char *lane_name = xformat("%s, overlapping", name ? name : track->id);
    struct nesting nesting = {0};
    lanes side_lanes = {0};

    for (size_t i = 0; i < track->spans.count && !exporter->failure; i++) {
        const struct span *span = &track->spans.items[i];
        struct nesting_level *level = nesting_enter(&nesting, span);
        const struct nesting_level *parent = nesting_parent(&nesting);
        struct trace_place place = {home.pid, parent ? (int)parent->mark : home.tid};

        if (nesting.overlapped)
            place = take_lane(exporter, &side_lanes, track->process, lane_name, span);
        level->mark = (uint32_t)place.tid;
        if (place.tid == home.tid)
            note_root(exporter, track, span);
        write_span(exporter, span, place);
    }
    array_free(&nesting.levels);
    array_free(&side_lanes);
    free(lane_name);
}

static void open_linked(struct exporter *exporter, char phase, const struct span *span,
                        struct trace_place place, nanos time)
{
    const char *category = trace_note_of(exporter->trace, span)->category;

    trace_event_open(&exporter->writer, phase, trace_name_at(exporter->trace, span->name),
                     *category ? category : "trace", place, time - exporter->origin);
    json_put_integer(&exporter->writer.json, "id", exporter->last_link);
}

/* Tracy takes b and e for B and E, so spans that are open together need separate threads. */
static void write_async(struct exporter *exporter, const struct span *span)
{
    const struct note *note = trace_note_of(exporter->trace, span);
    const struct trace_process *process = note->track->process;
    const struct trace_place place = take_lane(
        exporter, &exporter->processes[process->index].async_lanes, process, "async", span);

    exporter->last_link++;
    open_linked(exporter, 'b', span, place, span->start);
    trace_arguments_write(note->arguments, &exporter->writer.json);
    end_event(exporter);
    open_linked(exporter, 'e', span, place, span_end(span));
    end_event(exporter);
}

static void write_point(struct exporter *exporter, const struct span *mark)
{
    const struct note *note = trace_note_of(exporter->trace, mark);
    const char *name = trace_name_at(exporter->trace, mark->name);
    const bool is_counter = mark->kind == SPAN_COUNTER;
    struct json_writer *json = &exporter->writer.json;

    if (is_counter && !trace_arguments_have_series(note->arguments))
        return;

    const struct trace_place place = place_of(exporter, note->track);
    trace_event_open(&exporter->writer, is_counter ? 'C' : 'i', name, note->category, place,
                     mark->start - exporter->origin);
    if (!is_counter)
        json_put_text(json, "s", mark->id == 'g' ? "g" : mark->id == 'p' ? "p" : "t");
    if (is_counter)
        trace_arguments_write_series(note->arguments, name, json);
    else
        trace_arguments_write(note->arguments, json);
    end_event(exporter);
}

/* As instants, since spans would count as a scope. Tracy's importer takes these for frames too. */
static void write_frames(struct exporter *exporter)
{
    const struct trace *trace = exporter->trace;
    struct json_writer *json = &exporter->writer.json;

    for (size_t i = 0; i < trace->frames.count && trace->tracks.count > 0; i++) {
        const struct trace_frame *frame = &trace->frames.items[i];

        if (frame->held_from > frame->start)
            continue;
        trace_event_open(&exporter->writer, 'i', "frame", TRACE_FRAME_CATEGORY,
                         place_of(exporter, trace->tracks.items[0]),
                         frame->start - exporter->origin);
        json_put_text(json, "s", "p");
        json_open_object(json, "args");
        json_put_integer(json, "number", (int64_t)frame->number);
        json_put_integer(json, "durationNs", frame_duration(frame));
        end_event(exporter);
    }
}

static bool is_anchored(const struct exporter *exporter, const struct span *mark)
{
    const struct exported_track *track =
        &exporter->tracks[trace_note_of(exporter->trace, mark)->track->index];
    size_t low = 0, high = track->roots.count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (span_end(track->roots.items[middle]) <= mark->start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < track->roots.count &&
           (mark->kind == SPAN_FLOW_END_BEFORE || track->roots.items[low]->start <= mark->start);
}

/* Leaves out what importers count as errors: a point outside any span, or before its start. */
static bool continue_flow(struct exporter *exporter, const struct span *mark, bool flowing)
{
    const bool starts = mark->kind == SPAN_FLOW_START, steps = mark->kind == SPAN_FLOW_STEP;
    const char phase = starts ? 's' : steps ? 't' : 'f';
    const struct track *track = trace_note_of(exporter->trace, mark)->track;

    if (!is_anchored(exporter, mark) || !(starts || flowing))
        return flowing && steps;
    exporter->last_link += starts;
    open_linked(exporter, phase, mark, place_of(exporter, track), mark->start);
    if (mark->kind == SPAN_FLOW_END)
        json_put_text(&exporter->writer.json, "bp", "e");
    end_event(exporter);
    return starts || steps;
}

static void write_marks(struct exporter *exporter)
{
    span_list *marks = &exporter->trace->marks;
    bool flowing = false;

    spans_sort(marks, SPANS_BY_ID);
    for (size_t i = 0; i < marks->count && !exporter->failure; i++) {
        const struct span *mark = &marks->items[i];

        if (mark->kind == SPAN_INSTANT || mark->kind == SPAN_COUNTER)
            write_point(exporter, mark);
        else
            flowing = continue_flow(exporter, mark, flowing && mark[-1].id == mark->id);
    }
}

static void survey(struct exporter *exporter)
{
    const struct trace *trace = exporter->trace;
    const bool has_spans = trace->held > trace->marks.count + trace->async_halves.count;

    exporter->origin = has_spans || trace->frames.count > 0 ? trace->first : INT64_MAX;
    for (size_t i = 0; i < trace->marks.count; i++)
        if (trace->marks.items[i].start < exporter->origin)
            exporter->origin = trace->marks.items[i].start;
    for (size_t i = 0; i < trace->tracks.count; i++) {
        const struct track *track = trace->tracks.items[i];
        const int larger = int_max(plain_id(track->id), plain_id(track->process->id));

        exporter->last_id = int_max(exporter->last_id, larger);
    }
}

static void write_all(struct exporter *exporter)
{
    const struct trace *trace = exporter->trace;

    survey(exporter);
    for (size_t i = 0; i < trace->tracks.count; i++)
        if (trace->tracks.items[i]->spans.count > 0)
            write_track(exporter, trace->tracks.items[i]);
    for (size_t i = 0; i < trace->async_spans.count && !exporter->failure; i++)
        write_async(exporter, &trace->async_spans.items[i]);
    write_marks(exporter);
    write_frames(exporter);
    trace_write_ending(&exporter->writer);
    flush(exporter, WRITE_FINAL);
}

static void release(struct exporter *exporter)
{
    for (size_t i = 0; i < exporter->trace->processes.count; i++)
        array_free(&exporter->processes[i].async_lanes);
    for (size_t i = 0; i < exporter->trace->tracks.count; i++)
        array_free(&exporter->tracks[i].roots);
    free(exporter->processes);
    free(exporter->tracks);
    map_free(&exporter->kept_tids, NULL);
    strbuf_free(&exporter->writer.text);
    stream_writer_destroy(exporter->file);
}

bool trace_export(struct trace *trace, const char *path, struct error *error)
{
    struct draft draft;

    if (!file_prepare_new(path, error) || !draft_open(&draft, path, error))
        return false;

    struct exporter exporter = {
        .trace = trace,
        .file = stream_writer_create(draft.fd, path),
        .processes = xcalloc(trace->processes.count, sizeof *exporter.processes),
        .tracks = xcalloc(trace->tracks.count, sizeof *exporter.tracks),
    };
    write_all(&exporter);
    release(&exporter);
    if (!exporter.failure)
        return draft_commit(&draft, DRAFT_NEW, error);
    draft_discard(&draft);
    errno = exporter.failure;
    return failed_errno(error, "cannot write %s", path);
}
