#include "analysis/cycles/lateness.h"

#include <math.h>

#include "analysis/cycles/waits.h"

enum {
    PATH_DEPTH = 8,
    PATH_STINTS = 4096, /* followed for one cycle */
};

typedef ARRAY(struct stint) stints;

struct path {
    const struct thread_logs *threads;
    stints all;    /* every stint on the way, for the timeline */
    stints totals; /* of those that lead no further: one for each thread, kind and other */
    int chain[PATH_DEPTH];
    size_t depth;
};

static struct stint clipped(struct stint stint, struct period period)
{
    const nanos end = nanos_min(stint.start + stint.length, period.to);

    stint.start = nanos_max(stint.start, period.from);
    stint.length = end - stint.start;
    return stint;
}

static void add_to_totals(stints *totals, const struct stint *stint)
{
    for (size_t i = 0; i < totals->count; i++) {
        struct stint *total = &totals->items[i];

        if (total->tid == stint->tid && total->kind == stint->kind &&
            total->other == stint->other) {
            total->length += stint->length;
            return;
        }
    }
    *array_push(totals) = *stint;
}

/* The log to go on in, unless it was not traced then or the path has been there. */
static const struct thread_log *next_log(const struct path *path, const struct stint *wait)
{
    const struct thread_log *log = thread_log_find(path->threads, wait->other);

    if (!log || log->spells.count == 0 || spell_at(log, 0)->start > wait->start ||
        path->depth == PATH_DEPTH)
        return NULL;
    for (size_t i = 0; i < path->depth; i++)
        if (path->chain[i] == log->tid)
            return NULL;
    return log;
}

static void follow(struct path *path, const struct thread_log *log, struct period period)
{
    path->chain[path->depth++] = log->tid;
    for (size_t i = spell_index_at(log, period.from);
         i < log->spells.count && spell_at(log, i)->start < period.to &&
         path->all.count < PATH_STINTS;
         i++) {
        if (spell_at(log, i)->phase == PHASE_UNSEEN)
            continue;

        const struct stint stint = clipped(stint_of(path->threads, log, i), period);
        const struct thread_log *next = stint.kind == DELAY_STAGE ? next_log(path, &stint) : NULL;

        if (stint.length <= 0)
            continue;
        *array_push(&path->all) = stint;
        if (next)
            follow(path, next, (struct period){stint.start, stint.start + stint.length});
        else
            add_to_totals(&path->totals, &stint);
    }
    path->depth--;
}

/* The thread and kind with the most time, and of those the weightiest other. */
static struct stint heaviest(const struct path *path, bool beyond_the_usual)
{
    const stints *totals = &path->totals;
    struct stint found = {.core = -1};
    nanos most = LONG_AGO;

    for (size_t i = 0; i < totals->count; i++) {
        const struct stint *total = &totals->items[i];
        const struct rhythm *rhythm = &thread_log_find(path->threads, total->tid)->rhythm;
        nanos excess = beyond_the_usual ? -rhythm->usual[total->kind] : 0;

        for (size_t j = 0; j < totals->count; j++)
            if (totals->items[j].tid == total->tid && totals->items[j].kind == total->kind)
                excess += totals->items[j].length;
        if (excess > most || (excess == most && total->length > found.length)) {
            most = excess;
            found = *total;
        }
    }
    return found;
}

static struct stint follow_holder(struct path *path, const struct stint *cause)
{
    path->totals.count = 0;
    path->chain[path->depth++] = cause->tid;
    for (size_t i = 0, count = path->all.count; i < count; i++) {
        const struct stint wait = path->all.items[i];
        const struct thread_log *holder = next_log(path, &wait);

        if (holder && wait.kind == DELAY_LOCK && wait.tid == cause->tid &&
            wait.other == cause->other)
            follow(path, holder, (struct period){wait.start, wait.start + wait.length});
    }
    return heaviest(path, false);
}

static void divide_delay(const struct path *path, const struct thread_log *log, bool has_work,
                         struct late_cycle *cycle)
{
    nanos *parts = cycle->parts, sum = 0, shared_out = 0;
    enum delay_kind largest = 0;

    for (size_t i = 0; i < path->all.count; i++)
        if (path->all.items[i].tid == log->tid)
            parts[path->all.items[i].kind] += path->all.items[i].length;
    for (enum delay_kind kind = 0; kind < DELAY_KIND_COUNT; kind++) {
        parts[kind] = nanos_max(0, parts[kind] - (has_work ? log->rhythm.usual[kind] : 0));
        sum += parts[kind];
        largest = parts[kind] > parts[largest] ? kind : largest;
    }
    /* Medians do not add up, and a part that was shorter than usual has made up for the others. */
    for (enum delay_kind kind = 0; sum > 0 && kind < DELAY_KIND_COUNT; kind++) {
        parts[kind] = llround((double)parts[kind] * (double)cycle->delay / (double)sum);
        shared_out += parts[kind];
    }
    parts[largest] += cycle->delay - shared_out;
}

static int longest_first(const void *left, const void *right)
{
    const struct stint *a = left, *b = right;

    return (a->length < b->length) - (a->length > b->length);
}

static int by_start(const void *left, const void *right)
{
    const struct stint *a = left, *b = right;

    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : longest_first(left, right);
}

/* Joins what one thread did in one way with only a moment between, such as tries for a lock. */
static void join_neighbours(stints *all, nanos moment)
{
    size_t kept = 0;

    for (size_t i = 0; i < all->count; i++) {
        const struct stint stint = all->items[i];
        struct stint *last = kept ? &all->items[kept - 1] : NULL;

        if (stint.length < moment && stint.kind != DELAY_COMPUTING)
            continue;
        if (last && last->tid == stint.tid && last->kind == stint.kind &&
            last->other == stint.other && stint.start >= last->start &&
            stint.start - last->start - last->length <= moment)
            last->length = stint.start + stint.length - last->start;
        else
            all->items[kept++] = stint;
    }
    all->count = kept;
}

static void keep_timeline(stints *all, struct late_cycle *cycle)
{
    join_neighbours(all, (cycle->end - cycle->start) / 200);
    if (all->count == 0)
        return;
    qsort(all->items, all->count, sizeof *all->items, longest_first);
    cycle->stint_count = size_min(all->count, STINT_LIMIT);
    memcpy(cycle->stints, all->items, cycle->stint_count * sizeof *all->items);
    qsort(cycle->stints, cycle->stint_count, sizeof *cycle->stints, by_start);
}

void lateness_explain(const struct thread_logs *threads, const struct thread_log *log,
                      bool has_work, struct late_cycle *cycle)
{
    struct path path = {threads};

    follow(&path, log, (struct period){cycle->start, cycle->end});
    divide_delay(&path, log, has_work, cycle);
    cycle->cause = heaviest(&path, true);
    if (cycle->cause.kind == DELAY_LOCK)
        cycle->holder = follow_holder(&path, &cycle->cause);
    keep_timeline(&path.all, cycle);
    array_free(&path.all);
    array_free(&path.totals);
}
