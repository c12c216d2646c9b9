#include "source/threads/intake.h"

#include "base/text.h"

/* Less than this is within the error of the kernel's total. */
#define LEAST_HIDDEN_WAIT (300 * MICROSECOND)

static const enum phase phases[] = {
    [SCHED_RUNS] = PHASE_RUNNING,  [SCHED_PREEMPTED] = PHASE_QUEUED,
    [SCHED_WAITS] = PHASE_WAITING, [SCHED_WAITS_FOR_DISK] = PHASE_DISK,
    [SCHED_STOPS] = PHASE_STOPPED, [SCHED_WOKEN] = PHASE_QUEUED,
};

void intake_gap(struct thread_log *log)
{
    const struct spell *newest = ring_newest(&log->spells);

    if (newest && newest->phase != PHASE_UNSEEN)
        thread_log_begin(log, newest->start, PHASE_UNSEEN, -1);
}

static void note_stranger(struct thread_logs *threads, int tid, const struct sched_record *record)
{
    struct stranger *stranger = tid > 0 && !thread_log_find(threads, tid)
                                    ? stranger_note(threads, tid, record->time)
                                    : NULL;

    if (!stranger || tid != record->other)
        return;
    stranger->pid = record->other_pid;
    if (record->other_name[0])
        text_copy(stranger->name, sizeof stranger->name, record->other_name);
}

static nanos last_run(const struct thread_log *log)
{
    const size_t count = log->spells.count;

    return count > 1 && spell_at(log, count - 2)->phase == PHASE_RUNNING
               ? spell_length(log, count - 2)
               : 0;
}

/* Now and then the kernel leaves a record out, and a thread leaves a core that it never got. */
static void make_up_for_missing_run(struct thread_log *log, const struct sched_record *record)
{
    const struct spell *newest = ring_newest(&log->spells);

    if (newest->phase == PHASE_QUEUED)
        thread_log_begin(log, newest->start, PHASE_RUNNING, record->core);
    else if (newest->phase != PHASE_RUNNING)
        thread_log_begin(log, record->time - last_run(log), PHASE_RUNNING, record->core);
}

static void take_tracepoint(struct thread_logs *threads, const struct core_history *cores,
                            struct thread_log *log, const struct sched_record *record)
{
    struct spell *newest = ring_newest(&log->spells);
    const enum phase before = newest ? newest->phase : PHASE_UNSEEN;

    /* A wake can overtake the switch that it undoes, and then the thread never really waits. */
    if (record->change == SCHED_WOKEN && (before == PHASE_RUNNING || before == PHASE_QUEUED))
        return;
    if (record->change == SCHED_WOKEN && before != PHASE_UNSEEN) {
        newest->other = record->other;
        note_stranger(threads, newest->other, record);
    }
    if (record->change != SCHED_WOKEN && record->change != SCHED_RUNS && before != PHASE_UNSEEN)
        make_up_for_missing_run(log, record);
    if (record->change == SCHED_RUNS && before == PHASE_QUEUED) {
        const int tenant =
            core_history_tenant(cores, record->core, (struct period){newest->start, record->time});

        newest->core = (int16_t)record->core;
        newest->other = tenant == 0 ? IDLE_THREAD : tenant;
        note_stranger(threads, newest->other, record);
    }
    thread_log_begin(log, record->time, phases[record->change], record->core);
}

void intake_tracepoints(struct thread_logs *threads, struct core_history *cores,
                        const sched_records *records)
{
    for (size_t i = 0; i < records->count; i++) {
        struct thread_log *log = thread_log_find(threads, records->items[i].tid);

        core_history_note(cores, &records->items[i]);
        if (log && log->vantage == VANTAGE_WAKES && records->items[i].time >= log->traced_until)
            take_tracepoint(threads, cores, log, &records->items[i]);
    }
}

static int longest_first(const void *left, const void *right)
{
    const nanos a = *(const nanos *)left, b = *(const nanos *)right;

    return (a < b) - (a > b);
}

/* The length down to which the longest waits must be cut to give up that much time between them. */
static nanos level_after_cutting(nanos *waits, size_t count, nanos cut)
{
    nanos sum = 0;

    qsort(waits, count, sizeof *waits, longest_first);
    for (size_t i = 0; i < count; i++) {
        sum += waits[i];

        const nanos level = (sum - cut) / (nanos)(i + 1);
        if (i + 1 == count || level >= waits[i + 1])
            return nanos_max(level, 0);
    }
    return NEVER;
}

/* How long a wait can be before the rest of it was really spent in the queue. */
static nanos longest_true_wait(const struct thread_log *log, const sched_records *records,
                               nanos queued, nanos *latency)
{
    const struct spell *newest = ring_newest(&log->spells);
    struct spell last = newest ? *newest : (struct spell){.phase = PHASE_UNSEEN};
    ARRAY(nanos) waits = {0};
    nanos level = NEVER;

    for (const struct sched_record *record = records->items;
         record < records->items + records->count; record++) {
        if (last.phase == PHASE_QUEUED)
            queued -= record->time - last.start;
        else if (last.phase == PHASE_WAITING)
            *array_push(&waits) = record->time - last.start;
        else if (last.phase == PHASE_UNSEEN)
            queued = 0; /* it may have been queued before the records begin */
        last = (struct spell){record->time, .phase = (uint8_t)phases[record->change]};
    }
    if (waits.count > 0 && queued > 0) {
        const nanos each = queued / (nanos)waits.count;
        const nanos unusual = queued - *latency * (nanos)waits.count;

        if (unusual >= LEAST_HIDDEN_WAIT)
            level = level_after_cutting(waits.items, waits.count, unusual);
        /* It falls at once and rises slowly, so that it stays that of the quiet moments. */
        *latency = nanos_min(each, *latency + *latency / 8 + 10 * MICROSECOND);
    }
    array_free(&waits);
    return level;
}

void intake_switches(struct thread_log *log, const sched_records *records, nanos queued,
                     nanos *latency)
{
    const nanos level = records->count ? longest_true_wait(log, records, queued, latency) : NEVER;

    for (size_t i = 0; i < records->count; i++) {
        const struct sched_record *record = &records->items[i];
        const struct spell *newest = ring_newest(&log->spells);

        if (record->time < log->traced_until)
            continue;
        if (newest && newest->phase == PHASE_WAITING && record->time - newest->start > level)
            thread_log_begin(log, newest->start + level, PHASE_QUEUED, log->core);
        thread_log_begin(log, record->time, phases[record->change], log->core);
    }
}
