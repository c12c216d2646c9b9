/* The kernel's warnings and errors from now on, as events, where /dev/kmsg may be read. */
#pragma once

#include "source/proc/context.h"

struct kernel_log {
    int fd; /* -1 if it may not */
    nanos read_at;
};

void kernel_log_open(struct kernel_log *log, struct proc_context *context);
void kernel_log_read(struct kernel_log *log, struct model *model);
void kernel_log_close(struct kernel_log *log);
