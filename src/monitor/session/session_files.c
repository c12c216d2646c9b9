/* Opens whichever kind of session the files call for. */
#include "monitor/files/file_kind.h"
#include "monitor/session/session_kind.h"
#include "output/capture/capture_frame.h"
#include "source/openpilot/message_schema.h"
#include "wire/unicode.h"

static struct session *open_capture(const struct session_config *config, const char *path,
                                    struct error *error)
{
    static const struct session_ops ops = {0};
    const struct frame *frame = session_admit(config, capture_load_frame(path, error));

    if (!frame)
        return NULL;

    struct session *session = xmalloc(sizeof *session);
    session_init(session, &ops, config, path);
    session_append(session, 0, frame, frame);
    return session;
}

static struct session *open_recording(const struct session_config *config,
                                      const struct recording_format *format,
                                      const char *const *paths, size_t count,
                                      progress_report *progress, struct error *error)
{
    struct recording *recording =
        format->open(paths, count, &(struct reading){config->skip, progress}, error);

    if (!recording)
        return NULL;

    char *title = count > 1 ? xformat("%s and %zu more", paths[0], count - 1) : xstrdup(paths[0]);
    /* The screen shows the title's last part, which a closing slash would leave empty. */
    for (size_t end = strlen(title); end > 1 && title[end - 1] == '/';)
        title[--end] = '\0';

    struct session *session = session_open_replay(config, title, recording);
    free(title);
    return session;
}

/* All the files must be of one kind, and only recordings can be joined. */
static bool identify_all(const char *const *paths, size_t count, struct file_identity *identity,
                         struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        const struct recording_format *first = i > 0 ? identity->format : NULL;

        if (!file_identify_gathering(paths[i], identity, error))
            return false;
        if (identity->kind == FILE_UNKNOWN)
            return failed(error, "cannot read %s: %s", paths[i],
                          identity->is_empty ? "it is empty"
                          : identity->is_utf16
                              ? UTF16_ADVICE
                              : "it is no capture, frame log, rlog, crash dump or trace");
        if (identity->kind == FILE_FOLDER)
            return failed(error, "cannot replay %s: it is a folder with no route or segment in it",
                          paths[i]);
        if (identity->kind == FILE_TRACE)
            return failed(error, "cannot replay %s: it is a %s", paths[i], identity->name);
        if (count > 1 && (identity->kind != FILE_RECORDING || (first && first != identity->format)))
            return failed(
                error, "cannot join %s to the others: only the segments of a route can be joined",
                paths[i]);
    }
    return true;
}

struct session *session_open_files(const struct session_config *config, const char *const *paths,
                                   size_t count, progress_report *progress, struct error *error)
{
    struct file_identity identity = {0};

    if (!identify_all(paths, count, &identity, error))
        return NULL;
    if (identity.kind == FILE_RECORDING)
        return open_recording(config, identity.format, paths, count, progress, error);
    if (config->monitor.budget || config->monitor.expectations.count > 0) {
        error_set(error,
                  "cannot apply --budget or --expect to %s: the findings of a %s were settled when "
                  "it was written",
                  paths[0], identity.name);
        return NULL;
    }
    if (config->monitor.schema && config->monitor.schema->followed.count > 0) {
        error_set(error, "cannot apply --field to %s: a %s has no messages", paths[0],
                  identity.name);
        return NULL;
    }
    return (identity.kind == FILE_CAPTURE ? open_capture : session_open_log)(config, paths[0],
                                                                             error);
}
