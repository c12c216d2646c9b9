/* Captured processes made after the event, from the activity of processes that nobody watched. */
#include "model/capture/captured_process.h"

#include "model/model.h"
#include "model/system/activity.h"

struct candidate {
    double cpu_seconds, rss_mib;
    int pid;
    uint64_t start_ticks;
    const char *name, *comm;
    nanos first_seen, last_seen;
    const struct activity *activity; /* NULL if it has not run */
};

typedef ARRAY(struct candidate) candidate_list;

static void consider(candidate_list *list, struct candidate candidate, const struct model *model,
                     struct period period)
{
    if (!candidate.comm || candidate.first_seen > period.to || candidate.last_seen <= period.from)
        return;
    if (candidate.activity)
        candidate.cpu_seconds =
            activity_cpu_seconds(candidate.activity, period, model->captured.ticks_per_second);
    *array_push(list) = candidate;
}

static candidate_list gather(const struct model *model, struct period period)
{
    candidate_list list = {0};

    for (size_t i = 0; i < model->processes.count; i++) {
        const struct process *p = map_at(&model->processes, i);

        consider(&list,
                 (struct candidate){0, p->row.rss_mib, p->row.pid, p->start_ticks, p->row.name,
                                    p->comm, p->first_seen, NEVER, p->activity},
                 model, period);
    }
    for (size_t i = 0; i < model->captured.departed.count; i++) {
        const struct activity *a = model->captured.departed.items[i];

        consider(&list,
                 (struct candidate){0, 0, a->pid, a->start_ticks, a->name, a->comm, a->first_seen,
                                    a->last_seen, a},
                 model, period);
    }
    return list;
}

static int busiest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    const double a_mib = fmax(a->rss_mib, 0), b_mib = fmax(b->rss_mib, 0); /* either may be NaN */

    if (a->cpu_seconds != b->cpu_seconds)
        return a->cpu_seconds > b->cpu_seconds ? -1 : 1;
    if (a_mib != b_mib)
        return a_mib > b_mib ? -1 : 1;
    return (a->pid > b->pid) - (a->pid < b->pid);
}

static double cpu_percent(double used_seconds, nanos elapsed)
{
    if (elapsed <= 0)
        return missing(MISSING_INTERVAL);
    if (used_seconds < 0)
        return missing(MISSING_COUNTER_REGRESSED);
    return 100 * used_seconds / to_seconds(elapsed);
}

static bool same_totals(const struct activity_point *a, const struct activity_point *b)
{
    return a->cpu_time == b->cpu_time && a->ticks == b->ticks;
}

/*
 * Fills in the figures of a round, whose readings were taken in `span`. Returns false if the
 * process was not read in that round and had run by the next time that it was.
 */
static bool sample_activity(const struct activity *activity, struct period span,
                            long ticks_per_second, struct captured_sample *sample)
{
    const struct index_range range = timed_ring_range(&activity->points, span);
    const struct activity_point *to = activity_at(activity, range.end ? range.end - 1 : 0);
    const struct activity_point *from = activity_at(activity, range.first ? range.first - 1 : 0);

    sample->rss_mib = to->rss_mib;
    if (range.first == range.end)
        return range.end == 0 || range.end == activity->points.count ||
               same_totals(to, activity_at(activity, range.end));
    if (same_totals(from, to))
        return true;
    sample->tick_percent = cpu_percent(
        (int32_t)(to->ticks - from->ticks) / (double)ticks_per_second, to->time - from->time);
    sample->clock_percent =
        from->cpu_time < 0 || to->cpu_time < 0
            ? missing(MISSING_FIELD)
            : cpu_percent(to_seconds(to->cpu_time - from->cpu_time), to->time - from->time);
    return true;
}

static nanos round_time(const struct ring *rounds, size_t index)
{
    return index < rounds->count ? ((const struct target_round *)ring_at(rounds, index))->time
                                 : NEVER;
}

static void add_process(const struct model *model, const struct candidate *candidate,
                        size_t first_round, struct captured_processes *out)
{
    const struct ring *rounds = &model->captured.rounds;
    const struct activity *activity = candidate->activity;
    const bool clocked = !activity || activity_at(activity, 0)->cpu_time >= 0;
    struct captured_process *process = NULL;

    for (size_t i = 0; i < out->rounds.count; i++) {
        struct target_round *round = ring_at(&out->rounds, i);
        const struct period span = {round->time - 1, round_time(rounds, first_round + i + 1) - 1};
        struct captured_sample sample = {round->time, 0, clocked ? 0 : missing(MISSING_FIELD),
                                         candidate->rss_mib, NAN};

        if (round->time < candidate->first_seen || round->time > candidate->last_seen ||
            (activity && !sample_activity(activity, span, out->ticks_per_second, &sample)))
            continue;
        if (!process) {
            process = captured_add(out, candidate->pid, candidate->start_ticks, candidate->name,
                                   candidate->comm);
            sample.tick_percent = sample.clock_percent = missing(MISSING_BASELINE);
        }
        captured_add_sample(process, sample);
        round->requested++;
    }
}

void captured_busiest(const struct model *model, struct period period,
                      struct captured_processes *out)
{
    const struct ring *rounds = &model->captured.rounds;
    const struct index_range range = timed_ring_range(rounds, period);
    candidate_list list = gather(model, period);

    out->ticks_per_second = model->captured.ticks_per_second;
    for (size_t i = range.first; i < range.end; i++)
        captured_add_round(out, &(struct target_round){.time = round_time(rounds, i)});
    if (list.count > 1)
        qsort(list.items, list.count, sizeof *list.items, busiest_first);
    for (size_t i = 0; i < list.count && out->seen.count < TARGETS_PER_POLL_LIMIT; i++)
        add_process(model, &list.items[i], range.first, out);
    array_free(&list);
}
