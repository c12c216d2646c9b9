/* A crash dump, opened and played to its end. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/causes.h"
#include "base/file.h"
#include "source/kotekan/dump.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void play(const struct recording *recording)
{
    struct manual_clock clock =
        manual_clock_at(recording->end, recording->end + recording->wall_offset);
    struct model model;

    model_init(&model, &clock.clock, 10 * SECOND);
    struct source *source = recording->play(recording, &model);
    source->ops->poll(source, &model);
    source->ops->frame(source, &model);
    frame_release(model_snapshot(&model, model_window(&model), model_window(&model), causes_rank));
    source->ops->close(source);
    model_free(&model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int fd = memfd_create("dump", 0);
    char path[32];
    struct error error;

    file_write_all(fd, data, size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    dump_format.recognise(data, size);
    struct recording *recording = dump_format.open((const char *[]){path}, 1, &error);
    if (recording) {
        play(recording);
        recording->close(recording);
    }
    close(fd);
    return 0;
}
