#include "source/proc/limits/group_files.h"

#include "base/text.h"
#include "wire/proc/proc_machine.h"
#include "wire/proc/proc_scan.h"

#define MIB (1024.0 * 1024)
#define LIMITS_GOOD_FOR (2 * SECOND)
#define SMOOTHED_OVER_SECONDS 1.5
#define NOTABLY_CUT_PERCENT 5
/* A group that its limit presses on stays just under it, but not exactly there. */
#define PRESSED_SHARE 0.9

/* One look at one controller of a group. */
struct look {
    const struct hierarchy *hierarchy;
    struct proc_context *context;
    struct group_notes *notes;
    double seconds; /* since the last; NaN if no rate may span that */
    bool wants_limits;
};

static const char *read_file(const struct look *look, const char *first, const char *second)
{
    return hierarchy_read(look->hierarchy, &look->context->files, look->notes->group.name, first,
                          second);
}

static double read_number(const struct look *look, const char *first, const char *second)
{
    return cgroup_limit_parse(read_file(look, first, second));
}

/* Stores a running total, and returns what it has gained; NaN if that is unknown. */
static double advance(double *total, double value)
{
    const double gain = value >= *total ? value - *total : NAN;

    *total = value;
    return gain;
}

static struct quota read_quota(const struct look *look)
{
    const char *text = read_file(look, "cpu.cfs_quota_us", "cpu.max");
    const double allowed = cgroup_limit_parse(text);

    if (!isfinite(allowed))
        return (struct quota){0};
    if (!look->hierarchy->is_unified)
        return quota_of_microseconds(allowed, read_number(look, "cpu.cfs_period_us", NULL));
    return quota_of_microseconds(allowed, scan_skip(&text, 1) ? cgroup_limit_parse(text) : NAN);
}

static struct quota read_real_time_quota(const struct look *look)
{
    const double allowed = read_number(look, "cpu.rt_runtime_us", NULL);

    return quota_of_microseconds(allowed,
                                 allowed > 0 ? read_number(look, "cpu.rt_period_us", NULL) : NAN);
}

static void smooth(double *mean, double value, double seconds)
{
    *mean =
        isnan(*mean) ? value : *mean + (value - *mean) * fmin(1, seconds / SMOOTHED_OVER_SECONDS);
}

/* The kernel adds up the time of all cores, which can be no longer than the periods that it cut. */
static void read_throttling(const struct look *look)
{
    struct group_notes *notes = look->notes;
    struct throttling *throttling = &notes->group.throttling;
    const char *stat = read_file(look, "cpu.stat", "cpu.stat");
    const double periods = advance(&notes->periods, scan_value(stat, "nr_periods "));
    const double cut = advance(&notes->cut_periods, scan_value(stat, "nr_throttled "));
    const double lost =
        advance(&notes->throttled_seconds, fmax(scan_value(stat, "throttled_time ") / 1e9,
                                                scan_value(stat, "throttled_usec ") / 1e6));
    const double passed = look->seconds * 1000 / notes->group.quota.period_ms;

    if (isnan(periods + cut + lost + passed)) {
        *throttling = (struct throttling){0, NAN, NAN};
        return;
    }
    smooth(&throttling->cut_percent, 100 * cut / (periods < passed - 1 ? passed : fmax(periods, 1)),
           look->seconds);
    smooth(&throttling->lost_percent, 100 * lost / look->seconds, look->seconds);
    throttling->lost_percent = fmin(throttling->lost_percent, throttling->cut_percent);
    if (throttling->cut_percent < NOTABLY_CUT_PERCENT)
        throttling->since = 0;
    else if (!throttling->since)
        throttling->since = notes->read_at;
}

/* Version 1 counts a group's time only if the accounting controller has the same group. */
static double sum_members(const struct look *look)
{
    double percent = 0;

    for (const char *line = read_file(look, "cgroup.procs", NULL); line;
         line = scan_next_line(line)) {
        const char *cursor = line;
        int pid;
        const struct process *process =
            scan_id(&cursor, &pid) ? process_find(look->context->model, pid) : NULL;

        percent += process ? fmax(process->row.cpu_percent, 0) : 0;
    }
    return isnan(look->seconds) ? NAN : percent;
}

static void read_cpu(const struct look *look)
{
    struct cgroup *group = &look->notes->group;

    if (look->wants_limits) {
        group->quota = read_quota(look);
        group->real_time_quota = read_real_time_quota(look);
    }
    if (group->quota.period_ms > 0) {
        read_throttling(look);
    } else {
        group->throttling = (struct throttling){0, NAN, NAN};
        look->notes->periods = NAN;
    }
    if (group->parent && group->membered & 1U << CONTROLLER_CPU &&
        !(group->controllers & 1U << CONTROLLER_ACCOUNT))
        group->cpu_percent = sum_members(look);
}

