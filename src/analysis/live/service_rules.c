/* Findings about services: their health, their readers, and the chains. */
#include "analysis/live/rules.h"
#include "analysis/live/service_health.h"

#define SLOTS_FULL_SHARE 0.9
#define BACKLOG_LIMIT_PERCENT 50
#define READER_CONFIRMATION (1500 * MILLISECOND)

#define LATENCY_LIMIT_MS 1000
#define LATENCY_CONFIRMATION (500 * MILLISECOND)

static void check_slots(const struct service *service, struct findings *findings)
{
    const int free_slots = service->slots - service->slots_used;
    struct claim claim = {FINDING_SLOTS, subject_of_service(service)};

    if (service->slots_used <= 1 ||
        (free_slots > 1 && service->slots_used < SLOTS_FULL_SHARE * service->slots))
        return;
    claim.subject.pid = 0;
    findings_claim(findings, &claim,
                   "%s has handed out %d of its %d reader slots; one reader too many evicts them "
                   "all",
                   service->name, service->slots_used, service->slots);
}

static void check_subscriber(const struct service *service, const struct port *port,
                             struct findings *findings)
{
    const double percent = 100 * port->backlog / service->link->capacity;
    const char *name = port->node->name;
    const struct claim claim = {FINDING_SLOW, subject_of_node(service->bus->pipeline, port->node),
                                .confirm = READER_CONFIRMATION,
                                .severity = port->overrun ? 100 : percent, .is_own = true};

    if (port->overrun)
        findings_claim(findings, &claim, "%s has fallen behind on %s and has lost messages", name,
                       service->name);
    else if (percent >= BACKLOG_LIMIT_PERCENT)
        findings_claim(findings, &claim, "%s is falling behind on %s: %.0f%% of the ring is unread",
                       name, service->name, percent);
}

static void check_readers(const struct model *model, const struct service *service,
                          struct findings *findings)
{
    const bool is_flowing = service->unbroken && model->now - service->quiet_since < model->window;

    if (service->bus->parked)
        return;
    check_slots(service, findings);
    for (size_t i = 0; is_flowing && i < service->link->readers.count; i++)
        check_subscriber(service, &service->link->readers.items[i], findings);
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

        for (size_t j = 0; pipeline->bus && j < pipeline->bus->services.count; j++) {
            const struct service *service = pipeline->bus->services.items[j];

            if (service->present) {
                service_check_health(model, service, findings);
                check_readers(model, service, findings);
            }
        }
        for (size_t j = 0; j < pipeline->chains.count; j++)
            check_chain(model, pipeline, pipeline->chains.items[j], findings);
    }
}
