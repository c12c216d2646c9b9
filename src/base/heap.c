#include "base/heap.h"

#include <malloc.h>

#ifndef __GLIBC__
#define mallopt(parameter, value) ((void)0)
#define malloc_trim(pad) ((void)0)
#endif

enum {
    LARGE_BLOCK = 2 << 20 /* above the rows of 10,000 processes, which each frame makes anew */
};

void heap_prepare(void)
{
    mallopt(M_ARENA_MAX, 1); /* the workers are too idle to deserve heaps of their own */
    mallopt(M_MXFAST, 0);    /* merging fast bins after each JSON tree costs more than they save */
}

/* Left alone, glibc raises both thresholds to suit the largest block that was ever freed. */
void heap_prepare_to_last(void)
{
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
    mallopt(M_TRIM_THRESHOLD, LARGE_BLOCK);
}

void heap_give_back(void)
{
    malloc_trim(0);
}
