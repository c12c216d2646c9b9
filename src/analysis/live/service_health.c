#include "analysis/live/service_health.h"

#include <stdarg.h>
#include <stdio.h>

/* A rate is off when its short mean and its long one both miss the right one by this share. */
#define RATE_TOLERANCE 0.2
#define RATE_TOLERANCE_ONCE_OFF 0.15
#define SHORT_MEAN_SECONDS 1.0
#define LONG_MEAN_SECONDS 10.0
#define LEAST_RATE_EVIDENCE (3 * SECOND)

/* A fault that came and went between two polls is still a finding if it lasted this long. */
#define LEAST_PASSING_FAULT (100 * MILLISECOND)
/* How long a skipped frame counts against a service. */
#define SKIP_MEMORY (2 * SECOND)

struct check {
    const struct model *model;
    const struct service *service;
    double hz;
    struct findings *findings;
};

/* In this round. */
static bool is_found(const struct check *check, enum finding_kind kind)
{
    const struct finding *finding =
        findings_find(check->findings, kind, subject_of_service(check->service));

    return finding && finding->last_claimed == check->findings->now;
}

/* Gives the claim its subject. The text goes after the service's name. */
PRINTF_LIKE(3)
static void add_fault(const struct check *check, struct claim claim, const char *format, ...)
{
    char text[FINDING_TEXT_LIMIT];
    va_list args;

    claim.subject = subject_of_service(check->service);
    /* Heat and memory are the machine's, whoever reports them. */
    if (finding_types[claim.kind].tier == TIER_BACKGROUND)
        claim.subject.pid = 0;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    findings_claim(check->findings, &claim, "%.256s %s", check->service->name, text);
}

static bool is_silent(const struct check *check, nanos limit)
{
    const struct service *service = check->service;
    const nanos watched = check->model->now - service->watched_since;
    const bool was_stale = service->message_count == 0 && service->quiet_since != LONG_AGO;

    if (service_quiet_time(check->model, service) <= limit)
        return false;
    /* An old stamp alone proves nothing, as a replay keeps its stamps: one message must be due. */
    return service->unbroken || watched > (was_stale ? limit / 8 + 100 * MILLISECOND : limit);
}

static void add_silence(const struct check *check, struct period quiet)
{
    char length[TIME_TEXT_SIZE];

    add_fault(check,
              (struct claim){FINDING_SILENT, .since = quiet.from + from_seconds(1 / check->hz),
                             .severity = to_seconds(quiet.to - quiet.from), .share = 1},
              "is silent: no message for %s, at an expected %.3g Hz",
              time_format_span(length, quiet.to - quiet.from), check->hz);
}

static void check_silence(const struct check *check)
{
    const struct service *service = check->service;
    const nanos limit = service_silence_limit(check->model, service), now = check->model->now;

    if (limit == NEVER)
        return;
    if (is_silent(check, limit)) {
        const nanos from =
            service->last_sent_at != LONG_AGO ? service->last_sent_at : service->watched_since;
        const nanos started = service->runs_parked ? LONG_AGO : service->bus->started;

        add_silence(check, (struct period){nanos_max(from, started), now});
    } else if (service->gap_closed == now && service->last_gap.to != NEVER &&
               service->last_gap.to - service->last_gap.from > limit) {
        add_silence(check, service->last_gap);
    }
}

static void check_validity(const struct check *check)
{
    const struct service *service = check->service;
    const struct period run = service->last_invalid;
    const bool holds = run.to == NEVER && !is_found(check, FINDING_SILENT) && service->unbroken;
    const bool has_passed = run.to != NEVER && service->invalid_closed == check->model->now &&
                            run.to - run.from >= LEAST_PASSING_FAULT;
    char length[TIME_TEXT_SIZE];

    if (holds || has_passed)
        add_fault(check, (struct claim){FINDING_INVALID, .since = run.from},
                  "has marked its messages invalid for %s",
                  time_format_span(length, (holds ? check->model->now : run.to) - run.from));
}

/* `back` is 0 for the newest. */
static const struct message *message_back(const struct service *service, size_t back)
{
    return ring_at(&service->messages, service->messages.count - 1 - back);
}

/* How many intervals the given time should hold, or as many as there are without a break. */
static size_t intervals_in(const struct check *check, double seconds)
{
    const struct service *service = check->service;
    const double kept = fmin(service->run, (double)service->messages.count - 1);

    return (size_t)fmax(fmin(fmax(ceil(seconds * check->hz), 4), kept), 0);
}

static nanos span_of(const struct service *service, size_t intervals)
{
    return message_spacing(message_back(service, intervals), message_back(service, 0));
}

static double mean_hz(const struct service *service, size_t intervals)
{
    return (double)intervals / to_seconds(span_of(service, intervals) + 1);
}

/* The onset is where the messages have strayed furthest from a rate halfway to the present one. */
static nanos rate_onset(const struct check *check, double hz, size_t intervals)
{
    const double halfway = (1 / hz + 1 / check->hz) / 2, sign = hz < check->hz ? 1 : -1;
    double furthest = 0;
    size_t onset = 0;

    for (size_t back = 1; back <= intervals; back++) {
        const double strayed =
            sign * (to_seconds(span_of(check->service, back)) - halfway * (double)back);

        if (strayed > furthest) {
            furthest = strayed;
            onset = back;
        }
    }
    return check->service->last_sent_at - span_of(check->service, onset) +
           from_seconds(1 / check->hz);
}