/* Version 1 has none. */
static void read_pressures(const struct look *look)
{
    struct cgroup *group = &look->notes->group;

    group->cpu_pressure = pressure_parse(read_file(look, NULL, "cpu.pressure"));
    group->memory_pressure = pressure_parse(read_file(look, NULL, "memory.pressure"));
    group->io_pressure = pressure_parse(read_file(look, NULL, "io.pressure"));
}

static void read_account(const struct look *look)
{
    struct group_notes *notes = look->notes;
    const char *text =
        group_has_row(&notes->group) ? read_file(look, "cpuacct.usage", "cpu.stat") : NULL;
    const double total = look->hierarchy->is_unified ? scan_value(text, "usage_usec ") / 1e6
                                                     : cgroup_limit_parse(text) / 1e9;

    notes->group.cpu_percent = 100 * advance(&notes->cpu_seconds, total) / look->seconds;
    if (text)
        read_pressures(look);
}

/* Version 1 counts the groups below under a second name. */
static double memory_figure(const char *stat, const char *key, const char *total_key)
{
    const double total = scan_value(stat, total_key);

    return isnan(total) ? scan_value(stat, key) : total;
}

#define MEMORY_FIGURE(stat, key) memory_figure(stat, key " ", "total_" key " ")

/* Pages that were dropped and then needed again. Old kernels count only the faults. */
static double count_refaults(const char *stat)
{
    const double split = MEMORY_FIGURE(stat, "workingset_refault_file") +
                         fmax(MEMORY_FIGURE(stat, "workingset_refault_anon"), 0);
    const double whole = isnan(split) ? MEMORY_FIGURE(stat, "workingset_refault") : split;

    return isnan(whole) ? MEMORY_FIGURE(stat, "pgmajfault") : whole;
}

/* Beyond memory.high, the kernel puts to sleep whoever asks for more. */
static void read_memory_pressure(const struct look *look)
{
    struct group_notes *notes = look->notes;
    struct cgroup *group = &notes->group;
    const char *stat = read_file(look, "memory.stat", "memory.stat");
    const double cache = MEMORY_FIGURE(stat, "active_file") + MEMORY_FIGURE(stat, "inactive_file");
    const double held = fmax(0, group->memory_mib - fmax(cache, 0) / MIB);
    const double refaults = advance(&notes->refaults, count_refaults(stat));
    const char *events = read_file(look, "memory.oom_control", "memory.events");
    const bool is_slowed = advance(&notes->memory_slowdowns, scan_value(events, "high ")) > 0;
    const bool is_stuck = scan_value(events, "under_oom ") > 0;

    allowance_report(&group->memory, look->context->model->now, held, notes->memory_limit_mib,
                     is_stuck || (is_slowed && held >= notes->memory_limit_mib));
    group->refetched_mib_per_second = proc_page_mib(look->context, 1) * refaults / look->seconds;
    if (!(refaults > 0 && group->memory_mib >= PRESSED_SHARE * notes->memory_limit_mib))
        group->evicting_since = 0;
    else if (!group->evicting_since)
        group->evicting_since = notes->read_at;
}

static void read_kills(const struct look *look)
{
    struct group_notes *notes = look->notes;
    const double kills =
        scan_value(read_file(look, "memory.oom_control", "memory.events"), "oom_kill ");

    if (advance(&notes->kills, kills) > 0)
        notes->group.killed_at = look->context->model->now;
    notes->group.counts_kills = !isnan(kills);
}

static void read_memory(const struct look *look)
{
    struct group_notes *notes = look->notes;
    struct cgroup *group = &notes->group;

    if (look->wants_limits)
        notes->memory_limit_mib = fmin(read_number(look, "memory.limit_in_bytes", "memory.max"),
                                       read_number(look, NULL, "memory.high")) /
                                  MIB;
    const bool is_limited = isfinite(notes->memory_limit_mib);

    group->memory_mib = is_limited || group_has_row(group)
                            ? read_number(look, "memory.usage_in_bytes", "memory.current") / MIB
                            : NAN;
    if (group->membered & 1U << CONTROLLER_MEMORY)
        read_kills(look);
    /* A group that is being removed keeps its last figures, for whoever died with it. */
    if (is_limited && !isnan(group->memory_mib)) {
        read_memory_pressure(look);
    } else if (isinf(notes->memory_limit_mib)) {
        group->memory = (struct allowance){0};
        group->evicting_since = 0;
    }
}

