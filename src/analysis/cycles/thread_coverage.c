/* What the level at which threads are seen leaves out. */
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

static void cover_thread(const struct thread_log *log, struct frame *frame)
{
    struct coverage_row row = {log->label, "its rate", .pid = log->pid, .is_essential = true,
                               .is_early = log->habit.span == 0};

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
            cover_thread(log, frame);
    }
    if (has_any)
        cover_level(&model->threads, frame);
}
