#include "source/openpilot/envelope.h"

enum {
    EVENT_STAMP = 0,
    EVENT_TAG = 8,
    EVENT_INVALID = 10, /* bit 0: `valid`, stored inverted since it defaults to true */
};

bool envelope_open(const uint8_t *bytes, size_t length, struct envelope *envelope)
{
    const struct capnp_struct *event = &envelope->event;

    if (!capnp_root(bytes, length, &envelope->event) || event->data_bytes <= EVENT_TAG)
        return false;
    envelope->stamp = stamp_at(event, EVENT_STAMP);
    envelope->tag = capnp_u16(event, EVENT_TAG);
    envelope->valid = !capnp_bit(event, EVENT_INVALID, 0);
    return true;
}
