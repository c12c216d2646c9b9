#include "fake_proc.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "frames.h"
#include "source/proc/proc.h"
#include "support.h"

struct fake_file {
    char *path, *content;
};

static const char *const process_files[] = {"stat", "schedstat", "status", "io", "cmdline"};

const char *fake_proc_path(const struct fake_proc *fake, const char *path)
{
    return scratch_path("%s%s", strrchr(fake->config.root, '/') + 1, path);
}

static void free_file(void *value)
{
    struct fake_file *file = value;

    free(file->path);
    free(file->content);
    free(file);
}

/* Most files stay the same from frame to frame, and writing them again would slow the tests. */
static void put(struct fake_proc *fake, const char *path, const char *content)
{
    struct fake_file *file = map_get_text(&fake->files, path);

    if (!file) {
        file = xcalloc(1, sizeof *file);
        file->path = xstrdup(path);
        map_put_text(&fake->files, file->path, file);
    }
    if (content && text_equal(file->content, content))
        return;
    text_replace(&file->content, content);
    unlink(fake_proc_path(fake, path));
    if (content)
        store_text(fake_proc_path(fake, path), content);
}

void fake_proc_write(struct fake_proc *fake, const char *path, const char *format, ...)
{
    char content[2048];
    va_list args;

    va_start(args, format);
    vsnprintf(content, sizeof content, format, args);
    va_end(args);
    put(fake, path, content);
}

static const char *path_in(int pid, int tid, const char *name)
{
    static char path[64];

    if (tid)
        snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, name);
    else
        snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return path;
}

static int count_threads(const struct fake_process *process)
{
    int count = 0;

    while (count < FAKE_THREAD_LIMIT && process->threads[count].tid)
        count++;
    return count;
}

static double seconds_run(const struct fake_process *process)
{
    double seconds = 0;

    for (int i = 0; i < count_threads(process); i++)
        seconds += process->threads[i].ran_seconds;
    return seconds;
}

static bool read_cpu_clock(const struct cpu_clock *clock, int pid, nanos *cpu_time)
{
    const struct fake_proc *fake = (const struct fake_proc *)clock;

    for (size_t i = 0; i < FAKE_PROCESS_LIMIT; i++)
        if (fake->processes[i].pid == pid) {
            *cpu_time = from_seconds(seconds_run(&fake->processes[i]));
            return true;
        }
    return false;
}

/* A quarter of the time is spent in the kernel, and blocking comes in a cycle of 10 ms. */
static void write_stat(struct fake_proc *fake, const struct fake_process *process,
                       const struct fake_thread *thread, int tid)
{
    const long ticks = lround(100 * (tid ? thread->ran_seconds : seconds_run(process)));
    const double phase = (double)((fake->clock.now + 9 * MILLISECOND) % (10 * MILLISECOND)) / 1e5;

    fake_proc_write(
        fake, path_in(process->pid, tid, "stat"),
        "%d (%s) %c %d 0 0 0 -1 0 0 0 %.0f 0 %ld %ld %.0f 0 20 0 %d 0 %llu 0 %.0f "
        "18446744073709551615 0 0 0 0 0 0 0 0 0 0 0 0 17 %d %d %d 0 0 0 0 0 0 0 0 0 0 %d\n",
        thread->tid, thread->name, phase < thread->blocked_percent ? 'D' : thread->state,
        process->parent_pid, process->major_faults, ticks - ticks / 4, ticks / 4,
        100 * process->reaped_seconds, count_threads(process),
        (unsigned long long)process->start_ticks,
        process->rss_mib * (1 << 20) / (double)sysconf(_SC_PAGESIZE), thread->core,
        thread->priority, thread->policy, process->exit_status);
}

