/* Little-endian values at any alignment. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

static inline uint16_t load_u16(const void *bytes)
{
    uint16_t value;

    memcpy(&value, bytes, sizeof value);
    return le16toh(value);
}

static inline uint32_t load_u32(const void *bytes)
{
    uint32_t value;

    memcpy(&value, bytes, sizeof value);
    return le32toh(value);
}

static inline uint64_t load_u64(const void *bytes)
{
    uint64_t value;

    memcpy(&value, bytes, sizeof value);
    return le64toh(value);
}

static inline float load_f32(const void *bytes)
{
    const uint32_t bits = load_u32(bytes);
    float value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double load_f64(const void *bytes)
{
    const uint64_t bits = load_u64(bytes);
    double value;

    memcpy(&value, &bits, sizeof value);
    return value;
}
