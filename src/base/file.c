#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/gzip.h"
#include "base/text.h"

enum {
    READ_STEP = 64 * 1024,
    FILE_MODE = 0666
};

static bool read_within(int fd, size_t limit, struct strbuf *out)
{
    struct stat status;

    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size > limit) {
        errno = EFBIG;
        return false;
    }
    for (strbuf_clear(out); out->length <= limit;) {
        const ssize_t got = read(fd, strbuf_room(out, READ_STEP), READ_STEP);

        strbuf_truncate(out, out->length + (got > 0 ? (size_t)got : 0));
        if (got == 0 || (got < 0 && errno != EINTR))
            return got == 0;
    }
    errno = EFBIG;
    return false;
}

bool file_read(const char *path, size_t limit, struct strbuf *out, struct error *error)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

    if (fd < 0)
        return failed_errno(error, "cannot read %s", path);

    const bool whole = read_within(fd, limit, out);
    if (!whole && errno == EFBIG)
        error_set(error, "cannot read %s: it is over the limit of %g MiB", path,
                  (double)limit / (1 << 20));
    else if (!whole)
        error_set_errno(error, "cannot read %s", path);
    close(fd);
    return whole;
}

bool file_read_own(const char *path, size_t limit, struct strbuf *out)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NOFOLLOW | O_NONBLOCK);
    struct stat status;

    if (fd < 0)
        return false;

    const bool is_own =
        fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid();
    const bool whole = is_own && read_within(fd, limit, out);
    close(fd);
    errno = is_own ? errno : EPERM;
    return whole;
}

bool file_write_all(int fd, const void *data, size_t length)
{
    for (const char *rest = data; length > 0;) {
        const ssize_t written = write(fd, rest, length);

        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            rest += written;
            length -= (size_t)written;
        }
    }
    return true;
}

static char *folder_of(const char *path)
{
    char *copy = xstrdup(path);
    char *folder = xstrdup(dirname(copy));

    free(copy);
    return folder;
}

static char *hidden_name_beside(const char *path)
{
    static atomic_uint serial;
    char *folder = folder_of(path);
    char *name = xformat("%s/.pipetop-%d-%u.tmp", folder, getpid(), serial++);

    free(folder);
    unlink(name); /* only a dead process with our pid can have left one */
    return name;
}

bool draft_open(struct draft *draft, const char *path, struct error *error)
{
    char *folder = folder_of(path);

    *draft = (struct draft){.fd = -1, .path = xstrdup(path)};
    if (access("/proc/self/fd", X_OK) == 0) /* the only way to name the file later */
        draft->fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, FILE_MODE);
    free(folder);
    if (draft->fd < 0) {
        draft->temporary = hidden_name_beside(path);
        draft->fd = open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
    }
    if (draft->fd >= 0)
        return true;
    error_set_errno(error, "cannot write %s", path);
    draft_discard(draft);
    return false;
}

void draft_discard(struct draft *draft)
{
    const int code = errno;

    if (draft->fd >= 0)
        close(draft->fd);
    if (draft->temporary)
        unlink(draft->temporary);
    free(draft->temporary);
    free(draft->path);
    *draft = (struct draft){.fd = -1};
    errno = code;
}

static bool link_unnamed(int fd, const char *path)
{
    char self[40];

    snprintf(self, sizeof self, "/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

static bool name_new(const struct draft *draft)
{
    if (fsync(draft->fd) != 0)
        return false;
    if (!draft->temporary)
        return link_unnamed(draft->fd, draft->path);
    if (link(draft->temporary, draft->path) == 0)
        return true;
    /* FAT, as on a USB stick, has no links. */
    return errno != EEXIST &&
           renameat2(AT_FDCWD, draft->temporary, AT_FDCWD, draft->path, RENAME_NOREPLACE) == 0;
}

static bool name_replacing(struct draft *draft)
{
    if (!draft->temporary) {
        draft->temporary = hidden_name_beside(draft->path);
        if (!link_unnamed(draft->fd, draft->temporary))
            return false;
    }
    return rename(draft->temporary, draft->path) == 0;
}

bool draft_commit(struct draft *draft, enum draft_mode mode, struct error *error)
{
    const bool named = mode == DRAFT_NEW ? name_new(draft) : name_replacing(draft);

    if (!named)
        error_set_errno(error, "cannot write %s", draft->path);
    draft_discard(draft);
    return named;
}

static bool save_bytes(const char *path, const struct strbuf *content, enum draft_mode mode,
                       struct error *error)
{
    struct draft draft;

    if (!draft_open(&draft, path, error))
        return false;
    if (file_write_all(draft.fd, content->data, content->length))
        return draft_commit(&draft, mode, error);
    error_set_errno(error, "cannot write %s", path);
    draft_discard(&draft);
    return false;
}

static bool make_parents(const char *path, struct error *error)
{
    char *prefix = xstrdup(path);
    bool made = true;

    for (char *slash = strchr(prefix + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(prefix, F_OK) != 0 && mkdir(prefix, 0777) != 0 && errno != EEXIST)
            made = failed_errno(error, "cannot make the folder %s", prefix);
        *slash = '/';
    }
    free(prefix);
    return made;
}

bool file_save(const char *path, const struct strbuf *content, enum draft_mode mode,
               struct error *error)
{
    struct strbuf packed = gzip_is_named(path) ? gzip_pack(content) : (struct strbuf){0};
    const bool saved = save_bytes(path, packed.data ? &packed : content, mode, error);
    const int number = errno;

    strbuf_free(&packed);
    errno = number;
    return saved;
}

bool file_prepare_new(const char *path, struct error *error)
{
    struct stat status;
    struct draft draft;

    if (!*path || text_ends_with(path, "/"))
        return failed(error, "cannot write '%s': it is not the name of a file", path);
    if (lstat(path, &status) == 0)
        return failed(error, "cannot write %s: it already exists", path);
    if (errno != ENOENT)
        return failed_errno(error, "cannot write %s", path);
    if (!make_parents(path, error) || !draft_open(&draft, path, error))
        return false;
    draft_discard(&draft);
    return true;
}
