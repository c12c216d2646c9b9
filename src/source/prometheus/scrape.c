#include "source/prometheus/scrape.h"

#include "base/text.h"
#include "wire/prometheus_text.h"

enum {
    LISTED = 1
};

/* A gauge of more seconds than this is a date, whatever its name. */
#define LONGEST_DURATION_MS 1e9

struct reading {
    struct pipeline *pipeline;
    const struct scrape *scrape;
    struct strbuf name;
    struct node *stage; /* of the sample before, which is usually that of the next */
};

static const struct metrics_label *stage_label_of(const struct metrics_sample *sample,
                                                  const char *chosen)
{
    static const char *const usual[] = {"stage",   "stage_name", "step", "component",
                                        "element", "operator",   "task", "pipeline",
                                        "service", "job"};
    const struct metrics_label *label = chosen ? metrics_label(sample, chosen) : NULL;

    for (size_t i = 0; !chosen && !label && sample->label_count > 0 && i < COUNT_OF(usual); i++)
        label = metrics_label(sample, usual[i]);
    return label;
}

static size_t prefix_length(struct slice name)
{
    size_t length = strspn(name.start, "_:");

    while (length < name.length && name.start[length] != '_' && name.start[length] != ':')
        length++;
    return length;
}

static void find_stage(struct reading *reading, const struct metrics_sample *sample,
                       const struct metrics_label *label)
{
    strbuf_clear(&reading->name);
    if (label)
        metrics_add_unescaped(&reading->name, label->value);
    else
        strbuf_add(&reading->name, sample->name.start, prefix_length(sample->name));
    if (!reading->stage || !text_equal(reading->stage->name, reading->name.data))
        reading->stage = pipeline_node(reading->pipeline, reading->name.data);
    reading->stage->listed = LISTED;
}

static const char *spell(struct strbuf *out, struct slice name, const struct metrics_sample *sample,
                         const struct metrics_label *omitted)
{
    strbuf_clear(out);
    strbuf_add(out, name.start, name.length);
    metrics_add_labels(out, sample, omitted);
    return out->data;
}

/* The one that is declared, or else the one that the name ends in, or else none. */
static struct slice unit_of(const struct metrics_sample *sample)
{
    static const char *const suffixes[] = {
        "_seconds", "_milliseconds", "_microseconds", "_nanoseconds", "_ms",    "_us",
        "_ns",      "_bytes",        "_ratio",        "_percent",     "_hertz", "_celsius",
        "_volts",   "_amperes",      "_joules",       "_watts",       "_grams", "_meters",
    };

    for (size_t i = 0; sample->unit.length == 0 && i < COUNT_OF(suffixes); i++)
        if (slice_ends_with(sample->family, suffixes[i]))
            return (struct slice){suffixes[i] + 1, strlen(suffixes[i]) - 1};
    return sample->unit;
}

static bool names_a_duration(struct slice name)
{
    static const char *const words[] = {"duration", "latency", "delay", "_lag", "_time_"};

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (memmem(name.start, name.length, words[i], strlen(words[i])))
            return true;
    return slice_ends_with(name, "_time");
}

static void describe_tracker(struct reading *reading, struct tracker *tracker,
                             const struct metrics_sample *sample, bool is_rate)
{
    const struct slice unit =
        sample->role == METRICS_COUNT ? (struct slice){"", 0} : unit_of(sample);
    char *text = xformat("%.*s%s", (int)unit.length, unit.start, is_rate ? "/s" : "");

    tracker_clear(tracker);
    tracker_set_unit(tracker, text);
    free(text);
    if (sample->role == METRICS_GAUGE && names_a_duration(sample->family) &&
        !(sample->value * tracker->ms_per_unit > LONGEST_DURATION_MS))
        text_replace(&tracker->series_name, spell(&reading->name, sample->name, sample, NULL));
    else
        tracker->ms_per_unit = 0;
}

/* A sample that bears a time was taken then, and is no news if it comes again. */
static void add_sample(struct tracker *tracker, const struct scrape *scrape,
                       const struct metrics_sample *sample, bool is_rate)
{
    const bool is_stamped = sample->timestamp > 0;
    const nanos stamp = is_stamped ? from_seconds(sample->timestamp) - scrape->wall_offset : 0;
    const bool is_repeat = is_stamped && tracker->counter.known && tracker->counter.time == stamp;
    struct ring *samples = &tracker->samples.ring;

    if (is_repeat && tracker->counter.total == sample->value)
        return;
    const nanos time = is_stamped ? stamp : scrape->time;
    const double rate = counter_advance(&tracker->counter, time, sample->value);

    tracker->current = is_rate ? rate : sample->value;
    tracker->current_at = time;
    if (!isfinite(tracker->current))
        return;
    if (samples->count >= scrape->samples_kept)
        ring_drop_oldest(samples, samples->count - scrape->samples_kept + 1);
    tracker_add(tracker, scrape->time, tracker->current);
}

