/* Frames that outlive the model that they were taken from. */
#pragma once

#include "model/frame.h"

/* A copy that points into the original, with an empty arena of its own. */
struct frame *frame_borrow(const struct frame *frame);
/* A copy that owns all of its content. */
struct frame *frame_clone(const struct frame *frame);
/* The same without idle processes: it keeps the watched ones and the `busiest` of the others. */
struct frame *frame_clone_thinned(const struct frame *frame, size_t busiest);
/* The heap that a copy takes. */
size_t frame_bytes(const struct frame *frame);
/* Takes the command lines and log lines out of a frame that owns its content. Accepts NULL. */
struct frame *frame_redact(struct frame *frame);
/* Takes out the names of the host and of users. */
struct frame *frame_anonymize(struct frame *frame);
