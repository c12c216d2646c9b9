#include "analysis/capture/figure_measure.h"

#include "base/text.h"
#include "model/capture/format1.h"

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
    const struct measure seen = {
        .name = {service->name, metric->name},
        .preferred = {service->name, "published", metric->name},
        .direction = LOWER_IS_BETTER,
        .version_1 = COMPARED_STATISTICS,
        .summary = summary,
        .headline = summary,
    };
    const struct measure published = {
        .name = {service->name, "published", metric->name},
        .direction = LOWER_IS_BETTER,
        .added = COMPARED_STATISTICS,
        .headline = summary,
    };

    if (metric->in_version_1)
        figures_add_distribution(figures, &seen, &metric->seen, (double)metric->seen.count);
    figures_add_distribution(figures, &published, &metric->published,
                             published_samples(service, &metric->published));
}

/* Where in its cycle a poll meets a publisher is chance, so these can be out by a whole poll. */
static void add_seen_timings(struct figures *figures, const struct service_summary *service,
                             double poll_ms)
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
            .step = poll_ms,
            .version_1 = COMPARED_STATISTICS,
        };

        figures_add_distribution(figures, &measure, timings[i].values,
                                 (double)timings[i].values->count);
    }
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
        {{{name, "observedReceiveRateHz"},
          {name, "published", "rateHz"},
          .direction = HIGHER_IS_BETTER,
          .version_1 = PLAIN,
          .presence = PLAIN},
         service->seen_hz},
        {{{name, "invalidMessages"},
          {name, "published", "invalidMessages"},
          .direction = LOWER_IS_BETTER,
          .added = invalid},
         heard ? service->seen_invalid : NAN},
        {{{name, "published", "rateHz"}, .direction = HIGHER_IS_BETTER, .added = PLAIN},
         service->published_hz},
        {{{name, "published", "invalidMessages"}, .direction = LOWER_IS_BETTER, .added = invalid},
         heard ? service->published_invalid : NAN},
        {{{name, "published", "messages"}}, heard ? service->published : NAN},
    };

    for (size_t i = 0; i < COUNT_OF(counts); i++)
        figures_add_plain(figures, &counts[i].measure, counts[i].value);
}

void figures_add_service(struct figures *figures, const struct capture_summary *summary,
                         const struct service_summary *service)
{
    const struct distribution *intervals = &service->published_interval_ms;
    const struct measure published = {
        .name = {service->name, "published", "intervalMs"},
        .direction = LOWER_IS_BETTER,
        .added = COMPARED_STATISTICS,
    };
    const struct measure as_latency = {
        .name = {service->name, "interval"},
        .preferred = {service->name, "published", "intervalMs"},
        .unit = "ms",
        .direction = LOWER_IS_BETTER,
        .alias = true,
    };

    add_counts(figures, service, summary->message_status != SOURCE_UNAVAILABLE);
    add_seen_timings(figures, service, summary->poll_interval_ms.p50);
    figures_add_distribution(figures, &published, intervals, published_samples(service, intervals));
    figures_add_distribution(figures, &as_latency, intervals,
                             published_samples(service, intervals));
    for (size_t i = 0; i < service->metrics.count; i++)
        add_metric(figures, service, &service->metrics.items[i]);
}