static void track(struct reading *reading, const struct metrics_sample *sample,
                  const struct metrics_label *stage_label)
{
    const bool is_rate = sample->role == METRICS_COUNTER || sample->role == METRICS_COUNT;
    struct tracker *tracker =
        node_tracker(reading->stage, spell(&reading->name, sample->name, sample, stage_label));

    if (tracker->listed)
        return;
    tracker->listed = LISTED;
    if (!tracker->unit || text_ends_with(tracker->unit, "/s") != is_rate)
        describe_tracker(reading, tracker, sample, is_rate);
    add_sample(tracker, reading->scrape, sample, is_rate);
}

static void describe_histogram(struct histogram *histogram, const struct metrics_sample *sample)
{
    const struct slice unit = unit_of(sample);

    /* Seconds are the convention for a duration that does not say. */
    histogram->unit = unit.length == 0 && names_a_duration(sample->family)
                          ? xstrdup("seconds")
                          : xstrndup(unit.start, unit.length);
    histogram->ms_per_unit = unit_in_ms(histogram->unit);
}

static void gather(struct reading *reading, const struct metrics_sample *sample)
{
    const struct metrics_label *point = sample->role == METRICS_BUCKET ? metrics_label(sample, "le")
                                        : sample->role == METRICS_QUANTILE
                                            ? metrics_label(sample, "quantile")
                                            : NULL;
    struct histogram *histogram =
        node_histogram(reading->stage, spell(&reading->name, sample->family, sample, point));

    if (!histogram->unit)
        describe_histogram(histogram, sample);
    histogram->is_summary =
        sample->role != METRICS_BUCKET && (histogram->is_summary || !histogram->listed);
    histogram->listed = LISTED;
    if (point)
        histogram_add_point(histogram, sample->point, sample->value);
    else if (sample->role == METRICS_SUM)
        histogram->sum = sample->value;
    else
        histogram->count = sample->value;
}

static void read_sample(struct reading *reading, const struct metrics_sample *sample)
{
    const struct metrics_label *label = stage_label_of(sample, reading->scrape->stage_label);

    if (sample->role == METRICS_CREATED)
        return;
    find_stage(reading, sample, label);
    if (sample->role != METRICS_BUCKET && sample->role != METRICS_SUM)
        track(reading, sample, label);
    if (sample->role != METRICS_GAUGE && sample->role != METRICS_COUNTER)
        gather(reading, sample);
}

static void commit_histograms(struct pipeline *pipeline, const struct scrape *scrape)
{
    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        const struct node *stage = map_at(&pipeline->nodes, i);

        for (size_t j = 0; j < stage->histograms.count; j++)
            histogram_commit(map_at(&stage->histograms, j), scrape->time, scrape->samples_kept);
    }
}

static bool read_samples(struct pipeline *pipeline, const struct scrape *scrape,
                         struct metrics_reader *reader, struct scrape_counts *counts)
{
    struct reading reading = {pipeline, scrape};
    struct metrics_sample sample;

    pipeline_unlist(pipeline, LISTED);
    for (; metrics_next(reader, &sample); counts->series++)
        read_sample(&reading, &sample);
    pipeline_prune(pipeline);
    commit_histograms(pipeline, scrape);
    strbuf_free(&reading.name);
    counts->skipped = reader->skipped;
    counts->first_skipped = reader->first_skipped;
    metrics_close(reader);
    return counts->series >= counts->skipped;
}

bool scrape_read(struct pipeline *pipeline, const struct scrape *scrape,
                 struct scrape_counts *counts, struct error *error)
{
    struct metrics_reader reader;
    const bool opened =
        metrics_open(&reader, scrape->text, scrape->length, scrape->content_type, error);

    *counts = (struct scrape_counts){0};
    pipeline->stale = !opened || !read_samples(pipeline, scrape, &reader, counts);
    if (!pipeline->stale)
        return true;
    if (opened)
        error_set(error, "the reply is not Prometheus text: line %zu and %zu more cannot be read",
                  counts->first_skipped, counts->skipped - 1);
    pipeline_go_stale(pipeline);
    return false;
}
