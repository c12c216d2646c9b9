/* openpilot's services: their names, their tags in the Event union, and what is asked of them. */
#pragma once

#include <stdint.h>

#include "model/topology/service.h"

/* The tags that the code refers to. Names have changed over the years; tags have not. */
enum tag {
    TAG_INIT_DATA = 0,
    TAG_ROAD_CAMERA = 1,
    TAG_DEVICE_STATE = 5,
    TAG_CONTROLS_STATE = 6,
    TAG_SENDCAN = 16,
    TAG_SYSTEM_LOG = 19,
    TAG_PLAN = 23,
    TAG_PROC_LOG = 32,
    TAG_CLOCKS = 34,
    TAG_ODOMETRY = 62,
    TAG_OLD_EVENTS = 66,
    TAG_DRIVER_CAMERA = 68,
    TAG_SENTINEL = 71,
    TAG_WIDE_CAMERA = 72,
    TAG_MODEL = 73,
    TAG_MANAGER_STATE = 76,
    TAG_ERROR_LOG = 83,
    TAG_DRIVER_MODEL = 90,
    TAG_UI_DEBUG = 100,
    TAG_MODEL_SUMMARY = 126,
    TAG_SELFDRIVE_STATE = 128,
    TAG_EVENTS = 132,
    TAG_LIMIT = 256, /* well above any that is in use */
};

struct service_type {
    uint16_t tag;
    const char *name;
    double hz; /* 0 on demand */
    enum health_checks checks;
    const char *publisher;      /* see daemons.h; NULL where releases differ too much */
    const char *other_name;     /* in other releases */
    const char *also_waits_for; /* besides what its publisher does */
    const char *stand_in; /* a qlog has few or none of these, but has that, from the same loop */
    uint16_t strides[2];  /* a qlog keeps one in this many: by release, the larger first */
    bool runs_parked, ignores_validity, always_captured;
    bool is_steady_once_seen; /* at its rate, which was another in old releases */
    double loop_limit_ms;
};

extern const struct service_type catalog[];
extern const size_t catalog_size;

/* NULL for a service of a fork, or one newer than the catalog. */
const struct service_type *catalog_by_tag(unsigned tag);
const struct service_type *catalog_by_name(const char *name);
/* The driving chain in its order, then what is held to a rate, and last what is optional. */
int catalog_importance(const struct service_type *type);
