#include "output/trace/trace_recorder.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "output/trace/trace_samples.h"

#define BUSY_PERCENT 1.0

enum {
    BUSY_LIMIT = 32 /* processes that get counters without being watched */
};

/*
 * A finding whose beginning has been written. It can take up again for as long as frames list it,
 * so its end is written only when they no longer do.
 */
struct open_finding {
    char *key, *name, *text;
    nanos last_held;
    bool holds;  /* in the last frame that listed it */
    bool listed; /* in the frame at hand */
};

typedef ARRAY(int) pid_list;

struct trace_recorder {
    struct timeline timeline;
    nanos latest;
    int64_t last_flow;
    pid_list busy; /* in the last frame; each gets one more sample, so that its counter falls */
    struct map findings; /* of struct open_finding */
};

struct trace_recorder *trace_recorder_open(const char *path, nanos origin, struct error *error)
{
    struct trace_recorder *recorder = xcalloc(1, sizeof *recorder);

    recorder->latest = origin;
    if (timeline_open(&recorder->timeline, path, origin, error))
        return recorder;
    free(recorder);
    return NULL;
}

void trace_recorder_add_samples(struct trace_recorder *recorder, const struct model *model,
                                struct period period)
{
    timeline_add_samples(&recorder->timeline, model, period, &recorder->last_flow);
    recorder->latest = period.to;
}

void trace_recorder_add_work(struct trace_recorder *recorder, const char *name, nanos start,
                             nanos end)
{
    struct timeline *timeline = &recorder->timeline;

    timeline_add_span(timeline, timeline_row(timeline, TIMELINE_OWN_GROUP, name), start, end);
}

static struct counter_set counters(struct trace_recorder *recorder, const char *group,
                                   const char *name)
{
    struct timeline *timeline = &recorder->timeline;

    return (struct counter_set){timeline, timeline_row(timeline, group, name), recorder->latest};
}

static void add_system(struct trace_recorder *recorder, const struct system_row *system)
{
    struct counter_set set = counters(recorder, "machine", "system");

    counter_set_put(&set, system->cpu_percent, "CPU %%");
    counter_set_put(&set, system->memory_percent, "memory %%");
    counter_set_put(&set, system->temperature_c, "temperature C");
    counter_set_end(&set);
    set = counters(recorder, TIMELINE_OWN_GROUP, "cost");
    counter_set_put(&set, system->self_cpu_percent, "pipetop CPU %%");
    counter_set_put(&set, system->self_rss_mib, "pipetop RSS MiB");
    counter_set_end(&set);
}

/* The least CPU that makes a process one of the busiest. */
static double busy_threshold(const struct frame *frame)
{
    ARRAY(double) loads = {0};
    double least = BUSY_PERCENT;

    for (size_t i = 0; i < frame->processes.count; i++)
        if (frame->processes.items[i].cpu_percent >= BUSY_PERCENT)
            *array_push(&loads) = frame->processes.items[i].cpu_percent;
    if (loads.count > BUSY_LIMIT)
        least = percentile_of(loads.items, loads.count, 1 - BUSY_LIMIT / (double)loads.count);
    array_free(&loads);
    return least;
}

static bool has_pid(const pid_list *pids, int pid)
{
    for (size_t i = 0; i < pids->count; i++)
        if (pids->items[i] == pid)
            return true;
    return false;
}

static void add_processes(struct trace_recorder *recorder, const struct frame *frame)
{
    struct counter_set set = counters(recorder, "machine", "process");
    const double threshold = busy_threshold(frame);
    pid_list busy = {0};

    for (size_t i = 0; i < frame->processes.count; i++) {
        const struct process_row *row = &frame->processes.items[i];
        const char *name = row->name ? row->name : "";

        if (row->cpu_percent >= threshold && busy.count < 2 * BUSY_LIMIT)
            *array_push(&busy) = row->pid;
        else if (!row->watched && !has_pid(&recorder->busy, row->pid))
            continue;
        counter_set_put(&set, row->cpu_percent, "%.64s %d CPU %%", name, row->pid);
        counter_set_put(&set, row->wait_percent, "%.64s %d wait %%", name, row->pid);
        counter_set_put(&set, row->rss_mib, "%.64s %d RSS MiB", name, row->pid);
    }
    counter_set_end(&set);
    array_free(&recorder->busy);
    recorder->busy = busy;
}

static void add_rates(struct trace_recorder *recorder, const struct frame *frame)
{
    struct counter_set set = counters(recorder, "services", "rate");

    for (size_t i = 0; i < frame->services.count; i++)
        counter_set_put(&set, frame->services.items[i].rate_hz, "%s Hz",
                        frame->services.items[i].name);
    counter_set_end(&set);
}