/* Most kernels count a refusal where the fork was tried, which may be below the limit. */
static void note_refused_task(struct cgroup *group, nanos now)
{
    struct allowance *tightest = NULL;

    for (; group; group = group->parent)
        if (group->tasks.limit > 0 &&
            (!tightest || allowance_left(&group->tasks) < allowance_left(tightest)))
            tightest = &group->tasks;
    if (tightest)
        allowance_report(tightest, now, tightest->used, tightest->limit, true);
}

static void read_tasks(const struct look *look)
{
    struct group_notes *notes = look->notes;
    struct cgroup *group = &notes->group;

    if (look->wants_limits)
        notes->task_limit = read_number(look, "pids.max", "pids.max");
    const bool is_limited = isfinite(notes->task_limit);

    group->task_count = is_limited || group_has_row(group)
                            ? read_number(look, "pids.current", "pids.current")
                            : NAN;

    const char *events = is_limited || group->membered & 1U << CONTROLLER_TASKS
                             ? read_file(look, "pids.events", "pids.events")
                             : NULL;

    allowance_report(&group->tasks, look->context->model->now, group->task_count, notes->task_limit,
                     false);
    if (advance(&notes->refused_tasks, scan_value(events, "max ")) > 0)
        note_refused_task(group, look->context->model->now);
}

/* Both versions say so also when it is a parent that was frozen. */
static bool is_frozen(const struct hierarchy *hierarchy, struct proc_context *context,
                      const struct cgroup *group)
{
    const char *text =
        hierarchy_read(hierarchy, &context->files, group->name, "freezer.state", "cgroup.events");

    return text && (text_starts_with(text, "FROZEN") || text_starts_with(text, "FREEZING") ||
                    scan_value(text, "frozen ") > 0);
}

static void read_freezer(const struct look *look)
{
    struct cgroup *group = &look->notes->group;

    group->is_frozen = group->parent && group->membered & 1U << CONTROLLER_FREEZER &&
                       is_frozen(look->hierarchy, look->context, group);
}

void group_files_forget(struct group_notes *notes)
{
    const struct cgroup *group = &notes->group;

    *notes = (struct group_notes){
        .group = {group->name, group->unit, group->parent, .cpu_percent = NAN, .memory_mib = NAN,
                  .task_count = NAN, .cpu_pressure = NAN, .memory_pressure = NAN,
                  .io_pressure = NAN, .throttling = {0, NAN, NAN}},
        .is_held = notes->is_held,
        .memory_limit_mib = NAN,
        .task_limit = NAN,
        .cpu_seconds = NAN,
        .periods = NAN,
        .cut_periods = NAN,
        .throttled_seconds = NAN,
        .memory_slowdowns = NAN,
        .refaults = NAN,
        .kills = NAN,
        .refused_tasks = NAN,
    };
}

void group_files_read(const struct hierarchy *hierarchies, struct proc_context *context,
                      struct group_notes *notes)
{
    static void (*const readers[CONTROLLER_COUNT])(const struct look *) = {
        [CONTROLLER_CPU] = read_cpu,         [CONTROLLER_MEMORY] = read_memory,
        [CONTROLLER_TASKS] = read_tasks,     [CONTROLLER_FREEZER] = read_freezer,
        [CONTROLLER_ACCOUNT] = read_account,
    };
    const nanos now = context->model->now;
    const bool has_baseline = notes->read_at && proc_is_baseline(context, notes->read_at);
    struct look look = {NULL, context, notes, has_baseline ? to_seconds(now - notes->read_at) : NAN,
                        notes->limits_read_of != notes->group.controllers ||
                            now - notes->limits_read_at >= LIMITS_GOOD_FOR};

    for (size_t i = 0; i < CONTROLLER_COUNT; i++) {
        look.hierarchy = &hierarchies[i];
        if (notes->group.controllers & 1U << i)
            readers[i](&look);
    }
    notes->read_at = now;
    if (look.wants_limits) {
        notes->limits_read_at = now;
        notes->limits_read_of = notes->group.controllers;
    }
}

void group_files_read_kills(const struct hierarchy *hierarchies, struct proc_context *context,
                            struct group_notes *notes)
{
    read_kills(&(struct look){&hierarchies[CONTROLLER_MEMORY], context, notes});
}

bool group_files_read_frozen(const struct hierarchy *hierarchies, struct proc_context *context,
                             const struct cgroup *group)
{
    return group->parent && is_frozen(&hierarchies[CONTROLLER_FREEZER], context, group);
}
