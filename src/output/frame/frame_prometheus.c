/*
 * Labels name only things that last: never a pid, a time or a finding's text. An unknown figure
 * has no series, and no sample has a timestamp, which the textfile collector would refuse.
 */
#include "output/frame/frame_prometheus.h"

#include "base/map.h"
#include "base/text.h"
#include "output/columns/columns.h"

#define MS 1e-3
#define PERCENT 1e-2
#define MIB 1048576.0

enum {
    SERIES_LIMIT = 2000,     /* of one metric */
    LABEL_VALUE_LIMIT = 256, /* bytes */
};

struct metric_spec {
    const char *name; /* without "pipetop_"; a counter if it ends in _total */
    const char *help;
    size_t offset;     /* of a double in the row */
    double scale;      /* to the base unit */
    const char *label; /* for rows of the table that share a name: what tells them apart */
};

struct series_line {
    double value;
    char labels[];
};

/* Collects one metric's series, since rows that have the same labels must make only one. */
struct exporter {
    struct strbuf *out;
    struct strbuf labels; /* of the series about to be added */
    struct map lines;     /* of struct series_line, by its labels */
    size_t omitted;
};

static void add_label(struct exporter *exporter, const char *name, const char *value)
{
    struct strbuf *labels = &exporter->labels;

    if (!value || !*value)
        return;
    strbuf_format(labels, "%s%s=\"", labels->length ? "," : "", name);
    for (const char *start = value; *value && value - start < LABEL_VALUE_LIMIT;) {
        const uint32_t character = text_decode(&value);

        if (character == '"' || character == '\\' || character == '\n')
            strbuf_add_char(labels, '\\');
        text_encode(labels, character == '\n' ? 'n' : text_is_control(character) ? '?' : character);
    }
    strbuf_add_char(labels, '"');
}

static void keep_series(struct exporter *exporter, double value, double (*merge)(double, double))
{
    const char *labels = strbuf_text(&exporter->labels);
    const size_t size = exporter->labels.length + 1;
    struct series_line *line = map_get_text(&exporter->lines, labels);

    if (line) {
        line->value = merge(line->value, value);
    } else if (exporter->lines.count == SERIES_LIMIT) {
        exporter->omitted++;
    } else {
        line = xmalloc(sizeof *line + size);
        line->value = value;
        map_put_text(&exporter->lines, memcpy(line->labels, labels, size), line);
    }
}

/* Ends the labels. `merge` settles between two values for the same ones. */
static void add_series(struct exporter *exporter, double value, double (*merge)(double, double))
{
    if (isfinite(value))
        keep_series(exporter, value, merge);
    strbuf_clear(&exporter->labels);
}

static void write_metric(struct exporter *exporter, const char *name, const char *help)
{
    if (exporter->lines.count > 0)
        strbuf_format(exporter->out, "# HELP pipetop_%s %s\n# TYPE pipetop_%s %s\n", name, help,
                      name, text_ends_with(name, "_total") ? "counter" : "gauge");
    for (size_t i = 0; i < exporter->lines.count; i++) {
        const struct series_line *line = map_at(&exporter->lines, i);

        strbuf_format(exporter->out, "pipetop_%s%s%s%s %.15g\n", name, *line->labels ? "{" : "",
                      line->labels, *line->labels ? "}" : "", line->value);
    }
    map_free(&exporter->lines, free);
}

static void write_single(struct exporter *exporter, const char *name, const char *help,
                         double value)
{
    add_series(exporter, value, fmax);
    write_metric(exporter, name, help);
}

/* One list of a frame, and the metrics that its rows give. */
struct group {
    const struct table *table;
    bool (*label)(struct exporter *exporter, const void *row); /* false leaves the row out */
    double (*merge)(double, double);
    const struct metric_spec *metrics; /* ended by one without a name */
};

#define FIELD(name, help, field, scale) (name), (help), offsetof(ROW, field), (scale)

#define ROW struct source_row
static bool label_source(struct exporter *exporter, const void *row)
{
    add_label(exporter, "source", ((const ROW *)row)->name);
    add_label(exporter, "type", ((const ROW *)row)->type);
    return true;
}

static const struct metric_spec source_metrics[] = {
    {FIELD("source_round_trip_seconds", "Round trip of the last request.", round_trip_ms, MS)},
    {0},
};
#undef ROW

#define ROW struct service_row
static bool label_service(struct exporter *exporter, const void *row)
{
    add_label(exporter, "service", ((const ROW *)row)->name);
    return true;
}

