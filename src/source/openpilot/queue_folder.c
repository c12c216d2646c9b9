#include "source/openpilot/queue_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"

#define QUEUE_PREFIX "msgq_"

enum {
    SPARE_DESCRIPTORS = 24
};

/* One pass over the folder. */
struct scan {
    struct queue_folder *folder;
    struct tap_context *context;
    int fd;
};

static const char *service_name(const char *file_name)
{
    const size_t length = strlen(QUEUE_PREFIX);

    return text_starts_with(file_name, QUEUE_PREFIX) && file_name[length] ? file_name + length
                                                                          : file_name;
}

bool queue_file_is_named_as_one(const char *name)
{
    return service_name(name) != name || catalog_by_name(name) ||
           text_starts_with(name, FRAME_QUEUE_PREFIX);
}

static bool is_usual_ring(uint32_t bytes)
{
    return bytes == 256000 || bytes == 1 << 20 || bytes == 2 << 20 || bytes == 10 << 20 ||
           bytes == 100 << 20;
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

bool queue_folder_has_changed(const struct queue_folder *folder)
{
    struct stat status;

    if (stat(folder->path, &status) != 0)
        return errno != folder->problem;
    return folder->unsettled || folder->problem || !same_time(status.st_mtim, folder->modified);
}

static void close_file(struct queue_folder *folder, struct queue_file *file)
{
    if (!file->is_open)
        return;
    file->position = file->tap.queue.position;
    file->is_open = false;
    folder->open_count--;
    tap_detach(&file->tap);
}

static void start_over(struct queue_file *file)
{
    file->is_new = true;
    file->position = 0;
}

/* Queues stay open, so they must leave some descriptors for /proc, for servers and for saving. */
static int open_sparingly(int folder_fd, const char *name)
{
    const int flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    const int fd = openat(folder_fd, name, flags);
    struct rlimit limit;

    if (fd >= 0)
        fcntl(fd, F_SETFL, flags | O_NOATIME); /* spares each read an update; only the owner may */

    if (fd < 0 || getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
        (rlim_t)fd + SPARE_DESCRIPTORS < limit.rlim_cur)
        return fd;
    close(fd);
    errno = EMFILE;
    return -1;
}

/* Returns 0 or an errno. */
static int open_queue(const struct scan *scan, struct queue_file *file)
{
    struct queue *queue = &file->tap.queue;
    struct queue_layout layout;

    if (!queue_infer_layout((uint64_t)file->size, &layout))
        return EBADMSG;

    const int fd = open_sparingly(scan->fd, file->name);
    if (fd < 0 || !queue_open(queue, fd, layout))
        return errno;
    if (queue_file_is_named_as_one(file->name) ||
        tap_holds_messages(scan->context, queue, file->name))
        return 0;
    /* A file full of zeros may yet turn out to be a queue. */
    if (queue->position == 0 && is_usual_ring(layout.ring_bytes))
        scan->folder->unsettled = file->is_new = true;
    queue_close(queue);
    return EBADMSG;
}

static void attach_file(const struct scan *scan, struct queue_file *file)
{
    file->problem = file->size > 0 ? open_queue(scan, file) : 0;
    if (file->size == 0 || file->problem) {
        scan->folder->unsettled |= queue_file_is_named_as_one(file->name);
        return;
    }

    struct channel *channel =
        decoder_channel_named(scan->context->decoder, service_name(file->name));
    if (!channel) {
        scan->folder->overflow = (struct overflow){CHANNEL_LIMIT, "services since the start"};
        queue_close(&file->tap.queue);
        return;
    }

    const bool started_over = file->tap.queue.position < file->position;
    const bool missed_some = file->position > 0 && file->tap.queue.position > file->position;
    tap_attach(scan->context, &file->tap, channel,
               file->is_new || started_over ? TAP_FROM_START : TAP_AT_END);
    channel->service->overruns += missed_some;
    file->is_open = true;
    file->is_new = false;
    scan->folder->open_count++;
}

static struct queue_file *add_file(struct queue_folder *folder, const char *name,
                                   const struct stat *status)
{
    struct queue_layout layout;

    if (!queue_file_is_named_as_one(name) &&
        !queue_infer_layout((uint64_t)status->st_size, &layout))
        return NULL;
    if (folder->files.count == QUEUE_FILE_LIMIT) {
        folder->overflow = (struct overflow){QUEUE_FILE_LIMIT, "queues"};
        return NULL;
    }

    struct queue_file *file = xmalloc(sizeof *file);
    *file = (struct queue_file){xstrdup(name), status->st_ino, .is_new = folder->scanned};
    map_put_text(&folder->files, file->name, file);
    return file;
}

static void check_entry(const struct scan *scan, const char *name)
{
    struct queue_file *file = map_get_text(&scan->folder->files, name);
    struct stat status;

    /* Writers build a file under a hidden name and then rename it. */
    if (name[0] == '.' || fstatat(scan->fd, name, &status, 0) != 0 || !S_ISREG(status.st_mode))
        return;
    if (!file)
        file = add_file(scan->folder, name, &status);
    if (!file)
        return;
    if (status.st_ino != file->inode || status.st_size != file->size)
        close_file(scan->folder, file);
    if (status.st_ino != file->inode || status.st_size == 0)
        start_over(file);
    file->inode = status.st_ino;
    file->size = status.st_size;
    file->listed = true;
    if (!file->is_open)
        attach_file(scan, file);
}

static void free_file(void *value)
{
    struct queue_file *file = value;

    if (file->is_open)
        tap_detach(&file->tap);
    free(file->name);
    free(file);
}

static bool drop_if_unlisted(void *value, void *context)
{
    struct queue_file *file = value;

    if (file->listed) {
        file->listed = false;
        return false;
    }
    close_file(context, file);
    free_file(file);
    return true;
}

static void list_entries(const struct scan *scan, DIR *entries)
{
    struct queue_folder *folder = scan->folder;
    struct stat status;
    size_t count = 0;

    /* A change within the same tick of the kernel's clock would not move the time again. */
    if (fstat(scan->fd, &status) == 0) {
        folder->unsettled = !same_time(status.st_mtim, folder->modified);
        folder->modified = status.st_mtim;
    }
    for (const struct dirent *entry; (entry = readdir(entries)); count++) {
        if (count == FOLDER_ENTRY_LIMIT) {
            folder->overflow = (struct overflow){FOLDER_ENTRY_LIMIT, "entries in the folder"};
            return;
        }
        check_entry(scan, entry->d_name);
    }
}

void queue_folder_scan(struct queue_folder *folder, struct tap_context *context)
{
    DIR *entries = opendir(folder->path);

    folder->problem = entries ? 0 : errno;
    folder->overflow = (struct overflow){0};
    if (entries) {
        list_entries(&(struct scan){folder, context, dirfd(entries)}, entries);
        closedir(entries);
    }
    /* Running out of descriptors says nothing about the queues that are open. */
    if (folder->problem != EMFILE && folder->problem != ENFILE)
        map_remove_if(&folder->files, drop_if_unlisted, folder);
    folder->scanned = true;
}

/* It may be whole again by the next scan, so now is the time to see whether it was emptied. */
static void set_aside(struct queue_folder *folder, struct queue_file *file)
{
    struct stat status;
    const bool emptied = fstat(file->tap.queue.fd, &status) == 0 && status.st_size == 0;

    close_file(folder, file);
    if (emptied)
        start_over(file);
    file->problem = emptied ? 0 : EBADMSG;
    folder->unsettled = true;
}

void queue_folder_poll(struct queue_folder *folder, struct tap_context *context)
{
    for (size_t i = 0; i < folder->files.count; i++)
        queue_prefetch_header(&((struct queue_file *)map_at(&folder->files, i))->tap.queue);
    for (size_t i = 0; i < folder->files.count; i++) {
        struct queue_file *file = map_at(&folder->files, i);

        if (file->is_open && !tap_poll(context, &file->tap))
            set_aside(folder, file);
    }
}

void queue_folder_free(struct queue_folder *folder)
{
    map_free(&folder->files, free_file);
    free(folder->path);
}
