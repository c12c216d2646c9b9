#include "source/proc/stops.h"

#include <limits.h>

#include "base/jitter.h"
#include "source/proc/threads.h"
#include "wire/proc/proc_scan.h"

enum {
    PROCESSES_A_LOOK = 8,
    PROCESSES_A_SPARING_LOOK = 3, /* while their threads take turns, and none has stopped */
};

#define LOOK_PERIOD (24 * MILLISECOND)
/* A look speaks for no more time than this, however long ago the one before was. */
#define LONGEST_WEIGHT (100 * MILLISECOND)
#define MEMORY_SECONDS 4.0
#define FOLLOWED_FOR (6 * SECOND)

/* Version 1 shows a frozen process in state D, and version 2 as asleep. */
static enum stop_cause cause_of(char state, bool is_frozen)
{
    return state == 'T'   ? STOP_SIGNAL
           : state == 't' ? STOP_TRACER
           : is_frozen    ? STOP_FREEZER
                          : STOP_NONE;
}

static int read_tracer(struct proc_context *context, int pid)
{
    const double tracer =
        scan_value(proc_read(&context->files, "/proc/%d/status", pid), "TracerPid:");

    return tracer <= INT_MAX ? (int)tracer : 0;
}

static void take_look(struct proc_context *context, const struct process *process,
                      enum stop_cause cause)
{
    struct stoppage *stoppage = &process->inspection->around.stoppage;
    struct stop_looks *looks = &task_notes(process)->stop_looks;
    const nanos now = context->model->now;
    const double weight = to_seconds(nanos_min(now - looks->time, LONGEST_WEIGHT));
    const double kept = exp(-to_seconds(now - looks->time) / MEMORY_SECONDS);

    looks->seconds = looks->seconds * kept + weight;
    looks->stopped_seconds = looks->stopped_seconds * kept + (cause ? weight : 0);
    looks->time = now;
    if (cause == STOP_TRACER && (!stoppage->since || stoppage->last != cause))
        stoppage->tracer_pid = read_tracer(context, process->row.pid);
    if (cause) {
        stoppage->spells += !stoppage->now;
        stoppage->since = stoppage->since ? stoppage->since : now;
        stoppage->last = cause;
        looks->stopped_at = now;
    }
    stoppage->now = cause;
}

/* Short stops that harm a manager's process soon make a finding, and then every look is taken. */
static bool seems_to_go_on(struct proc_context *context, const struct process *process)
{
    struct stop_looks *looks = &task_notes(process)->stop_looks;
    const nanos before = looks->cpu_time;

    if (process->inspection->around.stoppage.since || context->model->findings.open.count > 0 ||
        !process_is_managed(context->model, process->row.pid))
        return false;
    looks->cpu_time = proc_cpu_time(context, process->row.pid);
    return before > 0 && looks->cpu_time > before;
}

static void look_at(const struct group_reader *groups, struct proc_context *context,
                    const struct process *process)
{
    const struct cgroup *group = membership_group(process->membership, CONTROLLER_FREEZER);
    const int pid = process->row.pid;
    struct task_stat stat;

    if (seems_to_go_on(context, process)) {
        take_look(context, process, STOP_NONE);
        return;
    }
    /* A process's own `stat` adds up all of its threads, to give the state of the first. */
    if (process->row.thread_count > 1
            ? !threads_read_stat(context, pid, pid, &stat)
            : !task_stat_parse(proc_read_often(&context->files, "/proc/%d/stat", pid), &stat))
        return;
    const bool may_be_frozen =
        group && stat.state == (groups->hierarchies[CONTROLLER_FREEZER].is_unified ? 'S' : 'D');

    take_look(context, process,
              cause_of(stat.state, may_be_frozen && group_files_read_frozen(groups->hierarchies,
                                                                            context, group)));
}

/* A process that is stopped for good is told by the frames alone. */
static bool is_worth_a_look(const struct process *process)
{
    const struct stoppage *stoppage = &process->inspection->around.stoppage;

    const bool is_for_good =
        stoppage->unbroken_since &&
        task_notes(process)->stop_looks.time - stoppage->unbroken_since > FOLLOWED_FOR;

    return process_is_judged(process) && !is_for_good &&
           (((const struct task *)process)->ran || stoppage->since);
}

static void schedule(struct stops *stops, nanos now, bool is_needed)
{
    stops->next_look = is_needed ? now + jitter_next(&stops->jitter, LOOK_PERIOD) : NEVER;
}

static bool some_stop_is_followed(const struct watchlist *list)
{
    for (size_t i = 0; i < list->inspected.count; i++)
        if (list->inspected.items[i]->inspection->around.stoppage.since &&
            is_worth_a_look(list->inspected.items[i]))
            return true;
    return false;
}

void stops_look(struct stops *stops, const struct group_reader *groups,
                struct proc_context *context)
{
    const struct model *model = context->model;
    const struct watchlist *list = &model->watchlist;

    if (model->now < stops->next_look && model->now - stops->looked_at < LOOK_PERIOD * 3 / 2)
        return;

    const size_t most = context->thread_turns > 0 && stops->next_look == NEVER
                            ? PROCESSES_A_SPARING_LOOK
                            : PROCESSES_A_LOOK;
    for (size_t i = 0, looked = 0; i < list->inspected.count && looked < most; i++) {
        const struct process *process =
            list->inspected.items[stops->turn++ % list->inspected.count];

        if (is_worth_a_look(process)) {
            look_at(groups, context, process);
            looked++;
        }
    }
    stops->looked_at = model->now;
    schedule(stops, model->now, some_stop_is_followed(list));
}

static void review(struct proc_context *context, const struct process *process)
{
    struct stoppage *stoppage = &process->inspection->around.stoppage;
    struct stop_looks *looks = &task_notes(process)->stop_looks;
    const struct cgroup *group = membership_group(process->membership, CONTROLLER_FREEZER);
    const enum stop_cause cause = cause_of(task_notes(process)->stat.state, group_frozen(group));
    const bool is_unbroken = cause && !((const struct task *)process)->ran && context->interval > 0;

    take_look(context, process, cause);
    if (!is_unbroken || !stoppage->unbroken_since)
        stoppage->unbroken_since = is_unbroken ? context->measured_at : 0;
    if (stoppage->since && context->model->now - looks->stopped_at > FOLLOWED_FOR) {
        *stoppage = (struct stoppage){0};
        looks->stopped_seconds = 0;
    }
    stoppage->percent = 100 * looks->stopped_seconds / fmax(looks->seconds, 0.5);
    process->inspection->detail.stopped_percent = is_unbroken ? 100 : stoppage->percent;
}

void stops_review(struct stops *stops, struct proc_context *context)
{
    const struct watchlist *list = &context->model->watchlist;

    for (size_t i = 0; i < list->inspected.count; i++)
        if (process_is_judged(list->inspected.items[i]) ||
            list->inspected.items[i]->inspection->reasons & (INSPECT_FOUND | INSPECT_SHOWN))
            review(context, list->inspected.items[i]);
    if (stops->next_look == NEVER)
        schedule(stops, context->model->now, some_stop_is_followed(list));
}
