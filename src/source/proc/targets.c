#include "source/proc/targets.h"

#include <errno.h>
#include <stdio.h>

#include "base/text.h"
#include "model/capture/capture_summary.h"
#include "source/proc/task.h"

struct target_reading {
    uint64_t start_ticks;
    struct process_reading reading;
    double rss_mib;
    char comm[COMM_SIZE];
};

/* Of several watches on one pid, the first names it. */
static int by_pid_and_rank(const void *left, const void *right)
{
    static const int ranks[] = {
        [WATCH_EXPLICIT] = 0, [WATCH_MANAGER] = 1, [WATCH_SERVER] = 2, [WATCH_COMMAND] = 3};
    const struct watch *a = *(const struct watch *const *)left;
    const struct watch *b = *(const struct watch *const *)right;

    if (a->pid != b->pid)
        return a->pid < b->pid ? -1 : 1;
    return a->origin != b->origin ? ranks[a->origin] - ranks[b->origin] : (a < b) - (a > b);
}

static size_t list_targets(const struct watchlist *list, const struct watch **targets)
{
    size_t count = 0, distinct = 0;

    for (size_t i = 0; i < list->watches.count; i++) {
        const struct watch *watch = &list->watches.items[i];

        if (watch->pid > 0 && (watch->running || watch->origin == WATCH_EXPLICIT))
            targets[count++] = watch;
    }
    qsort(targets, count, sizeof *targets, by_pid_and_rank);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || targets[i]->pid != targets[distinct - 1]->pid)
            targets[distinct++] = targets[i];
    return distinct;
}

static const char *requested_name(const struct watch *watch, const char *comm,
                                  char name[WATCH_NAME_LIMIT])
{
    if (watch->origin == WATCH_EXPLICIT) {
        snprintf(name, WATCH_NAME_LIMIT, EXPLICIT_PID_PREFIX "%d", watch->pid);
        return name;
    }
    return watch->name ? watch->name : comm;
}

static bool recall_target(const struct model *model, int pid, struct target_reading *out)
{
    const struct process *process = process_find(model, pid);

    if (!process || process->reading.time < model->now || ((const struct task *)process)->lags)
        return false;
    *out = (struct target_reading){process->start_ticks, process->reading, process->row.rss_mib};
    text_copy(out->comm, sizeof out->comm, process->comm);
    return true;
}

static bool read_target(struct proc_context *context, int pid, struct target_reading *out,
                        enum missing_reason *reason)
{
    *reason = MISSING_PROC_UNAVAILABLE;
    if (context->model->captured.ticks_per_second == 0)
        return false;
    const nanos cpu_time = proc_cpu_time(context, pid);
    const nanos time = cpu_time >= 0 ? clock_now(context->clock) : context->model->now;
    const char *text = proc_read_often(&context->files, "/proc/%d/stat", pid);
    struct task_stat stat;

    *reason = text                                ? MISSING_MALFORMED_STAT
              : errno == ENOENT || errno == ESRCH ? MISSING_PROCESS_GONE
              : errno == EACCES || errno == EPERM ? MISSING_PERMISSION
                                                  : MISSING_MALFORMED_STAT;
    if (!task_stat_parse(text, &stat) || stat.pid != pid)
        return false;
    *out = (struct target_reading){stat.start_ticks,
                                   {time, cpu_time, stat.user_ticks + stat.system_ticks,
                                    (double)stat.reaped_ticks / (double)context->ticks_per_second},
                                   proc_page_mib(context, stat.rss_pages)};
    memcpy(out->comm, stat.comm, sizeof out->comm);
    return true;
}

/* What one pass over the targets needs. */
struct pass {
    struct proc_context *context;
    const kinship_list *kin;
    bool reuse;
    struct target_round round;
};

static bool obtain(const struct pass *pass, int pid, struct target_reading *out,
                   enum missing_reason *reason)
{
    return (pass->reuse && recall_target(pass->context->model, pid, out)) ||
           read_target(pass->context, pid, out, reason);
}

static struct descendant descendant_of(const struct proc_context *context, int pid,
                                       const struct target_reading *target)
{
    const struct process_reading *reading = &target->reading;
    const double tick = 1 / (double)context->ticks_per_second;
    const double own =
        reading->cpu_time >= 0 ? to_seconds(reading->cpu_time) : (double)reading->ticks * tick;

    return (struct descendant){
        .pid = pid,
        .started = from_seconds((double)target->start_ticks * tick) - context->model->boot_offset,
        .cpu_seconds = own + reading->reaped_seconds,
        .rss_mib = target->rss_mib,
    };
}

static struct family_usage sample_children(const struct pass *pass, struct captured_process *parent,
                                           const struct target_reading *own)
{
    descendant_list members = {0};

    for (size_t i = 0; i < pass->kin->count; i++) {
        const struct kinship *kin = &pass->kin->items[i];
        struct target_reading child;
        enum missing_reason ignored;

        if (kin->ancestor == parent->pid && obtain(pass, kin->pid, &child, &ignored))
            *array_push(&members) = descendant_of(pass->context, kin->pid, &child);
    }
    return family_update(&parent->family, members, own->reading.reaped_seconds,
                         pass->context->model->now);
}

