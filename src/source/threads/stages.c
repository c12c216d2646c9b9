#include "source/threads/stages.h"

#include "base/text.h"
#include "model/threads/wakers.h"

#define IDLE_AFTER (10 * SECOND)
#define LATE_CYCLES_KEEP_IT_FOR (60 * SECOND)
/* Among several processes, a thread is worth a row of its own only if it does this much. */
#define NOTABLE_PERCENT 10

enum {
    LISTED = 1,
    FEWEST_WAKES = 3,
};

static const char *const occupations[POSTURE_COUNT] = {
    [POSTURE_RUNNING] = "computes",
    [POSTURE_SLEEPING] = "sleeps",
    [POSTURE_POLLING] = "waits in poll",
    [POSTURE_TIMED_WAIT] = "waits for a thread or a timer",
    [POSTURE_PEER_WAIT] = "waits for another thread",
    [POSTURE_MUTEX_WAIT] = "waits for a lock",
    [POSTURE_JOINING] = "waits for another to end",
    [POSTURE_FILE_LOCK] = "waits for a file's lock",
    [POSTURE_READING] = "waits to read",
    [POSTURE_WRITING] = "waits to write",
    [POSTURE_DISK] = "waits for a disk",
};

static bool is_shown(const struct model *model, const struct thread_log *log, bool is_crowded)
{
    const struct late_cycle *late = ring_newest(&log->late_cycles);

    if (log->lock_holder > 0 || (late && model->now - late->end < LATE_CYCLES_KEEP_IT_FOR))
        return true;
    if (log->is_aside)
        return false;
    if (is_crowded)
        return log->cpu_percent >= NOTABLE_PERCENT || log->is_real_time || log->expected_hz > 0;
    return model->now - log->ran_at < IDLE_AFTER;
}

/* A wait for the thread that this one wakes in its turn is a wait for room; any other, for input.
 */
static struct shares shares_of(const struct thread_log *log, const struct wakers *wakers)
{
    const struct thread_habit *habit = &log->habit;
    const double *postures = habit->postures;
    struct shares shares = {.working = habit->running + postures[POSTURE_DISK],
                            .blocked = postures[POSTURE_WRITING],
                            .starved = postures[POSTURE_READING]};
    double for_room = 0, for_input = 0;

    if (habit->span == 0 || postures[POSTURE_UNKNOWN] > 0.5)
        return SHARES_UNKNOWN;
    for (const struct waker *waker = wakers->items; waker < wakers->items + wakers->count;
         waker++) {
        const bool is_consumer =
            waker->log->rhythm.pacer == log->tid && log->rhythm.pacer != waker->log->tid;

        *(is_consumer ? &for_room : &for_input) += (double)waker->waited / (double)wakers->span;
    }
    if (wakers->span > 0) {
        shares.blocked = fmax(shares.blocked, for_room);
        shares.starved = fmin(fmax(shares.starved, for_input), 1 - shares.blocked);
    } else {
        shares.starved +=
            postures[POSTURE_PEER_WAIT] + postures[POSTURE_MUTEX_WAIT] + postures[POSTURE_JOINING];
    }
    shares.busy = fmax(0, 1 - shares.blocked - shares.starved);
    return shares;
}

static void describe_occupation(const struct model *model, const struct thread_log *log,
                                struct node *node)
{
    const struct thread_habit *habit = &log->habit;
    const char *awaited =
        thread_name(&model->threads, log->lock_holder > 0            ? log->lock_holder
                                     : log->vantage == VANTAGE_WAKES ? log->rhythm.pacer
                                                                     : NO_THREAD);
    enum posture most = POSTURE_RUNNING;
    double share = habit->running + habit->queued;

    for (enum posture posture = POSTURE_SLEEPING; posture < POSTURE_COUNT; posture++) {
        most = habit->postures[posture] > share ? posture : most;
        share = fmax(share, habit->postures[posture]);
    }

    char *text = awaited && is_futex_wait(most) ? xformat("waits for %s", awaited) : NULL;
    text_replace(&node->occupation.text, isnan(node->shares.busy) ? NULL
                                         : text                   ? text
                                         : most == POSTURE_RUNNING && habit->queued > habit->running
                                             ? "waits for a core"
                                             : occupations[most]);
    node->occupation.share = share;
    free(text);
}

static bool sets_pace(const struct thread_logs *threads, const struct thread_log *log)
{
    for (size_t i = 0;
         log->rhythm.period > 0 && log->rhythm.pacer == NO_THREAD && i < threads->logs.count; i++)
        if (thread_log_at(threads, i)->rhythm.pacer == log->tid)
            return !log->habit.busy_since;
    return false;
}

