/* Findings about services: their faults and which came first, their readers, and the chain. */
#include "analysis/live/rules.h"
#include "analysis/live/service_health.h"

/* How soon after an input fails a service must fail too, to be taken for its victim. */
#define LATE_REACH (500 * MILLISECOND)
#define INVALID_REACH SECOND /* beyond the time that it takes to notice a silence */

#define SLOTS_FULL_SHARE 0.9
#define BACKLOG_LIMIT_PERCENT 50
#define READER_CONFIRMATION (1500 * MILLISECOND)

#define LATENCY_LIMIT_MS 1000
#define LATENCY_CONFIRMATION (500 * MILLISECOND)

static bool is_late(const struct fault *fault)
{
    return fault->kind == FINDING_SILENT || fault->kind == FINDING_SLOW;
}

static bool is_input_of(const struct service *input, const struct service *output)
{
    for (size_t i = 0; i < input->subscribers.count; i++)
        if (output->publisher_pid > 0 && input->subscribers.items[i].pid == output->publisher_pid)
            return true;
    return false;
}

static bool is_upstream(const struct fault *fault, const struct fault *other)
{
    return is_input_of(fault->service, other->service) &&
           !is_input_of(other->service, fault->service);
}

static bool could_cause(const struct model *model, const struct fault *cause,
                        const struct fault *victim)
{
    const nanos lead = victim->since - cause->since;
    const nanos noticing = service_silence_limit(model, cause->service);

    /* Onsets are estimates, so between two that lie close it counts for more who reads whom. */
    if (is_late(cause) && is_late(victim) && llabs(lead) <= LATE_REACH &&
        (is_upstream(cause, victim) || is_upstream(victim, cause)))
        return is_upstream(cause, victim);
    if (cause->service == victim->service || lead < 0 || (lead == 0 && cause > victim))
        return false;
    if (victim->kind == FINDING_INVALID)
        return (is_late(cause) || cause->kind == FINDING_INVALID) &&
               lead - INVALID_REACH <= (is_late(cause) && noticing != NEVER ? noticing : 0);
    if (victim->kind == FINDING_DROPPING)
        return (is_late(cause) || cause->kind == FINDING_DROPPING) && lead <= LATE_REACH;
    return is_late(victim) && is_late(cause) && lead <= LATE_REACH;
}

/* A finding keeps the start that it was first given, and so must its place in the order. */
static void keep_onsets(const struct model *model, fault_list *faults)
{
    for (size_t i = 0; i < faults->count; i++) {
        struct fault *fault = &faults->items[i];
        const struct finding *finding = findings_find(&model->findings, fault->kind,
                                                      model->services.source, fault->service->name);

        if (finding)
            fault->since = finding->since;
    }
}

static const struct fault *first_cause(const struct fault *fault)
{
    while (fault->cause)
        fault = fault->cause;
    return fault;
}

static bool descends_from(const struct fault *fault, const struct fault *ancestor)
{
    while (fault && fault != ancestor)
        fault = fault->cause;
    return fault != NULL;
}

static void find_causes(const struct model *model, fault_list *faults)
{
    for (size_t i = 0; i < faults->count; i++) {
        struct fault *victim = &faults->items[i];

        for (size_t j = 0; j < faults->count; j++) {
            const struct fault *cause = &faults->items[j];

            if ((!victim->cause || cause->since < victim->cause->since) &&
                could_cause(model, cause, victim) && !descends_from(cause, victim))
                victim->cause = cause;
        }
    }
}

static void claim_fault(const struct model *model, const struct fault *fault,
                        struct findings *findings)
{
    const bool is_of_machine = fault->kind == FINDING_THERMAL || fault->kind == FINDING_MEMORY;
    const struct fault *first = first_cause(fault);

    findings_claim(findings,
                   &(struct claim){
                       .kind = fault->kind,
                       .subject = fault->service->name,
                       .source = model->services.source,
                       .pid = is_of_machine ? 0 : fault->service->publisher_pid,
                       .since = fault->since,
                       .severity = fault->severity,
                       .cause = first->service != fault->service ? first->service->name : NULL,
                   },
                   "%s", fault->text);
}

static void check_slots(const struct model *model, const struct service *service,
                        struct findings *findings)
{
    const int free_slots = service->slots - service->slots_used;

    if (service->slots_used <= 1 ||
        (free_slots > 1 && service->slots_used < SLOTS_FULL_SHARE * service->slots))
        return;
    findings_claim(findings,
                   &(struct claim){FINDING_SLOTS, service->name, .source = model->services.source},
                   "%s has handed out %d of its %d reader slots; one reader too many evicts them "
                   "all",
                   service->name, service->slots_used, service->slots);
}

static void check_subscriber(const struct model *model, const struct service *service,
                             const struct subscriber *subscriber, struct findings *findings)
{
    if (!subscriber->overrun && subscriber->backlog_percent < BACKLOG_LIMIT_PERCENT)
        return;

    const struct process *process = process_find(model, subscriber->pid);
    if (!process || !process->row.name)
        return;

    const char *name = process->row.name;
    const struct claim claim = {FINDING_SLOW, name, model->services.source, subscriber->pid,
                                .confirm = READER_CONFIRMATION};
    if (subscriber->overrun)
        findings_claim(findings, &claim, "%s has fallen behind on %s and has lost messages", name,
                       service->name);
    else
        findings_claim(findings, &claim, "%s is falling behind on %s: %.0f%% of the ring is unread",
                       name, service->name, subscriber->backlog_percent);
}

static void check_readers(const struct model *model, const struct service *service,
                          struct findings *findings)
{
    const bool is_flowing = service->unbroken && model->now - service->heard < model->window;

    if (model->services.parked)
        return;
    check_slots(model, service, findings);
    for (size_t i = 0; is_flowing && i < service->subscribers.count; i++)
        check_subscriber(model, service, &service->subscribers.items[i], findings);
}

static void check_chain(const struct model *model, struct findings *findings)
{
    const struct chain *chain = &model->chain;
    const struct chain_means means = chain_means(chain, model->now);
    const struct hop *hop = &chain->hops[means.longest_hop];

    if (!(means.end_to_end_ms > LATENCY_LIMIT_MS))
        return;
    findings_claim(findings,
                   &(struct claim){
                       .kind = FINDING_HIGH_LATENCY,
                       .subject = chain->total_name,
                       .source = model->services.source,
                       .pid = hop->service ? hop->service->publisher_pid : 0,
                       .since = model->now - from_seconds(means.end_to_end_ms / 1000),
                       .confirm = LATENCY_CONFIRMATION,
                   },
                   "%s, from end to end, is %.0f ms, of which %s takes %.0f ms", chain->total_name,
                   means.end_to_end_ms, hop->name, means.hop_ms[means.longest_hop]);
}

void service_rules(const struct model *model, struct findings *findings)
{
    fault_list faults = {0};

    for (size_t i = 0; i < model->services.all.count; i++) {
        const struct service *service = model->services.all.items[i];

        if (service->present) {
            service_check_health(model, service, &faults);
            check_readers(model, service, findings);
        }
    }
    keep_onsets(model, &faults);
    find_causes(model, &faults);
    for (size_t i = 0; i < faults.count; i++)
        claim_fault(model, &faults.items[i], findings);
    array_free(&faults);
    check_chain(model, findings);
}
