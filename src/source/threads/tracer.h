/* Chooses the threads to trace, and when: see source/threads/allowance.h. */
#pragma once

#include "base/strbuf.h"
#include "base/worker.h"
#include "model/model.h"
#include "model/threads/thread_log.h"
#include "wire/proc/proc_files.h"

/* It borrows all four. */
struct tracer *tracer_create(struct model *model, const struct clock *clock,
                             struct proc_files *files, struct worker *worker);
void tracer_destroy(struct tracer *tracer);

/* When tracer_run is next due. */
nanos tracer_due(const struct tracer *tracer);
void tracer_run(struct tracer *tracer);

enum vantage tracer_vantage(const struct tracer *tracer);
/* Why it is at no higher level, or leaves threads out; NULL if there is nothing to say. */
const char *tracer_hindrance(const struct tracer *tracer);
/* Of one core, over time, and the share of the time for which it traces. */
double tracer_cost(const struct tracer *tracer, double *duty);
