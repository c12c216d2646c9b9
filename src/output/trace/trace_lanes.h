/* Threads among which spans, taken in order of start, are shared out so that none overlaps. */
#pragma once

#include "base/array.h"
#include "base/clock.h"

struct lane {
    nanos busy_until;
    int tid;
};

typedef ARRAY(struct lane) lanes; /* a heap, with the first to be free on top */

/* The tid of a lane that is free by `start`, and is now busy until `end`; 0 if there is none. */
int lanes_take(lanes *pool, nanos start, nanos end);
void lanes_add(lanes *pool, int tid, nanos busy_until);
