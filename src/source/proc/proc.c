#include "source/proc/proc.h"

#include <sys/auxv.h>
#include <unistd.h>

#include "model/system/thread_owner.h"
#include "source/proc/blocking.h"
#include "source/proc/contention.h"
#include "source/proc/deaths.h"
#include "source/proc/inspector.h"
#include "source/proc/limits/supplies.h"
#include "source/proc/machine/disks.h"
#include "source/proc/machine/gauges.h"
#include "source/proc/machine/interfaces.h"
#include "source/proc/machine/interrupts.h"
#include "source/proc/machine/kernel_log.h"
#include "source/proc/machine/sensors.h"
#include "source/proc/machine/speeds.h"
#include "source/proc/named_watches.h"
#include "source/proc/namespaces.h"
#include "source/proc/network/connections.h"
#include "source/proc/network/sockets.h"
#include "source/proc/rates.h"
#include "source/proc/stops.h"
#include "source/proc/sweep.h"
#include "source/proc/targets.h"
#include "source/proc/watches.h"
#include "source/proc/writers.h"
#include "wire/proc/proc_scan.h"

/* A frame that follows another more closely than this keeps its rates. */
#define SHORTEST_INTERVAL (50 * MILLISECOND)

struct proc_source {
    struct source source;
    struct proc_context context;
    struct source_state *state;
    bool capturing, pressure, has_ledger;
    nanos poll_period;

    struct tasks tasks;
    struct sweep sweep;
    struct thread_waits thread_waits;
    struct watches watches;
    struct namespaces namespaces;
    struct targets targets;
    struct group_reader groups;
    struct paging paging;
    struct stops stops;
    struct supplies supplies;
    struct connections connections;
    struct speeds speeds;
    struct blocking blocking;
    struct sensors sensors;
    struct disks disks;
    struct writers writers;
    struct interrupts interrupts;
    struct interfaces interfaces;
    struct sockets sockets;
    struct kernel_log log;
};

/* Another root may be another kernel's, with other units. */
static void read_units(struct proc_context *context)
{
    const char *vector = proc_read(&context->files, "/proc/self/auxv");
    unsigned long pair[2];

    context->ticks_per_second = sysconf(_SC_CLK_TCK);
    context->page_bytes = sysconf(_SC_PAGESIZE);
    for (size_t at = 0; vector && at + sizeof pair <= context->files.content.length;
         at += sizeof pair) {
        memcpy(pair, vector + at, sizeof pair);
        if (pair[0] == AT_CLKTCK && (long)pair[1] > 0)
            context->ticks_per_second = (long)pair[1];
        if (pair[0] == AT_PAGESZ && (long)pair[1] > 0)
            context->page_bytes = (long)pair[1];
    }
}

static void attach(struct proc_source *proc)
{
    struct proc_context *context = &proc->context;
    const char *self = proc_read(&context->files, "/proc/self/stat");

    if (!self)
        return;
    scan_id(&self, &context->self_pid);
    /* /proc may have been mounted for another namespace of pids. */
    context->native = !context->files.root[0] && context->self_pid == getpid();
    if (context->native && !context->cpu_clock)
        context->cpu_clock = &kernel_cpu_clock;
    context->model->captured.ticks_per_second = context->ticks_per_second;
    context->model->captured.page_bytes = context->page_bytes;
}

static struct fork_mark read_forks(struct proc_source *proc)
{
    return ledger_own_mark(&proc->sweep.ledger, &proc->context, gauges_read_forks(&proc->context));
}

static void locate_ledger(struct proc_source *proc)
{
    struct proc_context *context = &proc->context;
    struct task *first = task_find(context->model, 1);

    if (proc->has_ledger || !first || context->model->processes.count <= CROWD)
        return;
    groups_place(&proc->groups, context, first);
    ledger_locate(&proc->sweep.ledger, context, proc->groups.hierarchies,
                  first->process.membership);
    proc->has_ledger = true;
}

static void follow_command(struct proc_source *proc, bool some_new)
{
    if (watches_have_command(&proc->watches, proc->context.model))
        watches_follow_command(&proc->watches, &proc->context, some_new);
}

