/* `pipetop capture`. */
#include <unistd.h>

#include "base/file.h"
#include "cli/child.h"
#include "cli/command/commands.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "output/capture/capture_environment.h"
#include "output/trace/trace_recorder.h"

struct run {
    const struct options *options;
    struct monitor *monitor;
    struct model *model;
    struct child child;
    struct trace_recorder *trace; /* NULL without --trace */
    nanos traced_until;
    const struct frame *last;
    bool cut_short;
};

static void trace_frame(struct run *run, const struct frame *frame)
{
    if (!run->trace)
        return;
    trace_recorder_add_samples(run->trace, run->model,
                               (struct period){run->traced_until, run->model->now});
    trace_recorder_add_frame(run->trace, frame);
    run->traced_until = run->model->now;
}

static void show_progress(const struct run *run)
{
    const struct model *model = run->model;

    if (progress_is_due(model->now))
        progress_show("Capturing: %.1f of %g s, %u polls, %.0f missed; Ctrl-C ends it early",
                      to_seconds(model->now - model->started), run->options->duration,
                      model->polls.count, (double)model->missed_polls);
}

static void wake_monitor(struct run *run, const struct waitset *set)
{
    const size_t polls = run->model->polls.count;
    const struct frame *frame = monitor_wake(run->monitor, set);

    if (run->trace && run->model->polls.count > polls)
        trace_recorder_add_work(run->trace, "poll", run->model->now, clock_now(&system_clock));
    if (frame) {
        trace_frame(run, frame);
        frame_release(run->last);
        run->last = frame;
    }
    show_progress(run);
}

/* There is always a first poll, however late it comes. */
static bool is_over(struct run *run, nanos deadline)
{
    if (run->model->polls.count == 0)
        return false;
    run->cut_short = signals_want_exit() || signals_take(SIGHUP);
    return run->cut_short || child_has_ended(&run->child) || clock_now(&system_clock) >= deadline;
}

static void sample(struct run *run)
{
    const struct options *options = run->options;
    const nanos deadline = run->model->started + from_seconds(options->duration);
    const double most_polls = ceil(options->duration * options->rate - 1e-9);
    struct waitset set = {0};

    for (;;) {
        const bool polling = run->model->polls.count < most_polls;

        waitset_reset(&set);
        waitset_wake_by(&set, deadline);
        if (polling)
            monitor_wait(run->monitor, &set);
        signals_sleep(&set);
        if (is_over(run, deadline))
            break;
        if (polling)
            wake_monitor(run, &set);
    }
    waitset_free(&set);
    progress_clear();
}

/* A frame over a sliver of time is noise, and one made after the command ended lacks it. */
static void make_last_frame(struct run *run)
{
    const nanos previous = run->model->last_frame;
    const struct frame *frame = monitor_frame(run->monitor);
    const nanos period = run->options->session.monitor.sources.frame_period;

    trace_frame(run, frame);
    if (run->last && (run->child.ended || run->model->now - previous < period / 4)) {
        frame_release(frame);
        return;
    }
    frame_release(run->last);
    run->last = frame;
}

static int save(struct run *run)
{
    const struct options *options = run->options;
    const struct period period = {run->model->started - 1, run->model->now};
    const struct capture_request request = {
        .context = &options->session.capture,
        .model = run->model,
        .period = period,
        .requested_seconds = options->duration,
        .requested_rate_hz = options->rate,
        .summary = monitor_summary(run->monitor, period),
        .last = run->last,
        .cut_short = run->cut_short,
    };
    struct capture *capture = capture_take(&request);
    struct strbuf text = {0};

    capture_add_command(capture,
                        run->model->redacted ? NULL : (const char *const *)options->child_argv,
                        &run->child.outcome);
    capture_render(capture, &text);

    const int status = deliver_announced(options->output, CAPTURE_KIND, &text);
    strbuf_free(&text);
    capture_free(capture);
    frame_release(request.summary);
    return status;
}

static void report_ending(const struct run *run)
{
    const double seconds = to_seconds(run->model->now - run->model->started);

    if (run->cut_short)
        report("the capture was cut short after %.1f s", seconds);
    else if (run->options->child_argv)
        child_report_ending(&run->child, *run->options->child_argv, seconds);
}

/* When ssh drops, the capture so far is saved; under nohup it goes on instead. */
static void catch_signals(void)
{
    signals_catch_exit();
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
        signals_catch(SIGHUP);
}

/* Whatever can be refused is refused here, before anything is sampled. */
static bool begin(struct run *run, struct error *error)
{
    const struct options *options = run->options;
    const char *source_root = options->session.capture.source_root;

    if ((source_root && !capture_check_source_root(source_root, error)) ||
        !file_prepare_new(options->output, error))
        return false;
    catch_signals();
    if (options->trace) {
        if (!file_prepare_new(options->trace, error))
            return false;
        run->trace = trace_recorder_open(options->trace, clock_now(&system_clock), error);
        /* Asked again, for the two may be one file. */
        if (!run->trace || !file_prepare_new(options->output, error))
            return false;
    }
    run->monitor = monitor_open(&options->session.monitor, error);
    if (!run->monitor)
        return false;
    run->model = monitor_model(run->monitor);
    run->traced_until = run->model->started - 1;
    return !options->child_argv ||
           child_start(&run->child, options->child_argv, &run->model->watchlist, error);
}

int command_capture(const struct options *options)
{
    struct run run = {.options = options};
    struct error error;
    const bool begun = begin(&run, &error);
    int status = begun ? EXIT_DONE : report_failure(&error);

    if (begun) {
        sample(&run);
        make_last_frame(&run);
        child_stop(&run.child, &run.model->watchlist);
        report_ending(&run);
        status = save(&run);
    }
    if (run.trace && !trace_recorder_close(run.trace, &error) && begun)
        status = report_failure(&error);
    if (run.trace && !begun)
        unlink(options->trace);
    frame_release(run.last);
    monitor_close(run.monitor);
    return status;
}
