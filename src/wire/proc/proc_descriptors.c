#include "wire/proc/proc_descriptors.h"

#include <fcntl.h>

#include "base/text.h"
#include "wire/proc/proc_groups.h"
#include "wire/proc/proc_scan.h"

static bool inode_after(const char *link, const char *prefix, uint64_t *inode)
{
    const char *cursor = text_starts_with(link, prefix) ? link + strlen(prefix) : NULL;

    return cursor && scan_count(&cursor, inode);
}

static bool read_direction(struct proc_files *files, int pid, struct descriptor *descriptor)
{
    const char *flags =
        scan_find(proc_read(files, "/proc/%d/fdinfo/%d", pid, descriptor->fd), "flags:");
    const unsigned long bits = flags ? strtoul(flags, NULL, 8) : O_PATH;

    descriptor->reads = (bits & O_ACCMODE) != O_WRONLY;
    descriptor->writes = (bits & O_ACCMODE) != O_RDONLY;
    return !(bits & O_PATH);
}

static bool identify(struct proc_files *files, int pid, enum descriptor_choice choice,
                     struct descriptor *descriptor)
{
    const char *link = proc_read_link(files, "/proc/%d/fd/%d", pid, descriptor->fd);
    struct stat status;

    if (link && inode_after(link, "socket:[", &descriptor->inode)) {
        descriptor->type = DESCRIPTOR_SOCKET;
        return descriptor->reads = descriptor->writes = true;
    }
    if (!link || choice == DESCRIPTORS_SOCKETS)
        return false;
    if (inode_after(link, "pipe:[", &descriptor->inode))
        return read_direction(files, pid, descriptor);
    if (link[0] != '/' || !proc_stat_file(files, &status, "/proc/%d/fd/%d", pid, descriptor->fd) ||
        !S_ISFIFO(status.st_mode))
        return false;
    *descriptor =
        (struct descriptor){descriptor->fd, DESCRIPTOR_FIFO, status.st_dev, status.st_ino};
    return read_direction(files, pid, descriptor);
}

bool proc_descriptors(struct proc_files *files, int pid, enum descriptor_choice choice,
                      size_t *allowance, descriptor_list *list)
{
    id_list fds = {0};

    list->count = 0;
    if (!proc_list(files, &fds, "", "/proc/%d/fd", pid))
        return false;
    fds.count = size_min(fds.count, *allowance);
    *allowance -= fds.count;
    for (size_t i = 0; i < fds.count; i++) {
        struct descriptor descriptor = {fds.items[i], DESCRIPTOR_PIPE};

        if (identify(files, pid, choice, &descriptor))
            *array_push(list) = descriptor;
    }
    array_free(&fds);
    return true;
}

const char *proc_descriptor_disk(struct proc_files *files, int pid, int fd, char *out, size_t size)
{
    const double id = scan_value(proc_read(files, "/proc/%d/fdinfo/%d", pid, fd), "mnt_id:");

    for (const char *line = proc_read(files, "/proc/%d/mountinfo", pid); line;
         line = scan_next_line(line)) {
        struct mount_line mount;

        if (!scan_id(&(const char *){line}, &mount.id) || mount.id != id ||
            !mount_line_parse(line, &mount))
            continue;
        text_copy(out, size, mount.source);
        return text_starts_with(out, "/dev/") ? out + strlen("/dev/") : out;
    }
    return NULL;
}
