#include "analysis/cycles/cycles.h"

#include <math.h>

#include "analysis/cycles/lateness.h"
#include "analysis/cycles/pacing.h"
#include "analysis/cycles/rhythm.h"
#include "analysis/cycles/waits.h"

/* The rhythm is sought at the first of these, and ever less often while that changes nothing. */
#define SEEK_SOONEST (500 * MILLISECOND)
#define SEEK_LATEST (8 * SECOND)
#define LONGEST_GLANCE_WAIT (400 * MILLISECOND)
#define RATE_FADES_IN (2 * SECOND)
/* It outlasts the pause between two bursts of tracing. */
#define RATE_HOLDS_FOR (11 * SECOND)
/* Work that makes up for missed cycles can be this much dearer than usual. */
#define CATCH_UP_MARGIN 1.25
#define MUCH_SHORTER 8 /* times, for a wait not to be mistaken for a rest */

void cycles_review(const struct thread_logs *threads, struct thread_log *log)
{
    struct cycle_progress *progress = &log->cycles;
    const nanos since = log->traced_until - progress->sought_at, before = log->rhythm.period;
    const bool has_strayed = progress->off_time > progress->on_time;

    if (log->spells.count == 0 || since < (has_strayed ? SEEK_SOONEST : progress->seek_after))
        return;
    /* The rhythm outlives a stall, so that the stall is explained once it ends. */
    if (!rhythm_find(threads, log) && (has_strayed || progress->on_time == 0) &&
        progress->seek_after >= 2 * SECOND)
        log->rhythm = (struct rhythm){0};
    if (10 * llabs(log->rhythm.period - before) > before)
        *progress = (struct cycle_progress){.judged_until = progress->judged_until};
    progress->sought_at = log->traced_until;
    progress->seek_after = nanos_min(SEEK_LATEST, progress->seek_after * 3 / 2 + SEEK_SOONEST);
    progress->on_time = progress->off_time = 0;
}

static bool is_ended_wait(const struct thread_log *log, size_t index)
{
    return spell_at(log, index)->phase == PHASE_WAITING && index + 1 < log->spells.count &&
           spell_at(log, index + 1)->phase != PHASE_UNSEEN;
}

/* A wait can be the rest only if the thread that usually ends the rest ended it. */
static bool has_usual_waker(const struct thread_log *log, size_t index)
{
    const int waker = spell_at(log, index)->other;

    return waker == UNKNOWN_THREAD || waker == log->rhythm.pacer;
}

static bool is_usual_rest(const struct thread_log *log, size_t index)
{
    return is_ended_wait(log, index) &&
           5 * llabs(spell_length(log, index) - log->rhythm.rest) <= log->rhythm.rest;
}

static bool find_first_start(struct thread_log *log)
{
    struct cycle_progress *progress = &log->cycles;

    for (size_t i = ring_first_after(&log->spells, progress->judged_until); i < log->spells.count;
         i++) {
        if (is_usual_rest(log, i) && has_usual_waker(log, i)) {
            progress->start = progress->beat = spell_end(log, i);
            progress->owed = 0;
            return true;
        }
    }
    return false;
}

/* After a late cycle, a loop that keeps time returns to its beat, and any other carries on. */
static nanos distance_from_due(const struct thread_log *log, nanos time)
{
    const nanos period = log->rhythm.period, start = log->cycles.start;
    const nanos next_beat = start - (start - log->cycles.beat) % period + period;

    return nanos_min(llabs(time - start - period), llabs(time - next_beat));
}

static nanos punctuality(const struct rhythm *rhythm)
{
    return nanos_min(rhythm->period / 4, nanos_max(rhythm->period / 30, 5 * rhythm->jitter));
}

/* Off the beat, a wait is the rest only if the cycle's work was done, or the next item ended it. */
static bool can_be_rest(const struct thread_logs *threads, const struct thread_log *log,
                        size_t index, nanos work)
{
    const struct rhythm *rhythm = &log->rhythm;
    const bool is_punctual = distance_from_due(log, spell_end(log, index)) <= punctuality(rhythm);
    const bool is_done = work >= rhythm->least_work;
    const bool is_full_length = 5 * spell_length(log, index) >= 4 * rhythm->rest;

    if (!is_ended_wait(log, index) || is_no_rest(log, index) ||
        (!is_punctual && MUCH_SHORTER * spell_length(log, index) < rhythm->rest))
        return false;
    if (has_usual_waker(log, index))
        return (is_punctual && is_full_length) || is_done || is_ended_by_pacer(threads, log, index);
    /* Another thread can stand in for the pacer, as in a pool or an event loop; a timer cannot. */
    return is_done && spell_at(log, index)->other != NO_THREAD &&
           (is_punctual || rhythm->pacer != NO_THREAD);
}