static double clock_percent(const struct process_reading *from, const struct process_reading *to)
{
    if (from->cpu_time < 0 || to->cpu_time < 0)
        return missing(MISSING_FIELD);
    if (to->time <= from->time)
        return missing(MISSING_INTERVAL);
    if (to->cpu_time < from->cpu_time)
        return missing(MISSING_COUNTER_REGRESSED);
    return 100 * to_seconds(to->cpu_time - from->cpu_time) / to_seconds(to->time - from->time);
}

static struct captured_sample make_sample(const struct proc_context *context,
                                          const struct target_baseline *before,
                                          const struct target_reading *after)
{
    const nanos now = context->model->now;
    struct captured_sample sample = {.time = now, .rss_mib = after->rss_mib, .pss_mib = NAN};

    if (!before || !proc_is_baseline(context, before->round_time)) {
        sample.tick_percent = sample.clock_percent = missing(MISSING_BASELINE);
    } else if (before->start_ticks != after->start_ticks) {
        sample.tick_percent = sample.clock_percent = missing(MISSING_PID_REUSED);
    } else if (now <= before->round_time) {
        sample.tick_percent = sample.clock_percent = missing(MISSING_INTERVAL);
    } else {
        sample.clock_percent = clock_percent(&before->reading, &after->reading);
        sample.tick_percent = after->reading.ticks < before->reading.ticks
                                  ? missing(MISSING_COUNTER_REGRESSED)
                                  : 100 * (double)(after->reading.ticks - before->reading.ticks) /
                                        (double)context->ticks_per_second /
                                        to_seconds(now - before->round_time);
    }
    return sample;
}

static void record_failure(struct captured_processes *captured,
                           const struct target_baseline *before, enum missing_reason reason,
                           struct target_round *round)
{
    struct captured_process *target =
        before ? captured_find(captured, before->pid, before->start_ticks) : NULL;
    const double none = missing(reason);

    round->read_errors[reason]++;
    if (target)
        captured_add_sample(target, (struct captured_sample){round->time, none, none, none, none});
}

static void record_reading(struct pass *pass, const struct watch *watch,
                           const struct target_baseline *before, const struct target_reading *after)
{
    const struct proc_context *context = pass->context;
    struct captured_processes *captured = &context->model->captured;
    struct captured_process *target = captured_find(captured, watch->pid, after->start_ticks);
    char name[WATCH_NAME_LIMIT];

    if (before && before->start_ticks != after->start_ticks)
        pass->round.pid_reuses++;
    if (!target)
        target = captured_add(captured, watch->pid, after->start_ticks,
                              requested_name(watch, after->comm, name), after->comm);
    if (!target) {
        pass->round.skipped_instances++;
        return;
    }
    if (watch->origin == WATCH_COMMAND) {
        text_replace(&target->comm, after->comm);
        text_replace(&target->requested_name, requested_name(watch, after->comm, name));
    }
    struct captured_sample sample = make_sample(context, before, after);

    if (watch->origin == WATCH_MANAGER)
        sample.children = sample_children(pass, target, after);
    captured_add_sample(target, sample);
}

static const struct target_baseline *find_baseline(const struct targets *targets, int pid)
{
    for (size_t i = 0; i < targets->baselines.count; i++)
        if (targets->baselines.items[i].pid == pid)
            return &targets->baselines.items[i];
    return NULL;
}

size_t targets_sample(struct targets *targets, struct proc_context *context, bool reuse)
{
    struct model *model = context->model;
    const struct watch *watches[WATCH_LIMIT];
    const size_t count = list_targets(&model->watchlist, watches);
    const size_t requested = size_min(count, TARGETS_PER_POLL_LIMIT);
    struct pass pass = {context,
                        &targets->kin,
                        reuse,
                        {model->now, (uint16_t)requested, (uint16_t)(count - requested)}};
    struct targets next = {0};

    if (targets->kin_frame != context->frame_number || targets->baselines.count != requested)
        kinship_find(model, &targets->kin);
    targets->kin_frame = context->frame_number;
    captured_forget(&model->captured, model->now);
    for (size_t i = 0; i < requested; i++) {
        const int pid = watches[i]->pid;
        const struct target_baseline *before = find_baseline(targets, pid);
        struct target_reading after;
        enum missing_reason reason;

        if (obtain(&pass, pid, &after, &reason)) {
            record_reading(&pass, watches[i], before, &after);
            *array_push(&next.baselines) =
                (struct target_baseline){pid, after.start_ticks, model->now, after.reading};
        } else {
            record_failure(&model->captured, before, reason, &pass.round);
        }
    }
    captured_add_round(&model->captured, &pass.round);
    array_free(&targets->baselines);
    targets->baselines = next.baselines;
    return count;
}

void targets_free(struct targets *targets)
{
    array_free(&targets->baselines);
    array_free(&targets->kin);
}
