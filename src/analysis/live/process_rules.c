/* Processes that are down, blocked, moved, leaking or losing packets. */
#include "analysis/live/rules.h"

#include <signal.h>
#include <stdio.h>

#include "analysis/live/process_claims.h"
#include "base/number.h"

/* Memory that has grown for less than this may stop at any moment. */
#define FORECAST_AFTER (10 * SECOND)

static const double blocked_percent[] = {20, 10};

static const char *const signal_names[] = {
    [SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT",   [SIGQUIT] = "SIGQUIT", [SIGILL] = "SIGILL",
    [SIGTRAP] = "SIGTRAP", [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
    [SIGKILL] = "SIGKILL", [SIGSEGV] = "SIGSEGV", [SIGPIPE] = "SIGPIPE", [SIGTERM] = "SIGTERM",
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
        strbuf_format(text, "; %s takes %.1f ms a request", machine->slowest_disk,
                      system->disk_latency_ms);
    if (system->dirty_mib >= 1)
        strbuf_format(text, "; %.0f MiB is dirty", system->dirty_mib);
}

static void judge_blockage(const struct model *model, const struct process *process,
                           struct findings *findings)
{
    const struct blockage *blockage = &process->inspection->blockage;
    struct claim claim = claim_on(process, FINDING_BLOCKED, blockage->since);
    struct strbuf text = {0};

    if (blockage->stopped_since) {
        claim.since = blockage->stopped_since;
        claim.share = 1;
        claim.advice = "resume it with kill -CONT, or from its debugger";
        findings_claim(findings, &claim, "%s (pid %d) is stopped by a signal or a debugger",
                       process->row.name, process->row.pid);
        return;
    }
    if (!claim_reaches(findings, &claim, blockage->percent, blocked_percent))
        return;
    claim.is_background |= blockage->is_background;
    claim.severity = blockage->percent * (claim.is_background ? 0.01 : 1);
    claim.share = blockage->percent / 100;
    claim.thread = blockage->tid;
    add_who(&text, process, blockage->tid, blockage->thread);
    strbuf_format(&text, " is blocked in the kernel %.0f%% of the time", blockage->percent);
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

static void judge_loss(const struct process *process, struct findings *findings)
{
    const struct packet_loss *loss = &process->inspection->loss;
    const struct claim claim = claim_on(process, FINDING_PACKET_DROPS, loss->since);

    if (loss->per_second > 0)
        findings_claim(findings, &claim,
                       "%s loses %.*f UDP datagrams a second at port %d (%.0f so far): it reads "
                       "too slowly, or its receive buffer is too small",
                       process->row.name, loss->per_second < 10, loss->per_second, loss->port,
                       process->inspection->detail.udp_drops);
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
    for (size_t i = 0; i < list->inspected.count; i++) {
        const struct process *process = list->inspected.items[i];

        if (process->inspection->reasons == INSPECT_FOUND)
            continue;
        judge_placement(model, process, findings);
        if (process_is_judged(process))
            judge_blockage(model, process, findings);
        if (process->row.watched) {
            judge_growth(model, process, findings);
            judge_loss(process, findings);
        }
    }
}
