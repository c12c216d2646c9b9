/* A saved capture as a frame, for the panes. */
#pragma once

#include "base/error.h"
#include "model/frame.h"

/*
 * The capture's last frame, with the latencies and findings of its whole length. The collector's
 * files have no frame, so theirs is made from their figures. NULL on failure.
 */
struct frame *capture_load_frame(const char *path, struct error *error);