static const struct metric_spec service_metrics[] = {
    {FIELD("service_rate_hertz", "Messages a second over the window.", rate_hz, 1)},
    {FIELD("service_expected_rate_hertz", "The rate it should have.", expected_hz, 1)},
    {FIELD("service_age_seconds", "Age of its newest message.", age_ms, MS)},
    {FIELD("service_messages_total", "Messages since pipetop attached.", messages, 1)},
    {FIELD("service_invalid_messages_total", "Messages marked invalid.", invalid_messages, 1)},
    {FIELD("service_overruns_total", "Times that pipetop itself was lapped.", overruns, 1)},
    {0},
};
#undef ROW

#define ROW struct field_row
static bool label_field(struct exporter *exporter, const void *row)
{
    add_label(exporter, "source", ((const ROW *)row)->source);
    add_label(exporter, "field", ((const ROW *)row)->name);
    return true;
}

static const struct metric_spec field_metrics[] = {
    {FIELD("field_value", "A followed field in its service's newest message.", value, 1)},
    {0},
};
#undef ROW

#define ROW struct stage_row
static bool label_stage(struct exporter *exporter, const void *row)
{
    add_label(exporter, "source", ((const ROW *)row)->source);
    add_label(exporter, "stage", ((const ROW *)row)->name);
    return true;
}

static const struct metric_spec stage_metrics[] = {
    {FIELD("stage_cpu_ratio", "CPU use of its threads, of one core.", cpu_user_percent, PERCENT),
     "mode=\"user\""},
    {FIELD("stage_cpu_ratio", NULL, cpu_system_percent, PERCENT), "mode=\"system\""},
    {FIELD("stage_backlog_frames", "Frames waiting at its fullest input.", input_full, 1)},
    {FIELD("stage_drop_rate_hertz", "Frames or packets dropped a second.", drops_per_second, 1)},
    {0},
};
#undef ROW

#define ROW struct buffer_row
static bool label_buffer(struct exporter *exporter, const void *row)
{
    add_label(exporter, "source", ((const ROW *)row)->source);
    add_label(exporter, "buffer", ((const ROW *)row)->name);
    return true;
}

static const struct metric_spec buffer_metrics[] = {
    {FIELD("buffer_full_frames", "Frames in use.", full_frames, 1)},
    {FIELD("buffer_capacity_frames", "Frames in all.", frames, 1)},
    {FIELD("buffer_age_seconds", "Time since a frame last arrived.", age_ms, MS)},
    {0},
};
#undef ROW

#define ROW struct latency_row
static bool label_latency(struct exporter *exporter, const void *row)
{
    add_label(exporter, "source", ((const ROW *)row)->source);
    add_label(exporter, "name", ((const ROW *)row)->name);
    return true;
}

static const struct metric_spec latency_metrics[] = {
    {FIELD("latency_seconds", "Percentiles over the window.", p50_ms, MS), "percentile=\"50\""},
    {FIELD("latency_seconds", NULL, p90_ms, MS), "percentile=\"90\""},
    {FIELD("latency_seconds", NULL, p95_ms, MS), "percentile=\"95\""},
    {FIELD("latency_seconds", NULL, p99_ms, MS), "percentile=\"99\""},
    {FIELD("latency_max_seconds", "The longest in the window.", max_ms, MS)},
    {FIELD("latency_samples", "Samples in the window.", count, 1)},
    {FIELD("latency_age_seconds", "Age of the newest sample.", age_ms, MS)},
    {0},
};
#undef ROW

#define ROW struct process_row
static bool label_process(struct exporter *exporter, const void *row)
{
    const ROW *process = row;

    if (process->watched)
        add_label(exporter, "process", process->name);
    return process->watched;
}

static const struct metric_spec process_metrics[] = {
    {FIELD("process_cpu_ratio", "Time running, of one core.", cpu_percent, PERCENT)},
    {FIELD("process_wait_ratio", "Time runnable but waiting for a core.", wait_percent, PERCENT)},
    {FIELD("process_resident_memory_bytes", "Resident memory.", rss_mib, MIB)},
    {0},
};
#undef ROW

static double sum(double a, double b)
{
    return a + b;
}

static const struct group groups[] = {
    {&source_table, label_source, fmax, source_metrics},
    {&service_table, label_service, fmax, service_metrics},
    {&field_table, label_field, fmax, field_metrics},
    {&stage_table, label_stage, fmax, stage_metrics},
    {&buffer_table, label_buffer, fmax, buffer_metrics},
    {&latency_table, label_latency, fmax, latency_metrics},
    {&process_table, label_process, sum, process_metrics},
};

