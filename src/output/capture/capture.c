#include "output/capture/capture.h"

#include "model/capture/format1.h"
#include "output/capture/capture_environment.h"
#include "output/capture/capture_summary_json.h"
#include "output/columns/columns.h"
#include "output/frame/frame_copy.h"
#include "output/frame/frame_json.h"
#include "output/table/table_json.h"

struct capture {
    struct capture_context context;
    struct capture_summary summary;
    struct parts parts;
    const struct frame *overall, *last; /* copies of its own, since a worker frees them */
    nanos began;                        /* wall */
    double requested_seconds, actual_seconds, requested_rate_hz;
    double omitted_seconds; /* of a recording, before the period */
    double missing_seconds; /* within it, and not among the actual ones */
    bool cut_short;
    const char *const *argv;
    struct command_outcome command; /* its pid is 0 if there was none */
};

static const struct {
    const char *name, *meaning;
} definitions[] = {
    {"observedReceiveRateHz",
     "polls that brought a new message, per second; so never more than the rate of the polls"},
    {"receiveAgeMs", "at each poll, how long ago the last poll that brought a message was"},
    {"publicationAgeAtReceiveMs",
     "from the timestamp of a poll's newest message to that poll; the wait for the poll is in it"},
    {"cpuPercentOneCore",
     "user and system ticks between two polls, where 100 is one whole core; moves in steps"},
    {"cpuClockPercent", "the same from the process's CPU-time clock, which has no such steps"},
    {"rssMiB", "memory of the process that is in RAM; what is swapped out is not counted"},
    {"published", "figures over every message, where the others take each poll's newest only"},
};

/* The frame holds every process again, and only its other lists are written. */
static const struct frame *clone_lists(const struct frame *frame)
{
    struct frame lists = *frame;

    lists.processes.count = 0;
    return frame_clone(&lists);
}

static void take_figures(struct capture *capture, const struct capture_request *request)
{
    if (request->totals) {
        const nanos covered = request->totals->summary.progress.covered;

        capture->summary = request->totals->summary;
        capture->parts = request->totals->parts;
        capture->actual_seconds = to_seconds(covered);
        capture->missing_seconds = to_seconds(request->period.to - request->period.from - covered);
        return;
    }
    capture_summary_take(&capture->summary, request->model, request->period, NULL);
    if (request->model)
        parts_take(&capture->parts, request->model, request->period);
}

struct capture *capture_take(const struct capture_request *request)
{
    const nanos length = request->period.to - request->period.from;
    struct capture *capture = xmalloc(sizeof *capture);

    *capture = (struct capture){
        .context = *request->context,
        .overall = clone_lists(request->summary),
        .last = frame_clone(request->last),
        .began = request->model ? model_wall_time(request->model, request->period.from)
                                : request->last->time - length,
        .requested_seconds = request->requested_seconds,
        .actual_seconds = to_seconds(length),
        .requested_rate_hz = request->requested_rate_hz,
        .cut_short = request->cut_short,
    };
    if (request->context->recorded && request->model)
        capture->omitted_seconds =
            to_seconds(nanos_max(request->period.from - request->model->started, 0)) +
            (request->last->origin ? request->last->origin->skipped_seconds : 0);
    take_figures(capture, request);
    return capture;
}

void capture_add_command(struct capture *capture, const char *const *argv,
                         const struct command_outcome *outcome)
{
    capture->argv = argv;
    capture->command = *outcome;
}

static void write_schedule(const struct capture *capture, struct json_writer *json)
{
    json_open_object(json, "capture");
    json_put_number(json, "requestedDurationSeconds", capture->requested_seconds);
    json_put_number(json, "actualDurationSeconds", capture->actual_seconds);
    json_put_number(json, "requestedSampleRateHz", capture->requested_rate_hz);
    json_put_integer(json, "pollCount", (int64_t)capture->summary.polls);
    json_put_integer(json, "missedScheduledPolls", (int64_t)capture->summary.missed_polls);
    capture_write_distribution(json, "pollIntervalMs", &capture->summary.poll_interval_ms);
    json_put_bool(json, "cutShort", capture->cut_short);
    if (capture->omitted_seconds > 0)
        json_put_number(json, "omittedSeconds", capture->omitted_seconds);
    if (capture->missing_seconds > 0)
        json_put_number(json, "missingSeconds", capture->missing_seconds);
    json_close_object(json);
}