enum search {
    SEARCH_FOUND,
    SEARCH_TOO_EARLY,
    SEARCH_LOST, /* some of the cycle was not traced */
};

/* The rest that ends nearest to when the next cycle is due, or else the first one after that. */
static enum search find_rest(const struct thread_logs *threads, const struct thread_log *log,
                             size_t *rest)
{
    const nanos period = log->rhythm.period, horizon = log->cycles.start + period * 3 / 2;
    nanos work = 0, nearest = period / 2 + 1;
    bool is_found = false;

    if (spell_at(log, 0)->start > log->cycles.start)
        return SEARCH_LOST;
    for (size_t i = spell_index_at(log, log->cycles.start); i < log->spells.count; i++) {
        const nanos end = spell_end(log, i);

        if (is_found && (end > horizon || spell_at(log, i)->phase == PHASE_UNSEEN))
            return SEARCH_FOUND;
        if (spell_at(log, i)->phase == PHASE_UNSEEN)
            return SEARCH_LOST;
        work += spell_at(log, i)->phase == PHASE_RUNNING ? spell_length(log, i) : 0;
        if (log->rhythm.least_rest && is_ended_wait(log, i) &&
            spell_length(log, i) >= log->rhythm.least_rest) {
            *rest = i;
            return SEARCH_FOUND;
        }
        /* A thread that is woken often waits a moment more, for the lock that its waker holds. */
        if (!can_be_rest(threads, log, i, work) ||
            (is_found && MUCH_SHORTER * spell_length(log, i) < spell_length(log, *rest)) ||
            (end <= horizon && distance_from_due(log, end) >= nearest))
            continue;
        nearest = distance_from_due(log, end);
        *rest = i;
        is_found = true;
    }
    return SEARCH_TOO_EARLY;
}

/*
 * A thread that has fallen behind runs the cycles that it owes without a rest. That work is no
 * delay, so this gives the end of the first of them.
 */
static nanos end_before_catching_up(const struct thread_log *log, const struct cycle *cycle)
{
    const struct rhythm *rhythm = &log->rhythm;
    const double due_cycles =
        ceil((double)(cycle->end - cycle->start + log->cycles.owed) / (double)rhythm->period);
    nanos work = 0, held_until = log->cycles.owed ? cycle->start : cycle->end;

    for (size_t i = spell_index_at(log, cycle->start); spell_at(log, i)->start < cycle->end; i++) {
        if (spell_at(log, i)->phase == PHASE_RUNNING)
            work += spell_length(log, i);
        else if (4 * spell_length(log, i) >= rhythm->period)
            held_until = spell_end(log, i);
    }
    if ((double)work > CATCH_UP_MARGIN * due_cycles * (double)rhythm->usual[DELAY_COMPUTING])
        return cycle->end;
    return nanos_min(cycle->end, held_until + rhythm->period - rhythm->rest);
}

/* The thread that sets the pace chose to rest for longer, or nothing came from outside. */
static bool is_pause(const struct thread_logs *threads, const struct late_cycle *late)
{
    const struct thread_log *root = thread_log_find(threads, late->cause.tid);

    if (!root || late->cause.kind == DELAY_STAGE ||
        (late->cause.kind == DELAY_IO && root->habit.usual_rest == POSTURE_READING))
        return true;
    if (late->cause.kind != DELAY_SLEEP ||
        is_no_rest(root, spell_index_at(root, late->cause.start)) ||
        (root->rhythm.period && root->rhythm.pacer))
        return false;
    return work_before(root, spell_index_at(root, late->cause.start)) >=
           root->rhythm.least_last_work;
}

/* It waited through the usual rest of a source, so the wait was for its next item. */
static bool awaited_its_source(const struct thread_logs *threads, const struct thread_log *log,
                               const struct late_cycle *late)
{
    const struct thread_log *root = thread_log_find(threads, late->cause.tid);

    if (late->cause.kind != DELAY_SLEEP || !root || root == log || root->rhythm.period == 0)
        return false;

    const size_t sleep = spell_index_at(root, late->cause.start);
    return root->rhythm.pacer == NO_THREAD &&
           5 * spell_length(root, sleep) <= 6 * root->rhythm.rest && is_pause(threads, late);
}

/* A loop that keeps no fixed times may rest as long as it likes, but not in the midst of its work.
 */
static bool is_miss(const struct thread_logs *threads, const struct thread_log *log,
                    const struct late_cycle *late, bool ends_late)
{
    const enum delay_kind kind = late->cause.kind;
    const bool is_own_choice =
        kind == DELAY_STAGE || (!ends_late && (kind == DELAY_SLEEP || kind == DELAY_LOCK));

    if (kind == DELAY_SLEEP && late->cause.tid == log->tid &&
        (pacing_has_stand_in(threads, log) ||
         is_in_event_loop(log, spell_index_at(log, late->cause.start))))
        return false;
    if (log->rhythm.keeps_time || log->is_real_time || log->expected_hz > 0)
        return late->delay > log->rhythm.rest;
    return !is_own_choice && is_stall(late->delay, late->period);
}

