#include "analysis/capture/figure_measure.h"

#include "base/text.h"
#include "model/capture/format1.h"

/* A count of messages is out by one or two at its ends, and by more if their spacing is uneven. */
#define MESSAGES_OF_DOUBT 2
#define UNEVENNESS_MARGIN 4
/* A deviation below this share of the interval is of no consequence, however much it grew. */
#define INTERVAL_RESOLUTION 0.1
/* Devices report whole percents. */
#define PERCENT_RESOLUTION 1.0

/* The statistic that version 1 repeats in a comparison's summary, as a set. */
static unsigned summary_of(const char *service, const char *name)
{
    const struct format1_metric *metric = format1_metric(service, name);

    return metric && metric->in_summary ? 1U << text_index(statistic_names, metric->in_summary) : 0;
}

/* The reference collector's files say nothing of what was published, not even a count of 0. */
static double published_samples(const struct service_summary *service,
                                const struct distribution *values)
{
    return isnan(service->published) ? NAN : (double)values->count;
}

static void add_metric(struct figures *figures, const struct service_summary *service,
                       const struct metric_summary *metric)
{
    const unsigned summary = summary_of(service->name, metric->name);
    const bool is_duration = text_ends_with(metric->name, "Ms");
    const unsigned leading = is_duration || summary ? ONLY(MEAN) : 0;
    const unsigned supporting = is_duration ? ONLY(P95) : ONLY(MEAN) & ~leading;
    const double resolution = text_ends_with(metric->name, "Percent") ? PERCENT_RESOLUTION : 0;
    const struct measure seen = {
        .name = {service->name, metric->name},
        .preferred = {service->name, "published", metric->name},
        .direction = LOWER_IS_BETTER,
        .version_1 = COMPARED_STATISTICS,
        .summary = summary,
        .resolution = resolution,
        .leading = leading,
        .supporting = supporting,
    };
    const struct measure published = {
        .name = {service->name, "published", metric->name},
        .direction = LOWER_IS_BETTER,
        .added = COMPARED_STATISTICS,
        .resolution = resolution,
        .leading = leading,
        .supporting = supporting,
    };

    if (metric->in_version_1)
        figures_add_distribution(figures, &seen, &metric->seen, (double)metric->seen.count);
    figures_add_distribution(figures, &published, &metric->published,
                             published_samples(service, &metric->published));
}

/* Nothing is known of its unit, or of which way is better, but the user asked for it. */
static void add_field(struct figures *figures, const struct service_summary *service,
                      const struct metric_summary *field)
{
    const struct measure measure = {
        .name = {service->name, field->name},
        .unit = "",
        .added = COMPARED_STATISTICS,
        .leading = ONLY(MEAN),
    };

    figures_add_distribution(figures, &measure, &field->published, (double)field->published.count);
}

/* Where in its cycle a poll meets a publisher is chance, so these are the observer's. */
static void add_seen_timings(struct figures *figures, const struct service_summary *service)
{
    const struct {
        const char *name;
        const struct distribution *values;
        bool superseded;
    } timings[] = {
        {"receiveAgeMs", &service->receive_age_ms, true},
        {"publicationAgeAtReceiveMs", &service->publication_age_ms, false},
        {"observedReceiveIntervalMs", &service->receive_interval_ms, true},
    };

    for (size_t i = 0; i < COUNT_OF(timings); i++) {
        const struct measure measure = {
            .name = {service->name, timings[i].name},
            .preferred = {timings[i].superseded ? service->name : NULL, "published", "intervalMs"},
            .direction = LOWER_IS_BETTER,
            .flags = FIGURE_OBSERVER,
            .version_1 = COMPARED_STATISTICS,
        };

        figures_add_distribution(figures, &measure, timings[i].values,
                                 (double)timings[i].values->count);
    }
}

/* In Hz. Messages that come at random are as uneven as any that are expected. */
static double rate_resolution(const struct figures *figures, const struct service_summary *service,
                              double messages)
{
    const struct distribution *intervals = &service->published_interval_ms;
    const double unevenness =
        service->expected_hz > 0 ? 0 : fmin(intervals->std / intervals->mean, 1);

    return (MESSAGES_OF_DOUBT + UNEVENNESS_MARGIN * unevenness * sqrt(messages)) / figures->seconds;
}

