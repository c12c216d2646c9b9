/* `pipetop` and `pipetop --batch`. */
#include "cli/command/commands.h"

int show_session(const struct options *options, struct session *session)
{
    const int status = (options->batch ? show_in_batch : show_on_screen)(options, session);

    session_close(session);
    return status;
}

int command_watch(const struct options *options)
{
    struct error error;
    struct session *session = session_open_live(&options->session, &error);

    return session ? show_session(options, session) : report_failure(&error);
}
