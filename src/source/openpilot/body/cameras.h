/* When each camera's recent frames began, which gives their jitter and how well they keep step. */
#pragma once

#include <stdint.h>

#include "base/clock.h"

enum camera {
    CAMERA_ROAD,
    CAMERA_DRIVER,
    CAMERA_WIDE,
    CAMERA_COUNT,
};

enum {
    FRAME_STARTS_KEPT = 64 /* a poll a second brings 20 of one camera before any of the next */
};

/* All zero is a camera that has sent nothing. */
struct camera_starts {
    struct service *service;
    struct frame_start {
        uint32_t id;
        nanos time;
    } recent[FRAME_STARTS_KEPT]; /* by the id's remainder */
};
