#include "source/proc/writers.h"

#include "base/text.h"
#include "source/proc/task.h"
#include "wire/proc/proc_scan.h"

enum {
    WRITER_LIMIT = 512
};

double writers_bytes_of(struct proc_context *context, int pid)
{
    return scan_value(proc_read_often(&context->files, "/proc/%d/io", pid), "write_bytes:");
}

static double written_before(const struct writers *writers, int pid)
{
    for (size_t i = 0; i < writers->all.count; i++)
        if (writers->all.items[i].pid == pid)
            return writers->all.items[i].bytes;
    return NAN;
}

static double write_rate(const struct writers *writers, struct writers *next,
                         struct proc_context *context, const struct task *task)
{
    const int pid = task->process.row.pid;
    const double before = written_before(writers, pid);

    if (task->process.row.detail)
        return task->process.row.detail->write_bytes_per_second;
    if (next->all.count >= WRITER_LIMIT || (!task->ran && isnan(before)))
        return NAN;
    const double after = task->ran ? writers_bytes_of(context, pid) : before;

    *array_push(&next->all) = (struct writer){pid, after};
    return proc_rate(context, before, after);
}

void writers_find_top(struct writers *writers, struct proc_context *context, bool wanted)
{
    const struct map *processes = &context->model->processes;
    struct system_row *system = &context->model->machine.row;
    struct writers next = {0};
    const char *top = NULL;
    double top_rate = 0;

    for (size_t i = 0; wanted && i < processes->count; i++) {
        const struct task *task = map_at(processes, i);
        const double rate = task->process.activity || task->process.row.detail
                                ? write_rate(writers, &next, context, task)
                                : NAN;

        if (rate > top_rate) {
            top = task->process.row.name;
            top_rate = rate;
        }
    }
    text_replace((char **)&system->top_writer, top);
    system->top_writer_bytes_per_second = top ? top_rate : NAN;
    writers_free(writers);
    *writers = next;
}

void writers_free(struct writers *writers)
{
    array_free(&writers->all);
}