static void write_thread(struct fake_proc *fake, const struct fake_process *process,
                         const struct fake_thread *thread, int tid)
{
    const int pid = process->pid;

    write_stat(fake, process, thread, tid);
    fake_proc_write(fake, path_in(pid, tid, "schedstat"), "%.0f %.0f 1\n",
                    thread->ran_seconds * 1e9, thread->waited_seconds * 1e9);
    fake_proc_write(fake, path_in(pid, tid, "status"),
                    "Tgid:\t%d\nRssAnon:\t%.0f kB\nRssFile:\t 2048 kB\nRssShmem:\t1024 kB\n"
                    "VmSwap:\t%.0f kB\nCpus_allowed_list:\t%s\n",
                    pid, tid ? 0 : 1024 * (process->rss_mib - 3), 1024 * process->swap_mib,
                    thread->affinity);
    if (tid && thread->wchan)
        fake_proc_write(fake, path_in(pid, tid, "wchan"), "%s", thread->wchan);
}

static void write_process(struct fake_proc *fake, struct fake_process *process, double seconds)
{
    const bool detailed =
        count_threads(process) > 1 || watchlist_find(&fake->model.watchlist, process->pid) ||
        process->threads[0].wait_percent > 0 || fake->model.attention.opened_pid == process->pid;

    for (int i = 0; i < count_threads(process); i++) {
        struct fake_thread *thread = &process->threads[i];

        thread->ran_seconds += seconds * thread->cpu_percent / 100;
        thread->waited_seconds += seconds * thread->wait_percent / 100;
        if (detailed)
            write_thread(fake, process, thread, thread->tid);
    }
    process->major_faults += seconds * process->major_faults_per_second;
    process->reaped_seconds += seconds * process->children_cpu_percent / 100;
    write_thread(fake, process, &process->threads[0], 0);
    process->written_bytes += seconds * process->write_bytes_per_second;
    if (process->written_bytes > 0 || detailed)
        fake_proc_write(fake, path_in(process->pid, 0, "io"), "write_bytes: %.0f\n",
                        process->written_bytes);
}

static void pass_time(struct fake_proc *fake, nanos elapsed)
{
    int tasks = fake->foreign_tasks;

    fake->clock.now += elapsed;
    for (size_t i = 0; i < FAKE_PROCESS_LIMIT; i++)
        if (fake->processes[i].pid) {
            write_process(fake, &fake->processes[i], to_seconds(elapsed));
            tasks += count_threads(&fake->processes[i]);
        }
    fake_proc_write(fake, "/proc/stat", "cpu  1 2 3 4\n%sprocesses %d\n", fake->cores, fake->forks);
    fake_proc_write(fake, "/proc/loadavg", "0.50 1.25 2.00 1/%d %d\n", tasks, fake->last_pid);
    model_set_time(&fake->model, &fake->clock.clock);
}

struct fake_thread *fake_proc_add_thread(struct fake_process *process, int tid, const char *name)
{
    const int count = count_threads(process);

    assert_true(count < FAKE_THREAD_LIMIT);
    process->threads[count] =
        (struct fake_thread){tid, name, "0-1", .state = 'S', .ran_seconds = 1e-4};
    return &process->threads[count];
}

struct fake_process *fake_proc_spawn(struct fake_proc *fake, int pid, const char *name)
{
    struct fake_process *process = fake->processes;

    while (process->pid)
        assert_true(++process < fake->processes + FAKE_PROCESS_LIMIT);
    *process = (struct fake_process){
        .pid = pid,
        .parent_pid = pid != 1,
        .start_ticks = fake->source ? (uint64_t)(fake->clock.now / (10 * MILLISECOND)) : 100,
        .rss_mib = 10,
    };
    fake_proc_add_thread(process, pid, name)->ran_seconds += 1e-6 * fake->forks;
    fake->forks++;
    fake->last_pid = pid;
    return process;
}

void fake_proc_end(struct fake_proc *fake, struct fake_process *process)
{
    for (size_t i = 0; i < COUNT_OF(process_files); i++)
        put(fake, path_in(process->pid, 0, process_files[i]), NULL);
    for (size_t i = 0; i < FAKE_PROCESS_LIMIT; i++)
        if (fake->processes[i].parent_pid == process->pid)
            fake->processes[i].parent_pid = 1;
    process->pid = 0;
}

