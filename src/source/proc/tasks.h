/*
 * The list of processes. One that has not run costs a read of its CPU-time clock, which does not
 * go through a file; its `stat` is read again only once in SWEEP_FRAMES.
 */
#pragma once

#include "source/proc/commands.h"
#include "source/proc/discovery.h"
#include "source/proc/users.h"

enum {
    SWEEP_FRAMES = 28
};

struct tasks {
    struct discovery discovery;
    struct commands commands;
    struct users users;
    id_list unread; /* found, and from `next_unread` on still to be read; empty once all are */
    size_t next_unread;
    bool in_slices; /* until the first list has been read, the loop is given back in between */
    nanos discovered_at;
    unsigned polls;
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
/* Brings all up to date for a frame. */
void tasks_observe(struct tasks *tasks, struct proc_context *context);
/* The same for a poll, at which those that never ran take turns if they are many. */
void tasks_sample(struct tasks *tasks, struct proc_context *context, nanos poll_period);
void tasks_remove_gone(struct tasks *tasks, struct proc_context *context);
void tasks_free(struct tasks *tasks);

static inline bool task_is_swept(const struct proc_context *context, const struct task *task)
{
    return ((unsigned)task->process.row.pid + context->frame_number) % SWEEP_FRAMES == 0;
}
