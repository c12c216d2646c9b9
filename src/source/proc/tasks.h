/* The list of processes, and the reading of one. */
#pragma once

#include "source/proc/commands.h"
#include "source/proc/discovery.h"
#include "source/proc/users.h"

enum {
    SWEEP_FRAMES = 29, /* a command line comes a frame later, and so within 30 */
    CROWD = 256,       /* processes; with no more than that, sparing the idle ones saves nothing */
};

struct tasks {
    struct discovery discovery;
    struct commands commands;
    struct users users;
    id_list unread; /* found, and from `next_unread` on still to be read; empty once all are */
    size_t next_unread;
    bool in_slices; /* until the first list has been read, the loop is given back in between */
    nanos discovered_at;
    bool some_ended;
    int trouble; /* an errno that kept a process from being read since the last frame, or 0 */
};

void tasks_init(struct tasks *tasks, bool in_slices);
/* Adds the new processes, and returns whether there were any. */
bool tasks_discover(struct tasks *tasks, struct proc_context *context, struct fork_mark mark);
/* The same for those that an earlier slice left unread. */
bool tasks_read_unread(struct tasks *tasks, struct proc_context *context);
/* Reads one process afresh. If it has ended, it is only marked as gone. */
void tasks_refresh(struct tasks *tasks, struct proc_context *context, struct task *task);
/* The same when its clock has been read. `often` is as for proc_read_often. */
void tasks_read(struct tasks *tasks, struct proc_context *context, struct task *task,
                struct process_reading reading, bool often);
void tasks_remove_gone(struct tasks *tasks, struct proc_context *context);
void tasks_free(struct tasks *tasks);

/* For this long a new process may still be giving itself a title or a user. */
static inline bool task_is_young(const struct model *model, const struct task *task)
{
    return task->born && model->now - task->process.first_seen < 3 * SECOND;
}

static inline unsigned task_frames_since_sweep(const struct proc_context *context,
                                               const struct task *task)
{
    return ((unsigned)task->process.row.pid + context->frame_number) % SWEEP_FRAMES;
}

static inline bool task_is_swept(const struct proc_context *context, const struct task *task)
{
    return task_frames_since_sweep(context, task) == 0;
}
