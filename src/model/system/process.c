#include "model/system/process.h"

#include <ctype.h>

#include "base/text.h"
#include "model/model.h"
#include "model/system/inspection.h"

struct process_row process_row_unknown(int pid)
{
    return (struct process_row){
        .pid = pid,
        .parent_pid = -1,
        .thread_count = -1,
        .core = -1,
        .cpu_percent = NAN,
        .wait_percent = NAN,
        .rss_mib = NAN,
        .children_cpu_percent = NAN,
        .start_seconds = NAN,
        .memory_percent = NAN,
        .cpu_seconds = NAN,
        .kernel_priority = NAN,
        .nice = NAN,
        .read_bytes_per_second = NAN,
        .write_bytes_per_second = NAN,
        .wait_per_run_ms = NAN,
    };
}

struct process *process_find(const struct model *model, int pid)
{
    return map_get(&model->processes, &pid, sizeof pid);
}

static bool is_listed_by_manager(const struct model *model, int pid)
{
    const struct watch *watch = watchlist_find(&model->watchlist, pid);

    return watch && watch->origin == WATCH_MANAGER;
}

bool process_is_managed(const struct model *model, int pid)
{
    const struct process *process = process_find(model, pid);

    return process && (is_listed_by_manager(model, pid) ||
                       is_listed_by_manager(model, process->row.parent_pid));
}

const char *process_state_name(char letter)
{
    static const char names[][2] = {"R", "S", "D", "I", "Z", "T", "t", "X", "x", "K", "W", "P"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i][0] == letter)
            return names[i];
    return NULL;
}

void process_set_state(struct process *process, char letter)
{
    process->row.state = process_state_name(letter);
}

void process_rename(struct process *process)
{
    const char *given = process->inspection ? process->inspection->given_name : NULL;

    process->row.name = given ? given : process->title ? process->title : process->comm;
}

static void store_command(struct process *process, const char *command, const char *title)
{
    text_replace(&process->command, command);
    text_replace(&process->title, title);
    process->row.command = process->command;
    process_rename(process);
}

bool process_set_comm(struct process *process, const char *comm)
{
    if (text_equal(process->comm, comm))
        return false;
    text_replace(&process->comm, comm);
    store_command(process, NULL, NULL);
    return true;
}

/*
 * Python daemons retitle themselves with their module's path, of which the kernel's name keeps too
 * little to tell them apart. One dot is not enough to know such a path from `mount.ntfs`.
 */
static const char *last_part_of_module(const char *command)
{
    const char *last = command;
    size_t dots = 0;

    for (const char *c = command; *c; c++) {
        if (*c == '.' && c != command && islower((unsigned char)c[1])) {
            last = c + 1;
            dots++;
        } else if (!islower((unsigned char)*c) && !isdigit((unsigned char)*c) && *c != '_') {
            return NULL;
        }
    }
    return dots > 1 || text_starts_with(command, "system.") ||
                   text_starts_with(command, "selfdrive.")
               ? last
               : NULL;
}

void process_set_command(const struct model *model, struct process *process, const char *command)
{
    if (!command || !command[0])
        store_command(process, NULL, NULL);
    else
        store_command(process, model->redacted ? NULL : command, last_part_of_module(command));
}

static void add_down_row(const struct watch *watch, struct frame *frame)
{
    struct process_row row = process_row_unknown(-1);

    row.name = row.awaited = watch_name(watch);
    row.state = "down";
    row.watched = true;
    *frame_push(frame, processes) = row;
}

static bool is_down(const struct watch *watch)
{
    return watch->down_since && watch_name(watch);
}

void processes_snapshot(const struct model *model, struct frame *frame)
{
    const struct watchlist *list = &model->watchlist;
    size_t count = model->processes.count;

    for (size_t i = 0; i < list->watches.count; i++)
        count += is_down(&list->watches.items[i]);
    arena_array_reserve(&frame->arena, &frame->processes, count);
    for (size_t i = 0; i < model->processes.count; i++) {
        struct process_row *row = frame_push(frame, processes);

        *row = ((const struct process *)map_at(&model->processes, i))->row;
        row->memory_percent = 100 * row->rss_mib / model->machine.row.memory_total_mib;
    }
    for (size_t i = 0; i < list->watches.count; i++)
        if (is_down(&list->watches.items[i]))
            add_down_row(&list->watches.items[i], frame);
}
