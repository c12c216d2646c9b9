/*
 * Whether each channel is full, empty or flowing. Nothing harmless can read a pipe's fill, but a
 * writer that waits shows that it is full, and a reader that waits that it is empty.
 */
#pragma once

#include "source/pipes/roster.h"

/* After traffic_judge. */
void levels_judge(struct roster *roster);

/* The share of its time in which it cannot be seen whether it waits for input, room or neither. */
double member_unsure_share(const struct member *member);
/* Whether one of its inputs, or of its outputs, is full or filling. */
bool member_is_backed_up(const struct member *member, bool at_output);
/* It takes input, is never seen to wait for any, and does not wait where that could not be seen. */
bool member_never_waits(const struct member *member);
