/* Processes that are down, blocked, moved, leaking or losing packets. */
#include "analysis/live/rules.h"

#include <signal.h>
#include <stdio.h>

#include "analysis/live/process_claims.h"
#include "base/number.h"

/* Memory that has grown for less than this may stop at any moment. */
#define FORECAST_AFTER (10 * SECOND)

static const double blocked_percent[] = {20, 10};
static const double stopped_percent[] = {3, 1.5};

static const char *const signal_names[] = {
    [SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT",   [SIGQUIT] = "SIGQUIT", [SIGILL] = "SIGILL",
    [SIGTRAP] = "SIGTRAP", [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
    [SIGKILL] = "SIGKILL", [SIGSEGV] = "SIGSEGV", [SIGPIPE] = "SIGPIPE", [SIGTERM] = "SIGTERM",
    [SIGALRM] = "SIGALRM", [SIGUSR1] = "SIGUSR1", [SIGUSR2] = "SIGUSR2", [SIGSYS] = "SIGSYS",
    [SIGXCPU] = "SIGXCPU", [SIGXFSZ] = "SIGXFSZ",
};

static void add_death(struct strbuf *text, int exit_code)
{
    const long long number = -(long long)exit_code;

    if (exit_code >= 0)
        strbuf_format(text, "exit code %d", exit_code);
    else if (number < (long long)COUNT_OF(signal_names) && signal_names[number])
        strbuf_format(text, "signal %lld, %s", number, signal_names[number]);
    else
        strbuf_format(text, "signal %lld", number);
}

/* What is asked for by name is the same thing under each pid that it has. */
static struct subject subject_of_watch(const struct watch *watch, const char *name)
{
    return (struct subject){watch->name || watch->asked ? SUBJECT_ROLE : SUBJECT_PROCESS, name,
                            .pid = watch->pid};
}

static void claim_down(const struct watch *watch, struct findings *findings)
{
    const char *name = watch_name(watch);
    const bool is_awaited = watch->origin == WATCH_MANAGER;
    /* Unless something says that it should run, only a bad end is a fault. */
    const bool is_fault = is_awaited || watch->exit_code != 0 || !name;
    struct strbuf text = {0};
    char number[32];

    snprintf(number, sizeof number, "pid %d", watch->pid);
    if (is_awaited)
        strbuf_format(&text, "%s should be running and is not", name);
    else if (name)
        strbuf_format(&text, "%s (%s) has ended", name, number);
    else
        strbuf_format(&text, "there is no process with %s", number);
    if (watch->exit_code != 0 || watch->exit_is_known || (is_awaited && watch->listed_pid > 0)) {
        strbuf_add_text(&text, watch->exit_code < 0 ? ": killed by " : ": ");
        add_death(&text, watch->exit_code);
    }
    claim_text(findings,
               &(struct claim){FINDING_PROCESS_DOWN, subject_of_watch(watch, name ? name : number),
                               .share = 1, .since = watch->down_since, .is_background = !is_fault},
               &text);
}

static bool is_crash(const struct death *death)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL,
                                  SIGFPE,  SIGSYS, SIGXCPU, SIGXFSZ};

    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (death->exit_code == -signals[i])
            return true;
    return false;
}

static bool is_told_by_watch(const struct watchlist *list, int pid)
{
    for (size_t i = 0; i < list->watches.count; i++)
        if (list->watches.items[i].pid == pid && list->watches.items[i].origin != WATCH_COMMAND &&
            list->watches.items[i].origin != WATCH_SERVER)
            return true;
    return false;
}

/*
 * A stage or a child comes and goes as its parent sees fit, and one that does a job may be killed
 * when that is done. But none crashes by design, or fails while it is still being fed.
 */
static void judge_death(const struct model *model, const struct death *death,
                        struct findings *findings)
{
    const struct process *feeder = process_find(model, death->feeder_pid);
    const bool is_killed = death->exit_code == -SIGKILL;
    const bool is_missed = feeder && (death->exit_code > 0 || (is_killed && death->is_fixture));
    struct strbuf text = {0};

