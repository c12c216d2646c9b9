/* Which of a frame's rows deserve attention: what findings blame, and what was asked for. */
#pragma once

#include "model/frame.h"

enum blame {
    BLAME_NONE,
    BLAME_VICTIM, /* every finding about it has a cause elsewhere */
    BLAME_CAUSE,  /* one of them heads a story */
};

/* By the findings that still hold. `source` may be NULL for any. */
enum blame frame_blame_of(const struct frame *frame, const char *name, const char *source);
bool frame_blames_process(const struct frame *frame, int pid);
/* Whether any finding is more than a note. */
bool frame_has_trouble(const struct frame *frame);

/* NULL if there is none of that name. The search starts at `*hint`, and leaves its place there. */
const char *frame_source_type(const struct frame *frame, const char *source, size_t *hint);
/* Whether it has neither a bus nor a server, which has its own figures and may be elsewhere. */
bool frame_is_about_machine(const struct frame *frame);
bool frame_has_watched_process(const struct frame *frame);
/* Those that were merely found among the busy processes were not. */
bool frame_stages_were_asked_for(const struct frame *frame);
/* Whether it has a bus, a server or a watched pipeline, and not just a machine. */
bool frame_has_subject(const struct frame *frame);

/* Whether the pipelines found among the processes are bystanders to a bus or a server. */
bool frame_sets_machine_aside(const struct frame *frame);
/* Whether it reads that buffer; or else, whether it writes it. */
bool stage_is_at(const struct stage_row *stage, const struct buffer_row *buffer, bool as_reader);
/* A process that has no link and no trouble, and whose threads are stages, only repeats them. */
bool stage_repeats_its_threads(const struct frame *frame, const struct stage_row *stage);
