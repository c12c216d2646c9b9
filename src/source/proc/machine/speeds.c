#include "source/proc/machine/speeds.h"

#include "source/proc/threads.h"
#include "wire/proc/proc_scan.h"

#define CORE_FOLDER "/sys/devices/system/cpu/cpu%d"
#define READ_EVERY (900 * MILLISECOND)
#define CAPPED_SHARE 0.8
/* The top speed is often one core's boost, which a loaded chip is well below. */
#define SLOW_SHARE 0.5

enum {
    BUSY_PERCENT = 20,
    CORES_A_READING = 32,
};

struct speed_job {
    struct job job;
    struct speeds *speeds; /* only for the loop */
    struct proc_files files;
    ARRAY(struct core_speed) cores;
};

static double read_count(struct proc_files *files, int core, const char *name)
{
    const char *text = proc_read(files, CORE_FOLDER "/%s", core, name);
    uint64_t count;

    return text && scan_count(&text, &count) ? (double)count : NAN;
}

/* An event of the whole package slows each of its cores. */
static double read_throttle_total(struct proc_files *files, int core, const char *own,
                                  const char *package)
{
    const double a = read_count(files, core, own), b = read_count(files, core, package);

    return isnan(a + b) ? fmax(a, b) : a + b;
}

static void run(struct job *job)
{
    struct speed_job *reading = (struct speed_job *)job;
    struct proc_files *files = &reading->files;

    for (size_t i = 0; i < reading->cores.count; i++) {
        struct core_speed *speed = &reading->cores.items[i];
        const int core = speed->core;

        speed->top_mhz = read_count(files, core, "cpufreq/cpuinfo_max_freq") / 1000;
        speed->cap_mhz = read_count(files, core, "cpufreq/scaling_max_freq") / 1000;
        speed->mhz =
            speed->is_flat_out ? read_count(files, core, "cpufreq/scaling_cur_freq") / 1000 : NAN;
        speed->throttlings =
            read_throttle_total(files, core, "thermal_throttle/core_throttle_count",
                                "thermal_throttle/package_throttle_count");
        speed->throttled_ms =
            fmax(read_count(files, core, "thermal_throttle/core_throttle_total_time_ms"),
                 read_count(files, core, "thermal_throttle/package_throttle_total_time_ms"));
    }
}

static const struct core_speed *find(const struct core_speed *cores, size_t count, int core)
{
    for (size_t i = 0; i < count; i++)
        if (cores[i].core == core)
            return &cores[i];
    return NULL;
}

static void done(struct job *job)
{
    struct speed_job *reading = (struct speed_job *)job;
    struct speeds *speeds = reading->speeds;

    for (size_t i = 0; i < reading->cores.count; i++) {
        struct core_speed *speed = &reading->cores.items[i];
        const struct core_speed *before =
            find(speeds->cores.items, speeds->cores.count, speed->core);

        if (speed->mhz <= SLOW_SHARE * speed->top_mhz)
            speed->slow_since = before && before->slow_since ? before->slow_since : speed->time;
        if (!before)
            continue;
        const double seconds = to_seconds(speed->time - before->time);

        speed->throttlings_per_second = (speed->throttlings - before->throttlings) / seconds;
        speed->throttled_percent = (speed->throttled_ms - before->throttled_ms) / 10 / seconds;
    }
    speeds->cores.count = 0;
    for (size_t i = 0; i < reading->cores.count; i++)
        *array_push(&speeds->cores) = reading->cores.items[i];
}

static void release(struct job *job)
{
    struct speed_job *reading = (struct speed_job *)job;

    proc_files_free(&reading->files);
    array_free(&reading->cores);
    free(reading);
}

/* NULL unless it is busy enough for its core's speed to matter. */
static const struct thread *busiest_thread(const struct process *process)
{
    const struct task_notes *notes = task_notes(process);
    const struct thread *busiest = NULL;

    for (size_t i = 0; process_is_judged(process) && i < notes->threads.count; i++)
        if (notes->threads.items[i].row.cpu_percent >=
            (busiest ? busiest->row.cpu_percent : BUSY_PERCENT))
            busiest = &notes->threads.items[i];
    return busiest;
}

