/* A kotekan node with no transport, on a manual clock. */
#pragma once

#include "frames.h"
#include "source/kotekan/server.h"

struct kotekan_rig {
    struct manual_clock clock;
    struct model model;
    struct server server;
    const struct frame *frame; /* the last one made */
};

/* The wall clock starts at `unix_ms`. */
void rig_open(struct kotekan_rig *rig, double unix_ms);
void rig_close(struct kotekan_rig *rig);

void rig_pass(struct kotekan_rig *rig, nanos time);
/* In `body`, an apostrophe stands for a quotation mark. */
void rig_reply(struct kotekan_rig *rig, enum endpoint endpoint, const char *body);
/* Runs the rules and makes a frame. */
const struct frame *rig_frame(struct kotekan_rig *rig);
