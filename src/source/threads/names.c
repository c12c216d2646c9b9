#include "source/threads/names.h"

#include <stdio.h>

#include "base/text.h"

enum {
    FEWEST_NAMESAKES_IN_A_POOL = 3
};

typedef ARRAY(struct thread_log *) log_list;

static bool wait_together(const struct thread_log *a, const struct thread_log *b)
{
    return a->habit.usual_rest == POSTURE_PEER_WAIT && b->habit.usual_rest == POSTURE_PEER_WAIT &&
           a->habit.usual_address && a->habit.usual_address == b->habit.usual_address &&
           threads_share_a_stem(a, b);
}

static size_t count_namesakes(const log_list *logs, const struct thread_log *log)
{
    size_t count = 0;

    for (size_t i = 0; i < logs->count; i++)
        count += strcmp(logs->items[i]->comm, log->comm) == 0;
    return count;
}

/* Threads that were never named have the name of the first, which says nothing of their work. */
static void join_pools(const log_list *logs, const char *inherited_name)
{
    for (size_t i = 0; i < logs->count; i++) {
        struct thread_log *log = logs->items[i];
        const bool is_named_as_pool = !text_equal(log->comm, inherited_name) &&
                                      count_namesakes(logs, log) >= FEWEST_NAMESAKES_IN_A_POOL;

        for (size_t j = 0; j < logs->count && !log->pool && log->tid != log->pid; j++) {
            struct thread_log *other = logs->items[j];

            if (other != log && other->tid != other->pid &&
                (wait_together(log, other) ||
                 (is_named_as_pool && text_equal(log->comm, other->comm))))
                log->pool = other->pool = other->pool ? other->pool : log->tid;
        }
    }
}

/* By a thread of any process, since all of their nodes are in one pipeline. */
static bool is_name_shared(const struct thread_logs *threads, const struct thread_log *log)
{
    for (size_t i = 0; i < threads->logs.count; i++) {
        const struct thread_log *other = thread_log_at(threads, i);

        if (other != log && !(log->pool && other->pool == log->pool) &&
            strcmp(other->comm, log->comm) == 0 && (!log->pool || other->pool) &&
            (log->tid != log->pid || other->tid == other->pid))
            return true;
    }
    return false;
}

static void name_thread(const struct thread_logs *threads, struct thread_log *log)
{
    const size_t size = sizeof log->label;
    const bool is_shared = is_name_shared(threads, log);

    if (log->pool && is_shared)
        snprintf(log->label, size, "%.*s[pool %d]", thread_stem_length(log), log->comm, log->pool);
    else if (log->pool)
        snprintf(log->label, size, "%.*s[pool]", thread_stem_length(log), log->comm);
    else if (log->tid == log->pid && is_shared)
        snprintf(log->label, size, "%.48s[main %d]", log->process, log->pid);
    else if (log->tid == log->pid)
        snprintf(log->label, size, "%.64s[main]", log->process);
    else if (is_shared || !log->comm[0])
        snprintf(log->label, size, "%.48s[%d]", log->comm, log->tid);
    else
        text_copy(log->label, size, log->comm);
}

/* A server's stage that has only this thread is the thread's own node. */
static bool name_after_stage(const struct model *model, struct thread_log *log)
{
    const struct pipeline *pipeline;
    const struct node *stage = server_stage_of(model, log->pid, log->tid, &pipeline);

    if (!stage)
        return false;
    if (stage->tids.count == 1 && strlen(stage->name) < sizeof log->label) {
        log->source = pipeline->source;
        text_copy(log->label, sizeof log->label, stage->name);
    } else {
        snprintf(log->label, sizeof log->label, "%.64s[%d]", stage->name, log->tid);
    }
    return true;
}

static void name_after_process(struct thread_log *log)
{
    if (log->tid == log->pid)
        text_copy(log->label, sizeof log->label, log->process);
    else if (text_equal(log->comm, log->process) || log->pool)
        snprintf(log->label, sizeof log->label, "%.48s[%d]", log->process, log->tid);
    else
        snprintf(log->label, sizeof log->label, "%.48s[%.16s]", log->process, log->comm);
}

/* The rate of a process is that of its busiest thread, which keeps it for as long as it runs. */
static void expect_rates(const struct model *model, const log_list *logs)
{
    struct thread_log *main = NULL;

    for (size_t i = 0; i < logs->count; i++) {
        struct thread_log *log = logs->items[i];
        const bool is_named = !text_equal(log->comm, log->process);

        log->expected_hz = model_expected_hz(
            model, log->label, is_named ? model_expected_hz(model, log->comm, NAN) : NAN);
        if (log->cpu_percent > 0 &&
            (!main || log->cpu_percent * (1 + log->stands_for_process) >
                          main->cpu_percent * (1 + main->stands_for_process)))
            main = log;
    }
    for (size_t i = 0; i < logs->count; i++) {
        struct thread_log *log = logs->items[i];

        log->stands_for_process = main ? log == main : log->stands_for_process;
        if (log->stands_for_process && isnan(log->expected_hz))
            log->expected_hz = model_expected_hz(model, log->process, NAN);
    }
}

void threads_name(struct model *model, const struct process *process,
                  const struct source_state *own)
{
    const struct thread_log *first = thread_log_find(&model->threads, process->row.pid);
    const struct pipeline *pipeline;
    const struct node *node = process_node(model, process->row.pid, &pipeline);
    log_list logs = {0};

    for (size_t i = 0; i < model->threads.logs.count; i++)
        if (thread_log_at(&model->threads, i)->pid == process->row.pid)
            *array_push(&logs) = thread_log_at(&model->threads, i);
    join_pools(&logs, first ? first->comm : NULL);
    for (size_t i = 0; i < logs.count; i++) {
        struct thread_log *log = logs.items[i];
        const bool is_alone = process->row.thread_count == 1;

        if (log->is_aside) {
            log->source = own;
            if (!name_after_stage(model, log))
                name_after_process(log);
        } else if (!is_alone) {
            log->source = own;
            name_thread(&model->threads, log);
        } else if (node && strlen(node->name) < sizeof log->label) {
            log->source = pipeline->source;
            text_copy(log->label, sizeof log->label, node->name);
        } else {
            log->source = NULL;
            name_after_process(log);
        }
    }
    expect_rates(model, &logs);
    array_free(&logs);
}
