/* `pipetop view`: hands each kind of file to what shows it. */
#include <unistd.h>

#include "cli/command/commands.h"
#include "cli/profiler_input.h"
#include "cli/session_input.h"
#include "monitor/files/file_kind.h"
#include "source/trace/profiler/profiler.h"

static bool is_for_browsing(const char *path, const struct file_identity *identity)
{
    return identity->gathered == GATHERS_AMONG_OTHERS && access(path, F_OK) == 0;
}

int command_view(const struct options *options)
{
    const text_list *paths = &options->operands;
    struct file_identity identity;
    struct error error;

    if (!profiler_check_usage(options))
        return EXIT_USAGE;
    if (paths->count == 0)
        return command_view_folder(options, options->session.dir);
    if (profiler_is_address(paths->items[0]))
        return command_view_trace(options);
    if (!file_identify_gathering(paths->items[0], &identity, &error))
        return report_failure(&error);
    if (paths->count == 1 &&
        (identity.kind == FILE_FOLDER || is_for_browsing(paths->items[0], &identity)))
        return command_view_folder(options, paths->items[0]);
    /* A file that is about to be followed may still be too short to say what it is. */
    if (paths->count == 1 &&
        (identity.kind == FILE_TRACE || (identity.kind == FILE_UNKNOWN && options->follow)))
        return command_view_trace(options);
    if (!options_check_sort(options, &error)) {
        report("%s", error.text);
        return EXIT_USAGE;
    }

    struct session *session = input_open_session(options, &error);
    return session ? show_session(options, session) : report_failure(&error);
}
