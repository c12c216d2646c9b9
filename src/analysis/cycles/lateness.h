/*
 * Explains a late cycle. Its parts are what the thread did beyond a usual cycle. Its cause is found
 * by following each wait for another stage into that stage, for as long as the wait lasted.
 */
#pragma once

#include "model/threads/thread_log.h"

/*
 * Fills in the rest of a cycle that has its start, end and delay. With `has_work` that period
 * holds a cycle's usual work too; without it, all of the period is delay.
 */
void lateness_explain(const struct thread_logs *threads, const struct thread_log *log,
                      bool has_work, struct late_cycle *cycle);
