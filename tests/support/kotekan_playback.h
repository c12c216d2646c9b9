/* A recording of a live kotekan, asked at pipetop's own pace on a rig's manual clock. */
#pragma once

#include "kotekan_rig.h"
#include "wire/json/json_reader.h"

struct kotekan_playback {
    struct kotekan_rig *rig;
    cJSON *replies;
    double first_ms, last_ms; /* when every path has had an answer, and when one got none */
    nanos link_delay;
};

/* Opens the rig too, which the caller closes. `name` is of a file in kotekan-live. */
void playback_open(struct kotekan_playback *playback, struct kotekan_rig *rig, const char *name,
                   nanos link_delay);
/* Until that many seconds from the start, or the end of the recording. */
void playback_run(const struct kotekan_playback *playback, double seconds);
void playback_close(struct kotekan_playback *playback);
