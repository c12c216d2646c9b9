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

/* How much a story matters, the most first. */
enum story_standing {
    STORY_EXPLAINED, /* output is held up, and the cause is known */
    STORY_LATE,      /* output is held up */
    STORY_HARMLESS,  /* a process is held back, but nothing is seen to be late for it */
    STORY_BACKGROUND,
};

enum story_standing story_standing(const struct frame *frame, size_t first);
