#include "base/map.h"

#include "base/alloc.h"

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint32_t hash_bytes(const unsigned char *bytes, size_t length)
{
    uint64_t hash = length, word;

    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | *bytes++;
    return (uint32_t)mix(mix(hash, word), 0);
}

static size_t slot_mask(const struct map *map)
{
    return 2 * map->capacity - 1;
}

static void index_entry(struct map *map, size_t index)
{
    size_t slot = map->entries[index].hash & slot_mask(map);

    while (map->slots[slot])
        slot = (slot + 1) & slot_mask(map);
    map->slots[slot] = (uint32_t)index + 1;
}

static void reindex(struct map *map)
{
    memset(map->slots, 0, 2 * map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < map->count; i++)
        index_entry(map, i);
}

void *map_get(const struct map *map, const void *key, size_t length)
{
    if (map->count == 0)
        return NULL;
    const uint32_t hash = hash_bytes(key, length);
    for (size_t slot = hash & slot_mask(map); map->slots[slot];
         slot = (slot + 1) & slot_mask(map)) {
        const struct map_entry *entry = &map->entries[map->slots[slot] - 1];

        if (entry->hash == hash && entry->length == length && memcmp(entry->key, key, length) == 0)
            return entry->value;
    }
    return NULL;
}

void map_put(struct map *map, const void *key, size_t length, void *value)
{
    if (map->count == map->capacity) {
        map->capacity = map->capacity ? 2 * map->capacity : 4;
        map->entries = xreallocarray(map->entries, map->capacity, sizeof *map->entries);
        map->slots = xreallocarray(map->slots, 2 * map->capacity, sizeof *map->slots);
        reindex(map);
    }
    map->entries[map->count] =
        (struct map_entry){key, value, (uint32_t)length, hash_bytes(key, length)};
    index_entry(map, map->count++);
}

void map_remove_if(struct map *map, bool (*drop)(void *value, void *context), void *context)
{
    size_t kept = 0;

    for (size_t i = 0; i < map->count; i++)
        if (!drop(map->entries[i].value, context))
            map->entries[kept++] = map->entries[i];
    if (kept == map->count)
        return;
    map->count = kept;
    reindex(map);
}

void map_free(struct map *map, void (*release)(void *value))
{
    for (size_t i = 0; release && i < map->count; i++)
        release(map->entries[i].value);
    free(map->entries);
    free(map->slots);
    *map = (struct map){0};
}
