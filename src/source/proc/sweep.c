#include "source/proc/sweep.h"

#include "model/system/activity.h"
#include "source/proc/placement.h"

enum {
    TIME_READ_EVERY = 32,              /* clocks */
    IDLE_READS_PER_SECOND = 20 * 1000, /* in a capture of the busiest */
    LIGHT_PERCENT = 1,                 /* of a core; less is a little */
    FEW_LIGHT = 48,                    /* about as many as the screen has read anyway */
};

/* How long the files of a process that ran a little may be left unread. */
enum patience {
    NOT_AT_ALL,
    UNTIL_ITS_TURN,
    UNTIL_SHOWN, /* or swept; nothing in them can bring it into view */
};

struct pass {
    struct tasks *tasks;
    struct proc_context *context;
    enum patience patience;
    bool some_ended;
    int pids_after, pids_until; /* those between were handed out since the last frame */

    nanos time; /* kept nearly current, since a long pass would otherwise bend the rates */
    unsigned clocks_read;
    size_t light_count;
    nanos shown; /* CPU time, by the clocks that the ledger covers */
};

/* A sweep reads the clock too, so it is one of the turns. */
static bool has_turn(const struct proc_context *context, const struct task *task)
{
    return task_frames_since_sweep(context, task) % LAG_FRAMES == 0;
}

/* The two states end without the process having to run. */
static bool is_looked_at(const struct task *task)
{
    return task->visible || task->process.inspection || task_in_state(task, 'R') ||
           task_in_state(task, 'D');
}

static bool is_light(const struct pass *pass, const struct task *task, nanos cpu_time)
{
    const struct process_reading *before = &task->process.reading;

    return before->cpu_time >= 0 && cpu_time > before->cpu_time &&
           100 * to_seconds(cpu_time - before->cpu_time) <
               LIGHT_PERCENT * to_seconds(pass->time - before->time);
}

/* One that is pinned to a core has a finding if it waits for that, even while it is not shown. */
static bool turn_can_pass(const struct pass *pass, const struct task *task)
{
    return pass->patience == UNTIL_SHOWN &&
           !placement_is_pinned(pass->context, task->process.row.pid);
}

/* Running a little can hide a long wait for a core, busy children, or another process. */
static bool files_can_wait(const struct pass *pass, const struct task *task)
{
    const struct process *process = &task->process;
    const int pid = process->row.pid;

    return pass->patience != NOT_AT_ALL && !(process->row.wait_percent >= LIGHT_PERCENT) &&
           task->children_shown_seconds == 0 &&
           !(pass->some_ended && process->reading.reaped_seconds > 0) &&
           !task_is_young(pass->context->model, task) &&
           (pid <= pass->pids_after || pid > pass->pids_until) &&
           (!has_turn(pass->context, task) || turn_can_pass(pass, task));
}

static void take_clock(struct task *task, nanos time, nanos cpu_time)
{
    struct process_reading *reading = &task->process.reading;

    if (cpu_time != reading->cpu_time && !task->lags) {
        task->lags = true;
        task->lag = (struct lag){reading->time, reading->cpu_time};
    }
    reading->time = time;
    reading->cpu_time = cpu_time;
}

static void observe(struct pass *pass, struct task *task, bool closely, bool swept)
{
    if (pass->clocks_read++ % TIME_READ_EVERY == 0)
        pass->time = clock_now(pass->context->clock);

    const nanos before = task->process.reading.cpu_time;
    const nanos cpu_time = proc_cpu_time(pass->context, task->process.row.pid);
    const bool moved = cpu_time < 0 || cpu_time != before;
    const bool light = is_light(pass, task, cpu_time);

    pass->light_count += light;
    if (before >= 0 && cpu_time > before && !task->uncovered)
        pass->shown += cpu_time - before;
    if (closely || swept || (moved && !light) ||
        ((moved || task->lags) && !files_can_wait(pass, task))) {
        tasks_read(pass->tasks, pass->context, task,
                   (struct process_reading){clock_now(pass->context->clock), cpu_time},
                   closely || (moved && task->ran && !task->lags));
        pass->clocks_read = 0;
    } else {
        take_clock(task, pass->time, cpu_time);
    }
}

static void observe_for_frame(struct pass *pass, struct task *task)
{
    const bool swept = task_is_swept(pass->context, task);

    observe(pass, task, is_looked_at(task), swept);
    if (swept)
        activity_expire(&task->process, pass->context->model->now);
}

static bool clock_can_wait(const struct proc_context *context, const struct task *task)
{
    return !task->ran && !task->lags && !task->uncovered && !has_turn(context, task) &&
           task->process.reading.cpu_time >= 0 && task->process.row.cpu_percent == 0 &&
           !is_looked_at(task);
}

static void mark_uncovered(const struct model *model, const id_list *pids, bool uncovered)
{
    for (size_t i = 0; i < pids->count; i++) {
        struct task *task = task_find(model, pids->items[i]);

        if (task)
            task->uncovered = uncovered;
    }
}

