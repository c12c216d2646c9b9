#include "model/system/group.h"

#include <stdio.h>

#include "base/text.h"
#include "model/model.h"

enum {
    NOTABLY_CUT_PERCENT = 10
};

const struct cgroup *group_most_throttled(const struct cgroup *group)
{
    const struct cgroup *most = NULL;

    for (; group; group = group->parent)
        if (group->throttling.since &&
            (!most || group->throttling.lost_percent > most->throttling.lost_percent))
            most = group;
    return most;
}

const struct cgroup *group_with_least_memory_left(const struct cgroup *group)
{
    const struct cgroup *least = NULL;

    for (; group; group = group->parent)
        if (group->memory.limit > 0 &&
            (!least || allowance_left(&group->memory) < allowance_left(&least->memory)))
            least = group;
    return least;
}

const struct cgroup *group_frozen(const struct cgroup *group)
{
    while (group && !group->is_frozen)
        group = group->parent;
    return group;
}

const char *group_title(const struct cgroup *group, char out[PLACE_SIZE])
{
    const size_t length = strlen(group->name), room = PLACE_SIZE - sizeof "cgroup ...";

    if (!group->parent)
        text_copy(out, PLACE_SIZE, "this container");
    else if (group->unit && !text_equal(group->unit, group->parent->unit))
        text_copy(out, PLACE_SIZE, group->unit);
    else
        snprintf(out, PLACE_SIZE, "cgroup %s%s", length > room ? "..." : "",
                 group->name + length - size_min(length, room));
    return out;
}

static double tighter(double limit, const struct allowance *allowance)
{
    return allowance->limit > 0 ? fmin(limit, allowance->limit) : limit;
}

static struct group_row row_of(const struct cgroup *group)
{
    struct group_row row = {
        .name = group->name,
        .unit = group->unit,
        .cpu_percent = group->cpu_percent,
        .cpu_limit_percent = NAN,
        .throttled_percent = NAN,
        .memory_mib = group->memory_mib,
        .memory_limit_mib = NAN,
        .tasks = group->task_count,
        .task_limit = NAN,
        .cpu_pressure = group->cpu_pressure,
        .memory_pressure = group->memory_pressure,
        .io_pressure = group->io_pressure,
    };
    bool is_full = false;

    for (const struct cgroup *above = group; above; above = above->parent) {
        if (group->controllers & 1U << CONTROLLER_CPU && above->quota.period_ms > 0) {
            row.cpu_limit_percent = fmin(row.cpu_limit_percent, quota_percent(&above->quota));
            row.throttled_percent = fmax(row.throttled_percent, above->throttling.cut_percent);
        }
        if (group->controllers & 1U << CONTROLLER_MEMORY)
            row.memory_limit_mib = tighter(row.memory_limit_mib, &above->memory);
        if (group->controllers & 1U << CONTROLLER_TASKS)
            row.task_limit = tighter(row.task_limit, &above->tasks);
        is_full |= above->memory.full_since || above->tasks.full_since;
    }
    row.state = group_frozen(group)                            ? "frozen"
                : is_full                                      ? "full"
                : row.throttled_percent >= NOTABLY_CUT_PERCENT ? "throttled"
                                                               : "ok";
    return row;
}

/* The root is the machine, unless it has limits: then it is a container, seen from inside. */
bool group_has_row(const struct cgroup *group)
{
    return (group->membered && group->parent) || group->quota.period_ms > 0 ||
           group->memory.limit > 0 || group->tasks.limit > 0;
}

void groups_snapshot(const struct model *model, struct frame *frame)
{
    const struct map *groups = &model->groups.by_name;

    for (size_t i = 0; i < groups->count; i++)
        if (group_has_row(map_at(groups, i)))
            *frame_push(frame, groups) = row_of(map_at(groups, i));
}
