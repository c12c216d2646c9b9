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

#define DEFAULT_SECONDS 10

/* Fails if an operand is neither a file nor, by the newest frame, a process. */
static bool names_exist(const struct options *options, struct session *session, bool is_last_chance,
                        struct error *error)
{
    const struct frame *frame =
        options->names.count ? session_frame(session, session_state(session).end - 1) : NULL;
    bool exist = true;

    for (size_t i = 0; frame && exist && i < frame->unchecked.count; i++) {
        const struct coverage_row *gap = &frame->unchecked.items[i];

        for (size_t j = 0;
             gap->pid <= 0 && (is_last_chance || !gap->is_early) && j < options->names.count; j++)
            if (strcmp(gap->subject, options->names.items[j]) == 0)
                exist = failed(error, "cannot read %s: No such file or directory, and %s",
                               gap->subject, gap->reason);
    }
    frame_release(frame);
    return exist;
}

/* Until the file or the command ends, the time is up, or Ctrl-C asks for the answer now. */
static void watch(const struct options *options, struct session *session, struct child *child,
                  nanos deadline)
{
    struct waitset set = {0};
    struct error ignored;

    while (session_state(session).growing && !signals_want_exit() && !child_has_ended(child) &&
           clock_now(&system_clock) < deadline && names_exist(options, session, false, &ignored)) {
        waitset_reset(&set);
        session_wait(session, &set);
        waitset_wake_by(&set, deadline);
        signals_sleep(&set);
        session_wake(session, &set);
        input_show_progress(session);
    }
    progress_clear();
    if (session_state(session).end == 0)
        session_hurry(session);
    waitset_free(&set);
}

/* However well it ran, a command that fails is the answer. */
static void note_ending(struct session *session, const struct child *child, const char *program)
{
    const struct command_outcome *outcome = &child->outcome;
    const struct frame *frame = session_frame(session, session_state(session).end - 1);
    const struct process_row *process = frame ? frame_find_process(frame, outcome->pid) : NULL;

    watchlist_add_ended(session_watchlist(session), outcome->pid,
                        process && process->name ? process->name : basename(program),
                        outcome->signal > 0 ? -outcome->signal : outcome->exit_status,
                        clock_now(&system_clock));
    frame_release(frame);
    session_hurry(session);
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
    const bool is_narrowed = options->operands.count > 0 && !isnan(options->duration);
    struct strbuf text = {0};
    struct error error;

    input_report_notices(session);
    if (session_state(session).failed)
        return EXIT_FAILED;
    if (!names_exist(options, session, true, &error))
        return report_failure(&error);

    struct why_report *why =
        session_why_overall(session, is_narrowed ? from_seconds(options->duration) : NEVER, &error);
    if (!why)
        return report_failure(&error);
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
    const double seconds = isnan(options->duration) ? DEFAULT_SECONDS : options->duration;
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

    signals_catch_exit();
    if (options->child_argv &&
        !child_start(&child, options->child_argv, session_watchlist(session), &error)) {
        session_close(session);
        return report_failure(&error);
    }
    if (paths->count == 0 && isatty(STDERR_FILENO))
        report("watching for %g s; Ctrl-C answers sooner", seconds);
    const nanos began = clock_now(&system_clock);

    watch(options, session, &child, paths->count ? NEVER : began + from_seconds(seconds));

    const double watched = to_seconds(clock_now(&system_clock) - began);

    if (options->child_argv && child.ended && !signals_want_exit())
        note_ending(session, &child, *options->child_argv);
    child_stop(&child, session_watchlist(session));
    if (options->child_argv)
        child_report_ending(&child, *options->child_argv, watched);

    const int status = answer(options, session);
    session_close(session);
    return status;
}
