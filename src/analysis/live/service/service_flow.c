/* Whether a service keeps coming: on time, at its rate, and valid. */
#include "analysis/live/service/service_check.h"

/* A rate is off when its short mean and its long one both miss the right one by this share. */
#define RATE_TOLERANCE 0.2
#define RATE_TOLERANCE_ONCE_OFF 0.15
#define SHORT_MEAN_SECONDS 1.0
#define LEAST_RATE_EVIDENCE (3 * SECOND)

/* A fault that came and went between two polls is still a finding if it lasted this long. */
#define LEAST_PASSING_FAULT (100 * MILLISECOND)
/* Less of a delay than this, in an input, does not account for that of the service that waits. */
#define LEAST_PART_OF_DELAY 0.6
#define LEAST_TOLERANCE 0.06
/* Others call a service dead after this many periods. */
#define DEAD_PERIODS 10
/* The system may yet say that it is starting, when invalid messages are to be expected. */
#define INVALID_FROM_THE_FIRST_CONFIRMATION (1200 * MILLISECOND)

/* Whether that kind has been claimed of the service in this round. */
static bool is_found(const struct check *check, enum finding_kind kind)
{
    const struct finding *finding =
        findings_find(check->findings, kind, subject_of_service(check->service));

    return finding && finding->last_claimed == check->findings->now;
}

static double share_lost(const struct findings *findings, const struct service *service,
                         enum finding_kind kind)
{
    const struct finding *finding = findings_find(findings, kind, subject_of_service(service));

    return finding && !finding->worst.claim.is_own ? finding->latest.claim.share : 0;
}

/*
 * The most that a service which waits for this one has lost to that kind of fault. Limits differ,
 * and thinning widens them, so a victim can pass its limit while its cause stays just within.
 */
static double share_lost_downstream(const struct check *check, enum finding_kind kind)
{
    const struct bus *bus = check->service->bus;
    double most = 0;

    for (size_t i = 0; check->findings->open.count > 0 && i < bus->services.count; i++) {
        const struct service *other = bus->services.items[i];

        if (other->knows_pacers && service_waits_for(other, check->service))
            most = fmax(most, share_lost(check->findings, other, kind));
    }
    return most;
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
    const struct service *service = check->service;
    const nanos length = quiet.to - quiet.from, blur = service_blur(check->model, service);
    const struct claim claim = {FINDING_SILENT, .since = quiet.from + check_period(check),
                                .severity = to_seconds(length),
                                .share = 1 - (double)blur / (double)length};
    const char *publisher = check_publisher(check);
    char span[TIME_TEXT_SIZE], usual[TIME_TEXT_SIZE];

    time_format_span(span, length);
    if (blur > 0)
        check_claim_lack(check, claim,
                         "is silent: nothing logged from %s for %s, where %s is usual", publisher,
                         span, time_format_span(usual, blur));
    else
        check_claim_lack(check, claim,
                         "is silent: no message from %s for %s, at an expected %.3g Hz", publisher,
                         span, check->hz);
}

static nanos silence_limit(const struct check *check)
{
    const nanos blur = service_blur(check->model, check->service);

    if (blur > 0 && share_lost_downstream(check, FINDING_SILENT) > 0)
        return blur + DEAD_PERIODS * check_period(check);
    return service_silence_limit(check->model, check->service);
}

/* The system's own word counts where too many messages were left out to see for oneself. */
static void check_declared_death(const struct check *check)
{
    const struct period dead = check->service->declared_dead;
    const nanos from = dead.from - DEAD_PERIODS * check_period(check), now = check->model->now;
    char span[TIME_TEXT_SIZE];

    if (dead.to > check->findings->round_before && service_stride(check->service) != 1)
        check_claim_lack(
            check,
            (struct claim){FINDING_SILENT, .since = from + check_period(check), .share = 1,
                           .severity = to_seconds(nanos_min(dead.to, now) - from)},
            "is silent: no message from %s for %s, by the system's own log", check_publisher(check),
            time_format_span(span, nanos_min(dead.to, now) - from));
}