static void write_constants(struct json_writer *json)
{
    json_open_object(json, "metricDefinitions");
    for (const struct format1_service *service = format1.services; service->name; service++)
        for (const struct format1_metric *metric = service->metrics; metric->name; metric++)
            if (metric->meaning)
                json_put_text(json, metric->name, metric->meaning);
    for (size_t i = 0; i < COUNT_OF(definitions); i++)
        json_put_text(json, definitions[i].name, definitions[i].meaning);
    json_close_object(json);

    json_open_object(json, "bounds");
    json_put_integer(json, "maxSeconds", SERIES_AGE_LIMIT / SECOND);
    json_put_integer(json, "maxPollHz", 50);
    json_put_integer(json, "maxProcessesPerPoll", TARGETS_PER_POLL_LIMIT);
    json_put_integer(json, "maxProcessInstances", CAPTURED_PROCESS_LIMIT);
    json_close_object(json);
}

/* A figure's parts share a line, or they would be most of the file. */
static void write_parts(const struct parts *parts, struct json_writer *json)
{
    struct strbuf line = {0};

    json_open_object(json, "parts");
    for (size_t i = 0; i < parts->by_name.count; i++) {
        const struct figure_parts *figure = map_at(&parts->by_name, i);
        struct json_writer list = {.out = &line};

        strbuf_clear(&line);
        json_open_array(&list, NULL);
        for (size_t part = 0; part < parts->count; part++)
            json_put_rounded(&list, NULL, part_value(figure, part), 5);
        json_close_array(&list);
        json_put_raw(json, figure->name, line.data);
    }
    json_close_object(json);
    strbuf_free(&line);
}

static void write_command(const struct capture *capture, struct json_writer *json)
{
    const struct command_outcome *command = &capture->command;

    json_open_object(json, "command");
    json_open_array(json, "argv");
    for (const char *const *word = capture->argv; word && *word; word++)
        json_put_text(json, NULL, *word);
    json_close_array(json);
    json_put_integer(json, "pid", command->pid);
    json_put_bool(json, "outlivedCapture", command->outlived);
    json_put_number(json, "exitStatus",
                    command->exit_status < 0 ? NAN : (double)command->exit_status);
    json_put_number(json, "signal", command->signal < 0 ? NAN : (double)command->signal);
    json_put_rounded(json, "cpuSeconds", command->cpu_seconds, 6);
    json_close_object(json);
}

void capture_render(const struct capture *capture, struct strbuf *out)
{
    static const struct table *const lists[] = {&latency_table,   &hop_table,     &stage_table,
                                                &buffer_table,    &finding_table, &event_table,
                                                &slow_item_table, &checked_table, &unchecked_table};
    struct json_writer json = {.out = out, .indented = true};

    json_open_object(&json, NULL);
    json_put_integer(&json, "schemaVersion", CAPTURE_SCHEMA_VERSION);
    json_put_text(&json, "kind", CAPTURE_KIND);
    write_schedule(capture, &json);
    capture_write_summary(&json, &capture->summary);
    write_parts(&capture->parts, &json);
    write_constants(&json);
    capture_write_environment(&json, &capture->context, capture->last->origin, capture->began);
    if (capture->command.pid > 0)
        write_command(capture, &json);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        table_write_list(lists[i], frame_rows(capture->overall, lists[i]), lists[i]->key, &json);
    frame_write_json(capture->last, "frame", &json);
    json_close_object(&json);
    strbuf_add_char(out, '\n');
}

void capture_free(struct capture *capture)
{
    if (!capture)
        return;
    capture_summary_free(&capture->summary);
    parts_free(&capture->parts);
    frame_release(capture->overall);
    frame_release(capture->last);
    free(capture);
}
