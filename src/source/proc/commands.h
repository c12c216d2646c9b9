/*
 * Command lines. Reading one takes its process's memory lock and can block for ever, so it is done
 * on a worker, which is left behind if it gets stuck.
 */
#pragma once

#include "base/worker.h"
#include "source/proc/context.h"
#include "source/proc/task.h"

struct stuck_read {
    struct command_batch *batch;
    size_t index;
};

struct commands {
    id_list asked;
    size_t next; /* in `asked`; those before it have been handed out */
    struct worker *worker;
    struct command_batch *batch; /* being read, or NULL */
    size_t progress;             /* of that batch, as it stood at `progress_at` */
    nanos progress_at;
    ARRAY(struct stuck_read) stuck;
};

void commands_ask(struct commands *commands, struct task *task);
/* Takes what has been read, and starts on what has been asked. */
void commands_advance(struct commands *commands, struct proc_context *context);
void commands_wait(const struct commands *commands, struct waitset *set);
void commands_free(struct commands *commands);
