#include "source/proc/blocking.h"

#include <stdio.h>

#include "base/jitter.h"
#include "base/text.h"
#include "source/proc/threads.h"
#include "wire/proc/proc_descriptors.h"
#include "wire/proc/proc_wait.h"

enum {
    PROBES_KEPT = 64,
    PROBES_NEEDED = 24,
    NOTABLE_PERCENT = 10,
    WORKING_PERCENT = 1,
    THREADS_PER_PROCESS = 32,
    THREADS_ON_A_HINT = 16, /* with this many probed, a mere hint adds no process */
    THREADS_AT_ONCE = 64,
    FEW_WATCHED = 8,
};

#define PROBE_PERIOD (23 * MILLISECOND)
#define PROBE_FOR (2 * SECOND)
#define REST_AFTER_DISK_USE (5 * SECOND)
#define REST_AFTER_GUESS (30 * SECOND)
#define FILE_GOOD_FOR SECOND
#define FILE_KEPT_FOR (5 * SECOND)

static bool may_block(const struct thread *thread)
{
    return thread->ran || thread->stat.state == 'D' || thread->probes.blocked;
}

static void vote_for_wchan(struct proc_context *context, int pid, struct thread *thread)
{
    struct probes *probes = &thread->probes;
    const char *wchan =
        proc_read_line(&context->files, "/proc/%d/task/%d/wchan", pid, thread->row.tid);

    if (!wchan || !wchan[0] || text_equal(wchan, "0"))
        return;
    if (probes->votes == 0)
        text_copy(probes->wchan, sizeof probes->wchan, wchan);
    if (!text_equal(probes->wchan, wchan))
        probes->votes -= probes->votes > 0;
    else if (probes->votes < PROBES_NEEDED)
        probes->votes++;
}

/* The call that a thread is blocked in has the descriptor, for whoever may trace it. */
static void name_file(struct proc_context *context, const struct process *process, int tid)
{
    struct blockage *blockage = &process->inspection->blockage;
    struct proc_files *files = &context->files;
    const int pid = process->row.pid;
    const char *call = proc_read(files, "/proc/%d/task/%d/syscall", pid, tid);
    const struct thread_wait wait = wait_from_syscall(call ? call : "", CALLS_NATIVE);
    const char *link = wait.fd >= 0 ? proc_read_link(files, "/proc/%d/fd/%d", pid, wait.fd) : NULL;
    char path[PLACE_SIZE], device[64];

    /* A short wait can be over by now, which says nothing against the file that was found before.
     */
    if (!link || link[0] != '/')
        return;
    task_notes(process)->file_named_at = context->model->now;
    text_copy(path, sizeof path, link);

    const char *disk = text_starts_with(path, "/dev/")
                           ? NULL
                           : proc_descriptor_disk(files, pid, wait.fd, device, sizeof device);
    if (disk)
        snprintf(blockage->file, sizeof blockage->file, "the disk %s (%s)", disk, path);
    else
        text_copy(blockage->file, sizeof blockage->file, path);
}

static void note_blocked(struct proc_context *context, const struct process *process,
                         struct thread *thread)
{
    vote_for_wchan(context, process->row.pid, thread);
    if (thread->row.tid == process->inspection->blockage.tid &&
        context->model->now - task_notes(process)->file_named_at >= FILE_GOOD_FOR)
        name_file(context, process, thread->row.tid);
}

static void probe_thread(struct proc_context *context, const struct process *process,
                         struct thread *thread)
{
    struct probes *probes = &thread->probes;
    struct task_stat stat;

    if (!threads_read_stat(context, process->row.pid, thread->row.tid, &stat))
        return;
    probes->blocked = probes->blocked << 1 | (stat.state == 'D');
    probes->count += probes->count < PROBES_KEPT;
    if (stat.state == 'D')
        note_blocked(context, process, thread);
}

/* Calls `visit`, unless it is NULL, on the threads worth probing, and counts them. */
static size_t each_suspect(struct proc_context *context, const struct process *process,
                           void (*visit)(struct proc_context *, const struct process *,
                                         struct thread *))
{
    const struct task_notes *notes = task_notes(process);
    size_t count = 0;

    for (int seen_blocked = 1; seen_blocked >= 0; seen_blocked--)
        for (size_t i = 0; i < notes->threads.count && count < THREADS_PER_PROCESS; i++) {
            struct thread *thread = &notes->threads.items[i];

            if (!may_block(thread) || thread->seen_blocked != seen_blocked)
                continue;
            if (visit)
                visit(context, process, thread);
            count++;
        }
    return count;
}

void blocking_probe(struct blocking *blocking, struct proc_context *context)
{
    const struct model *model = context->model;
    size_t probed = 0;

    if (model->now < blocking->next_probe)
        return;
    for (size_t i = 0; i < model->watchlist.inspected.count; i++) {
        const struct process *process = model->watchlist.inspected.items[i];

        if (task_notes(process)->probe_until > model->now)
            probed += each_suspect(context, process, probe_thread);
    }
    blocking->next_probe =
        probed > 0 ? model->now + jitter_next(&blocking->jitter, PROBE_PERIOD) : NEVER;
}

