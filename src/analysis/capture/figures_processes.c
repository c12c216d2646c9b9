#include "analysis/capture/figure_measure.h"

#include "base/text.h"

/* Ticks are counted by sampling, so a mean from them can be out by this many. */
#define TICKS_OF_DOUBT 3

/* The instances that share a name. */
struct group {
    const char *name;
    const char *stands_for; /* for a comm that stands in for one requested name; or NULL */
    bool requested;         /* the name is a requested one, which is all that version 1 knows */
    int pid;                /* the newest instance's */
    bool is_observer;
    size_t instances;
    struct distribution own[USAGE_COUNT], with_children[USAGE_COUNT];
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
        *group = (struct group){.name = name};
        for (size_t usage = 0; usage < USAGE_COUNT; usage++)
            group->own[usage] = group->with_children[usage] = no_samples();
        map_put_text(groups, name, group);
    }
    return group;
}

static void join_group(struct group *group, const struct process_summary *process)
{
    group->instances++;
    group->pid = process->pid;
    group->is_observer |= text_equal(process->comm, PACKAGE_NAME);
    for (size_t usage = 0; usage < USAGE_COUNT; usage++) {
        take_furthest(&group->own[usage], &process->own[usage]);
        take_furthest(&group->with_children[usage], process->has_children
                                                        ? &process->with_children[usage]
                                                        : &process->own[usage]);
    }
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
        .leading = group->is_observer ? 0 : ONLY(MEAN),
        .flags =
            (group->stands_for ? FIGURE_ALIAS : 0U) | (group->is_observer ? FIGURE_OBSERVER : 0U),
        .pid = group->pid,
    };
}

static void add_usage(struct figures *figures, const struct group *group, enum usage_measure usage,
                      double tick_resolution)
{
    static const struct {
        const char *unit;
        unsigned version_1, added;
    } kinds[USAGE_COUNT] = {
        [USAGE_TICK_PERCENT] = {"%", ONLY(MAX), ONLY(MEAN)},
        [USAGE_CLOCK_PERCENT] = {"%", 0, ONLY(MEAN) | ONLY(P50) | ONLY(P95) | ONLY(MAX)},
        [USAGE_RSS_MIB] = {"MiB", ONLY(MAX), 0},
        [USAGE_PSS_MIB] = {"MiB", 0, ONLY(MEAN) | ONLY(MAX)},
    };
    const struct distribution *values = &group->with_children[usage];
    struct measure measure =
        measure_of(group, usage_names[usage], kinds[usage].version_1, kinds[usage].added);

    measure.unit = kinds[usage].unit;
    measure.alone = &group->own[usage];
    if (usage == USAGE_TICK_PERCENT)
        measure.resolution = tick_resolution;
    if (usage == USAGE_TICK_PERCENT && !group->stands_for) {
        memcpy(measure.preferred, measure.name, sizeof measure.preferred);
        measure.preferred[2] = usage_names[USAGE_CLOCK_PERCENT];
    }
    if (usage != USAGE_PSS_MIB || values->count > 0)
        figures_add_distribution(figures, &measure, values,
                                 values->count > 0 || measure.version_1 ? (double)values->count
                                                                        : NAN);
}

static void add_group(struct figures *figures, const struct group *group, double tick_resolution)
{
    struct measure instances = measure_of(group, "observedInstances", PLAIN, 0);

    instances.direction = DIRECTION_UNKNOWN;
    instances.presence = PLAIN;
    figures_add_plain(figures, &instances, (double)group->instances);
    for (enum usage_measure usage = 0; usage < USAGE_COUNT; usage++)
        add_usage(figures, group, usage, tick_resolution);
}

void figures_add_processes(struct figures *figures, const struct capture_summary *summary)
{
    const double ticks = (double)summary->sampling.ticks_per_second * figures->seconds;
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
        add_group(figures, map_at(&groups, i), ticks > 0 ? 100 * TICKS_OF_DOUBT / ticks : 0);
    map_free(&groups, free);
}
