/* What runs where a thread waits to run. */
#pragma once

#include "source/proc/context.h"
#include "source/proc/task.h"

typedef ARRAY(struct task *) task_list;

/* The processes that use CPU time, themselves or through children, the busiest first. */
task_list rivals_list_busy(const struct model *model);
/* Fills in the rivals of the victim's `contention`, which is about that thread. */
void rivals_find(const task_list *busy, const struct process *victim, const struct thread *thread);
/* What the real-time threads of all processes take of a core. */
double rivals_real_time_percent(const struct model *model, int core);
