#include "monitor/folder_report.h"

#include "monitor/folder_figures.h"
#include "monitor/measurement.h"
#include "monitor/why.h"
#include "output/comparison.h"
#include "output/sheets.h"

static bool describe_capture(const struct folder_row *file, struct strbuf *out, struct error *error)
{
    struct measurement measurement;

    if (!measurement_load(&measurement, file->path, error))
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
    struct why_report *why = state.failed ? NULL : session_why_overall(session);
    char span[TIME_TEXT_SIZE];

    if (!why)
        return false;
    strbuf_format(out, "%zu frames over %s.\n\n", state.end - state.first,
                  time_format_span(span, session_moment(session, state.end - 1).offset));
    why_write_text(why, out);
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
    struct session *session = session_open_files(&finite, &file->path, 1, error);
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
    if (file->kind == FILE_CAPTURE)
        return describe_capture(file, out, error);
    return describe_session(config, file, out, error);
}

static bool compare_measurements(const struct folder_row *before, const struct folder_row *after,
                                 struct strbuf *out, struct error *error)
{
    struct measurement sides[2] = {0};
    const bool loaded = measurement_load(&sides[0], before->path, error) &&
                        measurement_load(&sides[1], after->path, error);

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

bool folder_compare(const struct folder_row *before, const struct folder_row *after,
                    struct strbuf *out, struct error *error)
{
    return compare_measurements(before, after, out, error);
}
