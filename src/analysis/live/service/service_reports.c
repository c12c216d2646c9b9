/* What a service's messages say: frame ids, times that its publisher took, and states. */
#include "analysis/live/service/service_check.h"

/* How long a skipped frame counts against a service. */
#define SKIP_MEMORY (2 * SECOND)
/* A figure has risen if it is this many times what it was before. */
#define CLEAR_RISE 1.25

enum {
    BASELINE_SAMPLES = 100,
    FEWEST_FOR_MEAN = 5,
    FEWEST_FOR_THINNED_MEAN = 2,
};

/* The time in which what was reported counts: none of it lies in the system's start. */
static struct period last(const struct check *check, nanos span)
{
    const nanos now = check->model->now;

    return (struct period){check->service->runs_parked
                               ? now - span
                               : nanos_max(now - span, check->service->bus->ready),
                           now};
}

static void check_skips(const struct check *check)
{
    const struct series *skips = &check->service->skips;
    const struct sample *newest = series_newest(skips);
    const nanos window = check->model->window, blur = service_blur(check->model, check->service);
    char length[TIME_TEXT_SIZE];

    if (!newest || newest->time < last(check, SKIP_MEMORY).from)
        return;

    double frames = newest->value;
    for (size_t i = ring_first_after(&skips->ring, last(check, window).from);
         i + 1 < skips->ring.count; i++)
        frames += series_at(skips, i)->value;
    check_claim(
        check, (struct claim){FINDING_DROPPING, .since = newest->time - blur, .severity = frames},
        "drops frames: %.0f skipped in the last %s", frames, time_format_span(length, window));
}

/* What a service reports holds for a second, or until its next message is well overdue. */
static struct index_range recent_samples(const struct check *check, const struct series *series)
{
    const struct sample *interval = series_newest(&check->service->intervals);
    nanos span = check->seen_hz > 0 ? nanos_max(from_seconds(3 / check->seen_hz), SECOND) : SECOND;

    if (service_stride(check->service) != 1 && interval)
        span = nanos_max(span, from_seconds(2 * fmin(interval->value, 2000) / 1000));
    return timed_ring_range(&series->ring, last(check, span));
}

struct summary {
    double mean, worst, count;
};

static struct summary summarise(const struct series *series, struct index_range range)
{
    struct summary summary = {0};

    for (size_t i = range.first; i < range.end; i++) {
        const double value = series_at(series, i)->value;

        if (!isnan(value)) {
            summary.mean += (value - summary.mean) / ++summary.count;
            summary.worst = fmax(summary.worst, value);
        }
    }
    return summary;
}

/* How a metric went over its limit. */
struct excess {
    nanos since;
    double value, limit;
    bool is_mean;
};

/* NaN if too little is known of the time before the finding began. */
static double baseline_of(const struct check *check, const struct metric *metric, nanos since)
{
    const struct finding *finding =
        findings_find(check->findings, metric->alarm.kind, subject_of_service(check->service));
    const size_t end = ring_first_after(&metric->samples.ring,
                                        nanos_min(since, finding ? finding->since : NEVER) - 1);
    const struct summary before = summarise(
        &metric->samples, (struct index_range){end - size_min(end, BASELINE_SAMPLES), end});

    return before.count >= FEWEST_FOR_THINNED_MEAN ? before.mean : NAN;
}

/* A cycle that overruns its period waits for the next, and so loses more than the overrun. */
static double share_of_output(const struct check *check, const struct excess *excess)
{
    const struct series *intervals = &check->service->intervals;
    const double mean_ms = summarise(intervals, recent_samples(check, intervals)).mean;

    return fmax(1 - excess->limit / excess->value, 1 - 1000 / (check->seen_hz * mean_ms));
}

/* A time that a daemon reports of its own work does not depend on when its input came. */
static void claim_excess(const struct check *check, const struct metric *metric,
                         struct excess excess)
{
    const struct alarm *alarm = &metric->alarm;
    const double baseline = metric->is_duration ? baseline_of(check, metric, excess.since) : NAN;
    const char *manner = excess.is_mean ? " on average" : "";
    const double severity = excess.value / excess.limit;
    const struct claim claim = {alarm->kind, .since = excess.since, .is_own = metric->is_duration,
                                .severity = severity,
                                .share = metric->is_duration ? share_of_output(check, &excess) : 0};

    if (excess.value > CLEAR_RISE * baseline)
        check_claim(check, claim, "is slow: %s in %s rose from %.0f to %.0f%s%s; the limit is %g%s",
                    alarm->what, check_publisher(check), baseline, excess.value, alarm->unit,
                    manner, excess.limit, alarm->unit);
    else
        check_claim(check, claim, "reports %s of %.1f%s%s; the limit is %g%s", alarm->what,
                    excess.value, alarm->unit, manner, excess.limit, alarm->unit);
}

static void check_metric(const struct check *check, const struct metric *metric)
{
    const struct series *samples = &metric->samples;
    const double lower_limit = fmin(metric->limit, metric->mean_limit);
    const double fewest =
        service_stride(check->service) == 1 ? FEWEST_FOR_MEAN : FEWEST_FOR_THINNED_MEAN;
    const struct index_range range = recent_samples(check, samples);
    const struct summary recent = summarise(samples, range);
    size_t first_over = range.first;

    if (!(recent.worst > lower_limit))
        return;
    while (!(series_at(samples, first_over)->value > lower_limit))
        first_over++;

    const nanos since = series_at(samples, first_over)->time;
    if (recent.count >= fewest && recent.mean > metric->mean_limit)
        claim_excess(check, metric, (struct excess){since, recent.mean, metric->mean_limit, true});
    else if (recent.worst > metric->limit)
        claim_excess(check, metric, (struct excess){since, recent.worst, metric->limit, false});
}

static void check_state(const struct check *check, const struct reported_state *state)
{
    const struct index_range range = recent_samples(check, &state->samples);
    const struct sample *newest = series_newest(&state->samples);

    if (range.end > range.first && newest->value >= (double)state->first_alarming)
        check_claim(
            check,
            (struct claim){state->alarm.kind, .since = newest->time, .severity = newest->value},
            "reports %s as %s", state->alarm.what, state->labels[(size_t)newest->value]);
}

void service_check_reports(const struct check *check)
{
    const struct service *service = check->service;

    if (!service->runs_parked && (service->bus->parked || service->bus->starting))
        return;
    check_skips(check);
    for (size_t i = 0; i < service->metrics.count; i++)
        if (service->metrics.items[i].alarm.what)
            check_metric(check, &service->metrics.items[i]);
    for (size_t i = 0; i < service->states.count; i++)
        if (service->states.items[i].alarm.what)
            check_state(check, &service->states.items[i]);
}
