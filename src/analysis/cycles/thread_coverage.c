/* What the level at which threads are seen leaves out. */
#include "analysis/cycles/cycles.h"
#include "analysis/cycles/thread_rules.h"

static void cover_level(const struct thread_logs *threads, struct frame *frame)
{
    static const struct {
        const char *what, *reason, *remedy;
    } gaps[] = {
        [VANTAGE_SAMPLES] = {"late cycles under 50 ms", "they are only sampled",
                             "trace them as root, without --cycles off"},
        [VANTAGE_SWITCHES] = {"who wakes whom", "that takes the scheduler's tracepoints",
                              "run pipetop as root"},
    };
    const enum vantage vantage = threads->vantage;

    if (vantage != VANTAGE_WAKES)
        coverage_unchecked(
            frame,
            (struct coverage_row){SOURCE_THREADS, gaps[vantage].what,
                                  .remedy = threads->hindrance[0] && vantage != VANTAGE_SAMPLES
                                                ? NULL
                                                : gaps[vantage].remedy},
            "%s", threads->hindrance[0] ? threads->hindrance : gaps[vantage].reason);
}

/* A thread that keeps fixed times and now and then skips some may be late, or may be idle. */
static void cover_pauses(const struct thread_log *log, nanos now, struct frame *frame)
{
    const struct coverage_row row = {log->label, "its pauses", .pid = log->pid,
                                     .is_essential = true,
                                     .remedy = "give its rate with --expect NAME=HZ"};
    size_t pauses = 0;
    nanos longest = 0;

    for (size_t i = ring_first_after(&log->late_cycles, now - TALLIED_SPAN);
         i < log->late_cycles.count; i++) {
        const struct late_cycle *cycle = late_cycle_at(log, i);

        if (!cycle->is_miss && is_stall(cycle->delay, cycle->period)) {
            pauses++;
            longest = nanos_max(longest, cycle->delay);
        }
    }
    if (pauses >= FEWEST_STALLS && log->rhythm.keeps_time)
        coverage_unchecked(frame, row,
                           "it keeps fixed times, but paused %zu times for up to %.0f ms, which "
                           "may be by design",
                           pauses, to_ms(longest));
}

static void cover_thread(const struct thread_log *log, nanos now, struct frame *frame)
{
    struct coverage_row row = {log->label, "its rate", .pid = log->pid, .is_essential = true,
                               .is_early = log->habit.span == 0};

    cover_pauses(log, now, frame);
    if (log->expected_hz > 0 && isnan(log->rate_hz))
        coverage_unchecked(frame, row, "no cycle of it can be seen");
    if (!log->habit.busy_since || log->rests_per_second >= 1)
        return;
    row.what = "whether it polls or falls behind";
    row.is_essential = false;
    coverage_unchecked(frame, row, "it never rests");
}

void thread_coverage(const struct model *model, struct frame *frame)
{
    bool has_any = false;

    for (size_t i = 0; i < model->threads.logs.count; i++) {
        const struct thread_log *log = thread_log_at(&model->threads, i);

        has_any |= log->is_steady && !log->is_aside;
        if (!log->is_aside)
            cover_thread(log, model->now, frame);
    }
    if (has_any)
        cover_level(&model->threads, frame);
}
