#include "source/proc/disks.h"

#include "base/text.h"
#include "source/proc/task.h"
#include "wire/proc_scan.h"

enum {
    DISK_LIMIT = 1024,
    WRITER_LIMIT = 512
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

void disks_read_latency(struct disks *disks, struct proc_context *context)
{
    struct machine *machine = &context->model->machine;
    struct disks next = {.writers = disks->writers};

    machine->row.disk_latency_ms = NAN;
    for (const char *line = proc_read_often(&context->files, "/proc/diskstats");
         line && next.lines.count < DISK_LIMIT; line = scan_next_line(line)) {
        struct disk_line disk;

        if (!disk_line_parse(line, &disk) || !is_real_disk(disk.name))
            continue;
        const struct disk_line *before = find_disk(disks, disk.name, next.lines.count);

        if (before && context->interval > 0)
            weigh_disk(machine, before, &disk);
        *array_push(&next.lines) = disk;
    }
    array_free(&disks->lines);
    *disks = next;
}

double disks_written_by(struct proc_context *context, int pid)
{
    return scan_value(proc_read_often(&context->files, "/proc/%d/io", pid), "write_bytes:");
}

static double written_before(const struct disks *disks, int pid)
{
    for (size_t i = 0; i < disks->writers.count; i++)
        if (disks->writers.items[i].pid == pid)
            return disks->writers.items[i].bytes;
    return NAN;
}

static double write_rate(const struct disks *disks, struct disks *next,
                         struct proc_context *context, const struct task *task)
{
    const int pid = task->process.row.pid;
    const double before = written_before(disks, pid);

    if (task->process.row.detail)
        return task->process.row.detail->write_bytes_per_second;
    if (next->writers.count >= WRITER_LIMIT || (!task->ran && isnan(before)))
        return NAN;
    const double after = task->ran ? disks_written_by(context, pid) : before;

    *array_push(&next->writers) = (struct writer){pid, after};
    return proc_rate(context, before, after);
}

void disks_find_top_writer(struct disks *disks, struct proc_context *context, bool wanted)
{
    const struct map *processes = &context->model->processes;
    struct system_row *system = &context->model->machine.row;
    struct disks next = {.lines = disks->lines};
    const char *top = NULL;
    double top_rate = 0;

    for (size_t i = 0; wanted && i < processes->count; i++) {
        const struct task *task = map_at(processes, i);
        const double rate = task->process.activity || task->process.row.detail
                                ? write_rate(disks, &next, context, task)
                                : NAN;

        if (rate > top_rate) {
            top = task->process.row.name;
            top_rate = rate;
        }
    }
    text_replace((char **)&system->top_writer, top);
    system->top_writer_bytes_per_second = top ? top_rate : NAN;
    array_free(&disks->writers);
    *disks = next;
}

void disks_free(struct disks *disks)
{
    array_free(&disks->lines);
    array_free(&disks->writers);
}
