/* `pipetop view`: hands each kind of file to what shows it. */
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command/commands.h"
#include "cli/profiler_input.h"
#include "cli/session_input.h"
#include "monitor/files/file_kind.h"
#include "source/trace/profiler/profiler.h"

enum {
    EMPTY_FILE_POLL_MS = 100
};

static bool is_for_browsing(const char *path, const struct file_identity *identity)
{
    return identity->gathered == GATHERS_AMONG_OTHERS && access(path, F_OK) == 0;
}

/* Only content tells a log from a trace, except that an empty .json is taken for a trace. */
static void await_content(const char *path)
{
    struct stat status;

    for (bool has_said = false; !text_ends_with(path, ".json") && stat(path, &status) == 0 &&
                                S_ISREG(status.st_mode) && status.st_size == 0;
         has_said = true) {
        if (!has_said)
            report("%s is empty; waiting for it to grow", path);
        poll(NULL, 0, EMPTY_FILE_POLL_MS);
    }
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
    if (options->follow)
        await_content(paths->items[0]);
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