    if (model->now - death->time >= END_SHOWN_FOR ||
        is_told_by_watch(&model->watchlist, death->pid) ||
        !(is_crash(death) || is_killed || is_missed))
        return;
    strbuf_format(&text, "%s (pid %d) has ended: %s", death->name, death->pid,
                  death->exit_code < 0 ? "killed by " : "");
    add_death(&text, death->exit_code);
    if (is_missed)
        strbuf_format(&text, ", while %s was feeding it", feeder->row.name);
    claim_text(findings,
               &(struct claim){FINDING_PROCESS_DOWN, subject_of_process(death->name, death->pid),
                               .share = 1, .since = death->time, .dependant_pid = death->parent_pid,
                               .is_background = !is_crash(death) && !death->ran_out && !is_missed},
               &text);
}

static void claim_restart(const struct watch *watch, struct findings *findings)
{
    struct strbuf text = {0};

    strbuf_format(&text, "%s restarted as pid %d; pid %d ended", watch_name(watch),
                  watch->pid > 0 ? watch->pid : watch->listed_pid, watch->previous_pid);
    if (watch->exit_code != 0) {
        strbuf_add_text(&text, " with ");
        add_death(&text, watch->exit_code);
    }
    claim_text(findings,
               &(struct claim){FINDING_RESTARTED, subject_of_watch(watch, watch_name(watch)),
                               .since = watch->restarted_at},
               &text);
}

static void add_disk_evidence(struct strbuf *text, const struct machine *machine,
                              const struct process_detail *detail)
{
    const struct system_row *system = &machine->row;
    char number[NUMBER_TEXT_SIZE];

    if (detail->major_faults_per_second >= 1)
        strbuf_format(text, "; %.0f major faults a second", detail->major_faults_per_second);
    if (system->top_writer)
        strbuf_format(text, "; the top writer is %s (%s/s)", system->top_writer,
                      number_bytes(number, system->top_writer_bytes_per_second, 5));
    if (isfinite(system->disk_latency_ms))
        strbuf_format(text, "; %s takes %.*f ms a request", machine->slowest_disk,
                      system->disk_latency_ms < 1 ? 2 : 1, system->disk_latency_ms);
    if (system->dirty_mib >= 1)
        strbuf_format(text, "; %.0f MiB is dirty", system->dirty_mib);
}

static void add_stopper(const struct model *model, const struct process *process,
                        struct strbuf *text, struct claim *claim)
{
    const struct stoppage *stoppage = &process->inspection->around.stoppage;
    const struct cgroup *group = membership_group(process->membership, CONTROLLER_FREEZER);
    const struct process *tracer = process_find(model, stoppage->tracer_pid);

    if (stoppage->last == STOP_FREEZER && group) {
        strbuf_add_text(text, "the freezer of ");
        add_group(text, group);
        claim->advice = "thaw it (docker unpause, systemctl thaw), and find what froze it";
    } else if (stoppage->last == STOP_TRACER) {
        strbuf_add_text(text, "a debugger or a tracer");
        if (tracer)
            strbuf_format(text, ", %s (pid %d)", tracer->row.name, tracer->row.pid);
        claim->culprit_pid = stoppage->tracer_pid;
        claim->advice = "continue it from the debugger, or detach that";
    } else {
        strbuf_add_text(text, "a signal");
        claim->advice = stoppage->spells > 1
                            ? "find what sends it SIGSTOP, such as cpulimit or a sampling profiler"
                            : "resume it with kill -CONT";
    }
}

/* Returns whether it made a claim. */
static bool judge_stops(const struct model *model, const struct process *process,
                        struct findings *findings)
{
    const struct stoppage *stoppage = &process->inspection->around.stoppage;
    const bool is_for_good =
        stoppage->unbroken_since &&
        (stoppage->spells < 2 || model->now - stoppage->unbroken_since > SECOND);
    struct claim claim = claim_on(process, FINDING_BLOCKED,
                                  is_for_good ? stoppage->unbroken_since : stoppage->since);
    struct strbuf text = {0};

    if (!is_for_good && (stoppage->spells < 2 ||
                         !claim_reaches(findings, &claim, stoppage->percent, stopped_percent)))
        return stoppage->since && stoppage->last == STOP_FREEZER;
    /* What is sent to it piles up, however long its pipe takes to fill. */
    claim.is_background &= !(is_for_good && process_feeder(process, stoppage->unbroken_since));
    claim.share = is_for_good ? 1 : stoppage->percent / 100;
    /* One spell of several says less than all of them, until it outlasts them. */
    claim.severity = 100 + (is_for_good ? 100 * to_seconds(model->now - stoppage->unbroken_since)
                                        : 100 + stoppage->spells);
    strbuf_format(&text, "%s (pid %d) is stopped ", process->row.name, process->row.pid);
    if (!is_for_good)
        strbuf_format(&text, "%.0f%% of the time, in bursts, ", stoppage->percent);
    strbuf_add_text(&text, "by ");
    add_stopper(model, process, &text, &claim);
    claim_text(findings, &claim, &text);
    return true;
}

