/* Puts findings in order, by what each says explains it. A cause and its victims are a story. */
#pragma once

#include "model/frame.h"

/*
 * Orders the frame's findings: the likeliest cause, then its victims from near to far, then the
 * next cause. Sets each victim's `cause` to the subject of the finding that heads its story, clears
 * the others', and gives each source its worst finding.
 */
void findings_rank(struct frame *frame);

/* The rows of the story that begins at `first`, in a frame that is ranked. */
size_t story_length(const struct frame *frame, size_t first);
