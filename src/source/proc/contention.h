/* Which thread of each inspected process waits most for a core, and what runs there instead. */
#pragma once

#include "source/proc/context.h"

/*
 * Asks for the inspection of processes that nobody watches: the busy ones with several threads
 * while a watched one waits, or with nothing watched at all, pinned ones that wait.
 */
void contention_nominate(struct proc_context *context);
void contention_review(struct proc_context *context);
