/* The cores that each interrupt may be sent to, and changes to them. */
#pragma once

#include "source/proc/context.h"

struct interrupts {
    nanos listed_at; /* 0 while they are not followed */
    size_t turn;
};

void interrupts_follow(struct interrupts *interrupts, struct proc_context *context, bool wanted);