static void write_group(struct exporter *exporter, const struct frame *frame,
                        const struct group *group)
{
    const struct rows rows = frame_rows(frame, group->table);
    const char *help = NULL;

    for (const struct metric_spec *metric = group->metrics; metric->name; metric++) {
        for (size_t i = 0; i < rows.count; i++) {
            const char *row = table_row(group->table, rows, i);
            const double value = *(const double *)(const void *)(row + metric->offset);

            if (!isfinite(value) || !group->label(exporter, row))
                continue;
            if (metric->label)
                strbuf_format(&exporter->labels, "%s%s", exporter->labels.length ? "," : "",
                              metric->label);
            add_series(exporter, value * metric->scale, group->merge);
        }
        help = metric->help ? metric->help : help;
        if (!text_equal(metric[1].name, metric->name))
            write_metric(exporter, metric->name, help);
    }
}

static void write_states(struct exporter *exporter, const struct frame *frame)
{
    for (size_t i = 0; i < frame->sources.count; i++) {
        label_source(exporter, &frame->sources.items[i]);
        add_series(exporter, frame->sources.items[i].status == SOURCE_AVAILABLE, fmax);
    }
    write_metric(exporter, "source_up", "Whether the source can be read.");

    for (size_t i = 0; i < frame->services.count; i++) {
        for (size_t status = 0; service_status_names[status]; status++) {
            label_service(exporter, &frame->services.items[i]);
            add_label(exporter, "status", service_status_names[status]);
            add_series(exporter, frame->services.items[i].status == status, fmax);
        }
    }
    write_metric(exporter, "service_status", "1 for the status that the service has.");

    for (size_t i = 0; i < frame->processes.count; i++)
        if (label_process(exporter, &frame->processes.items[i]))
            add_series(exporter, frame->processes.items[i].pid > 0, sum);
    write_metric(exporter, "process_instances", "Watched processes of that name that run.");
}

static bool is_scraped(const struct frame *frame, const char *source)
{
    for (size_t i = 0; i < frame->sources.count; i++)
        if (text_equal(frame->sources.items[i].name, source))
            return text_equal(frame->sources.items[i].type, SOURCE_PROMETHEUS);
    return false;
}

/* What came from a Prometheus endpoint is better had from there. */
static void write_trackers(struct exporter *exporter, const struct frame *frame)
{
    for (size_t i = 0; i < frame->stages.count; i++) {
        const struct stage_row *stage = &frame->stages.items[i];
        const size_t count = is_scraped(frame, stage->source) ? 0 : stage->trackers.count;

        for (size_t j = 0; j < count; j++) {
            const struct tracker_row *tracker = &stage->trackers.items[j];
            const double ms_per_unit = tracker->unit ? unit_in_ms(tracker->unit) : 0;

            label_stage(exporter, stage);
            add_label(exporter, "tracker", tracker->name);
            add_label(exporter, "unit", ms_per_unit > 0 ? "seconds" : tracker->unit);
            add_series(exporter, tracker->current * (ms_per_unit > 0 ? ms_per_unit * MS : 1), fmax);
        }
    }
    write_metric(exporter, "stage_tracker_value", "The newest sample of a tracker.");
}

static void label_finding(struct exporter *exporter, const struct finding_row *finding)
{
    add_label(exporter, "kind", finding_kind_name(finding->kind));
    add_label(exporter, "subject", finding->subject);
    add_label(exporter, "source", finding->source);
}

static void write_findings(struct exporter *exporter, const struct frame *frame)
{
    const struct finding_row *findings = frame->findings.items;

    write_single(exporter, "findings", "Findings that held since the last frame.",
                 (double)frame->findings.count);
    for (size_t i = 0; i < frame->findings.count; i++) {
        label_finding(exporter, &findings[i]);
        add_series(exporter, 1, fmax);
    }
    write_metric(exporter, "finding", "1 for each finding that held since the last frame.");
    for (size_t i = 0; i < frame->findings.count; i++) {
        label_finding(exporter, &findings[i]);
        add_series(exporter, findings[i].cause == NULL, fmax);
    }
    write_metric(exporter, "finding_is_cause", "1 unless another finding explains it.");
    for (size_t i = 0; i < frame->findings.count; i++) {
        label_finding(exporter, &findings[i]);
        add_series(exporter, findings[i].since ? to_seconds(findings[i].since) : NAN, fmax);
    }
    write_metric(exporter, "finding_start_time_seconds", "When it began, since the Unix epoch.");
}

void frame_write_prometheus(const struct frame *frame, struct strbuf *out)
{
    struct exporter exporter = {.out = out};

    write_single(&exporter, "frame_timestamp_seconds",
                 "When this was written, since the Unix epoch.", to_seconds(frame->time));
    write_findings(&exporter, frame);
    write_states(&exporter, frame);
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        write_group(&exporter, frame, &groups[i]);
    write_trackers(&exporter, frame);
    write_single(&exporter, "omitted_series", "Series left out to bound the number of labels.",
                 (double)exporter.omitted);
    strbuf_free(&exporter.labels);
}
