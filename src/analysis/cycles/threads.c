#include "analysis/cycles/threads.h"

#include "analysis/cycles/cycles.h"
#include "analysis/cycles/decline.h"
#include "analysis/cycles/habit.h"
#include "analysis/cycles/pacing.h"
#include "analysis/cycles/stalls.h"
#include "model/threads/late_cycle_words.h"

#define EVENT_SPACING (25 * MILLISECOND)
#define EVENT_BURST (1 * SECOND)
/* A turn on a core that takes less does no more than look at a flag or a clock. */
#define LEAST_REAL_WORK (200 * MICROSECOND)
#define SLOWEST_WORKING_PERIOD (45 * MILLISECOND)
#define STEADY_SHARE 0.95

enum {
    LISTED_BY_CYCLES = 1 << 30 /* no source takes this bit off */
};

static bool is_followed(const struct thread_log *log)
{
    return log->rhythm.period > 0 && !log->pool;
}

bool thread_has_deadline(const struct thread_log *log)
{
    const struct thread_habit *habit = &log->habit;

    if (log->expected_hz > 0 || log->is_real_time)
        return true;
    if (log->is_minor || log->pool)
        return false;
    if (is_followed(log))
        return log->rhythm.keeps_time || log->rhythm.usual[DELAY_COMPUTING] >= LEAST_REAL_WORK;
    return habit->turns_per_second > 0 &&
           habit->usual_running >= habit->turns_per_second * to_seconds(LEAST_REAL_WORK);
}

static double thread_rate(const struct thread_log *log, nanos now)
{
    const struct thread_habit *habit = &log->habit;
    const double traced = cycles_rate(log, now);

    if (!isnan(traced) || habit->span == 0)
        return traced;
    /* A thread that waits nowhere but in a sleep has a cycle for each. A busy one may wait unseen.
     */
    if (habit->running + habit->queued + habit->postures[POSTURE_SLEEPING] >= STEADY_SHARE &&
        habit->postures[POSTURE_SLEEPING] >= 0.5)
        return log->rests_per_second;
    return habit->signals_per_second;
}

static struct node *node_of(const struct model *model, const struct thread_log *log)
{
    const struct pipeline *pipeline = log->source ? pipeline_of(model, log->source) : NULL;

    return pipeline && !log->pool ? map_get_text(&pipeline->nodes, log->label) : NULL;
}

static void add_sample(struct node *node, const char *name, nanos time, nanos length)
{
    struct tracker *tracker = node_tracker(node, name);

    if (!tracker->listed)
        tracker_set_unit(tracker, "ms");
    tracker->listed = LISTED_BY_CYCLES;
    tracker_add(tracker, time, to_ms(length));
    tracker->current = to_ms(length);
    tracker->current_at = time;
}

/*
 * A loop that does next to nothing may be a heartbeat, but not if it is quick or has a use. Such a
 * loop may pause by chance or by choice; a wait in mid-work is neither, so a shorter one counts.
 */
static bool minds_a_stall(const struct thread_log *log, const struct late_cycle *cycle)
{
    const enum delay_kind kind = cycle->cause.kind;
    const bool is_in_work =
        cycle->vantage == VANTAGE_SAMPLES
            ? kind == DELAY_LOCK || kind == DELAY_SLEEP
            : kind == DELAY_LOCK && cycle->is_miss && is_stall(cycle->delay, cycle->period);

    return !log->is_minor && !log->pool &&
           (is_in_work || is_long_pause(cycle->delay, cycle->period)) &&
           (log->is_steady || cycle->period <= SLOWEST_WORKING_PERIOD);
}

static void note_late_cycle(struct model *model, struct thread_log *log,
                            const struct late_cycle *cycle)
{
    const struct late_cycle *newest = ring_newest(&log->late_cycles);
    struct strbuf text = {0};

    if (!(thread_has_deadline(log) || minds_a_stall(log, cycle)) ||
        (newest && newest->end > cycle->end))
        return;
    *(struct late_cycle *)timed_ring_push(&log->late_cycles, cycle->end) = *cycle;
    if (cycle->end < log->cycles.quiet_until)
        return;
    log->cycles.quiet_until =
        nanos_max(log->cycles.quiet_until, cycle->end - EVENT_BURST) + EVENT_SPACING;
    late_cycle_add_account(&model->threads, log, cycle, &text);
    event_add(model, EVENT_LATE_CYCLE, cycle->start, log->label, "%s", strbuf_text(&text));
    strbuf_free(&text);
}

