#include "monitor/files/measurement.h"

#include <sys/stat.h>

#include "analysis/capture/parts.h"
#include "monitor/files/file_kind.h"
#include "monitor/replay_whole.h"
#include "output/capture/capture_frame.h"
#include "output/frame/frame_json.h"

/* As `pipetop capture` would have seen it, by default. */
static const struct monitor_config replay_config = {
    .sources = {.root = "", .poll_period = SECOND / 20, .frame_period = SECOND},
    .window = 10 * SECOND,
};

static bool capture_recording(struct measurement *measurement, const struct file_identity *identity,
                              const struct reading *reading, struct error *error)
{
    const char *path = measurement->path;
    struct capture_file *file = &measurement->file;
    struct recording *recording = identity->format->open(&path, 1, reading, error);
    struct monitor_config config = replay_config;
    struct strbuf text = {0};

    if (!recording)
        return false;
    config.schema = reading->schema;

    struct capture *capture = replay_whole(&config, recording, reading->progress, path);
    measurement->has_skipped = recording->skipped > 0;
    recording->close(recording);
    capture_render(capture, &text);
    capture_free(capture);

    const bool parsed =
        capture_file_parse(file, &text, error) || failed_within(error, "cannot use %s", path);
    if (parsed && identity->gathered)
        file->sha256[0] = '\0';
    else if (parsed)
        sha256_of_file(path, file->sha256);
    strbuf_free(&text);
    return parsed;
}

static bool read_any(struct measurement *measurement, const struct reading *reading,
                     struct error *error)
{
    const char *path = measurement->path;
    struct capture_file *file = &measurement->file;
    struct file_identity identity;
    struct stat status;

    if (strcmp(path, "-") == 0 ||
        (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)))
        return capture_file_read(file, path, error); /* a pipe can be read only once */
    if (!file_identify_gathering(path, &identity, error))
        return false;
    if (identity.kind == FILE_RECORDING)
        return capture_recording(measurement, &identity, reading, error);
    if (identity.kind == FILE_FOLDER)
        return failed(error, "cannot read %s: there is no route or segment in that folder", path);
    if (identity.kind == FILE_FRAME_LOG || identity.kind == FILE_TRACE)
        return failed(error, "cannot read %s: it is not a capture, but a %s", path,
                      identity.kind == FILE_TRACE ? "trace" : "log of kind " FRAME_KIND);
    return capture_file_read(file, path, error);
}

bool measurement_load(struct measurement *measurement, const char *path,
                      const struct reading *reading, struct error *error)
{
    *measurement = (struct measurement){.path = path};
    if (!read_any(measurement, reading ? reading : &(struct reading){0}, error))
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
