#include "source/proc/limits/holdings.h"

#include <errno.h>
#include <fcntl.h>

#include "base/text.h"
#include "wire/proc/proc_groups.h"
#include "wire/proc/proc_scan.h"

enum {
    DESCRIPTORS_SURVEYED = 2048,
    PATHS_KEPT = 64,
    MOUNTS_READ = 4096,
};

/* A path that the process has to do with, and the mount that it lies under. */
struct lead {
    char *path;
    enum volume_use use;
    char point[PLACE_SIZE]; /* empty unless that is one to measure */
    size_t depth;
};

struct survey {
    struct holdings_reader *reader;
    struct holdings *holdings;
    ARRAY(struct lead) leads;
    ARRAY(uint64_t) sockets;
};

static void add_lead(struct survey *survey, const char *path, size_t length, enum volume_use use)
{
    if (path[0] == '/' && survey->leads.count < PATHS_KEPT)
        *array_push(&survey->leads) = (struct lead){xstrndup(path, length), use};
}

static void note_descriptor(struct survey *survey, int fd)
{
    struct proc_files *files = &survey->reader->files;
    const int pid = survey->holdings->pid;
    const char *link = proc_read_link(files, "/proc/%d/fd/%d", pid, fd);
    uint64_t inode;

    if (link && text_starts_with(link, "socket:[")) {
        link += strlen("socket:[");
        if (scan_count(&link, &inode))
            *array_push(&survey->sockets) = inode;
    } else if (link && link[0] == '/' && !text_starts_with(link, "/memfd:") &&
               (!path_below(link, "/dev") || path_below(link, "/dev/shm"))) {
        char *path = xstrdup(link);
        const char *flags = scan_find(proc_read(files, "/proc/%d/fdinfo/%d", pid, fd), "flags:");
        const unsigned long mode = flags ? strtoul(flags, NULL, 8) & O_ACCMODE : O_RDONLY;

        /* Shared memory is opened both ways to be mapped, and then needs no more room. */
        if (mode != O_RDONLY)
            add_lead(survey, path, strlen(path),
                     mode == O_RDWR && path_below(path, "/dev/shm") ? VOLUME_MAPPED : VOLUME_OPEN);
        free(path);
    }
}

/* A program that opens, writes and closes is seldom caught with its file open. */
static void note_nearby(struct survey *survey)
{
    const struct holdings *holdings = survey->holdings;
    const char *folder = proc_read_link(&survey->reader->files, "/proc/%d/cwd", holdings->pid);

    if (folder)
        add_lead(survey, folder, strlen(folder), VOLUME_NEARBY);
    add_lead(survey, "/dev/shm", strlen("/dev/shm"),
             holdings->has_shared_memory ? VOLUME_MAPPED : VOLUME_NEARBY);
    for (const char *word = holdings->command; word && (word = strpbrk(word, " =")); word++)
        add_lead(survey, word + 1, strcspn(word + 1, " "), VOLUME_NEARBY);
}

/* Asking a server for its free space is a request that the watched system would notice. */
static bool is_measurable(const struct mount_line *mount)
{
    static const char *const others[] = {"nfs", "cifs", "smb",    "fuse", "9p",       "ceph",
                                         "afs", "gpfs", "lustre", "proc", "devtmpfs", "autofs"};

    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_starts_with(mount->type, others[i]))
            return false;
    return mount->is_writable && strlen(mount->point) < PLACE_SIZE;
}

/* Of mounts at one place, the last is on top. */
static void find_mounts(struct survey *survey)
{
    const char *line =
        proc_read(&survey->reader->files, "/proc/%d/mountinfo", survey->holdings->pid);
    struct mount_line mount;

    for (size_t count = 0; line && count < MOUNTS_READ; line = scan_next_line(line), count++) {
        const size_t depth = mount_line_parse(line, &mount) ? strlen(mount.point) : 0;

        for (size_t i = 0; depth > 0 && i < survey->leads.count; i++) {
            struct lead *lead = &survey->leads.items[i];

            if (depth >= lead->depth && path_below(lead->path, mount.point)) {
                lead->depth = depth;
                text_copy(lead->point, sizeof lead->point,
                          is_measurable(&mount) ? mount.point : "");
            }
        }
    }
}

