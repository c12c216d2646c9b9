#include "model/system/process_report.h"

#include "model/capture/captured_recorded.h"
#include "model/model.h"
#include "model/system/inspection.h"

/*
 * A list does not say which cores a process may use. One that the scheduler is free to move is
 * soon seen to move, so a first move counts after a long stay, or if it overloads the new core.
 */
enum {
    LONG_STAY = 10, /* lists */
    BUSY_PERCENT = 10,
    OVERLOAD_PERCENT = 90,
};

struct reported {
    struct process process;
    bool listed;
    int former_core;
    unsigned stay; /* lists in a row that had it on this core */
    unsigned former_stay;
    unsigned moves;
};

static void follow_core(struct reported *reported, int core)
{
    struct process_row *row = &reported->process.row;

    if (reported->stay > 0 && core != row->core) {
        reported->former_core = row->core;
        reported->former_stay = reported->stay;
        reported->stay = 0;
        reported->moves++;
    }
    reported->stay++;
    row->core = core;
}

/* A process that started after the list before this one had used no CPU at its start. */
static struct process_reading baseline_of(const struct model *model, const struct process *process,
                                          const struct process_report *report)
{
    const struct target_round *last_list = ring_newest(&model->captured.rounds);
    const nanos started = from_seconds(report->start_seconds);

    if (process->reading.time == LONG_AGO && last_list && started > last_list->time)
        return (struct process_reading){.time = started};
    return process->reading;
}

static void take_report(struct model *model, const struct process_report *report, nanos time)
{
    struct process *process = process_find(model, report->pid);

    if (!process)
        process = process_add(model, report->pid, sizeof(struct reported));
    else if (fabs(process->row.start_seconds - report->start_seconds) > 0)
        process_reset(model, process, sizeof(struct reported));

    struct process_row *row = &process->row;
    const struct process_reading before = baseline_of(model, process, report);
    const nanos cpu_time = report->cpu_seconds >= 0 ? from_seconds(report->cpu_seconds) : -1;

    process->reading = (struct process_reading){
        .time = time, .cpu_time = cpu_time, .reaped_seconds = fmax(report->reaped_seconds, 0)};
    process->pss_mib = report->pss_mib > 0 ? report->pss_mib : NAN;
    row->cpu_percent =
        before.cpu_time >= 0 && cpu_time >= before.cpu_time && time > before.time
            ? 100 * to_seconds(cpu_time - before.cpu_time) / to_seconds(time - before.time)
            : NAN;
    row->parent_pid = report->parent_pid;
    row->thread_count = report->thread_count;
    row->rss_mib = report->rss_mib;
    row->start_seconds = report->start_seconds;
    process_set_state(process, report->state);
    process_set_comm(process, report->comm ? report->comm : "");
    process_set_command(model, process, report->command);
    follow_core((struct reported *)process, report->core);
    ((struct reported *)process)->listed = true;
}

static bool is_unlisted(struct process *process, void *context)
{
    struct reported *reported = (struct reported *)process;
    const bool listed = reported->listed;

    (void)context;
    reported->listed = false;
    return !listed;
}

static const struct reported *busiest_resident(const struct model *model, int core)
{
    const struct reported *found = NULL;

    for (size_t i = 0; i < model->processes.count; i++) {
        const struct reported *other = map_at(&model->processes, i);
        const struct process_row *row = &other->process.row;

        if (row->core == core && (other->moves == 0 || other->stay >= LONG_STAY) &&
            row->cpu_percent >= (found ? found->process.row.cpu_percent : BUSY_PERCENT))
            found = other;
    }
    return found;
}

static void note_intrusion(struct model *model, struct reported *mover)
{
    const struct process_row *row = &mover->process.row;
    const struct reported *resident = busiest_resident(model, row->core);

    if (!resident)
        return;
    const struct process_row *other = &resident->process.row;
    const bool settled = mover->former_stay >= LONG_STAY && resident->stay >= LONG_STAY;

    if (settled || (mover->moves == 1 && row->cpu_percent + other->cpu_percent >= OVERLOAD_PERCENT))
        placement_change_set(
            &inspection_require(model, &mover->process, INSPECT_RIVAL)->placement, model->now,
            "moved from core %d to core %d, where %s runs (%.0f%% and %.0f%% CPU)",
            mover->former_core, row->core, other->name, row->cpu_percent, other->cpu_percent);
}

static void keep_evidence(struct model *model)
{
    for (size_t i = 0; i < model->processes.count; i++) {
        struct reported *reported = map_at(&model->processes, i);
        const struct inspection *inspection = reported->process.inspection;

        if (inspection && inspection->placement.time > LONG_AGO)
            inspection_require(model, &reported->process, INSPECT_RIVAL);
        if (reported->moves > 0 && reported->stay == 1 &&
            reported->process.row.cpu_percent >= BUSY_PERCENT)
            note_intrusion(model, reported);
    }
}

void processes_report(struct model *model, const struct process_report *reports, size_t count,
                      nanos time)
{
    for (size_t i = 0; i < count; i++)
        if (reports[i].pid > 0)
            take_report(model, &reports[i], time);
    processes_remove_if(model, is_unlisted, NULL);
    inspections_clear_reasons(model);
    inspections_follow_watchlist(model);
    keep_evidence(model);
    inspections_settle(model);
    captured_sample_recorded(model, time);
}
