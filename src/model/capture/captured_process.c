#include "model/capture/captured_process.h"

#include "model/system/activity.h"

void captured_init(struct captured_processes *captured)
{
    *captured =
        (struct captured_processes){.rounds = RING_OF(struct target_round, SERIES_POLL_LIMIT)};
}

struct captured_process *captured_find(const struct captured_processes *captured, int pid,
                                       uint64_t start_ticks)
{
    for (size_t i = 0; i < captured->seen.count; i++) {
        struct captured_process *process = captured->seen.items[i];

        if (process->pid == pid && process->start_ticks == start_ticks)
            return process;
    }
    return NULL;
}

struct captured_process *captured_add(struct captured_processes *captured, int pid,
                                      uint64_t start_ticks, const char *requested_name,
                                      const char *comm)
{
    if (captured->seen.count >= CAPTURED_PROCESS_LIMIT)
        return NULL;
    struct captured_process *process = xmalloc(sizeof *process);

    *process = (struct captured_process){
        .pid = pid,
        .start_ticks = start_ticks,
        .requested_name = xstrdup(requested_name),
        .comm = xstrdup(comm),
        .samples = RING_OF(struct captured_sample, SERIES_POLL_LIMIT),
    };
    *array_push(&captured->seen) = process;
    return process;
}

void captured_add_sample(struct captured_process *process, struct captured_sample sample)
{
    *(struct captured_sample *)timed_ring_push(&process->samples, sample.time) = sample;
}

void captured_add_round(struct captured_processes *captured, const struct target_round *round)
{
    *(struct target_round *)timed_ring_push(&captured->rounds, round->time) = *round;
}

static void free_process(struct captured_process *process)
{
    ring_free(&process->samples);
    family_free(&process->family);
    free(process->requested_name);
    free(process->comm);
    free(process);
}

void captured_forget(struct captured_processes *captured, nanos now)
{
    size_t kept = 0;

    for (size_t i = 0; i < captured->seen.count; i++) {
        struct captured_process *process = captured->seen.items[i];
        const struct captured_sample *last = ring_newest(&process->samples);

        if (last && now - last->time > SERIES_KEPT_FOR)
            free_process(process);
        else
            captured->seen.items[kept++] = process;
    }
    captured->seen.count = kept;
}

void captured_free(struct captured_processes *captured)
{
    for (size_t i = 0; i < captured->seen.count; i++)
        free_process(captured->seen.items[i]);
    for (size_t i = 0; i < captured->departed.count; i++)
        activity_free(captured->departed.items[i]);
    array_free(&captured->seen);
    array_free(&captured->departed);
    ring_free(&captured->rounds);
}
