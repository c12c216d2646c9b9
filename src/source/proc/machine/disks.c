#include "source/proc/machine/disks.h"

#include <ctype.h>

#include "base/text.h"
#include "wire/proc/proc_scan.h"

enum {
    DISK_LIMIT = 1024
};

static bool is_real_disk(const char *name)
{
    return !text_starts_with(name, "loop") && !text_starts_with(name, "ram") &&
           !text_starts_with(name, "zram");
}

static const struct disk_line *find_disk(const struct disks *disks, const char *name, size_t hint)
{
    for (size_t step = 0; step < disks->lines.count; step++) {
        const struct disk_line *disk = &disks->lines.items[(hint + step) % disks->lines.count];

        if (strcmp(disk->name, name) == 0)
            return disk;
    }
    return NULL;
}

static void weigh_disk(struct machine *machine, const struct disk_line *before,
                       const struct disk_line *after)
{
    const double requests = after->requests - before->requests;
    const double milliseconds = after->milliseconds - before->milliseconds;

    if (requests <= 0 || milliseconds < 0 ||
        milliseconds / requests <= machine->row.disk_latency_ms)
        return;
    machine->row.disk_latency_ms = milliseconds / requests;
    text_copy(machine->slowest_disk, sizeof machine->slowest_disk, after->name);
}

/* A partition follows its disk, and is named after it: sda1, nvme0n1p1. */
static bool is_partition_of(const char *name, const char *disk)
{
    const size_t length = strlen(disk);

    if (length == 0 || !text_starts_with(name, disk))
        return false;
    return isdigit((unsigned char)disk[length - 1]) ? name[length] == 'p'
                                                    : isdigit((unsigned char)name[length]);
}

static void list_disk(struct proc_context *context, const struct disk_line *before,
                      const struct disk_line *after)
{
    struct system_row *system = &context->model->machine.row;
    const double requests = proc_rate(context, before->requests, after->requests);
    const double busy_ms = proc_rate(context, before->milliseconds, after->milliseconds);
    const char *last = system->disks.count ? system->disks.items[system->disks.count - 1].name : "";

    if (requests > 0 && busy_ms >= 0 && !is_partition_of(after->name, last))
        *array_push(&system->disks) =
            (struct disk_row){xstrdup(after->name), busy_ms / requests, requests};
}

void disks_read_latency(struct disks *disks, struct proc_context *context)
{
    struct machine *machine = &context->model->machine;
    struct disks next = {0};

    machine->row.disk_latency_ms = NAN;
    machine_clear_disks(machine);
    for (const char *line = proc_read_often(&context->files, "/proc/diskstats");
         line && next.lines.count < DISK_LIMIT; line = scan_next_line(line)) {
        struct disk_line disk;

        if (!disk_line_parse(line, &disk) || !is_real_disk(disk.name))
            continue;
        const struct disk_line *before = find_disk(disks, disk.name, next.lines.count);

        if (before && context->interval > 0)
            weigh_disk(machine, before, &disk);
        if (before)
            list_disk(context, before, &disk);
        *array_push(&next.lines) = disk;
    }
    disks_free(disks);
    *disks = next;
}

void disks_free(struct disks *disks)
{
    array_free(&disks->lines);
}