/* A pool has the mean shares of its threads. */
static void add_to_pool(struct node *node, struct shares shares)
{
    double *const sums[] = {&node->shares.busy, &node->shares.blocked, &node->shares.starved,
                            &node->shares.working};
    const double parts[] = {shares.busy, shares.blocked, shares.starved, shares.working};

    for (size_t i = 0; i < COUNT_OF(sums) && !isnan(shares.busy); i++)
        *sums[i] = isnan(*sums[i]) ? parts[i]
                                   : *sums[i] + (parts[i] - *sums[i]) / (double)node->tids.count;
}

static void publish_thread(const struct model *model, struct pipeline *pipeline,
                           const struct thread_log *log)
{
    struct node *node = pipeline_node(pipeline, log->label);
    const struct wakers wakers = wakers_of(&model->threads, log);
    const bool is_first = !node->listed;

    if (is_first) {
        node->tids.count = 0;
        node->shares = SHARES_UNKNOWN;
        node->pulse = PULSE_IDLE;
    }
    if (log->is_steady)
        node->pulse = PULSE_STEADY;
    node->listed = LISTED;
    node->pid = log->pid;
    node->unwatched = log->is_aside;
    node->tid = log->pool ? 0 : log->tid;
    *array_push(&node->tids) = log->tid;
    add_to_pool(node, shares_of(log, &wakers));
    node->rate_hz = log->pool ? NAN : log->rate_hz;
    node->sets_pace = !log->pool && sets_pace(&model->threads, log);
    if (is_first || isnan(node->occupation.share) || log->habit.running > node->occupation.share)
        describe_occupation(model, log, node);
}

static struct node *listed_node(const struct pipeline *pipeline, const struct thread_log *log)
{
    struct node *node =
        log->source == pipeline->source ? map_get_text(&pipeline->nodes, log->label) : NULL;

    return node && node->listed ? node : NULL;
}

static void publish_wakes(const struct model *model, struct pipeline *pipeline,
                          const struct thread_log *log)
{
    struct node *woken = listed_node(pipeline, log);
    const struct wakers wakers = woken ? wakers_of(&model->threads, log) : (struct wakers){0};

    for (const struct waker *waker = wakers.items; waker < wakers.items + wakers.count; waker++) {
        struct node *from = listed_node(pipeline, waker->log);

        if (!from || from == woken || waker->wakes < FEWEST_WAKES)
            continue;

        char *name = xformat("%s > %s", from->name, woken->name);
        struct link *link = pipeline_link(pipeline, name);

        link->rate_hz = (link->listed ? link->rate_hz : 0) + waker->wakes / to_seconds(wakers.span);
        link->listed = LISTED;
        text_replace(&link->type, "wakes");
        link->writers.count = link->readers.count = 0;
        *array_push(&link->writers) = (struct port){from, NAN};
        *array_push(&link->readers) = (struct port){woken, NAN};
        free(name);
    }
}

static bool has_several_processes(const struct thread_logs *threads)
{
    int working = 0;

    for (size_t i = 0; i < threads->logs.count; i++) {
        const struct thread_log *log = thread_log_at(threads, i);

        if (log->is_aside || !(log->cpu_percent > 0))
            continue;
        if (working && working != log->pid)
            return true;
        working = log->pid;
    }
    return false;
}

/* A process has the rate of its busiest steady thread that has one. */
static void tell_process(const struct thread_logs *threads, struct node *node)
{
    const struct thread_log *busiest = NULL;

    node->pulse = PULSE_IDLE;
    for (size_t i = 0; i < threads->logs.count; i++) {
        const struct thread_log *log = thread_log_at(threads, i);

        if (log->pid != node->pid || !log->is_steady)
            continue;
        node->pulse = PULSE_STEADY;
        if (!log->pool && log->rate_hz > 0 &&
            (!busiest || log->habit.usual_running > busiest->habit.usual_running))
            busiest = log;
    }
    node->rate_hz = busiest ? busiest->rate_hz : NAN;
}

size_t threads_publish_stages(struct model *model, struct pipeline *pipeline)
{
    const struct thread_logs *threads = &model->threads;
    const bool is_crowded = has_several_processes(threads);
    size_t idle = 0;

    pipeline_unlist(pipeline, LISTED);
    for (size_t i = 0; i < threads->logs.count; i++) {
        const struct thread_log *log = thread_log_at(threads, i);
        struct node *process =
            log->tid == log->pid && !log->is_aside ? process_node(model, log->pid, NULL) : NULL;

        if (process)
            tell_process(threads, process);
        idle += model->now - log->ran_at >= IDLE_AFTER;
        if (log->source == pipeline->source && is_shown(model, log, is_crowded))
            publish_thread(model, pipeline, log);
    }
    for (size_t i = 0; i < threads->logs.count; i++)
        publish_wakes(model, pipeline, thread_log_at(threads, i));
    pipeline_prune(pipeline);
    return idle;
}
