/* What the level at which threads are seen leaves out. */
#include "analysis/cycles/cycles.h"
#include "analysis/cycles/pacing.h"
#include "analysis/cycles/thread_rules.h"
#include "analysis/cycles/threads.h"

static void cover_level(const struct thread_logs *threads, struct frame *frame)
{
    static const struct {
        const char *what, *reason, *remedy;
    } gaps[] = {
        [VANTAGE_SAMPLES] = {"stalls under 50 ms and pauses under 150", "they are only sampled",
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

static bool has_broken_off(const struct thread_logs *threads, const struct thread_log *log,
                           nanos now)
{
    const struct steady_run *run = &log->habit.run;
    const bool was_at_work =
        run->was_held || (log->steady_at && log->steady_at >= run->broke_at - 2 * SECOND);

    return run->broke_at && now - run->broke_at < TALLIED_SPAN && was_at_work && !log->is_minor &&
           !log->pool && !pacing_has_working_fellow(threads, log);
}

/* Late cycles that make no finding, but are too many or too long for "All well". */
struct doubts {
    size_t pauses, lock_waits;
    nanos longest_pause, overrun;
};

static struct doubts tally_doubts(const struct thread_log *log, nanos now)
{
    struct doubts doubts = {0};

    for (size_t i = ring_first_after(&log->late_cycles, now - TALLIED_SPAN);
         i < log->late_cycles.count; i++) {
        const struct late_cycle *cycle = late_cycle_at(log, i);

        if (cycle->cause.kind == DELAY_COMPUTING && is_stall(cycle->delay, 0))
            doubts.overrun += cycle->delay;
        doubts.lock_waits += cycle->cause.kind == DELAY_LOCK && cycle->vantage == VANTAGE_SAMPLES;
        if (!cycle->is_miss &&
            (log->rhythm.keeps_time ? is_stall : is_long_pause)(cycle->delay, cycle->period)) {
            doubts.pauses++;
            doubts.longest_pause = nanos_max(doubts.longest_pause, cycle->delay);
        }
    }
    return doubts;
}

/* A steady thread that now and then skips some turns may be late, or may be idle. */
static void cover_pauses(const struct thread_logs *threads, const struct thread_log *log, nanos now,
                         struct frame *frame)
{
    const struct coverage_row row = {log->label, "its pauses", .pid = log->pid,
                                     .is_essential = true,
                                     .remedy = "give its rate with --expect NAME=HZ"};
    const struct doubts doubts = tally_doubts(log, now);

    if (doubts.pauses >= FEWEST_STALLS)
        coverage_unchecked(
            frame, row,
            "it works steadily, but paused %zu times for up to %.0f ms, which may be by design",
            doubts.pauses, to_ms(doubts.longest_pause));
    else if (doubts.lock_waits >= FEWEST_STALLS)
        coverage_unchecked(frame, row,
                           "it waited for a lock %zu times, too briefly for samples to time",
                           doubts.lock_waits);
    else if (doubts.overrun >= SHORTEST_FREEZE)
        coverage_unchecked(frame, row,
                           "its cycles overran by %.0f ms in all, which may be by design",
                           to_ms(doubts.overrun));
    else if (doubts.longest_pause >= SHORTEST_FREEZE || has_broken_off(threads, log, now))
        coverage_unchecked(frame, row,
                           "it worked steadily, and then broke off, which may be by design");
}

/*
 * Some runtimes sleep in a timed wait, which to a sample is the same as a wait for input. A thread
 * that empties no queue, between two that do, is their source.
 */
static void cover_timed_wait(const struct thread_logs *threads, const struct thread_log *log,
                             struct frame *frame)
{
    const struct coverage_row row = {
        log->label, "its timed waits", .pid = log->pid, .is_essential = true,
        .remedy = "trace it as root, or give its rate with --expect NAME=HZ"};
    const struct thread_log *neighbours[2];

    if (log->vantage == VANTAGE_SAMPLES && log->is_steady && !(log->expected_hz > 0) &&
        log->habit.postures[POSTURE_TIMED_WAIT] >= 0.5 &&
        pacing_find_neighbours(threads, log, neighbours) &&
        (log->is_fed || !neighbours[0]->is_fed || !neighbours[1]->is_fed) &&
        neighbours[0]->habit.usual_rest == POSTURE_PEER_WAIT &&
        neighbours[1]->habit.usual_rest == POSTURE_PEER_WAIT)
        coverage_unchecked(frame, row,
                           "%s and %s seem to wait for it, and it may be asleep in its work",
                           neighbours[0]->label, neighbours[1]->label);
}

/* Where the order in which threads began says nothing, a slow stage looks like a source for two. */
static void cover_sleeper(const struct thread_logs *threads, const struct thread_log *log,
                          struct frame *frame)
{
    const struct coverage_row row = {log->label, "its sleep", .pid = log->pid, .is_essential = true,
                                     .remedy =
                                         "give the rate that it should keep with --expect NAME=HZ"};

    if (!(log->expected_hz > 0) && pacing_is_overloaded_worker(threads, log))
        coverage_unchecked(frame, row,
                           "it never seems to wait for an item, as the other workers do");
    else if (log->rate_hz > 0 && !log->rhythm.keeps_time && !(log->expected_hz > 0) &&
             thread_has_deadline(log) && pacing_is_own(threads, log) &&
             pacing_outworks_followers(threads, log))
        coverage_unchecked(frame, row,
                           "several threads wait for it while it sleeps, at %.3g Hz: it is their "
                           "source, or their bottleneck",
                           log->rate_hz);
}

static void cover_thread(const struct model *model, const struct thread_log *log,
                         struct frame *frame)
{
    struct coverage_row row = {log->label, "its rate", .pid = log->pid, .is_essential = true,
                               .is_early = log->habit.span == 0};

    cover_pauses(&model->threads, log, model->now, frame);
    cover_timed_wait(&model->threads, log, frame);
    cover_sleeper(&model->threads, log, frame);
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
            cover_thread(model, log, frame);
    }
    if (has_any)
        cover_level(&model->threads, frame);
}