static void check_silence(const struct check *check)
{
    const struct service *service = check->service;
    const nanos limit = silence_limit(check), now = check->model->now;

    if (limit == NEVER)
        return;
    if (is_silent(check, limit)) {
        const nanos from =
            service->last_sent_at != LONG_AGO ? service->last_sent_at : service->watched_since;
        const nanos due = nanos_max(service->bus->started, service->bus->ready);

        add_silence(check,
                    (struct period){service->runs_parked ? from : nanos_max(from, due), now});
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
    const bool was_never_valid = service->invalid_count == service->message_count;
    const struct claim claim = {FINDING_INVALID, .since = run.from,
                                .confirm =
                                    was_never_valid ? INVALID_FROM_THE_FIRST_CONFIRMATION : 0};
    char length[TIME_TEXT_SIZE];

    if (holds || has_passed)
        check_claim(check, claim, "has marked its messages invalid for %s",
                    time_format_span(length, (holds ? check->model->now : run.to) - run.from));
}

/* `back` is 0 for the newest. */
static const struct message *message_back(const struct service *service, size_t back)
{
    return ring_at(&service->messages, service->messages.count - 1 - back);
}

/* A kept interval is itself the sum of many. */
static size_t fewest_intervals(const struct service *service)
{
    return service_stride(service) > 1 ? 2 : 4;
}

/* How many intervals the given time should hold, or as many as there are without a break. */
static size_t intervals_in(const struct check *check, double seconds)
{
    const struct service *service = check->service;
    const double kept = fmin(service->run, (double)service->messages.count - 1);

    return (size_t)fmax(
        fmin(fmax(ceil(seconds * check->seen_hz), (double)fewest_intervals(service)), kept), 0);
}

static nanos span_of(const struct service *service, size_t intervals)
{
    return message_spacing(message_back(service, intervals), message_back(service, 0));
}

static double mean_hz(const struct service *service, size_t intervals)
{
    return (double)(intervals * service_stride(service)) /
           to_seconds(span_of(service, intervals) + 1);
}

/* The onset is where the messages have strayed furthest from a rate halfway to the present one. */
static nanos rate_onset(const struct check *check, double hz, size_t intervals)
{
    const double halfway = service_stride(check->service) * (1 / hz + 1 / check->hz) / 2;
    const double sign = hz < check->hz ? 1 : -1;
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
    return check->service->last_sent_at - span_of(check->service, onset) + check_period(check);
}

/* Both means are off, and the same way. */
static bool is_off_for_long(const struct check *check, double error, size_t many)
{
    const struct service *service = check->service;
    const double long_error = mean_hz(service, many) / check->hz - 1;
    const double tolerance =
        findings_hold(check->findings, FINDING_SLOW, subject_of_service(service))
            ? RATE_TOLERANCE_ONCE_OFF
            : RATE_TOLERANCE;

    return fabs(error) > tolerance && fabs(long_error) > tolerance && error * long_error > 0 &&
           span_of(service, many) >= LEAST_RATE_EVIDENCE;
}

static bool overruns_its_loop(const struct check *check, double hz, size_t few)
{
    const struct service *service = check->service;

    return service->loop_limit_ms > 0 && check->hz == service->expected_hz &&
           (double)few >= check->seen_hz * SHORT_MEAN_SECONDS && 1000 / hz > service->loop_limit_ms;
}

/* The short mean is enough once the system, or a service that waits for this one, bears it out. */
static bool is_borne_out(const struct check *check, double shortfall)
{
    const double downstream = share_lost_downstream(check, FINDING_SLOW);

    return (check->service->declared_off_rate && shortfall > RATE_TOLERANCE_ONCE_OFF) ||
           (downstream > 0 && shortfall > LEAST_PART_OF_DELAY * downstream);
}

static void check_rate(const struct check *check)
{
    const struct service *service = check->service;
    const size_t few = intervals_in(check, SHORT_MEAN_SECONDS);
    const size_t many = intervals_in(check, to_seconds(LONG_MEAN));

    if (few < fewest_intervals(service) || is_found(check, FINDING_SILENT))
        return;

    const double hz = mean_hz(service, few), error = hz / check->hz - 1;
    if (fabs(error) > LEAST_TOLERANCE &&
        (is_off_for_long(check, error, many) || overruns_its_loop(check, hz, few) ||
         is_borne_out(check, -error)))
        check_claim_lack(check,
                         (struct claim){FINDING_SLOW, .since = rate_onset(check, hz, many),
                                        .severity = 1 + fabs(error), .share = fmin(fabs(error), 1)},
                         "is %s: %.1f of %.3g Hz from %s",
                         error < 0 ? "slow" : "off its rate, too fast", hz, check->hz,
                         check_publisher(check));
}

void service_check_flow(const struct check *check)
{
    const enum health_checks checks = service_health_checks(check->model, check->service);

    if (checks == CHECK_NONE)
        return;
    if (check->hz > 0)
        check_declared_death(check);
    check_silence(check);
    check_validity(check);
    if (checks == CHECK_STEADY && check->seen_hz > 0)
        check_rate(check);
}
