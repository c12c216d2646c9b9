/* When nearly every service stops at the same moment, none of them is to blame. */
#include <stdio.h>

#include "analysis/live/rules.h"

/* Slower services can miss a short stall altogether, so they have no vote. */
#define VOTING_HZ 10.0
#define TOGETHER (200 * MILLISECOND) /* two of their periods */
#define BLUR_LIMIT (250 * MILLISECOND)
#define SHORTEST (150 * MILLISECOND)
#define JUST_ENDED (300 * MILLISECOND)

enum {
    FEWEST_SERVICES = 3,
    AGREEING_PERCENT = 80
};

struct vote {
    size_t stalled, unaffected;
    struct period common; /* when all of the stalled were silent */
    int first_publisher;
    bool one_publisher, publisher_died;
};

static bool has_vote(const struct model *model, const struct service *service)
{
    return service->checks == CHECK_STEADY && service->expected_hz >= VOTING_HZ &&
           service_stride(service) > 0 && service_blur(model, service) <= BLUR_LIMIT &&
           service->messages.count > 0;
}

static nanos latest_onset(const struct model *model, const struct bus *bus)
{
    nanos onset = LONG_AGO;

    for (size_t i = 0; i < bus->services.count; i++) {
        const struct service *service = bus->services.items[i];
        const struct period gap = service->last_gap;

        if (has_vote(model, service) && gap.to > model->now - JUST_ENDED && gap.to > 0 &&
            gap.from > onset)
            onset = gap.from;
    }
    return onset;
}

static void count_stalled(const struct model *model, const struct service *service,
                          struct vote *vote)
{
    const int publisher = service_publisher_pid(service);

    if (vote->stalled++ == 0)
        vote->first_publisher = publisher;
    vote->one_publisher &= publisher > 0 && publisher == vote->first_publisher;
    vote->publisher_died |= publisher > 0 && !process_find(model, publisher);
    vote->common.to = nanos_min(vote->common.to, service->last_gap.to);
}

static struct vote take_vote(const struct model *model, const struct bus *bus, nanos onset)
{
    struct vote vote = {.common = {onset, model->now}, .one_publisher = true};

    for (size_t i = 0; i < bus->services.count; i++) {
        const struct service *service = bus->services.items[i];
        const struct message *newest = ring_newest(&service->messages);
        const nanos earliest = onset - TOGETHER - service_blur(model, service);

        if (!has_vote(model, service))
            continue;
        if (service->last_gap.from >= earliest && service->last_gap.to > onset)
            count_stalled(model, service, &vote);
        else if (newest->received > earliest) /* otherwise it had stopped before */
            vote.unaffected++;
    }
    return vote;
}

/* A machine that is stalled holds pipetop up too; stopped processes do not. */
static double own_delay_ms(const struct model *model, nanos since)
{
    return model_worst_delay_ms(model, (struct period){since, model->now});
}

static void describe_cores(const struct model *model, char *out, size_t size)
{
    const struct system_row *system = &model->machine.row;
    const struct core_row *irq = NULL, *steal = NULL;

    for (size_t i = 0; i < system->cores.count; i++) {
        const struct core_row *core = &system->cores.items[i];

        if (core->irq_percent > (irq ? irq->irq_percent : -1))
            irq = core;
        if (core->steal_percent > (steal ? steal->steal_percent : -1))
            steal = core;
    }
    out[0] = '\0';
    if (irq && steal)
        snprintf(out, size, "; IRQ up to %.0f%% (core %d), steal %.0f%% (core %d)",
                 irq->irq_percent, irq->id, steal->steal_percent, steal->id);
}

static void check_bus(const struct model *model, const struct bus *bus, struct findings *findings)
{
    const nanos onset = latest_onset(model, bus);
    char span[TIME_TEXT_SIZE], cores[96], delay[48] = "";

    if (onset == LONG_AGO)
        return;

    const struct vote vote = take_vote(model, bus, onset);
    const size_t voters = vote.stalled + vote.unaffected;
    const nanos length = vote.common.to - vote.common.from;
    if (vote.stalled < FEWEST_SERVICES || vote.stalled * 100 < voters * AGREEING_PERCENT ||
        length < SHORTEST || vote.one_publisher || vote.publisher_died)
        return;

    describe_cores(model, cores, sizeof cores);
    if (source_state_find(model, SOURCE_BUS))
        snprintf(delay, sizeof delay, "; pipetop woke %.0f ms late", own_delay_ms(model, onset));
    findings_claim(findings,
                   &(struct claim){FINDING_SYSTEM_STALL, subject_named("machine"), .since = onset},
                   "the machine stalled: %zu of %zu services stopped together for %s%s%s",
                   vote.stalled, voters, time_format_span(span, length), delay, cores);
}

void stall_rule(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->buses.count; i++)
        check_bus(model, model->buses.items[i], findings);
}