static void add_volume(struct holdings *holdings, const struct lead *lead)
{
    struct volume_reading *volume = holdings->volumes, *end = volume + holdings->volume_count;

    while (volume < end && !text_equal(volume->point, lead->point))
        volume++;
    if (volume == holdings->volumes + VOLUME_LIMIT)
        return;
    if (volume == end) {
        holdings->volumes[holdings->volume_count++] = (struct volume_reading){0};
        memcpy(volume->point, lead->point, sizeof volume->point);
    }
    volume->use = lead->use > volume->use ? lead->use : volume->use;
}

static int by_value(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

    return (a > b) - (a < b);
}

static int most_sent_first(const void *left, const void *right)
{
    return by_value(&((const struct socket_state *)right)->total_sent,
                    &((const struct socket_state *)left)->total_sent);
}

static void find_connections(struct survey *survey)
{
    struct holdings_reader *reader = survey->reader;
    socket_state_list *found = &survey->holdings->connections;
    const uint64_t network = reader->diag.network;

    if (!socket_diag_enter(&reader->diag, survey->holdings->pid))
        survey->holdings->blind_spots |= BLIND_NETWORK;
    if (!reader->has_tcp || reader->diag.network != network) {
        reader->tcp.count = 0;
        socket_diag_list_tcp(&reader->diag, &reader->tcp);
    }
    reader->has_tcp = true;
    qsort(survey->sockets.items, survey->sockets.count, sizeof(uint64_t), by_value);
    for (size_t i = 0; i < reader->tcp.count; i++)
        if (bsearch(&reader->tcp.items[i].inode, survey->sockets.items, survey->sockets.count,
                    sizeof(uint64_t), by_value))
            *array_push(found) = reader->tcp.items[i];
    if (found->count > CONNECTION_LIMIT) {
        qsort(found->items, found->count, sizeof *found->items, most_sent_first);
        found->count = CONNECTION_LIMIT;
    }
}

static void take_survey(struct holdings_reader *reader, struct holdings *holdings)
{
    struct survey survey = {reader, holdings};
    id_list fds = {0};

    if (!proc_list(&reader->files, &fds, "", "/proc/%d/fd", holdings->pid) &&
        (errno == EACCES || errno == EPERM))
        holdings->blind_spots |= BLIND_FILES;
    for (size_t i = 0; i < fds.count && i < DESCRIPTORS_SURVEYED; i++)
        note_descriptor(&survey, fds.items[i]);
    note_nearby(&survey);
    find_mounts(&survey);
    for (size_t i = 0; i < survey.leads.count; i++) {
        if (survey.leads.items[i].point[0])
            add_volume(holdings, &survey.leads.items[i]);
        free(survey.leads.items[i].path);
    }
    if (survey.sockets.count > 0 && reader->sees_sockets)
        find_connections(&survey);
    array_free(&survey.leads);
    array_free(&survey.sockets);
    array_free(&fds);
}

/* A filesystem may keep its last blocks for root. */
bool holdings_measure(struct proc_files *files, int pid, bool is_root,
                      struct volume_reading *volume)
{
    struct statvfs space;
    struct stat status;

    volume->device = 0;
    if (!proc_stat_file(files, &status, "/proc/%d/root%s", pid, volume->point) ||
        !proc_stat_space(files, &space, "/proc/%d/root%s", pid, volume->point) ||
        space.f_blocks == 0)
        return false;
    const double block_mib = (double)space.f_frsize / (1 << 20);

    volume->device = status.st_dev;
    volume->used_mib = ((double)space.f_blocks - (double)space.f_bfree) * block_mib;
    volume->left_mib = (double)(is_root ? space.f_bfree : space.f_bavail) * block_mib;
    volume->used_files = (double)space.f_files - (double)space.f_ffree;
    volume->left_files = (double)space.f_ffree;
    return true;
}

void holdings_read(struct holdings_reader *reader, struct holdings *holdings)
{
    if (holdings->wants_survey)
        take_survey(reader, holdings);
    for (size_t i = 0; i < holdings->volume_count; i++)
        holdings_measure(&reader->files, holdings->pid, holdings->is_root, &holdings->volumes[i]);

    const char *io = proc_read(&reader->files, "/proc/%d/io", holdings->pid);

    holdings->write_calls = scan_value(io, "syscw:");
    holdings->written_bytes = scan_value(io, "wchar:");
}