static void await_workers(struct fake_proc *fake, struct waitset *set)
{
    for (;;) {
        waitset_reset(set);
        fake->source->ops->wait(fake->source, set);
        if (set->fds.count == 0 || fake->impatient)
            return;
        assert_true(poll(set->fds.items, set->fds.count, 60 * 1000) > 0);
        fake->source->ops->wake(fake->source, &fake->model, set);
    }
}

void fake_proc_poll(struct fake_proc *fake, nanos elapsed)
{
    const nanos end = fake->clock.now + elapsed;
    struct waitset set = {0};

    for (await_workers(fake, &set); set.deadline < end; await_workers(fake, &set)) {
        pass_time(fake, set.deadline > fake->clock.now ? set.deadline - fake->clock.now : 0);
        fake->source->ops->wake(fake->source, &fake->model, &set);
    }
    waitset_free(&set);
    pass_time(fake, end - fake->clock.now);
    fake->source->ops->poll(fake->source, &fake->model);
}

static void make_frame(struct fake_proc *fake)
{
    fake->source->ops->frame(fake->source, &fake->model);
    make_next_frame(&fake->model, &fake->frame);
}

void fake_proc_frame(struct fake_proc *fake, nanos elapsed)
{
    fake_proc_poll(fake, elapsed);
    make_frame(fake);
}

size_t fake_proc_run(struct fake_proc *fake, int frames)
{
    size_t findings = 0;

    for (int i = 0; i < frames; i++) {
        fake_proc_frame(fake, SECOND);
        findings += fake->frame->findings.count;
    }
    return findings;
}

void fake_proc_start(struct fake_proc *fake)
{
    struct error error;

    pass_time(fake, 0);
    assert_true(proc_source.open(&fake->config, &fake->model, &fake->source, &error));
    make_frame(fake);
}

const struct process_row *fake_proc_row(const struct fake_proc *fake, int pid)
{
    const struct process_row *row = frame_find_process(fake->frame, pid);

    if (!row)
        fail_msg("pid %d has no row", pid);
    return row;
}

const struct finding_row *fake_proc_finding(const struct fake_proc *fake, enum finding_kind kind,
                                            const char *subject)
{
    for (size_t i = 0; i < fake->frame->findings.count; i++) {
        const struct finding_row *row = &fake->frame->findings.items[i];

        if (row->kind == kind && text_equal(row->subject, subject))
            return row;
    }
    fail_msg("%s has no finding of kind %s", subject, finding_kind_name(kind));
    return NULL;
}

int fake_proc_create(void **state)
{
    static int roots;
    struct fake_proc *fake = *state = xcalloc(1, sizeof *fake);

    fake->cpu_clock.read = read_cpu_clock;
    fake->clock = manual_clock_at(1000 * SECOND, 1700000000 * SECOND);
    fake->config = (struct source_config){.clock = &fake->clock.clock,
                                          .cpu_clock = &fake->cpu_clock,
                                          .root = scratch_path("root%d", ++roots),
                                          .poll_period = SECOND / 20,
                                          .frame_period = SECOND};
    fake->cores = "cpu0 0 0 0 0 0 0 0 0 0 0\ncpu1 0 0 0 0 0 0 0 0 0 0\n";
    model_init(&fake->model, &fake->clock.clock, 10 * SECOND);
    fake_proc_write(fake, "/proc/self/stat", "%d (pipetop) R\n", FAKE_SELF_PID);
    fake_proc_write(fake, "/proc/meminfo", "MemTotal: 4096000 kB\nMemAvailable: 1228800 kB\n");
    fake_proc_spawn(fake, 1, "init");
    return 0;
}

int fake_proc_destroy(void **state)
{
    struct fake_proc *fake = *state;

    if (fake->source)
        fake->source->ops->close(fake->source);
    frame_release(fake->frame);
    model_free(&fake->model);
    map_free(&fake->files, free_file);
    free(fake);
    return 0;
}
