#include "source/threads/core_history.h"

enum {
    SIGHTING_LIMIT = 128, /* of one core */
    CORE_LIMIT = 8192,
};

struct sighting {
    nanos time;
    int before, after;
};

struct tenancies {
    struct tenancy {
        int tid;
        nanos time;
    } items[2 * SIGHTING_LIMIT];
    size_t count, longest;
};

void core_history_note(struct core_history *history, const struct sched_record *record)
{
    if ((record->change != SCHED_RUNS && record->change != SCHED_WOKEN) || record->core < 0 ||
        record->core >= CORE_LIMIT)
        return;
    while (history->cores.count <= (size_t)record->core)
        *array_push(&history->cores) = RING_OF(struct sighting, SIGHTING_LIMIT);
    *(struct sighting *)ring_push(&history->cores.items[record->core]) =
        (struct sighting){record->time, record->on_core,
                          record->change == SCHED_RUNS ? record->tid : record->on_core};
}

static void credit(struct tenancies *tenancies, int tid, nanos time)
{
    size_t i = 0;

    while (i < tenancies->count && tenancies->items[i].tid != tid)
        i++;
    if (i == tenancies->count)
        tenancies->items[tenancies->count++] = (struct tenancy){tid};
    tenancies->items[i].time += time;
    if (tenancies->items[i].time > tenancies->items[tenancies->longest].time)
        tenancies->longest = i;
}

int core_history_tenant(const struct core_history *history, int core, struct period period)
{
    struct tenancies tenancies;

    if ((size_t)core >= history->cores.count)
        return SCHED_OTHER_UNKNOWN;

    const struct ring *sightings = &history->cores.items[core];
    tenancies.count = tenancies.longest = 0;
    for (size_t i = ring_first_after(sightings, period.from); i < sightings->count; i++) {
        const struct sighting *to = ring_at(sightings, i), *from = ring_at(sightings, i - (i > 0));
        /* One that was seen to have the core within the period is likelier than the last. */
        const bool is_seen = i > 0 && from->time >= period.from && from->after != 0;
        const nanos time = to->time - (i > 0 ? nanos_max(from->time, period.from) : period.from);

        credit(&tenancies, is_seen ? from->after : to->before, time - time / 3);
        credit(&tenancies, to->before, time / 3);
    }
    return tenancies.count ? tenancies.items[tenancies.longest].tid : SCHED_OTHER_UNKNOWN;
}

void core_history_free(struct core_history *history)
{
    for (size_t i = 0; i < history->cores.count; i++)
        ring_free(&history->cores.items[i]);
    array_free(&history->cores);
}
