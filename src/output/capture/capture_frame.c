#include "output/capture/capture_frame.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "output/frame/frame_json.h"
#include "output/table/table_json.h"

static void *cleared(const struct table *table, void *row)
{
    table_clear_row(table, row);
    return row;
}

static struct frame *blank_frame(void)
{
    struct frame *frame = frame_create();

    frame->system = cleared(&system_table, arena_alloc(&frame->arena, sizeof *frame->system));
    frame->monotonic = NAN;
    return frame;
}

struct frame *capture_saved_frame(const struct capture_file *file)
{
    const cJSON *document = file->document;
    struct error ignored;
    struct frame whole;

    if (!json_member(document, "frame") && !json_member(document, latency_table.key))
        return NULL;

    struct frame *frame = frame_read_json(json_member(document, "frame"), &ignored);
    if (!frame)
        frame = blank_frame();
    /* At the top of a capture, these lists have the keys that they have in a frame. */
    table_read_row(&frame_table, document, &whole, &frame->arena);
    frame->latencies = whole.latencies;
    frame->hops = whole.hops;
    frame->slowest = whole.slowest;
    frame->stages = whole.stages;
    frame->buffers = whole.buffers;
    frame->findings = whole.findings;
    frame->events = whole.events;
    frame->checked = whole.checked;
    frame->unchecked = whole.unchecked;
    frame->window_seconds = json_number(json_member(document, "capture"), "actualDurationSeconds");
    return frame;
}

static void add_latency(struct frame *frame, const char *service, const char *name,
                        const struct distribution *values)
{
    if (values->count > 0)
        *frame_push(frame, latencies) =
            latency_row_of(arena_format(&frame->arena, "%s.%s", service, name), "capture", values);
}

/* A service that is faster than the polls has no rate or gaps that the collector could know. */
static void add_service(struct frame *frame, const struct service_summary *service,
                        const cJSON *document)
{
    const double poll_hz = json_number(json_member(document, "capture"), "requestedSampleRateHz");
    struct service_row *row = cleared(&service_table, frame_push(frame, services));

    row->name = arena_strdup(&frame->arena, service->name);
    row->status = service->seen > 0 ? SERVICE_OK : SERVICE_IDLE;
    row->expected_hz = service->expected_hz;
    row->messages = service->seen;
    row->invalid_messages = service->seen_invalid;
    if (!(row->expected_hz > poll_hz)) {
        row->rate_hz = service->seen_hz;
        row->interval_p50_ms = service->receive_interval_ms.p50;
        row->interval_p99_ms = service->receive_interval_ms.p99;
        row->interval_max_ms = service->receive_interval_ms.max;
    }
    for (size_t i = 0; i < service->metrics.count; i++) {
        const struct metric_summary *metric = &service->metrics.items[i];

        if (text_ends_with(metric->name, "Ms"))
            add_latency(frame, service->name, metric->name, &metric->seen);
    }
}

static void add_process(struct frame *frame, const struct process_summary *process)
{
    struct process_row *row = cleared(&process_table, frame_push(frame, processes));
    const bool by_pid = text_starts_with(process->requested_name, EXPLICIT_PID_PREFIX);

    row->pid = process->pid > 0 ? process->pid : -1;
    row->name = arena_strdup(&frame->arena,
                             by_pid && process->comm ? process->comm : process->requested_name);
    row->cpu_percent = process->own[USAGE_TICK_PERCENT].mean;
    row->rss_mib = process->own[USAGE_RSS_MIB].max;
    row->watched = true;
}

static struct frame *frame_from_figures(const struct capture_file *file)
{
    const char *began = json_text(json_member(file->document, "environment"), "recordedAtUtc");
    struct frame *frame = blank_frame();

    frame->window_seconds =
        json_number(json_member(file->document, "capture"), "actualDurationSeconds");
    if (began && time_parse_iso(began, &frame->time) && frame->window_seconds < 1e6)
        frame->time += from_seconds(fmax(frame->window_seconds, 0));
    *frame_push(frame, sources) = (struct source_row){
        .name = "capture",
        .type = SOURCE_FILE,
        .status = SOURCE_AVAILABLE,
        .detail = "the reference collector's: mean CPU, largest RSS, newest messages only",
        .round_trip_ms = NAN,
    };
    coverage_unchecked(frame,
                       (struct coverage_row){"capture", "its progress", .is_essential = true,
                                             .remedy = "use check, or capture with pipetop"},
                       "the reference collector's captures have figures but no findings");
    for (size_t i = 0; i < file->summary.services.count; i++)
        add_service(frame, &file->summary.services.items[i], file->document);
    for (size_t i = 0; i < file->summary.processes.count; i++)
        add_process(frame, &file->summary.processes.items[i]);
    return frame;
}

struct frame *capture_load_frame(const char *path, struct error *error)
{
    struct capture_file file;

    if (!capture_file_read(&file, path, error))
        return NULL;

    struct frame *frame = capture_saved_frame(&file);
    if (!frame)
        frame = frame_from_figures(&file);
    capture_file_free(&file);
    return frame;
}