/* A descendant's end must be known before the round, or it would count as a failed read. */
static void refresh_descendants(struct proc_source *proc, const struct model *model)
{
    for (size_t i = 0; i < model->watchlist.watches.count; i++) {
        const struct watch *watch = &model->watchlist.watches.items[i];
        struct task *task = watch->origin == WATCH_COMMAND ? task_find(model, watch->pid) : NULL;

        if (task)
            tasks_refresh(&proc->tasks, &proc->context, task);
    }
}

static void sample_for_capture(struct proc_source *proc, struct model *model)
{
    struct proc_context *context = &proc->context;
    const bool command = watches_have_command(&proc->watches, model);

    if (command) {
        refresh_descendants(proc, model);
        follow_command(proc, tasks_discover(&proc->tasks, context, read_forks(proc)));
    }
    if (targets_sample(&proc->targets, context, command) == 0 && !command &&
        model->captured.seen.count == 0) {
        sweep_poll(&proc->sweep, &proc->tasks, context, proc->poll_period);
        tasks_discover(&proc->tasks, context, read_forks(proc));
    }
}

static void proc_poll(struct source *source, struct model *model)
{
    struct proc_source *proc = (struct proc_source *)source;

    if (proc->capturing)
        sample_for_capture(proc, model);
    if (model->watchlist.owners_asked)
        thread_owners_answer(model, watches_owner_of, &proc->context);
}

static void list_processes(struct proc_source *proc, struct fork_mark mark)
{
    struct proc_context *context = &proc->context;

    locate_ledger(proc);
    sweep_frame(&proc->sweep, &proc->tasks, context, mark);
    follow_command(proc, tasks_discover(&proc->tasks, context, mark));
    if (!proc->tasks.trouble)
        watches_follow_explicit(context);
    named_watches_follow(context->model, context->self_pid);
    deaths_note(context, &proc->groups, &proc->paging);
    tasks_remove_gone(&proc->tasks, context);
    if (!proc->tasks.trouble && proc->tasks.unread.count == 0)
        namespaces_review(&proc->namespaces, context);
}

static void measure(struct proc_source *proc, struct model *model)
{
    struct proc_context *context = &proc->context;

    context->interval =
        proc_is_baseline(context, context->measured_at) ? model->now - context->measured_at : 0;
    list_processes(
        proc, ledger_own_mark(&proc->sweep.ledger, context, gauges_read(context, proc->pressure)));
    rates_measure(&proc->thread_waits, context);
    inspector_measure(context);
    inspector_choose(context);
    groups_follow(&proc->groups, context);
    contention_review(context);
    stops_review(&proc->stops, context);
    connections_review(&proc->connections, context);
    supplies_advance(&proc->supplies, context);
    speeds_advance(&proc->speeds, context);

    const bool watching = model->watchlist.watches.count > 0;
    const bool some_blocked = blocking_review(&proc->blocking, context);

    paging_follow(&proc->paging, context, watching);
    disks_read_latency(&proc->disks, context);
    writers_find_top(&proc->writers, context, some_blocked);
    interrupts_follow(&proc->interrupts, context, watching || proc->capturing);
    interfaces_follow(&proc->interfaces, context, watching);
    sockets_follow(&proc->sockets, context);
    if (!proc->capturing)
        targets_sample(&proc->targets, context, true);
    proc_files_tidy(&context->files);
    context->measured_at = model->now;
}

static void report_state(struct proc_source *proc, struct model *model, nanos took)
{
    const struct process *self = process_find(model, proc->context.self_pid);
    const char *root = proc->context.files.root;
    const size_t count = model->processes.count;

    model->machine.row.self_cpu_percent = self ? self->row.cpu_percent : NAN;
    model->machine.row.self_rss_mib = self ? self->row.rss_mib : NAN;
    proc->state->round_trip_ms = to_ms(took);
    if (model->captured.ticks_per_second == 0 && count == 0)
        source_state_set(proc->state, SOURCE_UNAVAILABLE, "%s/proc is not mounted", root);
    else if (proc->tasks.trouble)
        source_state_set(proc->state, SOURCE_ERROR, "cannot read %s/proc: %s", root,
                         strerror(proc->tasks.trouble));
    else if (proc->tasks.unread.count > 0)
        source_state_set(proc->state, SOURCE_AVAILABLE, "%zu of %zu processes read", count,
                         proc->tasks.unread.count);
    else
        source_state_set(proc->state, SOURCE_AVAILABLE, "%zu process%s%s", count,
                         count == 1 ? "" : "es",
                         process_find(model, 1) ? "" : "; others are hidden");
    proc->tasks.trouble = 0;
}

