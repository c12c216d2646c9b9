/* Late cycles in words, and as the rows of a frame. */
#pragma once

#include "base/strbuf.h"
#include "model/threads/thread_log.h"

struct model;
struct frame;
struct stage_row;

/* "audio waited for a lock that gui held while it slept". */
void late_cycle_add_cause(const struct thread_logs *threads, const struct late_cycle *cycle,
                          struct strbuf *text);
/* The whole account: how late, the parts, and the cause. */
void late_cycle_add_account(const struct thread_logs *threads, const struct thread_log *log,
                            const struct late_cycle *cycle, struct strbuf *text);

/* Gives the stage the worst cycles of its thread in the minute up to `until`, the worst first. */
void late_cycles_snapshot(const struct model *model, const struct source_state *source, nanos until,
                          struct frame *frame, struct stage_row *stage);
