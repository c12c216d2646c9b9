/* Keeps the heap close to what is in use. Without glibc these do nothing. */
#pragma once

void heap_prepare(void);
/* For a process that may run for weeks: large blocks stay out of the heap, and leave no holes. */
void heap_prepare_to_last(void);
/* Returns the pages of the holes that there are to the kernel. */
void heap_give_back(void);
