/* How fast the disks answer. */
#pragma once

#include "source/proc/context.h"
#include "wire/proc/proc_machine.h"

struct disks {
    ARRAY(struct disk_line) lines; /* at the last frame */
};

void disks_read_latency(struct disks *disks, struct proc_context *context);
void disks_free(struct disks *disks);