static void check_rate(const struct check *check)
{
    const struct service *service = check->service;
    const size_t few = intervals_in(check, SHORT_MEAN_SECONDS);
    const size_t many = intervals_in(check, LONG_MEAN_SECONDS);

    if (few < 4 || service->bus->thinned || is_found(check, FINDING_SILENT))
        return;

    const double hz = mean_hz(service, few), error = hz / check->hz - 1;
    if (fabs(error) < RATE_TOLERANCE_ONCE_OFF / 2)
        return;

    const double long_error = mean_hz(service, many) / check->hz - 1;
    const double tolerance =
        findings_hold(check->findings, FINDING_SLOW, subject_of_service(service))
            ? RATE_TOLERANCE_ONCE_OFF
            : RATE_TOLERANCE;
    const bool is_off = fabs(error) > tolerance && fabs(long_error) > tolerance &&
                        error * long_error > 0 && span_of(service, many) >= LEAST_RATE_EVIDENCE;
    const bool lags = service->loop_limit_ms > 0 && check->hz == service->expected_hz &&
                      (double)few >= check->hz * SHORT_MEAN_SECONDS &&
                      1000 / hz > service->loop_limit_ms;

    if (is_off || lags)
        add_fault(check,
                  (struct claim){FINDING_SLOW, .since = rate_onset(check, hz, many),
                                 .severity = 1 + fabs(error), .share = fmin(fabs(error), 1)},
                  "is %s: %.1f of %.3g Hz", error < 0 ? "slow" : "off its rate, too fast", hz,
                  check->hz);
}

static void check_skips(const struct check *check)
{
    const struct series *skips = &check->service->skips;
    const struct sample *newest = series_newest(skips);
    const struct period window = model_window(check->model);
    char length[TIME_TEXT_SIZE];

    if (!newest || window.to - newest->time > SKIP_MEMORY)
        return;

    double frames = newest->value;
    for (size_t i = ring_first_after(&skips->ring, window.from); i + 1 < skips->ring.count; i++)
        frames += series_at(skips, i)->value;
    add_fault(check, (struct claim){FINDING_DROPPING, .since = newest->time, .severity = frames},
              "drops frames: %.0f skipped in the last %s", frames,
              time_format_span(length, window.to - window.from));
}

/* What a service reports holds for a second, or until its next message is well overdue. */
static struct index_range recent_samples(const struct check *check, const struct series *series)
{
    const nanos span = check->hz > 0 && check->hz < 3 ? from_seconds(3 / check->hz) : SECOND;

    return timed_ring_range(&series->ring,
                            (struct period){check->model->now - span, check->model->now});
}

/* A time that a daemon reports of its own work does not depend on when its input came. */
static struct claim claim_reported(const struct alarm *alarm, const struct sample *first,
                                   double times_the_limit)
{
    return (struct claim){alarm->kind, .since = first->time, .severity = times_the_limit,
                          .share = 1 - 1 / times_the_limit, .is_own = alarm->kind == FINDING_SLOW};
}

static void check_metric(const struct check *check, const struct metric *metric)
{
    const struct index_range range = recent_samples(check, &metric->samples);
    const struct alarm *alarm = &metric->alarm;
    const struct sample *first_over = NULL;
    double sum = 0, count = 0, worst = 0;

    for (size_t i = range.first; i < range.end; i++) {
        const struct sample *sample = series_at(&metric->samples, i);

        if (isnan(sample->value))
            continue;
        if (!first_over && (sample->value > metric->limit || sample->value > metric->mean_limit))
            first_over = sample;
        worst = sample->value > worst ? sample->value : worst;
        sum += sample->value;
        count++;
    }
    if (first_over && worst > metric->limit)
        add_fault(check, claim_reported(alarm, first_over, worst / metric->limit),
                  "reports %s of %.1f%s; the limit is %g%s", alarm->what, worst, alarm->unit,
                  metric->limit, alarm->unit);
    else if (first_over && count >= 5 && sum / count > metric->mean_limit)
        add_fault(check, claim_reported(alarm, first_over, sum / count / metric->mean_limit),
                  "reports %s of %.1f%s on average; the limit is %g%s", alarm->what, sum / count,
                  alarm->unit, metric->mean_limit, alarm->unit);
}

static void check_state(const struct check *check, const struct reported_state *state)
{
    const struct index_range range = recent_samples(check, &state->samples);
    const struct sample *newest = series_newest(&state->samples);

    if (range.end > range.first && newest->value >= (double)state->first_alarming)
        add_fault(
            check,
            (struct claim){state->alarm.kind, .since = newest->time, .severity = newest->value},
            "reports %s as %s", state->alarm.what, state->labels[(size_t)newest->value]);
}

static void check_reports(const struct check *check)
{
    const struct service *service = check->service;

    for (size_t i = 0; i < service->metrics.count; i++)
        if (service->metrics.items[i].alarm.what)
            check_metric(check, &service->metrics.items[i]);
    for (size_t i = 0; i < service->states.count; i++)
        if (service->states.items[i].alarm.what)
            check_state(check, &service->states.items[i]);
}

void service_check_health(const struct model *model, const struct service *service,
                          struct findings *findings)
{
    const enum health_checks checks = service_health_checks(model, service);
    const struct check check = {model, service, service_expected_hz(model, service), findings};

    if (checks != CHECK_NONE) {
        check_silence(&check);
        check_validity(&check);
    }
    if (checks == CHECK_STEADY)
        check_rate(&check);
    if (service->runs_parked || !service->bus->parked) {
        check_skips(&check);
        check_reports(&check);
    }
}
