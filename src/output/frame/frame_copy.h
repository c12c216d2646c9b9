/* Frames that outlive the model that they were taken from. */
#pragma once

#include "output/frame/command_shelf.h"

/* A copy that points into the original, with an empty arena of its own. */
struct frame *frame_borrow(const struct frame *frame);
/* A copy that owns all of its content. */
struct frame *frame_clone(const struct frame *frame);
/* The same for a frame fresh from model_snapshot, which it releases. */
struct frame *frame_make_lasting(struct frame *snapshot);
/*
 * A copy without idle processes: it keeps the watched ones and the `busiest` of the others. It
 * borrows their command lines from `shelf`, unless that is NULL.
 */
struct frame *frame_clone_thinned(const struct frame *frame, size_t busiest,
                                  struct command_shelf *shelf);
/* The heap that a copy takes. */
size_t frame_bytes(const struct frame *frame);
/* Takes the command lines and log lines out of a frame that owns its content. Accepts NULL. */
struct frame *frame_redact(struct frame *frame);
/* Takes out the names of the host and of users. */
struct frame *frame_anonymize(struct frame *frame);