static double estimate(const struct thread *thread)
{
    const struct probes *probes = &thread->probes;
    const double probed = probes->count >= PROBES_NEEDED
                              ? 100.0 * __builtin_popcountll(probes->blocked) / probes->count
                              : NAN;
    const double counted = thread->io_delay_percent > 100 ? 100 : thread->io_delay_percent;

    return may_block(thread) ? fmax(probed, counted) : 0;
}

static const struct thread *review_threads(struct proc_context *context, struct process *process)
{
    const struct task_notes *notes = task_notes(process);
    const struct thread *worst = NULL;
    bool some_unknown = false;

    for (size_t i = 0; i < notes->threads.count; i++) {
        struct thread *thread = &notes->threads.items[i];

        if (context->interval == 0)
            thread->probes = (struct probes){0};
        thread->row.blocked_percent = estimate(thread);
        thread->seen_blocked =
            thread->stat.state == 'D' || thread->row.blocked_percent >= NOTABLE_PERCENT;
        if (thread->stat.state == 'D')
            note_blocked(context, process, thread);
        if (notes->probe_until <= context->model->now && !thread->seen_blocked)
            thread->probes.blocked = thread->probes.count = 0;
        some_unknown |= isnan(thread->row.blocked_percent);
        if (thread->row.blocked_percent > (worst ? worst->row.blocked_percent : 0))
            worst = thread;
    }
    process->inspection->detail.blocked_percent = worst ? worst->row.blocked_percent
                                                  : some_unknown || notes->threads.count == 0 ? NAN
                                                                                              : 0;
    return worst;
}

/* A helper that writes a log or a checkpoint blocks so that the others need not. */
static bool is_helper(const struct process *process, const struct thread *blocked)
{
    const struct task_notes *notes = task_notes(process);

    for (size_t i = 0; blocked->row.tid != process->row.pid && i < notes->threads.count; i++) {
        const struct thread *other = &notes->threads.items[i];
        const double least = other->row.tid == process->row.pid
                                 ? WORKING_PERCENT
                                 : fmax(WORKING_PERCENT, blocked->row.cpu_percent);

        if (!other->seen_blocked && other->row.cpu_percent >= least)
            return true;
    }
    return false;
}

static void review_process(struct proc_context *context, struct process *process)
{
    const nanos now = context->model->now;
    const struct thread *worst = review_threads(context, process);
    struct blockage *blockage = &process->inspection->blockage;

    if (blockage->percent < NOTABLE_PERCENT)
        blockage->since = context->interval > 0 ? context->measured_at : now;
    blockage->percent = worst ? worst->row.blocked_percent : 0;
    if (worst) {
        blockage->is_background = is_helper(process, worst);
        if (blockage->tid != worst->row.tid ||
            now - task_notes(process)->file_named_at > FILE_KEPT_FOR)
            blockage->file[0] = '\0';
        blockage->tid = worst->row.tid;
        text_copy(blockage->thread, sizeof blockage->thread, worst->stat.comm);
        text_copy(blockage->wchan, sizeof blockage->wchan, worst->probes.wchan);
    }
}

static bool was_seen_blocked(const struct task_notes *notes)
{
    for (size_t i = 0; i < notes->threads.count; i++)
        if (notes->threads.items[i].seen_blocked)
            return true;
    return false;
}

static bool has_hint(const struct model *model, const struct process *process)
{
    const struct process_detail *detail = &process->inspection->detail;
    const nanos rested = model->now - task_notes(process)->probe_until;

    if (detail->write_bytes_per_second > 0 || detail->major_faults_per_second > 0)
        return rested >= REST_AFTER_DISK_USE;
    return rested >= REST_AFTER_GUESS &&
           (model->findings.open.count > 0 || (process->inspection->began == model->now &&
                                               model->watchlist.watches.count <= FEW_WATCHED));
}

static size_t choose(struct proc_context *context, bool on_a_hint, size_t probed)
{
    const struct model *model = context->model;

    for (size_t i = 0; i < model->watchlist.inspected.count; i++) {
        const struct process *process = model->watchlist.inspected.items[i];
        struct task_notes *notes = task_notes(process);

        if (!process->row.detail || was_seen_blocked(notes) == on_a_hint)
            continue;
        if (probed < (on_a_hint ? THREADS_ON_A_HINT : THREADS_AT_ONCE) &&
            (!on_a_hint || has_hint(model, process)))
            notes->probe_until = model->now + PROBE_FOR;
        if (notes->probe_until > model->now)
            probed += each_suspect(context, process, NULL);
    }
    return probed;
}

bool blocking_review(struct blocking *blocking, struct proc_context *context)
{
    const struct model *model = context->model;
    bool some_blocked = false;

    for (size_t i = 0; i < model->watchlist.inspected.count; i++) {
        struct process *process = model->watchlist.inspected.items[i];

        review_process(context, process);
        some_blocked |= process->row.watched && was_seen_blocked(task_notes(process));
    }
    if (choose(context, true, choose(context, false, 0)) > 0 && blocking->next_probe == NEVER)
        blocking->next_probe = model->now + jitter_next(&blocking->jitter, PROBE_PERIOD);
    return some_blocked;
}
