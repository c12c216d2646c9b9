#include "model/system/activity.h"

#include "base/text.h"
#include "model/model.h"

enum {
    DEPARTED_LIMIT = 2 * TARGETS_PER_POLL_LIMIT
};

static void add_point(struct activity *activity, const struct process_reading *reading,
                      double rss_mib)
{
    const size_t expired = ring_first_after(&activity->points, reading->time - SERIES_KEPT_FOR);

    if (expired > 1)
        ring_drop_oldest(&activity->points, expired - 1);
    *(struct activity_point *)ring_push(&activity->points) = (struct activity_point){
        reading->time, reading->cpu_time, (uint32_t)reading->ticks, (float)rss_mib};
}

void activity_record(struct process *process, const struct process_reading *before,
                     double rss_before_mib)
{
    if (!process->activity) {
        process->activity = xcalloc(1, sizeof *process->activity);
        process->activity->points = RING_OF(struct activity_point, SERIES_POLL_LIMIT);
        process->activity->first_seen = process->first_seen;
    }
    const struct activity_point *newest = ring_newest(&process->activity->points);

    if (!newest || newest->time < before->time)
        add_point(process->activity, before, rss_before_mib);
    add_point(process->activity, &process->reading, process->row.rss_mib);
}

void activity_expire(struct process *process, nanos now)
{
    const struct activity *activity = process->activity;

    if (activity &&
        now - activity_at(activity, activity->points.count - 1)->time > SERIES_KEPT_FOR) {
        activity_free(process->activity);
        process->activity = NULL;
    }
}

double activity_cpu_seconds(const struct activity *activity, struct period period,
                            long ticks_per_second)
{
    const struct index_range range = timed_ring_range(&activity->points, period);

    if (range.end == 0)
        return 0;
    const struct activity_point *first = activity_at(activity, range.first ? range.first - 1 : 0);
    const struct activity_point *last = activity_at(activity, range.end - 1);

    if (first->cpu_time >= 0 && last->cpu_time >= 0)
        return to_seconds(last->cpu_time - first->cpu_time);
    return (uint32_t)(last->ticks - first->ticks) / (double)ticks_per_second;
}

static void drop_least_busy(struct captured_processes *captured, nanos now)
{
    const struct period recent = {now - SERIES_KEPT_FOR, NEVER};
    struct activity **least = NULL;
    double least_seconds = 0;

    for (size_t i = 0; i < captured->departed.count; i++) {
        const double seconds =
            activity_cpu_seconds(captured->departed.items[i], recent, captured->ticks_per_second);

        if (!least || seconds < least_seconds) {
            least = &captured->departed.items[i];
            least_seconds = seconds;
        }
    }
    if (least) {
        activity_free(*least);
        *least = captured->departed.items[--captured->departed.count];
    }
}

void activity_retire(struct model *model, struct process *process)
{
    struct activity *activity = process->activity;

    if (!activity)
        return;
    process->activity = NULL;
    activity->last_seen = process->reading.time;
    activity->pid = process->row.pid;
    activity->start_ticks = process->start_ticks;
    text_replace(&activity->name, process->row.name);
    text_replace(&activity->comm, process->comm);
    *array_push(&model->captured.departed) = activity;
    if (model->captured.departed.count > DEPARTED_LIMIT)
        drop_least_busy(&model->captured, model->now);
}

void activity_free(struct activity *activity)
{
    if (!activity)
        return;
    ring_free(&activity->points);
    free(activity->name);
    free(activity->comm);
    free(activity);
}