/* A process whose clock is left unread counts as having stood still until now. */
static void observe_by_ledger(struct pass *pass, struct ledger *ledger)
{
    struct proc_context *context = pass->context;
    const struct model *model = context->model;
    ARRAY(struct task *) unread = {0};

    array_reserve(&unread, model->processes.count);
    for (size_t i = 0; i < model->processes.count; i++) {
        struct task *task = map_at(&model->processes, i);

        if (clock_can_wait(context, task))
            unread.items[unread.count++] = task;
        else
            observe_for_frame(pass, task);
    }
    if (ledger_balances(ledger, context, pass->shown,
                        (model->now - context->measured_at) * LIGHT_PERCENT / 100)) {
        for (size_t i = 0; i < unread.count; i++)
            unread.items[i]->process.reading.time = model->now;
        context->model->processes_lag = true;
    } else {
        for (size_t i = 0; i < unread.count; i++)
            observe_for_frame(pass, unread.items[i]);
        ledger_restart(ledger);
    }
    array_free(&unread);
}

static void observe_all(struct pass *pass, struct ledger *ledger, bool may_lag)
{
    const struct model *model = pass->context->model;
    id_list uncovered = {0};

    if (may_lag && model->processes.count > CROWD && pass->context->interval > 0 &&
        ledger_open(ledger, pass->context, &uncovered)) {
        mark_uncovered(model, &uncovered, true);
        observe_by_ledger(pass, ledger);
        mark_uncovered(model, &uncovered, false);
    } else {
        for (size_t i = 0; i < model->processes.count; i++)
            observe_for_frame(pass, map_at(&model->processes, i));
        ledger_restart(ledger);
    }
    array_free(&uncovered);
}

/* In the order that CPU% will have. */
static double load_of(const struct task *task)
{
    const struct process_reading *now = &task->process.reading;

    return (double)(now->cpu_time - task->rated.cpu_time) / (double)(now->time - task->rated.time);
}

/* The kernel's threads may be hidden, so they take none of the places. */
static double least_of_the_busiest(const struct model *model, size_t places)
{
    ARRAY(double) loads = {0};

    for (size_t i = 0; i < model->processes.count; i++) {
        const struct task *task = map_at(&model->processes, i);

        if (!task->kernel_thread && !task->gone && task->rated.time > LONG_AGO && load_of(task) > 0)
            *array_push(&loads) = load_of(task);
    }

    const double least =
        loads.count > places
            ? percentile_of(loads.items, loads.count, 1 - (double)places / (double)loads.count)
            : 0;
    array_free(&loads);
    return least;
}

/* These are about to be shown, whichever rows were before. */
static void catch_up_busiest(const struct pass *pass, size_t places)
{
    struct model *model = pass->context->model;
    const double least = places > 0 ? least_of_the_busiest(model, places) : INFINITY;

    for (size_t i = 0; i < model->processes.count; i++) {
        struct task *task = map_at(&model->processes, i);

        if (task->lags && load_of(task) >= least)
            tasks_read(pass->tasks, pass->context, task, task->process.reading, true);
        model->processes_lag |= task->lags;
    }
}

/* After the pids have wrapped around, any of them may be another process's. */
static enum patience patience_of(const struct sweep *sweep, const struct attention *attention,
                                 struct fork_mark mark)
{
    if (sweep->light_count <= FEW_LIGHT || sweep->last_pid == 0 ||
        mark.last_pid < sweep->last_pid || attention->busiest == SIZE_MAX)
        return NOT_AT_ALL;
    return attention->busiest > 0      ? UNTIL_SHOWN
           : sweep->waited_until_shown ? NOT_AT_ALL
                                       : UNTIL_ITS_TURN;
}

void sweep_frame(struct sweep *sweep, struct tasks *tasks, struct proc_context *context,
                 struct fork_mark mark)
{
    const struct attention *attention = &context->model->attention;
    const bool may_lag = attention_allows_lag(attention);

    ledger_count_ends(&sweep->ledger, mark);

    struct pass pass = {
        tasks,
        context,
        may_lag ? patience_of(sweep, attention, mark) : NOT_AT_ALL,
        .some_ended = sweep->ledger.some_ended,
        .pids_after = sweep->last_pid,
        .pids_until = mark.last_pid,
    };

    context->model->processes_lag = false;
    observe_all(&pass, &sweep->ledger, may_lag);
    if (pass.patience != NOT_AT_ALL)
        catch_up_busiest(&pass, attention->busiest);
    sweep->light_count = pass.light_count;
    sweep->last_pid = mark.last_pid;
    sweep->waited_until_shown = pass.patience == UNTIL_SHOWN;
}

void sweep_poll(struct sweep *sweep, struct tasks *tasks, struct proc_context *context,
                nanos poll_period)
{
    const struct model *model = context->model;
    const double reads_per_second =
        (double)model->processes.count / fmax(to_seconds(poll_period), 0.02);
    const size_t turns = 1 + (size_t)(reads_per_second / IDLE_READS_PER_SECOND);
    struct pass pass = {tasks, context};

    sweep->polls++;
    for (size_t i = 0; i < model->processes.count; i++) {
        struct task *task = map_at(&model->processes, i);

        if (!task->gone && (task->process.activity || (i + sweep->polls) % turns == 0))
            observe(&pass, task, false, false);
    }
}
