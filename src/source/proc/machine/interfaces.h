/* Packets dropped by network interfaces. */
#pragma once

#include "source/proc/context.h"
#include "wire/proc/proc_machine.h"

struct interface {
    struct interface_line line;
    double drops; /* since it was first read */
};

struct interfaces {
    ARRAY(struct interface) all;
};

void interfaces_follow(struct interfaces *interfaces, struct proc_context *context, bool wanted);
void interfaces_free(struct interfaces *interfaces);
