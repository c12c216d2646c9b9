#include "source/prometheus/scrape.h"

#include "base/text.h"

/* A gauge of more seconds than this is a date, whatever its name. */
#define LONGEST_DURATION_MS 1e9

const char *const scrape_stage_labels[] = {"stage",   "stage_name", "step", "component",
                                           "element", "operator",   "task", "pipeline",
                                           "service", "job",        NULL};

static const struct metrics_label *stage_label_of(const struct metrics_sample *sample,
                                                  const char *chosen)
{
    const struct metrics_label *label = chosen ? metrics_label(sample, chosen) : NULL;

    for (size_t i = 0; !chosen && !label && sample->label_count > 0 && scrape_stage_labels[i]; i++)
        label = metrics_label(sample, scrape_stage_labels[i]);
    return label;
}

static size_t prefix_length(struct slice name)
{
    size_t length = strspn(name.start, "_:.");

    while (length < name.length && !strchr("_:.", name.start[length]))
        length++;
    return length;
}

static void find_stage(struct scrape *scrape, const struct metrics_sample *sample,
                       const struct metrics_label *label)
{
    strbuf_clear(&scrape->name);
    if (label)
        metrics_add_unescaped(&scrape->name, label->value);
    else
        strbuf_add(&scrape->name, sample->name.start, prefix_length(sample->name));
    if (!scrape->stage || !text_equal(scrape->stage->name, strbuf_text(&scrape->name)))
        scrape->stage = pipeline_node(scrape->pipeline, strbuf_text(&scrape->name));
    scrape->stage->listed |= LISTED_BY_NAME;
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
            return slice_of(suffixes[i] + 1);
    return sample->unit;
}

static bool names_a_delay(struct slice name)
{
    return slice_has(name, "duration") || slice_has(name, "latency") || slice_has(name, "delay") ||
           slice_has(name, "_lag");
}

static bool names_a_duration(struct slice name)
{
    return !slice_has(name, "timestamp") &&
           (names_a_delay(name) || slice_has(name, "_time_") || slice_ends_with(name, "_time"));
}

static void describe_tracker(struct scrape *scrape, struct tracker *tracker,
                             const struct metrics_sample *sample, bool is_rate)
{
    const struct slice unit =
        sample->role == METRICS_COUNT ? (struct slice){"", 0} : unit_of(sample);
    char *text = xformat("%.*s%s", (int)unit.length, unit.start, is_rate ? "/s" : "");

    tracker_clear(tracker);
    text_replace(&tracker->series_name, NULL);
    tracker_set_unit(tracker, text);
    free(text);
    if (sample->role != METRICS_GAUGE || !names_a_duration(sample->family) ||
        tracker->ms_per_unit == 0)
        tracker->ms_per_unit = 0;
    else
        text_replace(&tracker->series_name, spell(&scrape->name, sample->name, sample, NULL));
}

/* A gauge named for a time may be a date, which is 0 until its event has happened. */
static void weigh_as_duration(struct tracker *tracker, const struct metrics_sample *sample)
{
    const double ms_per_unit = unit_in_ms(tracker->unit);

    if (sample->value * ms_per_unit > LONGEST_DURATION_MS)
        text_replace(&tracker->series_name, NULL);
    if (tracker->series_name && (sample->value != 0 || names_a_delay(sample->family)))
        tracker->ms_per_unit = ms_per_unit;
    else if (!tracker->series_name || tracker->samples.ring.count == 0)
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

static void track(struct scrape *scrape, const struct metrics_sample *sample,
                  const struct metrics_label *stage_label)
{
    const bool is_rate = sample->role == METRICS_COUNTER || sample->role == METRICS_COUNT;
    struct tracker *tracker =
        node_tracker(scrape->stage, spell(&scrape->name, sample->name, sample, stage_label));

    if (tracker->listed)
        return;
    tracker->listed = LISTED_BY_NAME;
    if (!tracker->unit || text_ends_with(tracker->unit, "/s") != is_rate)
        describe_tracker(scrape, tracker, sample, is_rate);
    if (tracker->series_name)
        weigh_as_duration(tracker, sample);
    add_sample(tracker, scrape, sample, is_rate);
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

static void gather(struct scrape *scrape, const struct metrics_sample *sample)
{
    const struct metrics_label *point = sample->role == METRICS_BUCKET ? metrics_label(sample, "le")
                                        : sample->role == METRICS_QUANTILE
                                            ? metrics_label(sample, "quantile")
                                            : NULL;
    struct histogram *histogram =
        node_histogram(scrape->stage, spell(&scrape->name, sample->family, sample, point));

    if (!histogram->unit)
        describe_histogram(histogram, sample);
    histogram->is_summary =
        sample->role != METRICS_BUCKET && (histogram->is_summary || !histogram->listed);
    histogram->listed = LISTED_BY_NAME;
    if (point)
        histogram_add_point(histogram, sample->point, sample->value);
    else if (sample->role == METRICS_SUM)
        histogram->sum = sample->value;
    else
        histogram->count = sample->value;
}

void scrape_begin(struct scrape *scrape)
{
    pipeline_unlist(scrape->pipeline, LISTED_BY_NAME);
}

void scrape_add(struct scrape *scrape, const struct metrics_sample *sample)
{
    const struct metrics_label *label = stage_label_of(sample, scrape->stage_label);

    if (sample->role == METRICS_CREATED)
        return;
    find_stage(scrape, sample, label);
    if (sample->role != METRICS_BUCKET && sample->role != METRICS_SUM)
        track(scrape, sample, label);
    if (sample->role != METRICS_GAUGE && sample->role != METRICS_COUNTER)
        gather(scrape, sample);
}

void scrape_end(struct scrape *scrape)
{
    struct pipeline *pipeline = scrape->pipeline;

    pipeline_prune(pipeline);
    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        const struct node *stage = map_at(&pipeline->nodes, i);

        for (size_t j = 0; j < stage->histograms.count; j++)
            histogram_commit(map_at(&stage->histograms, j), scrape->time, scrape->samples_kept);
    }
}
