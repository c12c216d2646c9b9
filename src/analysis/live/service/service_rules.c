/* Findings about services: their health, their readers, and the chains. */
#include "analysis/live/rules.h"
#include "analysis/live/service/service_check.h"

#define LATENCY_LIMIT_MS 1000
#define LATENCY_CONFIRMATION (500 * MILLISECOND)

static void check_service(const struct model *model, const struct service *service,
                          struct findings *findings)
{
    const struct check check = {model, service, service_expected_hz(model, service),
                                service_seen_hz(model, service), findings};

    service_check_flow(&check);
    service_check_reports(&check);
    service_check_readers(&check);
}

static void check_chain(const struct model *model, const struct pipeline *pipeline,
                        const struct chain *chain, struct findings *findings)
{
    const struct chain_means means = chain_means(chain, model->now);
    const struct hop *hop = &chain->hops[means.longest_hop];

    if (!(means.end_to_end_ms > LATENCY_LIMIT_MS))
        return;
    const struct subject place =
        hop->service ? subject_of_service(hop->service) : (struct subject){0};

    findings_claim(findings,
                   &(struct claim){
                       .kind = FINDING_HIGH_LATENCY,
                       .subject = {SUBJECT_OTHER, chain->total_name, pipeline->source, place.pid},
                       .at = place,
                       .since = model->now - from_seconds(means.end_to_end_ms / 1000),
                       .confirm = LATENCY_CONFIRMATION,
                       .severity = means.end_to_end_ms,
                   },
                   "%s, from end to end, is %.0f ms, of which %s takes %.0f ms", chain->total_name,
                   means.end_to_end_ms, hop->name, means.hop_ms[means.longest_hop]);
}

void service_rules(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->pipelines.count; i++) {
        const struct pipeline *pipeline = model->pipelines.items[i];
        const struct bus *bus = pipeline->bus;

        for (size_t j = 0; bus && j < bus->services.count; j++)
            if (bus->services.items[j]->present)
                check_service(model, bus->services.items[j], findings);
        for (size_t j = 0; !(bus && bus->starting) && j < pipeline->chains.count; j++)
            check_chain(model, pipeline, pipeline->chains.items[j], findings);
    }
}