/* Polls can tell a rate only if they are at least as frequent as the messages. */
static void add_rates(struct figures *figures, const struct service_summary *service,
                      double poll_ms)
{
    const bool polls_keep_up = service->expected_hz > 0 && service->expected_hz * poll_ms < 1050;
    const struct measure seen = {
        .name = {service->name, "observedReceiveRateHz"},
        .preferred = {service->name, "published", "rateHz"},
        .direction = HIGHER_IS_BETTER,
        .resolution = UNEVENNESS_MARGIN * sqrt(service->seen) / figures->seconds / 2,
        .version_1 = PLAIN,
        .presence = PLAIN,
        .leading = polls_keep_up ? PLAIN : 0,
        .flags = polls_keep_up ? FIGURE_RATE : FIGURE_OBSERVER,
    };
    const struct measure published = {
        .name = {service->name, "published", "rateHz"},
        .direction = service->expected_hz == 0 ? DIRECTION_UNKNOWN : HIGHER_IS_BETTER,
        .resolution = rate_resolution(figures, service, service->published),
        .added = PLAIN,
        .leading = PLAIN,
        .flags = FIGURE_RATE,
    };

    figures_add_plain(figures, &seen, service->seen_hz);
    figures_add_plain(figures, &published, service->published_hz);
}

static void add_counts(struct figures *figures, const struct service_summary *service, bool heard)
{
    const char *name = service->name;
    const struct format1_service *fixed = format1_service(name);
    const unsigned invalid = fixed && fixed->never_valid ? 0 : PLAIN;
    const struct {
        struct measure measure;
        double value;
    } counts[] = {
        {{{name, "invalidMessages"},
          {name, "published", "invalidMessages"},
          .direction = LOWER_IS_BETTER,
          .added = invalid,
          .flags = FIGURE_COUNT},
         service->seen_invalid},
        {{{name, "published", "invalidMessages"},
          .direction = LOWER_IS_BETTER,
          .added = invalid,
          .flags = FIGURE_COUNT},
         service->published_invalid},
        {{{name, "published", "invalidPercent"},
          .direction = LOWER_IS_BETTER,
          .resolution = 100 * MESSAGES_OF_DOUBT / fmax(service->published, 1),
          .added = invalid,
          .supporting = invalid},
         100 * service->published_invalid / service->published},
        {{{name, "published", "messages"}, .flags = FIGURE_COUNT}, service->published},
    };

    for (size_t i = 0; i < COUNT_OF(counts); i++)
        figures_add_plain(figures, &counts[i].measure, heard ? counts[i].value : NAN);
}

void figures_add_service(struct figures *figures, const struct capture_summary *summary,
                         const struct service_summary *service)
{
    const struct distribution *intervals = &service->published_interval_ms;
    const struct measure published = {
        .name = {service->name, "published", "intervalMs"},
        .direction = LOWER_IS_BETTER,
        .resolution = INTERVAL_RESOLUTION * intervals->p50,
        .added = COMPARED_STATISTICS,
        .supporting = service->expected_hz == 0 ? 0 : ONLY(STD),
    };
    const struct measure as_latency = {
        .name = {service->name, "interval"},
        .preferred = {service->name, "published", "intervalMs"},
        .unit = "ms",
        .direction = LOWER_IS_BETTER,
        .flags = FIGURE_ALIAS,
    };

    add_rates(figures, service, summary->poll_interval_ms.p50);
    add_counts(figures, service, summary->message_status != SOURCE_UNAVAILABLE);
    add_seen_timings(figures, service);
    figures_add_distribution(figures, &published, intervals, published_samples(service, intervals));
    figures_add_distribution(figures, &as_latency, intervals,
                             published_samples(service, intervals));
    for (size_t i = 0; i < service->metrics.count; i++)
        (service->metrics.items[i].is_field ? add_field : add_metric)(figures, service,
                                                                      &service->metrics.items[i]);
}