static void follow_cycles(struct model *model, struct thread_log *log)
{
    struct cycle cycle;

    while (is_followed(log) && cycles_next(&model->threads, log, &cycle)) {
        struct node *node = node_of(model, log);

        if (node) {
            add_sample(node, "cycle", cycle.end, cycle.end - cycle.start);
            add_sample(node, "period", cycle.next_start, cycle.next_start - cycle.start);
        }
        if (cycle.is_late)
            note_late_cycle(model, log, &cycle.lateness);
    }
}

/* Where the thread was traced, its cycles tell the same and more; so they will, once they are
 * found. */
static bool is_told_by_cycles(const struct thread_log *log, const struct late_cycle *stall)
{
    return log->spells.count > 0 && spell_at(log, 0)->start <= stall->start &&
           spell_at(log, spell_index_at(log, stall->start))->phase != PHASE_UNSEEN &&
           spell_at(log, spell_index_at(log, stall->end))->phase != PHASE_UNSEEN &&
           (is_followed(log) || stall->start - spell_at(log, 0)->start < 2 * SECOND);
}

static void follow_stalls(struct model *model, struct thread_log *log)
{
    struct late_cycle stall;

    while (stalls_next(log, &stall)) {
        if (is_told_by_cycles(log, &stall) || stall.start <= model->last_gap)
            continue;
        stall_guess_holder(&model->threads, log, &stall);
        note_late_cycle(model, log, &stall);
    }
}

/* The rate fades for a while after the waiting has stopped, and that is not remembered. */
static void remember_supply(const struct thread_logs *threads, struct thread_log *log)
{
    if (is_followed(log) && log->rate_hz > 0 && log->habit.postures[POSTURE_SLEEPING] < 0.8 &&
        pacing_dependence(threads, log) >= 0.2)
        log->fed_hz = fmax(log->rate_hz, 0.98 * log->fed_hz);
}

static bool is_alone(const struct thread_logs *threads, const struct thread_log *log)
{
    for (size_t i = 0; i < threads->logs.count; i++)
        if (thread_log_at(threads, i) != log && thread_log_at(threads, i)->pid == log->pid)
            return false;
    return true;
}

/* Its usual work is remembered for some seconds after the last. */
static bool idles_on_timeouts(const struct thread_log *log)
{
    return !is_followed(log) && !log->is_real_time && !(log->expected_hz > 0) &&
           log->habit.running < log->habit.turn_rate * to_seconds(LEAST_REAL_WORK) / 2;
}

/* A timeout that finds nothing to do is no progress, nor is a heartbeat beside threads that hang.
 */
static bool works_steadily(const struct thread_logs *threads, const struct thread_log *log)
{
    const enum posture rest = log->habit.usual_rest;

    if (!(log->habit.turn_rate >= 1 && log->habit.turns_per_second >= 1) &&
        !(is_followed(log) && log->rate_hz * to_seconds(log->rhythm.period) > 0.5))
        return false;
    return (thread_has_deadline(log) && !idles_on_timeouts(log)) ||
           (rest == POSTURE_SLEEPING && is_alone(threads, log)) ||
           ((rest == POSTURE_PEER_WAIT || log->vantage == VANTAGE_WAKES) &&
            pacing_is_waiter(threads, log));
}

void threads_follow(struct model *model)
{
    const struct thread_logs *threads = &model->threads;

    /* A late cycle is explained by the rhythms of other threads too. */
    for (size_t i = 0; i < threads->logs.count; i++) {
        struct thread_log *log = thread_log_at(threads, i);

        if (habit_assess(log, model->now)) {
            log->habit.awaits_items |= pacing_has_waiting_fellow(threads, log);
            remember_supply(threads, log);
            log->is_steady = works_steadily(threads, log);
            log->steady_at = log->is_steady ? model->now : log->steady_at;
            decline_follow(log);
        }
        cycles_review(threads, log);
    }
    for (size_t i = 0; i < threads->logs.count; i++) {
        struct thread_log *log = thread_log_at(threads, i);

        follow_cycles(model, log);
        follow_stalls(model, log);
        log->rate_hz = thread_rate(log, model->now);
    }
}
