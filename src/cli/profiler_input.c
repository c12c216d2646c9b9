#include "cli/profiler_input.h"

#include <math.h>

#include "base/number.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "source/trace/profiler/profiler.h"

#define USUAL_DURATION (10 * SECOND)
#define STARTING_TIME (3 * SECOND) /* for a program that was started just now to open its port */
#define NAMING_TIME (2 * SECOND)   /* after the end, for the names that have been asked for */
#define TURN (100 * MILLISECOND)

enum {
    KEPT_SPANS = 6 * 1000 * 1000 /* once there have been twice as many */
};

struct listener {
    const char *address;
    struct profiler *profiler;
    const struct profiler_status *status;
    struct waitset set;
    nanos now;
};

static void take_turn(struct listener *listener, nanos deadline)
{
    waitset_reset(&listener->set);
    profiler_wait(listener->profiler, &listener->set);
    waitset_wake_by(&listener->set, nanos_min(deadline, listener->now + TURN));
    signals_sleep(&listener->set);
    listener->now = clock_now(&system_clock);
    profiler_wake(listener->profiler, listener->now);
}

/* A port that is open gets the whole duration, since puffin says nothing until its next frame. */
static bool await_connection(struct listener *listener, nanos duration, struct error *error)
{
    const struct profiler_status *status = listener->status;
    const nanos began = listener->now;

    while (status->connections == 0) {
        const bool has_failed = status->state == PROFILER_AWAY && *status->trouble.text;
        const nanos deadline = began + (has_failed ? STARTING_TIME : STARTING_TIME + duration);

        if (status->is_refused || listener->now >= deadline || signals_want_exit()) {
            profiler_blame(listener->profiler, listener->address, error);
            return false;
        }
        if (progress_is_due(listener->now))
            progress_show("Waiting for %s", listener->address);
        take_turn(listener, deadline);
    }
    return true;
}

static void listen_for(struct listener *listener, nanos duration, const struct trace *trace)
{
    const struct profiler_status *status = listener->status;
    const nanos began = listener->now;
    char events[NUMBER_TEXT_SIZE];

    while (status->state == PROFILER_CONNECTED && listener->now < began + duration &&
           !signals_want_exit()) {
        if (progress_is_due(listener->now))
            progress_show("Listening to %s: %.0f of %g s, %s events", listener->address,
                          to_seconds(listener->now - began), to_seconds(duration),
                          number_fixed(events, (double)trace->events, 0, 5));
        take_turn(listener, began + duration);
    }
    for (const nanos end = listener->now + NAMING_TIME;
         status->is_owed_names && listener->now < end;)
        take_turn(listener, end);
}

bool profiler_listen(const struct options *options, const char *address, struct trace *trace,
                     struct error *error)
{
    const nanos duration =
        isnan(options->duration) ? USUAL_DURATION : from_seconds(options->duration);
    struct listener listener = {address, profiler_open(address, trace, KEPT_SPANS, error),
                                .now = clock_now(&system_clock)};

    if (!listener.profiler)
        return false;
    listener.status = profiler_status(listener.profiler);
    signals_catch_exit();

    bool heard = await_connection(&listener, duration, error);
    if (heard)
        listen_for(&listener, duration, trace);
    progress_clear();
    if (heard && listener.status->is_refused && trace->events == 0)
        heard = failed(error, "cannot read %s: %s", address, listener.status->trouble.text);
    else if (heard && trace->ending != TRACE_COMPLETE)
        report("%s: %s", address, listener.status->trouble.text);
    profiler_stop(listener.profiler, listener.now);
    profiler_close(listener.profiler);
    waitset_free(&listener.set);
    trace_settle(trace);
    return heard;
}

bool profiler_check_usage(const struct options *options)
{
    const text_list *operands = &options->operands;
    struct error error;
    size_t addresses = 0;

    for (size_t i = 0; i < operands->count; i++) {
        if (!profiler_is_address(operands->items[i]))
            continue;
        addresses++;
        if (!profiler_check_address(operands->items[i], &error)) {
            report("%s", error.text);
            return false;
        }
    }
    if (addresses > 0 && options->command == COMMAND_VIEW && operands->count > 1)
        report("bad usage: a profiler is viewed on its own");
    else if (addresses == 0 && !isnan(options->duration))
        report("bad --duration: here it applies only to puffin://HOST and tracy://HOST");
    else
        return true;
    return false;
}
