#include "cli/session_input.h"

#include "cli/progress.h"
#include "cli/report.h"

static void show_share(const char *doing, const char *title, double share)
{
    if (progress_is_due(clock_now(&system_clock)))
        progress_show("%s %s: %.0f%%", doing, *basename(title) ? basename(title) : title,
                      floor(share * 100));
}

struct reading input_reading(const struct options *options)
{
    return (struct reading){options->session.skip, show_share, options->session.monitor.schema};
}

void input_report_unskipped(const struct options *options, const char *path, bool has_skipped)
{
    if (options->session.skip > 0 && !has_skipped)
        report("%s: nothing is skipped; --skip applies only to openpilot's logs", path);
}

struct session *input_open_session(const struct options *options, struct error *error)
{
    const text_list *paths = &options->operands;

    progress_show_reading(paths->items, paths->count);

    struct session *session =
        session_open_files(&options->session, paths->items, paths->count, show_share, error);
    progress_clear();
    if (session)
        input_report_unskipped(options, paths->items[0], session_state(session).has_skipped);
    return session;
}

bool input_load_measurement(const struct options *options, struct measurement *measurement,
                            const char *path, struct error *error)
{
    const struct reading reading = input_reading(options);

    progress_show_reading(&path, 1);

    const bool loaded = measurement_load(measurement, path, &reading, error);
    progress_clear();
    if (loaded)
        input_report_unskipped(options, path, measurement->has_skipped);
    return loaded;
}

void input_show_progress(const struct session *session)
{
    const struct session_state state = session_state(session);

    if (!state.follows && isfinite(state.progress))
        show_share("Reading", state.title, state.progress);
}

void input_report_notices(struct session *session)
{
    for (struct notice notice; session_take_notice(session, &notice);)
        report("%s", notice.text);
}
