/* `pipetop view` for a trace: on the screen, or printed, once or as it grows. */
#include "cli/command/commands.h"
#include "cli/output_check.h"
#include "cli/progress.h"
#include "cli/screen.h"
#include "cli/signals.h"
#include "cli/sink.h"
#include "cli/trace_input.h"
#include "ui/trace/trace_view.h"

/* Not following, it reads all before the screen opens, so that a failure is an exit status. */
static bool catch_up(struct trace_watch *watch)
{
    do {
        trace_watch_wake(watch, clock_now(&system_clock));
        trace_progress_show(watch->path, &watch->trace, trace_watch_progress(watch));
    } while (!watch->caught_up && !watch->failed && !watch->config.follow);
    progress_clear();
    return !watch->failed;
}

/* The rows of CSV go on under the one header. */
static bool print(const struct options *options, const struct trace_watch *watch, struct sink *sink,
                  struct error *error)
{
    struct strbuf text = {0};

    if (!sink->is_empty && options->format != FORMAT_JSON && options->format != FORMAT_CSV)
        strbuf_add_char(&text, '\n');
    trace_report_render(options, &watch->report, true, &text);

    const size_t skipped = options->format == FORMAT_CSV && !sink_needs_header(sink)
                               ? strcspn(text.data, "\n") + 1
                               : 0;
    const bool written =
        sink_write(sink, &(struct strbuf){text.data + skipped, text.length - skipped}, error);
    strbuf_free(&text);
    return written;
}

/* Says on stderr why a profiler is not heard, whenever that changes. */
static void report_absence(const struct trace_watch *watch, struct error *reported)
{
    const struct error *trouble = &profiler_status(watch->profiler)->trouble;

    if (*trouble->text && strcmp(trouble->text, reported->text) != 0)
        report("%s: %s", watch->path, trouble->text);
    *reported = *trouble;
}

/* Waits for the next turn, and to catch up unless `patience` runs out. False if it is all over. */
static bool await_update(struct trace_watch *watch, struct sink *sink, nanos patience,
                         struct error *reported)
{
    const nanos due = watch->due, began = clock_now(&system_clock);
    struct waitset set = {0};
    bool updated = false;

    while (!updated && !watch->failed && !sink->is_closed && !signals_want_exit()) {
        waitset_reset(&set);
        trace_watch_wait(watch, &set);
        sink_sleep(sink, &set);

        const nanos now = clock_now(&system_clock);
        const bool changed = trace_watch_wake(watch, now);
        if (watch->profiler && changed)
            report_absence(watch, reported);
        updated = watch->profiler ? changed && watch->has_figures
                                  : now >= due && (watch->caught_up || now - began >= patience);
    }
    waitset_free(&set);
    return updated && !watch->failed;
}

static int print_tables(const struct options *options, struct trace_watch *watch)
{
    struct sink sink;
    struct error error, reported = {0};
    uint64_t printed = 0;

    if (!output_check_content(options, APPENDS_SCOPES, &error) ||
        !sink_open(&sink, options->output, false, &error))
        return report_failure(&error);
    signals_catch_exit();
    if (!watch->config.follow)
        trace_report_warn(options, &watch->report);

    bool written = true, ready = watch->caught_up || await_update(watch, &sink, NEVER, &reported);
    while (ready) {
        written = print(options, watch, &sink, &error);
        printed++;
        if (!written || !watch->config.follow || trace_watch_is_over(watch) ||
            (double)printed >= options->iterations)
            break;
        /* A writer that is never caught up with must not silence the output. */
        ready = await_update(watch, &sink, 2 * watch->config.delay, &reported);
    }
    sink_close(&sink);
    if (watch->failed)
        return report_failure(&watch->error);
    return written ? EXIT_DONE : report_failure(&error);
}

int command_view_trace(const struct options *options)
{
    const struct trace_watch_config config = {
        .grouping = trace_grouping(options),
        .for_screen = !options->batch,
        .follow = options->follow,
        .delay = from_seconds(options->delay),
        .window = from_seconds(options->window),
        .duration = from_seconds(options->duration),
        .dir = options->session.dir,
    };
    const char *path = options->operands.items[0];
    struct scope_report wanted;
    struct error error;

    if (options->format == FORMAT_PROMETHEUS || options->format == FORMAT_DOT) {
        report("bad --format: a trace is printed as text, json or csv");
        return EXIT_USAGE;
    }
    if (!trace_report_prepare(options, &wanted))
        return EXIT_USAGE;
    if (options->budget || options->session.monitor.expectations.count > 0) {
        report("cannot apply --budget or --expect to %s: it is a trace", path);
        return EXIT_FAILED;
    }

    const struct time_spec *at = &options->session.landmark; /* a trace knows no time of day */
    struct trace_watch *watch = trace_watch_open(path, &config, &error);
    if (!watch)
        return report_failure(&error);
    watch->report = wanted;
    if (catch_up(watch) && !options->batch)
        return screen_run(trace_view_create(watch, at->is_given ? at->seconds : NAN));

    const int status = watch->failed ? report_failure(&watch->error) : print_tables(options, watch);
    trace_watch_close(watch);
    return status;
}
