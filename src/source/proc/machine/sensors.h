/* Temperatures. A sensor may sit behind a slow bus or firmware, so they are read on a worker. */
#pragma once

#include "base/worker.h"
#include "source/proc/context.h"

struct sensor {
    char name[48];
    char path[64];
    double celsius, limit;
};

typedef ARRAY(struct sensor) sensor_list;

struct sensors {
    struct worker *worker; /* NULL until the first reading */
    sensor_list list;      /* lent to the job while one runs */
    nanos found_at, read_at, next_read;
};

/* Takes a finished reading, and starts another if it is time. */
void sensors_advance(struct sensors *sensors, struct proc_context *context);
void sensors_free(struct sensors *sensors);
