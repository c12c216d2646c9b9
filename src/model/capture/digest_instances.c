#include "model/capture/digest.h"

static void sum_rounds(struct sampling_digest *sum, const struct ring *rounds, struct period period)
{
    const struct index_range range = timed_ring_range(rounds, period);

    for (size_t i = range.first; i < range.end; i++) {
        const struct target_round *round = ring_at(rounds, i);

        sum->requested += round->requested;
        sum->skipped_targets += round->skipped_targets;
        sum->skipped_instances += round->skipped_instances;
        sum->pid_reuses += round->pid_reuses;
        for (size_t reason = 0; reason < MISSING_REASON_COUNT; reason++)
            sum->read_errors[reason] += round->read_errors[reason];
    }
}

static void add_instance(struct digest *digest, const struct instance *instance,
                         struct period period)
{
    const struct index_range range = timed_ring_range(&instance->samples, period);
    struct instance_digest row = {.pid = instance->pid, .start_ticks = instance->start_ticks};
    struct tally ticks = {0}, clock = {0}, rss = {0};

    for (size_t i = range.first; i < range.end; i++) {
        const struct instance_sample *sample = ring_at(&instance->samples, i);

        if (isfinite(sample->rss_mib)) { /* otherwise it stands for a read that failed */
            row.first_seen = rss.values.count == 0 ? sample->time : row.first_seen;
            row.last_seen = sample->time;
        }
        tally_add(&ticks, sample->tick_percent);
        tally_add(&clock, sample->clock_percent);
        tally_add(&rss, sample->rss_mib);
    }
    row.tick_percent = tally_finish(&ticks);
    row.clock_percent = tally_finish(&clock);
    row.rss_mib = tally_finish(&rss);
    if (row.rss_mib.count == 0)
        return;
    row.comm = arena_strdup(&digest->arena, instance->comm);
    row.requested_name = arena_strdup(&digest->arena, instance->requested_name);
    *arena_push(&digest->arena, &digest->instances) = row;
}

static void add_instances(struct digest *digest, const struct instances *instances,
                          struct period period)
{
    sum_rounds(&digest->sampling, &instances->rounds, period);
    for (size_t i = 0; i < instances->seen.count; i++)
        add_instance(digest, instances->seen.items[i], period);
}

void digest_instances(struct digest *digest, const struct model *model, struct period period)
{
    struct instances busiest;

    digest->sampling.ticks_per_second = model->instances.ticks_per_second;
    digest->sampling.page_bytes = model->instances.page_bytes;
    add_instances(digest, &model->instances, period);
    if (digest->sampling.requested > 0 || digest->instances.count > 0)
        return;

    instances_init(&busiest);
    instances_of_busiest(model, period, &busiest);
    add_instances(digest, &busiest, period);
    instances_free(&busiest);
    digest->sampling.busiest = true;
}
