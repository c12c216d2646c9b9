/*
 * A hash map from bytes to pointers that can be walked like an array, in order of insertion.
 * Keys are borrowed, usually from the value. All zero is an empty map.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct map_entry {
    const void *key;
    void *value;
    uint32_t length, hash;
};

struct map {
    struct map_entry *entries;
    uint32_t *slots; /* entry index + 1, or 0 when free; twice as many as `capacity` */
    size_t count, capacity;
};

void *map_get(const struct map *map, const void *key, size_t length);
/* The key must not be in the map yet. */
void map_put(struct map *map, const void *key, size_t length, void *value);
/* Removes, in one pass, each value for which `drop` returns true. `drop` may free it. */
void map_remove_if(struct map *map, bool (*drop)(void *value, void *context), void *context);
/* Calls `release`, unless it is NULL, on each value. Leaves the map empty and usable. */
void map_free(struct map *map, void (*release)(void *value));

static inline void *map_at(const struct map *map, size_t index)
{
    return map->entries[index].value;
}

static inline void *map_get_text(const struct map *map, const char *key)
{
    return map_get(map, key, strlen(key));
}

static inline void map_put_text(struct map *map, const char *key, void *value)
{
    map_put(map, key, strlen(key), value);
}