static void judge_blockage(const struct model *model, const struct process *process,
                           struct findings *findings)
{
    const struct blockage *blockage = &process->inspection->blockage;
    struct claim claim = claim_on(process, FINDING_BLOCKED, blockage->since);
    struct strbuf text = {0};

    /* A frozen thread can look blocked. */
    if (judge_stops(model, process, findings))
        return;
    if (!claim_reaches(findings, &claim, blockage->percent, blocked_percent))
        return;
    claim.is_background |= blockage->is_background;
    claim.severity = blockage->percent * (claim.is_background ? 0.01 : 1);
    claim.share = blockage->percent / 100;
    claim.thread = blockage->tid;
    add_who(&text, process, blockage->tid, blockage->thread);
    strbuf_format(&text, " is blocked in the kernel %.0f%% of the time", blockage->percent);
    if (blockage->file[0])
        strbuf_format(&text, ", waiting for %s", blockage->file);
    if (blockage->wchan[0])
        strbuf_format(&text, ", in %s", blockage->wchan);
    add_disk_evidence(&text, &model->machine, &process->inspection->detail);
    claim_text(findings, &claim, &text);
}

static void judge_growth(const struct model *model, const struct process *process,
                         struct findings *findings)
{
    const struct growth *growth = &process->inspection->memory.growth;
    const struct claim claim = claim_on(process, FINDING_LEAK, growth->since);
    const struct cgroup *group =
        group_with_least_memory_left(membership_group(process->membership, CONTROLLER_MEMORY));
    const double left_mib = group ? allowance_left(&group->memory) : NAN;
    const double available_mib = fmin(model->machine.row.memory_available_mib, left_mib);
    struct strbuf text = {0};
    char span[TIME_TEXT_SIZE];

    if (!(growth->mib_per_minute > 0))
        return;
    strbuf_format(&text, "%s grows steadily by %.*f MiB a minute (%.0f MiB in %s)",
                  process->row.name, growth->mib_per_minute < 10 ? 2 : 0, growth->mib_per_minute,
                  growth->mib, time_format_span(span, model->now - growth->since));
    if (isfinite(available_mib) && model->now - growth->since >= FORECAST_AFTER) {
        strbuf_format(
            &text, "; memory runs out in about %s",
            time_format_span(span, from_seconds(60 * available_mib / growth->mib_per_minute)));
        if (group && available_mib == left_mib) {
            strbuf_format(&text, ", at the %.0f MiB limit of ", group->memory.limit);
            add_group(&text, group);
        }
    }
    claim_text(findings, &claim, &text);
}

static void judge_placement(const struct model *model, const struct process *process,
                            struct findings *findings)
{
    const struct placement_change *change = &process->inspection->placement;
    const struct claim claim = claim_on(process, FINDING_PLACEMENT, change->time);

    if (placement_change_is_recent(change, model->now))
        findings_claim(findings, &claim, "%s %s", process->row.name, change->text);
}

void process_rules(const struct model *model, struct findings *findings)
{
    const struct watchlist *list = &model->watchlist;

    for (size_t i = 0; i < list->watches.count; i++) {
        const struct watch *watch = &list->watches.items[i];

        if (watch->down_since)
            claim_down(watch, findings);
        else if (watch->restarted_at && model->now - watch->restarted_at < END_SHOWN_FOR)
            claim_restart(watch, findings);
    }
    for (size_t i = 0; i < model->deaths.count; i++)
        judge_death(model, ring_at(&model->deaths, i), findings);
    for (size_t i = 0; i < list->inspected.count; i++) {
        const struct process *process = list->inspected.items[i];

        if (process->inspection->reasons == INSPECT_FOUND)
            continue;
        judge_placement(model, process, findings);
        if (process_is_judged(process))
            judge_blockage(model, process, findings);
        if (process->row.watched)
            judge_growth(model, process, findings);
    }
}
