/* What kotekan's JSON documents, served or dumped, have in common. */
#pragma once

#include "model/topology/pipeline.h"
#include "wire/json/json_reader.h"

#define CPU_MONITOR "cpu_monitor"

enum {
    KOTEKAN_VALUE_LIMIT = 2000000, /* in one document */
    KOTEKAN_NAME_LIMIT = 10000,    /* stages, and buffers */
    KOTEKAN_PATH_LIMIT = 1024,     /* bytes in the name of a configured stage */
    KOTEKAN_PORT_LIMIT = 1024,     /* producers, and consumers, of one buffer */
};

/* The bits of `listed`: who has named a stage, a tracker or a buffer. */
enum listing {
    LISTED_BY_BUFFERS = 1 << 0,
    LISTED_BY_CONFIG = 1 << 1,
    LISTED_BY_CURRENT = 1 << 2,
    LISTED_BY_TRACKERS = 1 << 3,
    LISTED_BY_METRICS = 1 << 4,
    LISTED_BY_CPU = 1 << 5,
    LISTED_BY_HISTORY = LISTED_BY_CURRENT | LISTED_BY_TRACKERS, /* these never forget */
};

/* NULL unless the value is an object with members. kotekan writes an empty map as null. */
static inline const cJSON *first_member(const cJSON *object)
{
    return object && cJSON_IsObject(object) ? object->child : NULL;
}

/* NULL unless that member is an array with items. */
static inline const cJSON *first_item(const cJSON *object, const char *key)
{
    const cJSON *list = json_member(object, key);

    return list && cJSON_IsArray(list) ? list->child : NULL;
}

/* An object or null, within the limits. `arena` owns it, or else the caller. NULL on failure. */
cJSON *document_parse(const char *text, size_t length, struct arena *arena, struct error *error);
/* Whether the value is null, or an object of at most KOTEKAN_NAME_LIMIT objects and nulls. */
bool document_check_map(const cJSON *map, const char *of_what, struct error *error);

/* A Unix time in seconds as nanoseconds, good to a microsecond. 0 if it cannot be one. */
nanos document_stamp(double seconds);

/* The stage of that name, now listed. The commands of a GPU stage are that stage. */
struct node *document_stage(struct pipeline *pipeline, const char *name, enum listing listing);
