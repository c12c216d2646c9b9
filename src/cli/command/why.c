/* `pipetop why`. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/child.h"
#include "cli/command/commands.h"
#include "cli/progress.h"
#include "cli/session_input.h"
#include "cli/signals.h"
#include "monitor/session/why.h"

/* Until the file or the command ends, the time is up, or Ctrl-C asks for the answer now. */
static void watch(struct session *session, struct child *child, nanos deadline)
{
    struct waitset set = {0};

    signals_catch(SIGINT);
    signals_catch(SIGTERM);
    while (session_state(session).growing && !signals_want_exit() && !child_has_ended(child) &&
           clock_now(&system_clock) < deadline) {
        waitset_reset(&set);
        signals_wait(&set);
        session_wait(session, &set);
        waitset_wake_by(&set, deadline);
        waitset_wait(&set, clock_now(&system_clock));
        session_wake(session, &set);
        input_show_progress(session);
    }
    progress_clear();
    if (session_state(session).end == 0)
        session_hurry(session);
    waitset_free(&set);
}

/* A report in the midst of the command's own output would spoil both. */
static bool command_has_stdout(const struct options *options)
{
    struct stat status;

    return options->child_argv && !options->output && fstat(STDOUT_FILENO, &status) == 0 &&
           !S_ISCHR(status.st_mode);
}

static int answer(const struct options *options, struct session *session)
{
    struct why_report *why = session_state(session).failed ? NULL : session_why_overall(session);
    struct strbuf text = {0};

    input_report_notices(session);
    if (!why)
        return EXIT_FAILED;
    if (command_has_stdout(options))
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (options->format == FORMAT_JSON)
        why_write_json(why, &text);
    else if (options->format == FORMAT_MARKDOWN)
        why_write_markdown(why, &text);
    else
        why_write_wrapped(why, delivery_cells(options->output), &text);

    const int status = deliver(options->output, &text);
    strbuf_free(&text);
    why_free(why);
    return status;
}

static bool pids_exist(const struct monitor_config *config, struct error *error)
{
    for (size_t i = 0; i < config->pids.count; i++) {
        char *path = xformat("%s/proc/%d", config->sources.root, config->pids.items[i]);
        const bool exists = access(path, F_OK) == 0;

        free(path);
        if (!exists)
            return failed(error, "cannot watch pid %d: no such process can be seen",
                          config->pids.items[i]);
    }
    return true;
}

int command_why(const struct options *options)
{
    const text_list *paths = &options->operands;
    struct session *session = NULL;
    struct child child = {0};
    struct error error;

    if (options->output && !file_prepare_new(options->output, &error))
        return report_failure(&error);
    if (paths->count > 0)
        session = input_open_session(options, &error);
    else if (pids_exist(&options->session.monitor, &error))
        session = session_open_live(&options->session, &error);
    if (!session)
        return report_failure(&error);

    if (options->child_argv &&
        !child_start(&child, options->child_argv, session_watchlist(session), &error)) {
        session_close(session);
        return report_failure(&error);
    }
    if (paths->count == 0 && isatty(STDERR_FILENO))
        report("watching for %g s; Ctrl-C answers sooner", options->duration);
    watch(session, &child,
          paths->count ? NEVER : clock_now(&system_clock) + from_seconds(options->duration));
    child_stop(&child, session_watchlist(session));
    if (options->child_argv)
        child_report_ending(&child, *options->child_argv, options->duration);

    const int status = answer(options, session);
    session_close(session);
    return status;
}
