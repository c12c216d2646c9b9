#include "analysis/capture/figure_measure.h"

#include "base/text.h"

/* The instances that share a name. */
struct group {
    const char *name;
    const char *stands_for; /* for a comm that stands in for one requested name; or NULL */
    bool requested;         /* the name is a requested one, which is all that version 1 knows */
    int pid;                /* the newest instance's */
    size_t instances;
    struct distribution tick_percent, clock_percent, rss_mib;
};

/* Percentiles cannot be pooled, so each statistic is that of the instance where it is furthest. */
static void take_furthest(struct distribution *group, const struct distribution *process)
{
    group->count += process->count;
    group->min = fmin(group->min, process->min);
    group->mean = fmax(group->mean, process->mean);
    group->std = fmax(group->std, process->std);
    group->p50 = fmax(group->p50, process->p50);
    group->p90 = fmax(group->p90, process->p90);
    group->p95 = fmax(group->p95, process->p95);
    group->p99 = fmax(group->p99, process->p99);
    group->max = fmax(group->max, process->max);
}

static struct group *group_named(struct map *groups, const char *name)
{
    struct group *group = map_get_text(groups, name);

    if (!group) {
        group = xmalloc(sizeof *group);
        *group = (struct group){.name = name,
                                .tick_percent = no_samples(),
                                .clock_percent = no_samples(),
                                .rss_mib = no_samples()};
        map_put_text(groups, name, group);
    }
    return group;
}

static void join_group(struct group *group, const struct process_summary *process)
{
    group->instances++;
    group->pid = process->pid;
    take_furthest(&group->tick_percent, &process->tick_percent);
    take_furthest(&group->clock_percent, &process->clock_percent);
    take_furthest(&group->rss_mib, &process->rss_mib);
}

/* A name made of a pid never comes back after a restart, so the process also goes by its own. */
static void group_by_comm(struct map *groups, const struct process_summary *process)
{
    if (!process->comm || !text_starts_with(process->requested_name, EXPLICIT_PID_PREFIX))
        return;

    struct group *group = group_named(groups, process->comm);
    if (group->requested)
        return;
    const bool alone = !group->instances || text_equal(group->stands_for, process->requested_name);
    group->stands_for = alone ? process->requested_name : NULL;
    join_group(group, process);
}

static struct measure measure_of(const struct group *group, const char *what, unsigned version_1,
                                 unsigned added)
{
    return (struct measure){
        .name = {PROCESS_SUBJECT, group->name, what},
        .preferred = {group->stands_for ? PROCESS_SUBJECT : NULL, group->stands_for, what},
        .direction = LOWER_IS_BETTER,
        .version_1 = group->requested ? version_1 : 0,
        .summary = group->requested ? version_1 : 0,
        .added = group->requested ? added : added | version_1,
        .alias = group->stands_for != NULL,
        .pid = group->pid,
    };
}

static void add_group(struct figures *figures, const struct group *group, double tick_step)
{
    struct measure instances = measure_of(group, "observedInstances", PLAIN, 0);
    struct measure ticks = measure_of(group, "cpuPercentOneCore", ONLY(MAX), ONLY(MEAN));
    const struct measure rss = measure_of(group, "rssMiB", ONLY(MAX), 0);
    const struct measure clock =
        measure_of(group, "cpuClockPercent", 0, ONLY(MEAN) | ONLY(P50) | ONLY(P95) | ONLY(MAX));

    instances.direction = DIRECTION_UNKNOWN;
    instances.presence = PLAIN;
    figures_add_plain(figures, &instances, (double)group->instances);

    ticks.unit = "%";
    ticks.step = tick_step;
    ticks.step_averages_out = true;
    if (!ticks.alias)
        memcpy(ticks.preferred, clock.name, sizeof ticks.preferred);
    figures_add_distribution(figures, &ticks, &group->tick_percent,
                             (double)group->tick_percent.count);
    figures_add_distribution(figures, &clock, &group->clock_percent,
                             group->clock_percent.count ? (double)group->clock_percent.count : NAN);
    figures_add_distribution(figures, &rss, &group->rss_mib, (double)group->rss_mib.count);
}

void figures_add_processes(struct figures *figures, const struct capture_summary *summary)
{
    const double ticks_a_poll =
        (double)summary->sampling.ticks_per_second * summary->poll_interval_ms.p50 / 1000;
    struct map groups = {0};

    for (size_t i = 0; i < summary->processes.count; i++) {
        const struct process_summary *process = &summary->processes.items[i];
        struct group *group = group_named(&groups, process->requested_name);

        group->requested = true;
        join_group(group, process);
    }
    for (size_t i = 0; i < summary->processes.count; i++)
        group_by_comm(&groups, &summary->processes.items[i]);
    for (size_t i = 0; i < groups.count; i++)
        add_group(figures, map_at(&groups, i), ticks_a_poll > 0 ? 100 / ticks_a_poll : 0);
    map_free(&groups, free);
}
