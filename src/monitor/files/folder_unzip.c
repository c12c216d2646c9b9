#include "monitor/files/folder_unzip.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "wire/stream.h"

#define SIZE_LIMIT (16.0 * (1 << 30))
#define FREE_SPACE_SHARE 0.9

enum {
    COPY_STEP = 64 << 10
};

char *folder_unzipped_path(const struct folder_row *row)
{
    static const char *const endings[] = {".gz", ".zst", ".bz2"};
    size_t length = strlen(row->path);

    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(row->path, endings[i]))
            length -= strlen(endings[i]);

    char *stem = xstrndup(row->path, length);
    const bool named_well = text_ends_with(stem, ".json") || text_ends_with(stem, ".jsonl") ||
                            row->kind == FILE_RECORDING;
    char *path = xformat("%s%s", stem,
                         length == strlen(row->path) ? ".plain.json"
                         : named_well                ? ""
                                                     : ".json");
    free(stem);
    return path;
}

static double room_for(int fd)
{
    struct statvfs disk;

    if (fstatvfs(fd, &disk) != 0 || disk.f_blocks == 0)
        return SIZE_LIMIT;
    return fmin(SIZE_LIMIT, FREE_SPACE_SHARE * (double)disk.f_bavail * (double)disk.f_frsize);
}

static bool copy_content(struct stream *stream, const struct draft *draft, struct error *error)
{
    const double room = room_for(draft->fd);
    char block[COPY_STEP], size[NUMBER_TEXT_SIZE];
    double written = 0;
    ssize_t got;

    while ((got = stream_read_full(stream, block, sizeof block, error)) > 0) {
        written += (double)got;
        if (written > room)
            return failed(error, "cannot write %s: it would take over %s, %s", draft->path,
                          number_bytes(size, room, 6),
                          room < SIZE_LIMIT ? "and fill the disk" : "which is the limit");
        if (!file_write_all(draft->fd, block, (size_t)got))
            return failed_errno(error, "cannot write %s", draft->path);
    }
    return got == 0;
}

/* So that the copy is listed beside the original, and is no less private. */
static void copy_attributes(int from, int to)
{
    struct stat status;

    if (fstat(from, &status) != 0)
        return;
    fchmod(to, status.st_mode & DEFFILEMODE);
    futimens(to, (struct timespec[]){status.st_atim, status.st_mtim});
}

bool folder_unzip(const char *from, const char *to, bool *was_cut, struct error *error)
{
    struct stream *stream = file_prepare_new(to, error) ? stream_open(from, error) : NULL;
    struct draft draft;
    bool done = false;

    if (stream && draft_open(&draft, to, error)) {
        if (copy_content(stream, &draft, error)) {
            *was_cut = stream_was_cut(stream);
            copy_attributes(stream_fd(stream), draft.fd);
            done = draft_commit(&draft, DRAFT_NEW, error);
        } else {
            draft_discard(&draft);
        }
    }
    stream_close(stream);
    return done;
}
