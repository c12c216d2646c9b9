/* The Event struct that wraps every message on the bus. */
#pragma once

#include "base/clock.h"
#include "wire/capnp/message.h"

struct envelope {
    nanos stamp; /* 0 if there is none */
    uint16_t tag;
    bool valid;
    struct capnp_struct event; /* its first pointer is the body */
};

/* The bytes may be only the start of the message. False if they are no Event. */
bool envelope_open(const uint8_t *bytes, size_t length, struct envelope *envelope);

/* A time from a message. One that no clock can show is 0, which keeps differences in range. */
static inline nanos stamp_from(uint64_t stored)
{
    return stored < UINT64_C(1) << 61 ? (nanos)stored : 0;
}

static inline nanos stamp_at(const struct capnp_struct *from, size_t offset)
{
    return stamp_from(capnp_u64(from, offset));
}
