#include "fuzz.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/live/analysis.h"
#include "base/file.h"
#include "monitor/monitor.h"
#include "output/frame/frame_json.h"
#include "output/frame/sheets.h"

enum {
    STOPS = 4
};

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static char path[32];
    static int fd = -1;

    if (fd >= 0)
        close(fd);
    fd = memfd_create("input", MFD_CLOEXEC);
    if (fd < 0 || !file_write_all(fd, data, size))
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return path;
}

void fuzz_show(const struct model *model)
{
    struct frame *frame = analysis_frame(model, model_window(model), model_window(model));
    struct strbuf out = {0};
    struct error error;

    frame_write_json(frame, NULL, &(struct json_writer){.out = &out});

    struct frame *again = frame_read_line(out.data, out.length, &error);
    if (!again) {
        fprintf(stderr, "a frame does not read back: %s\n", error.text);
        abort();
    }
    sheets_write_text(frame, ALL_SHEETS, &out);
    strbuf_free(&out);
    frame_release(again);
    frame_release(frame);
}

static void play(const struct recording *recording)
{
    struct manual_clock clock =
        manual_clock_at(recording->start, recording->start + recording->wall_offset);
    const struct monitor_config config = {
        .sources = {.clock = &clock.clock, .poll_period = SECOND, .frame_period = SECOND},
        .window = 10 * SECOND,
        .recording = recording,
    };
    struct monitor *monitor = monitor_open(&config, &(struct error){0});

    for (int left = STOPS; left-- > 0;) {
        clock.now = recording->end - (recording->end - recording->start) / STOPS * left;
        monitor_poll(monitor);
        frame_release(monitor_frame(monitor));
    }
    fuzz_show(monitor_model(monitor));
    monitor_close(monitor);
}

void fuzz_play(const struct recording_format *format, const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    struct recording *recording = format->open(&path, 1, &(struct reading){0}, &(struct error){0});

    format->recognise(data, size);
    if (recording) {
        play(recording);
        recording->close(recording);
    }
}