static void add_pipeline(struct trace_recorder *recorder, const struct frame *frame,
                         const char *source)
{
    struct counter_set set = counters(recorder, source, "stage");

    for (size_t i = 0; i < frame->stages.count; i++) {
        const struct stage_row *row = &frame->stages.items[i];

        if (!text_equal(row->source, source))
            continue;
        counter_set_put(&set, row->cpu_user_percent + row->cpu_system_percent, "%s CPU %%",
                        row->name);
        counter_set_put(&set, row->busy_percent, "%s busy %%", row->name);
        counter_set_put(&set, row->blocked_percent, "%s blocked %%", row->name);
        counter_set_put(&set, row->starved_percent, "%s starved %%", row->name);
    }
    counter_set_end(&set);
    set = counters(recorder, source, "buffer");
    for (size_t i = 0; i < frame->buffers.count; i++) {
        const struct buffer_row *row = &frame->buffers.items[i];

        if (!text_equal(row->source, source))
            continue;
        counter_set_put(&set, row->full_frames / row->frames * 100, "%s full %%", row->name);
        counter_set_put(&set, row->bytes_per_second, "%s B/s", row->name);
        counter_set_put(&set, row->queued_bytes, "%s queued B", row->name);
    }
    counter_set_end(&set);
}

static char *name_of_news(const char *kind, const char *subject)
{
    return xformat("%s%s%s", kind, subject ? ": " : "", subject ? subject : "");
}

static void add_news(struct trace_recorder *recorder, const char *row, const char *name, nanos time,
                     const char *text)
{
    struct timeline *timeline = &recorder->timeline;

    timeline_add_instant(timeline, timeline_row(timeline, "findings", row), name, time, text);
}

static void add_finding(struct trace_recorder *recorder, const struct finding_row *row,
                        nanos wall_offset)
{
    char *key = finding_row_key(row);
    struct open_finding *open = map_get_text(&recorder->findings, key);

    if (open) {
        free(key);
    } else {
        open = xmalloc(sizeof *open);
        *open =
            (struct open_finding){key, name_of_news(finding_kind_name(row->kind), row->subject)};
        map_put_text(&recorder->findings, key, open);
        add_news(recorder, "began", open->name, row->since - wall_offset, row->text);
    }
    text_replace(&open->text, row->text);
    open->holds = !row->until;
    open->last_held = open->holds ? recorder->latest : row->until - wall_offset;
    open->listed = true;
}

static void free_finding(void *value)
{
    struct open_finding *open = value;

    free(open->key);
    free(open->name);
    free(open->text);
    free(open);
}

static bool end_if_unlisted(void *value, void *recorder)
{
    struct open_finding *open = value;

    if (open->listed) {
        open->listed = false;
        return false;
    }
    add_news(recorder, "ended", open->name, open->last_held, open->text);
    free_finding(open);
    return true;
}

static void add_findings_and_events(struct trace_recorder *recorder, const struct frame *frame)
{
    const nanos wall_offset = frame->time - recorder->latest;

    for (size_t i = 0; i < frame->findings.count; i++)
        add_finding(recorder, &frame->findings.items[i], wall_offset);
    map_remove_if(&recorder->findings, end_if_unlisted, recorder);
    for (size_t i = 0; i < frame->events.count; i++) {
        const struct event_row *row = &frame->events.items[i];
        char *name = name_of_news(event_kind_names[row->kind], row->subject);

        add_news(recorder, "events", name, row->time - wall_offset, row->text);
        free(name);
    }
}

void trace_recorder_add_frame(struct trace_recorder *recorder, const struct frame *frame)
{
    recorder->latest = from_seconds(frame->monotonic);
    if (frame->system)
        add_system(recorder, frame->system);
    add_processes(recorder, frame);
    if (frame->services.count > 0)
        add_rates(recorder, frame);
    for (size_t i = 0; i < frame->sources.count; i++) {
        const struct source_row *source = &frame->sources.items[i];

        if (source->status == SOURCE_AVAILABLE && frame_has_stages(frame, source->name))
            add_pipeline(recorder, frame, source->name);
    }
    add_findings_and_events(recorder, frame);
    timeline_flush(&recorder->timeline, recorder->latest);
}

bool trace_recorder_check(struct trace_recorder *recorder, struct error *error)
{
    return trace_spool_check(recorder->timeline.spool, error);
}

bool trace_recorder_close(struct trace_recorder *recorder, struct error *error)
{
    for (size_t i = 0; i < recorder->findings.count; i++) {
        const struct open_finding *open = map_at(&recorder->findings, i);

        if (!open->holds)
            add_news(recorder, "ended", open->name, open->last_held, open->text);
    }

    const bool written = timeline_close(&recorder->timeline, recorder->latest, error);
    array_free(&recorder->busy);
    map_free(&recorder->findings, free_finding);
    free(recorder);
    return written;
}
