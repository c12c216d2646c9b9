/* How fast the disks answer, and who is writing to them. */
#pragma once

#include "source/proc/context.h"
#include "wire/proc_machine.h"

struct writer {
    int pid;
    double bytes;
};

struct disks {
    ARRAY(struct disk_line) lines;
    ARRAY(struct writer) writers; /* at the last frame */
};

void disks_read_latency(struct disks *disks, struct proc_context *context);
/* Costs a read for each process that ran, so it does nothing unless the answer is `wanted`. */
void disks_find_top_writer(struct disks *disks, struct proc_context *context, bool wanted);
void disks_free(struct disks *disks);

/* What a process has sent towards a disk so far; NaN if it may not be read. */
double disks_written_by(struct proc_context *context, int pid);