static void submit(struct speeds *speeds, struct proc_context *context)
{
    const struct model *model = context->model;
    struct speed_job *reading = xmalloc(sizeof *reading);

    *reading = (struct speed_job){{run, done, release}, speeds};
    proc_files_init(&reading->files, context->files.root);
    for (size_t i = 0; i < model->watchlist.inspected.count; i++) {
        const struct thread *thread = busiest_thread(model->watchlist.inspected.items[i]);

        if (thread && reading->cores.count < CORES_A_READING &&
            !find(reading->cores.items, reading->cores.count, thread->stat.core))
            *array_push(&reading->cores) = (struct core_speed){
                thread->stat.core, thread->row.cpu_percent >= FLAT_OUT_PERCENT, model->now};
    }
    if (reading->cores.count == 0) {
        speeds->cores.count = 0;
        release(&reading->job);
        return;
    }
    speeds->read_at = model->now;
    if (!speeds->worker)
        speeds->worker = worker_create();
    worker_submit(speeds->worker, &reading->job);
}

static void review(const struct speeds *speeds, const struct process *process)
{
    struct slowdown *slowdown = &process->inspection->around.slowdown;
    const struct thread *thread = busiest_thread(process);
    const struct core_speed *speed =
        thread ? find(speeds->cores.items, speeds->cores.count, thread->stat.core) : NULL;
    const bool is_capped = speed && speed->cap_mhz <= CAPPED_SHARE * speed->top_mhz;
    const bool is_slow = speed && speed->slow_since && speed->slow_since < speed->time;

    if (!speed || !(is_capped || is_slow || speed->throttlings_per_second > 0)) {
        *slowdown = (struct slowdown){0};
        return;
    }
    *slowdown = (struct slowdown){
        .since = slowdown->since ? slowdown->since : speed->time,
        .core = speed->core,
        .tid = thread->row.tid,
        .running_percent = thread->row.cpu_percent,
        .mhz = is_capped ? speed->cap_mhz
               : is_slow ? speed->mhz
                         : NAN,
        .top_mhz = speed->top_mhz,
        .is_capped = is_capped,
        .throttlings_per_second = speed->throttlings_per_second,
        .throttled_percent = speed->throttled_percent,
    };
}

static bool are_shown(const struct proc_context *context)
{
    const struct system_row *system = &context->model->machine.row;
    struct stat status;

    for (int core = 0; core < (int)system->cores.count; core++)
        if (proc_stat_file(&context->files, &status, CORE_FOLDER "/cpufreq", core) ||
            proc_stat_file(&context->files, &status, CORE_FOLDER "/thermal_throttle", core))
            return true;
    return false;
}

void speeds_advance(struct speeds *speeds, struct proc_context *context)
{
    const struct model *model = context->model;

    if (!speeds->has_looked && model->watchlist.inspected.count > 0) {
        speeds->has_looked = true;
        speeds->are_shown = are_shown(context);
    }
    if (!speeds->are_shown)
        return;
    speeds_collect(speeds);
    for (size_t i = 0; i < model->watchlist.inspected.count; i++)
        review(speeds, model->watchlist.inspected.items[i]);
    if (model->now - speeds->read_at >= READ_EVERY &&
        (!speeds->worker || worker_backlog(speeds->worker) == 0))
        submit(speeds, context);
}

void speeds_wait(const struct speeds *speeds, struct waitset *set)
{
    if (speeds->worker)
        worker_wait(speeds->worker, set);
}

void speeds_collect(struct speeds *speeds)
{
    if (speeds->worker && worker_backlog(speeds->worker) > 0)
        worker_collect(speeds->worker);
}

void speeds_free(struct speeds *speeds)
{
    worker_destroy(speeds->worker);
    array_free(&speeds->cores);
}
