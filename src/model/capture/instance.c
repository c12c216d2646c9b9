#include "model/capture/instance.h"

#include "model/system/activity.h"

void instances_init(struct instances *instances)
{
    *instances = (struct instances){.rounds = RING_OF(struct target_round, SERIES_POLL_LIMIT)};
}

struct instance *instance_find(const struct instances *instances, int pid, uint64_t start_ticks)
{
    for (size_t i = 0; i < instances->seen.count; i++) {
        struct instance *instance = instances->seen.items[i];

        if (instance->pid == pid && instance->start_ticks == start_ticks)
            return instance;
    }
    return NULL;
}

struct instance *instance_add(struct instances *instances, int pid, uint64_t start_ticks,
                              const char *requested_name, const char *comm)
{
    if (instances->seen.count >= INSTANCE_LIMIT)
        return NULL;
    struct instance *instance = xmalloc(sizeof *instance);

    *instance = (struct instance){
        .pid = pid,
        .start_ticks = start_ticks,
        .requested_name = xstrdup(requested_name),
        .comm = xstrdup(comm),
        .samples = RING_OF(struct instance_sample, SERIES_POLL_LIMIT),
    };
    *array_push(&instances->seen) = instance;
    return instance;
}

void instance_add_sample(struct instance *instance, struct instance_sample sample)
{
    *(struct instance_sample *)timed_ring_push(&instance->samples, sample.time) = sample;
}

void instances_add_round(struct instances *instances, const struct target_round *round)
{
    *(struct target_round *)timed_ring_push(&instances->rounds, round->time) = *round;
}

static void free_instance(struct instance *instance)
{
    ring_free(&instance->samples);
    free(instance->requested_name);
    free(instance->comm);
    free(instance);
}

void instances_forget(struct instances *instances, nanos now)
{
    size_t kept = 0;

    for (size_t i = 0; i < instances->seen.count; i++) {
        struct instance *instance = instances->seen.items[i];
        const struct instance_sample *last = ring_newest(&instance->samples);

        if (last && now - last->time > SERIES_KEPT_FOR)
            free_instance(instance);
        else
            instances->seen.items[kept++] = instance;
    }
    instances->seen.count = kept;
}

void instances_free(struct instances *instances)
{
    for (size_t i = 0; i < instances->seen.count; i++)
        free_instance(instances->seen.items[i]);
    for (size_t i = 0; i < instances->departed.count; i++)
        activity_free(instances->departed.items[i]);
    array_free(&instances->seen);
    array_free(&instances->departed);
    ring_free(&instances->rounds);
}