static void judge(const struct thread_logs *threads, const struct thread_log *log,
                  struct cycle *cycle)
{
    const nanos period = log->rhythm.period, usual = period - log->rhythm.rest;
    struct late_cycle *late = &cycle->lateness;

    if (2 * (cycle->end - cycle->start - usual) > period)
        cycle->end = end_before_catching_up(log, cycle);

    const bool ends_late = 2 * (cycle->end - cycle->start - usual) > period;
    const nanos due = nanos_max(cycle->start + period, cycle->end);
    const nanos rest_start = spell_at(log, spell_index_at(log, cycle->next_start - 1))->start;

    cycle->is_late = ends_late || 2 * (cycle->next_start - nanos_max(due, rest_start + 1)) > period;
    if (!cycle->is_late)
        return;
    *late = (struct late_cycle){
        .end = ends_late ? cycle->end : cycle->next_start,
        .start = ends_late ? cycle->start : nanos_max(due, rest_start),
        .period = period,
        .vantage = log->vantage,
    };
    late->delay = late->end - late->start - (ends_late ? usual : 0);
    lateness_explain(threads, log, ends_late, late);
    if (!(log->expected_hz > 0) && awaited_its_source(threads, log, late))
        cycle->is_late = is_long_pause(late->delay, period);
    else if (!ends_late && !(log->expected_hz > 0) && is_pause(threads, late))
        cycle->is_late = log->rhythm.keeps_time || is_long_pause(late->delay, period);
    else
        late->is_miss = is_miss(threads, log, late, ends_late);
}

/* A thread that waits twice in a cycle can be taken up at the wrong wait after a delay. */
static bool has_slipped(const struct thread_log *log, size_t rest)
{
    const struct cycle_progress *progress = &log->cycles;

    if (progress->owed == 0 || is_usual_rest(log, rest))
        return false;
    for (size_t i = spell_index_at(log, progress->start); i < rest; i++)
        if (is_usual_rest(log, i) && has_usual_waker(log, i))
            return true;
    return false;
}

static void move_on(struct thread_log *log, const struct cycle *cycle)
{
    struct cycle_progress *progress = &log->cycles;
    const nanos length = cycle->next_start - cycle->start;
    const double kept = exp(-(double)length / (double)RATE_FADES_IN);
    const bool is_on_time = 4 * distance_from_due(log, cycle->next_start) <= log->rhythm.period;

    progress->count = progress->count * kept + 1;
    progress->seconds = progress->seconds * kept + to_seconds(length);
    progress->on_time += is_on_time && !cycle->is_late;
    progress->off_time += !is_on_time || cycle->is_late;
    progress->owed = cycle->is_late ? cycle->lateness.delay : 0;
    progress->start = progress->judged_until = cycle->next_start;
    if (is_on_time)
        progress->beat = cycle->next_start;
}

/* Glances help to explain a cycle, so it waits for the next, if they are coming. */
static bool awaits_a_glance(const struct thread_log *log, nanos time)
{
    const struct glance *newest = ring_newest(&log->glances);

    return newest && newest->time <= time && log->traced_until - newest->time < LONGEST_GLANCE_WAIT;
}

bool cycles_next(const struct thread_logs *threads, struct thread_log *log, struct cycle *cycle)
{
    struct cycle_progress *progress = &log->cycles;
    size_t rest = 0;

    while (log->rhythm.period > 0 && (progress->start || find_first_start(log))) {
        const enum search search = find_rest(threads, log, &rest);

        if (search == SEARCH_TOO_EARLY ||
            (search == SEARCH_FOUND && awaits_a_glance(log, spell_end(log, rest))))
            return false;
        if (search == SEARCH_LOST || has_slipped(log, rest)) {
            progress->judged_until = progress->start;
            progress->start = 0;
            continue;
        }
        cycle->start = progress->start;
        cycle->end = spell_at(log, rest)->start;
        cycle->next_start = spell_end(log, rest);
        judge(threads, log, cycle);
        move_on(log, cycle);
        return true;
    }
    return false;
}

double cycles_rate(const struct thread_log *log, nanos now)
{
    const struct cycle_progress *progress = &log->cycles;
    const nanos overdue = log->traced_until - progress->start - 2 * log->rhythm.period;

    if (log->rhythm.period == 0 || progress->count == 0 ||
        now - progress->judged_until > RATE_HOLDS_FOR + 2 * log->rhythm.period)
        return NAN;
    if (progress->start == 0 || overdue <= 0)
        return progress->count / progress->seconds;

    const double kept = exp(-(double)overdue / (double)RATE_FADES_IN);
    return progress->count * kept / (progress->seconds * kept + to_seconds(overdue));
}
