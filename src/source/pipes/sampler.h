/* Looks at what each member is doing, many times a second, and reads its counters a few times. */
#pragma once

#include "source/pipes/roster.h"
#include "wire/proc/cpu_clock.h"

struct sampler {
    struct proc_files files;
    struct socket_diag diag;
    const struct cpu_clock *cpu_clock; /* NULL if there is none */
};

/* Once a frame: takes each member's threads, and which of them ran, from the model. */
void sampler_follow_threads(struct roster *roster, const struct model *model);
void sampler_look(struct sampler *sampler, struct member *member, const struct model *model);
/* The bytes that each member has moved, and the queues of the sockets. */
void sampler_read(struct sampler *sampler, struct roster *roster, const struct model *model);
