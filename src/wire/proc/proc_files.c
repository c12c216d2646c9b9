#include "wire/proc/proc_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"
#include "wire/proc/proc_scan.h"

enum {
    CHUNK_BYTES = 4096,
    /* The kernel fills most of a page when it has more to give, so less than this is the end. */
    WHOLE_BELOW = 1024,
    DESCRIPTORS_LEFT_ALONE = 128,
    KEPT_MOST = 512,
    ORDINARY_MOST = 2048, /* descriptors, with all that are kept */
    HELD_MOST = 4096,
};

struct kept_file {
    int fd;
    bool used;
    char path[];
};

/* Declares `path` and fills it from the function's `format` and the arguments after that. */
#define FORMAT_PATH(files)                                                                         \
    char path[PATH_MAX];                                                                           \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    format_path(path, (files)->root, format, args);                                                \
    va_end(args)

__attribute__((format(printf, 3, 0))) static void format_path(char path[PATH_MAX], const char *root,
                                                              const char *format, va_list args)
{
    const size_t length = strnlen(root, PATH_MAX - 1);

    memcpy(path, root, length);
    vsnprintf(path + length, PATH_MAX - length, format, args);
}

static size_t descriptors_to_spare(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur < DESCRIPTORS_LEFT_ALONE)
        return 0;
    const rlim_t half = (limit.rlim_cur - DESCRIPTORS_LEFT_ALONE) / 2;

    return half < KEPT_MOST ? (size_t)half : KEPT_MOST;
}

size_t proc_files_widen(void)
{
    const rlim_t wanted = ORDINARY_MOST + HELD_MOST;
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_max <= ORDINARY_MOST)
        return 0;

    const rlim_t allowed = limit.rlim_max < wanted ? limit.rlim_max : wanted;
    if (limit.rlim_cur < allowed &&
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){allowed, limit.rlim_max}) != 0)
        return 0;
    return (size_t)allowed - ORDINARY_MOST;
}

void proc_files_init(struct proc_files *files, const char *root)
{
    /* An ordinary file that is replaced would go on showing its old content. */
    *files = (struct proc_files){.root = xstrdup(root),
                                 .kept_limit = root[0] ? 0 : descriptors_to_spare()};
}

static void close_kept(void *value)
{
    struct kept_file *file = value;

    if (file->fd >= 0)
        close(file->fd);
    free(file);
}

void proc_files_free(struct proc_files *files)
{
    map_free(&files->kept, close_kept);
    strbuf_free(&files->content);
    free(files->root);
}

static bool close_if_unused(void *value, void *context)
{
    struct kept_file *file = value;

    (void)context;
    if (!file->used) {
        close_kept(file);
        return true;
    }
    file->used = false;
    return false;
}

void proc_files_tidy(struct proc_files *files)
{
    map_remove_if(&files->kept, close_if_unused, NULL);
    if (files->content.capacity > 8 * CHUNK_BYTES)
        strbuf_free(&files->content);
}

static int open_path(struct proc_files *files, const char *path, int flags)
{
    const int all_flags = flags | O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
    const int fd = open(path, all_flags);

    if (fd >= 0 || (errno != EMFILE && errno != ENFILE) || files->kept.count == 0)
        return fd;
    files->kept_limit = files->kept.count / 2;
    map_free(&files->kept, close_kept);
    return open(path, all_flags);
}

static const char *read_descriptor(struct strbuf *content, int fd)
{
    strbuf_clear(content);
    while (content->length <= PROC_FILE_LIMIT) {
        const ssize_t got =
            pread(fd, strbuf_room(content, CHUNK_BYTES), CHUNK_BYTES, (off_t)content->length);

        if (got < 0)
            return NULL;
        strbuf_truncate(content, content->length + (size_t)got);
        if (got < WHOLE_BELOW)
            return content->data;
    }
    errno = EFBIG;
    return NULL;
}

const char *proc_read_open(struct proc_files *files, int fd)
{
    return read_descriptor(&files->content, fd);
}

static void keep(struct proc_files *files, const char *path, int fd)
{
    struct kept_file *file = map_get_text(&files->kept, path);

    if (!file) {
        const size_t size = strlen(path) + 1;

        file = xmalloc(sizeof *file + size);
        memcpy(file->path, path, size);
        map_put_text(&files->kept, file->path, file);
    }
    file->fd = fd;
    file->used = true;
}

static const char *read_path(struct proc_files *files, const char *path, bool often)
{
    const int fd = open_path(files, path, 0);

    if (fd < 0)
        return NULL;
    const char *content = read_descriptor(&files->content, fd);
    const int cause = errno;

    if (content && often && files->kept.count < files->kept_limit)
        keep(files, path, fd);
    else
        close(fd);
    errno = cause;
    return content;
}

const char *proc_read(struct proc_files *files, const char *format, ...)
{
    FORMAT_PATH(files);
    return read_path(files, path, false);
}

const char *proc_read_often(struct proc_files *files, const char *format, ...)
{
    FORMAT_PATH(files);
    struct kept_file *file = map_get_text(&files->kept, path);

    if (file && file->fd >= 0) {
        const char *content = read_descriptor(&files->content, file->fd);

        file->used = content != NULL;
        if (content)
            return content;
        /* Its process has ended, but the path may lead to another by now. */
        close(file->fd);
        file->fd = -1;
    }
    return read_path(files, path, true);
}

const char *proc_read_line(struct proc_files *files, const char *format, ...)
{
    FORMAT_PATH(files);
    if (!read_path(files, path, false))
        return NULL;
    strbuf_truncate(&files->content, strcspn(files->content.data, "\r\n"));
    return files->content.data;
}

const char *proc_read_link(struct proc_files *files, const char *format, ...)
{
    FORMAT_PATH(files);
    strbuf_clear(&files->content);
    const ssize_t length = readlink(path, strbuf_room(&files->content, CHUNK_BYTES), CHUNK_BYTES);

    if (length < 0)
        return NULL;
    strbuf_truncate(&files->content, (size_t)length);
    return files->content.data;
}

bool proc_stat_file(const struct proc_files *files, struct stat *status, const char *format, ...)
{
    FORMAT_PATH(files);
    return stat(path, status) == 0;
}

bool proc_stat_space(const struct proc_files *files, struct statvfs *space, const char *format, ...)
{
    FORMAT_PATH(files);
    return statvfs(path, space) == 0;
}

int proc_open_file(struct proc_files *files, const char *format, ...)
{
    FORMAT_PATH(files);
    return open_path(files, path, 0);
}

bool proc_list(struct proc_files *files, id_list *ids, const char *prefix, const char *format, ...)
{
    FORMAT_PATH(files);
    const int fd = open_path(files, path, O_DIRECTORY);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);

    ids->count = 0;
    if (!folder) {
        if (fd >= 0)
            close(fd);
        return false;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!text_starts_with(entry->d_name, prefix))
            continue;
        const char *cursor = entry->d_name + strlen(prefix);
        int id;

        if (scan_id(&cursor, &id) && *cursor == '\0')
            *array_push(ids) = id;
    }
    closedir(folder);
    return true;
}