static void proc_frame(struct source *source, struct model *model)
{
    struct proc_source *proc = (struct proc_source *)source;
    struct proc_context *context = &proc->context;
    const nanos started = clock_now(context->clock);

    if (model->captured.ticks_per_second == 0)
        attach(proc);
    context->frame_number++;
    inspector_mark_visible(model, true);
    if (model->now - context->measured_at >= SHORTEST_INTERVAL) {
        measure(proc, model);
    } else {
        list_processes(proc, read_forks(proc));
        inspector_choose(context);
    }
    deaths_prepare(context);
    inspector_publish(model);
    inspector_mark_visible(model, false);
    thread_owners_answer(model, watches_owner_of, context);
    kernel_log_read(&proc->log, model);
    commands_advance(&proc->tasks.commands, context);
    sensors_advance(&proc->sensors, context);
    report_state(proc, model, clock_now(context->clock) - started);
}

static void proc_wait(struct source *source, struct waitset *set)
{
    const struct proc_source *proc = (const struct proc_source *)source;

    commands_wait(&proc->tasks.commands, set);
    supplies_wait(&proc->supplies, set);
    speeds_wait(&proc->speeds, set);
    waitset_wake_by(set, nanos_min(proc->stops.next_look, proc->connections.next_look));
    waitset_wake_by(set, proc->tasks.unread.count > 0 ? LONG_AGO : proc->blocking.next_probe);
}

static void proc_wake(struct source *source, struct model *model, const struct waitset *set)
{
    struct proc_source *proc = (struct proc_source *)source;

    (void)model;
    (void)set;
    if (proc->tasks.unread.count > 0)
        tasks_read_unread(&proc->tasks, &proc->context);
    commands_advance(&proc->tasks.commands, &proc->context);
    blocking_probe(&proc->blocking, &proc->context);
    stops_look(&proc->stops, &proc->groups, &proc->context);
    connections_look(&proc->connections, &proc->context);
    supplies_collect(&proc->supplies);
    speeds_collect(&proc->speeds);
}

static void proc_close(struct source *source)
{
    struct proc_source *proc = (struct proc_source *)source;

    groups_free(&proc->groups, proc->context.model);
    supplies_free(&proc->supplies);
    speeds_free(&proc->speeds);
    socket_diag_close(&proc->connections.diag);
    free(proc->context.tickless_cores);
    kernel_log_close(&proc->log);
    sockets_free(&proc->sockets);
    interfaces_free(&proc->interfaces);
    writers_free(&proc->writers);
    disks_free(&proc->disks);
    sensors_free(&proc->sensors);
    targets_free(&proc->targets);
    thread_waits_free(&proc->thread_waits);
    tasks_free(&proc->tasks);
    proc_files_free(&proc->context.files);
    free(proc);
}

static bool proc_open(const struct source_config *config, struct model *model,
                      struct source **source, struct error *error)
{
    static const struct source_ops ops = {.poll = proc_poll,
                                          .frame = proc_frame,
                                          .wait = proc_wait,
                                          .wake = proc_wake,
                                          .close = proc_close};
    struct proc_source *proc = xmalloc(sizeof *proc);

    (void)error;
    *proc = (struct proc_source){
        .source = {&ops, .wants_polls = config->capturing},
        .context = {.model = model,
                    .clock = config->clock,
                    .cpu_clock = config->cpu_clock,
                    .searching = config->search,
                    .self_pid = -2, /* nobody's parent, not even an unknown one */
                    .measured_at = LONG_AGO},
        .state = source_state_add(model, SOURCE_PROC, "proc"),
        .capturing = config->capturing,
        .poll_period = config->poll_period,
        .blocking.next_probe = NEVER,
        .stops.next_look = NEVER,
        .connections.next_look = NEVER,
    };
    proc_files_init(&proc->context.files, config->root ? config->root : "");
    tasks_init(&proc->tasks, config->eager);
    ledger_init(&proc->sweep.ledger);
    read_units(&proc->context);
    attach(proc);
    proc->pressure = gauges_open(&proc->context);
    kernel_log_open(&proc->log, &proc->context);
    *source = &proc->source;
    return true;
}

const struct source_type proc_source = {proc_open};
