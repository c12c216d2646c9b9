#include "source/threads/census.h"

#include <fnmatch.h>

#include "base/text.h"
#include "model/system/inspection.h"
#include "source/threads/names.h"
#include "wire/proc/proc_machine.h"
#include "wire/proc/proc_scan.h"

/* GStreamer names the thread that empties a queue after its source pad. The queue can have any
 * name. */
#define FED_THREAD_PATTERN "*:src*"
/* The JVM's compilers work steadily while it warms up, and then stop. */
#define MINOR_THREAD_PATTERN "C[12] CompilerThre"

enum {
    CROWD_OF_LOGS = 64,
    QUIET_TURNS = 5,
};

bool census_has_turn(const struct thread_logs *threads, const struct thread_log *log,
                     unsigned round)
{
    return threads->logs.count <= CROWD_OF_LOGS || !(log->cpu_percent < 1) || log->is_real_time ||
           ((unsigned)log->tid + round) % QUIET_TURNS == 0;
}

static bool is_plain_program(const struct model *model, const struct process *process)
{
    const struct watch *watch = watchlist_find(&model->watchlist, process->row.pid);
    const struct node *node = process_node(model, process->row.pid, NULL);

    if (watch)
        return watch->origin == WATCH_EXPLICIT || watch->origin == WATCH_COMMAND;
    return process->inspection->reasons & INSPECT_STAGE && node && !node->is_outsider;
}

static bool is_wanted(const struct census *census, const struct model *model,
                      const struct process *process)
{
    return is_plain_program(model, process) ||
           (census->takes_daemons && process->inspection->reasons & INSPECT_WATCHED);
}

bool census_has_subjects(const struct census *census, const struct model *model)
{
    for (size_t i = 0; i < model->watchlist.inspected.count; i++)
        if (is_wanted(census, model, model->watchlist.inspected.items[i]))
            return true;
    return false;
}

static bool is_real_time(const struct thread_row *row)
{
    return text_equal(row->policy, "fifo") || text_equal(row->policy, "rr") ||
           text_equal(row->policy, "deadline");
}

/* `status` is the dearest file of a thread, so it is read only where the count decides something.
 */
static void count_rests(const struct census *census, const struct thread_logs *threads,
                        struct thread_log *log, nanos now)
{
    const struct thread_habit *habit = &log->habit;
    const bool is_needed = habit->running + habit->queued >= 0.2 ||
                           (habit->usual_rest == POSTURE_SLEEPING && log->rhythm.period == 0);

    if (is_needed && !census_has_turn(threads, log, census->takings))
        return;

    const char *status =
        is_needed ? proc_read(census->files, "/proc/%d/task/%d/status", log->pid, log->tid) : NULL;

    if (status) {
        log->rests_per_second =
            counter_advance(&log->rests, now, scan_value(status, "voluntary_ctxt_switches:"));
    } else {
        log->rests = (struct counter){0};
        log->rests_per_second = NAN;
    }
}

static void describe(const struct process *process, const struct thread_row *row, nanos now,
                     struct thread_log *log)
{
    text_copy(log->comm, sizeof log->comm, row->name);
    text_copy(log->process, sizeof log->process, process->row.name);
    log->is_real_time = is_real_time(row);
    log->is_fed = fnmatch(FED_THREAD_PATTERN, log->comm, 0) == 0;
    log->core = row->core;
    log->cores = row->affinity ? cpu_list_count(row->affinity) : 0;
    log->cpu_percent = row->cpu_percent;
    log->system_share = row->system_percent / row->cpu_percent;
    log->listed_at = now;
    if (row->cpu_percent > 0)
        log->ran_at = now;
}

/* When logs run short, they go to the threads that run. */
static struct thread_log *log_for(struct census *census, struct thread_logs *threads,
                                  const struct process *process, const struct thread_row *row)
{
    struct thread_log *log = thread_log_find(threads, row->tid);
    const bool matters = row->cpu_percent > 0 || row->tid == process->row.pid;

    if (log)
        return log->pid == process->row.pid ? log : NULL;
    if (threads->logs.count < (matters ? THREAD_LOG_LIMIT : THREAD_LOG_LIMIT / 2))
        return thread_log_add(threads, process->row.pid, row->tid);
    census->is_cut |= matters;
    return NULL;
}

/* A server's other threads answer requests, so their rhythm is that of pipetop's own polls. */
static bool is_followed(const struct model *model, int pid, int tid)
{
    return !watchlist_has_server(&model->watchlist, pid) || server_stage_of(model, pid, tid, NULL);
}

static void count_process(struct census *census, struct model *model, const struct process *process)
{
    const struct process_detail *detail = &process->inspection->detail;
    const bool is_aside = !is_plain_program(model, process);
    bool has_real_time = false;

    for (size_t i = 0; i < detail->threads.count; i++)
        has_real_time |= is_real_time(&detail->threads.items[i]);
    for (size_t i = 0; i < detail->threads.count; i++) {
        const struct thread_row *row = &detail->threads.items[i];
        struct thread_log *log = is_followed(model, process->row.pid, row->tid)
                                     ? log_for(census, &model->threads, process, row)
                                     : NULL;

        if (!log)
            continue;
        describe(process, row, model->now, log);
        log->is_aside = is_aside;
        log->is_minor = (has_real_time && !log->is_real_time) ||
                        fnmatch(MINOR_THREAD_PATTERN, log->comm, 0) == 0;
        count_rests(census, &model->threads, log, model->now);
    }
    threads_name(model, process, census->state);
}

/* Its name stays, for the late cycles of others that it had a part in. */
static bool drop_if_unlisted(void *value, void *context)
{
    struct thread_log *log = value;
    struct model *model = context;

    if (log->listed_at == model->now)
        return false;

    struct stranger *stranger = stranger_note(&model->threads, log->tid, model->now);
    if (stranger) {
        stranger->pid = log->pid;
        stranger->worked_until = log->usual.turn_rate > 0 ? log->habit.moved_at : 0;
        text_copy(stranger->name, sizeof stranger->name, log->label);
    }
    thread_log_free(log);
    return true;
}

void census_take(struct census *census, struct model *model)
{
    census->is_cut = false;
    census->takings++;
    for (size_t i = 0; i < model->watchlist.inspected.count; i++)
        if (is_wanted(census, model, model->watchlist.inspected.items[i]))
            count_process(census, model, model->watchlist.inspected.items[i]);
    map_remove_if(&model->threads.logs, drop_if_unlisted, model);
}
