#include "monitor/files/folder_report.h"

#include "base/text.h"
#include "monitor/files/folder_figures.h"
#include "monitor/files/measurement.h"
#include "monitor/session/why.h"
#include "output/capture/comparison.h"
#include "output/frame/sheets.h"
#include "output/trace/scope_report.h"
#include "source/trace/detect.h"
#include "source/trace/reader.h"

enum {
    PROSE_CELLS = 78 /* unlike a table, a sentence cannot be read by scrolling sideways */
};

/* All zero is an empty one. */
struct measured_trace {
    char *path;
    struct scope_report report;
};

static bool measure_trace(const struct folder_row *file, struct measured_trace *measured,
                          struct error *error)
{
    struct trace trace;

    measured->path = trace_locate(file->path, false, error);
    if (!measured->path)
        return false;
    trace_init(&trace, 0);

    const bool loaded = trace_read(measured->path, &trace, NULL, NULL, error) &&
                        scopes_measure(&trace, (struct scope_request){SCOPES_BY_NAME},
                                       &measured->report.scopes, error);
    if (loaded)
        measured->report.summary = trace_summarise(&trace, measured->path);
    trace_free(&trace);
    return loaded;
}

static void free_measured(struct measured_trace *measured)
{
    scopes_free(&measured->report.scopes);
    free(measured->path);
}

static bool describe_trace(const struct folder_row *file, struct strbuf *out, struct error *error)
{
    struct measured_trace measured = {0};
    const bool loaded = measure_trace(file, &measured, error);

    if (loaded)
        scope_report_write(&measured.report, PROSE_TEXT, out);
    free_measured(&measured);
    return loaded;
}

static bool describe_capture(const struct folder_row *file, struct strbuf *out, struct error *error)
{
    struct measurement measurement;

    if (!measurement_load(&measurement, file->path, NULL, error))
        return false;
    strbuf_format(out, "A capture of %s.\n", file->local_time);
    folder_write_figures(&measurement.figures, out);
    measurement_free(&measurement);
    return true;
}

static void read_to_end(struct session *session)
{
    struct waitset set = {0};

    while (session_state(session).growing) {
        waitset_reset(&set);
        session_wait(session, &set);
        waitset_wait(&set, clock_now(&system_clock));
        session_wake(session, &set);
    }
    waitset_free(&set);
}

static bool write_session(struct session *session, struct strbuf *out)
{
    const struct session_state state = session_state(session);
    struct error ignored;
    struct why_report *why = state.failed ? NULL : session_why_overall(session, NEVER, &ignored);
    char span[TIME_TEXT_SIZE];

    if (!why)
        return false;
    strbuf_format(out, "%zu frame%s over %s.\n\n", state.end, plural(state.end),
                  time_format_span(span, session_moment(session, state.end - 1).offset));
    why_write_wrapped(why, PROSE_CELLS, out);
    why_free(why);

    const struct frame *last = session_frame(session, state.end - 1);
    if (last) {
        strbuf_add_text(out, "\nThe last frame: ");
        sheets_write_text(last, ALL_SHEETS, out);
    }
    frame_release(last);
    return true;
}

static bool describe_session(const struct session_config *config, const struct folder_row *file,
                             struct strbuf *out, struct error *error)
{
    struct session_config finite = *config;
    struct notice notice;

    finite.follow = false;
    struct session *session = session_open_files(&finite, &file->path, 1, NULL, error);
    if (!session)
        return false;
    read_to_end(session);

    const bool written = write_session(session, out);
    if (!written && session_take_notice(session, &notice))
        error_set(error, "%s", notice.text);
    else if (!written)
        error_set(error, "cannot read %s: it has no frames", file->path);
    session_close(session);
    return written;
}

bool folder_describe(const struct session_config *config, const struct folder_row *file,
                     struct strbuf *out, struct error *error)
{
    if (file->kind == FILE_TRACE)
        return describe_trace(file, out, error);
    if (file->kind == FILE_CAPTURE)
        return describe_capture(file, out, error);
    return describe_session(config, file, out, error);
}

static bool compare_measurements(const struct folder_row *before, const struct folder_row *after,
                                 struct strbuf *out, struct error *error)
{
    struct measurement sides[2] = {0};
    const bool loaded = measurement_load(&sides[0], before->path, NULL, error) &&
                        measurement_load(&sides[1], after->path, NULL, error);

    if (loaded) {
        const struct comparand first = measurement_comparand(&sides[0]);
        const struct comparand second = measurement_comparand(&sides[1]);
        struct comparison comparison;

        comparison_make(&comparison, &first, &second);
        comparison_write_report(&comparison, &(struct comparison_style){0}, out);
        comparison_free(&comparison);
    }
    measurement_free(&sides[0]);
    measurement_free(&sides[1]);
    return loaded;
}

static bool compare_traces(const struct folder_row *before, const struct folder_row *after,
                           struct strbuf *out, struct error *error)
{
    struct measured_trace sides[2] = {0};
    const bool loaded =
        measure_trace(before, &sides[0], error) && measure_trace(after, &sides[1], error);

    if (loaded)
        scope_comparison_write(&sides[0].report, &sides[1].report, false, PROSE_TEXT, out);
    free_measured(&sides[0]);
    free_measured(&sides[1]);
    return loaded;
}

bool folder_compare(const struct folder_row *before, const struct folder_row *after,
                    struct strbuf *out, struct error *error)
{
    if (before->kind == FILE_TRACE && after->kind == FILE_TRACE)
        return compare_traces(before, after, out, error);
    if (before->kind == FILE_TRACE || after->kind == FILE_TRACE)
        return failed(error, "cannot compare %s with %s: only one of them is a trace", before->name,
                      after->name);
    return compare_measurements(before, after, out, error);
}
