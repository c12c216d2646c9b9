#include "cli/session_input.h"

#include "cli/progress.h"
#include "cli/report.h"

struct session *input_open_session(const struct options *options, struct error *error)
{
    const text_list *paths = &options->operands;

    progress_show_reading(paths->items, paths->count);

    struct session *session =
        session_open_files(&options->session, paths->items, paths->count, error);
    progress_clear();
    return session;
}

bool input_load_measurement(struct measurement *measurement, const char *path,
                            const struct options *options, struct error *error)
{
    progress_show_reading(&path, 1);

    const bool loaded = measurement_load(measurement, path, options->session.monitor.schema, error);
    progress_clear();
    return loaded;
}

void input_show_progress(const struct session *session)
{
    const struct session_state state = session_state(session);

    if (!state.follows && isfinite(state.progress) && progress_is_due(clock_now(&system_clock)))
        progress_show("Reading %s: %.0f%%", basename(state.title), floor(state.progress * 100));
}

void input_report_notices(struct session *session)
{
    for (struct notice notice; session_take_notice(session, &notice);)
        report("%s", notice.text);
}
