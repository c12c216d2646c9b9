/* The replies to /trackers and /trackers_current. A crash dump holds the former too. */
#pragma once

#include "source/kotekan/document.h"

typedef ARRAY(struct sample) sample_list;

/* The tracker that `entry` of `owner` describes, now listed. */
struct tracker *trackers_declare(struct pipeline *pipeline, const cJSON *owner, const cJSON *entry,
                                 enum listing listing);
/* Replaces the list with the entry's samples, oldest first, on the server's clock. */
void trackers_list_samples(const cJSON *entry, sample_list *samples);

void trackers_read_current(struct pipeline *pipeline, const cJSON *trackers);
void trackers_read_samples(struct pipeline *pipeline, const cJSON *trackers, nanos clock_offset,
                           nanos now);
/* For when the clock's offset has changed by that much. */
void trackers_follow_clock(struct pipeline *pipeline, nanos change);
