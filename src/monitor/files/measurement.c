#include "monitor/files/measurement.h"

#include <sys/stat.h>

#include "analysis/capture/parts.h"
#include "monitor/files/file_kind.h"
#include "monitor/replay.h"
#include "output/capture/capture_frame.h"
#include "output/frame/frame_json.h"

/* As `pipetop capture` would have seen it, by default. */
static const struct monitor_config replay_config = {
    .sources = {.root = "", .poll_period = SECOND / 20, .frame_period = SECOND},
    .window = 10 * SECOND,
};

static bool capture_recording(struct measurement *measurement,
                              const struct recording_format *format, struct error *error)
{
    const char *path = measurement->path;
    struct capture_file *file = &measurement->file;
    struct recording *recording = format->open(&path, 1, error);
    struct monitor_config config = replay_config;
    struct strbuf text = {0};

    if (!recording)
        return false;
    config.schema = measurement->schema;

    struct capture *capture =
        replay_capture(&config, recording, NEVER, &(struct capture_context){0});
    measurement->is_cut =
        !recording->opens_at_end && recording->end - recording->start > SERIES_AGE_LIMIT;
    recording->close(recording);
    capture_render(capture, &text);
    capture_free(capture);

    const bool parsed =
        capture_file_parse(file, &text, error) || failed_within(error, "cannot use %s", path);
    if (parsed)
        sha256_of_file(path, file->sha256);
    strbuf_free(&text);
    return parsed;
}

static bool read_any(struct measurement *measurement, struct error *error)
{
    const char *path = measurement->path;
    struct capture_file *file = &measurement->file;
    struct file_identity identity;
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return capture_file_read(file, path, error); /* a pipe can be read only once */
    if (!file_identify(path, &identity, error))
        return false;
    if (identity.kind == FILE_RECORDING)
        return capture_recording(measurement, identity.format, error);
    if (identity.kind == FILE_FRAME_LOG || identity.kind == FILE_TRACE)
        return failed(error, "cannot read %s: it is not a capture, but a %s", path,
                      identity.kind == FILE_TRACE ? "trace" : "log of kind " FRAME_KIND);
    return capture_file_read(file, path, error);
}

bool measurement_load(struct measurement *measurement, const char *path,
                      const struct message_schema *schema, struct error *error)
{
    *measurement = (struct measurement){.path = path, .schema = schema};
    if (!read_any(measurement, error))
        return false;
    measurement->frame = capture_saved_frame(&measurement->file);
    figures_gather(&measurement->figures, &measurement->file.summary, measurement->frame, NULL);
    parts_attach(&measurement->figures, measurement->file.document);
    if (!measurement->figures.overflowed)
        return true;
    measurement_free(measurement);
    return failed(error, "cannot use %s: it is over the limit of %d figures", path, FIGURE_LIMIT);
}

void measurement_free(struct measurement *measurement)
{
    figures_free(&measurement->figures);
    frame_release(measurement->frame);
    capture_file_free(&measurement->file);
    measurement->frame = NULL;
}

struct comparand measurement_comparand(const struct measurement *measurement)
{
    return (struct comparand){measurement->path, measurement->file.sha256,
                              measurement->file.document, measurement->frame,
                              &measurement->figures};
}
