/* A saved capture as a frame, for the panes. */
#pragma once

#include "base/error.h"
#include "model/frame.h"
#include "source/saved/capture_file.h"

/*
 * The capture's last frame, with the latencies, stages, buffers, findings and events of its whole
 * length. NULL for the reference collector's files, which have none of them.
 */
struct frame *capture_saved_frame(const struct capture_file *file);

/* The same from a path; for the collector's, one made from their figures. NULL on failure. */
struct frame *capture_load_frame(const char *path, struct error *error);
