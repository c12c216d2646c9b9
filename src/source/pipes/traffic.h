/*
 * Who really uses each channel, and how many bytes pass. The kernel counts those for TCP only. For
 * the rest they are estimated from what the processes at both ends read and write in all.
 */
#pragma once

#include "source/pipes/roster.h"

/* Sets the shares of members and ends from that many looks, and then all that depends on them. */
void traffic_judge(struct roster *roster, unsigned look_count);

/* Over the readings that are kept. NaN if unknown. */
double traffic_per_second(const struct roster *roster, const struct recent *total);
bool member_reads(const struct member *member);
/* The ends in use on one side of a channel. */
size_t channel_users(const struct channel *channel, bool writers);
/* The most that one of them waits. */
double channel_wait_share(const struct channel *channel, bool writers);
