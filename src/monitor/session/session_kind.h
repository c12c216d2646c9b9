/* What the kinds of session share, and what each must supply. Private to monitor/. */
#pragma once

#include "monitor/recorder/saver.h"
#include "monitor/session/finding_log.h"

/* How long a kind may work on a file before it lets the keys have a turn. */
#define SESSION_SLICE (15 * MILLISECOND)

struct session_entry {
    struct moment moment;
    const struct frame *frame; /* NULL if the kind loads it on demand */
};

/* Any may be NULL. */
struct session_ops {
    void (*wait)(struct session *session, struct waitset *set);
    bool (*wake)(struct session *session, const struct waitset *set);
    /* Overrides the entry's frame when it returns one. */
    const struct frame *(*load)(struct session *session, size_t index);
    /* By default a capture holds just the frame. */
    void (*save)(struct session *session, const struct frame *frame);
    void (*finish)(struct session *session);
    void (*close)(struct session *session);
};

/* Embed this first, in an object on the heap, which session_close frees. */
struct session {
    const struct session_ops *ops;
    const struct session_config *config;
    const struct recording *recording; /* that it plays, or NULL */
    struct session_state state;
    struct ring entries; /* of struct session_entry, from state.first on */
    struct finding_log log;
    struct saver saver;
};

/* `title` is copied. */
void session_init(struct session *session, const struct session_ops *ops,
                  const struct session_config *config, const char *title);
/* Notes the next frame's findings and events. If `kept` is not NULL, the session takes it over. */
struct kind_set session_append(struct session *session, nanos offset, const struct frame *frame,
                               const struct frame *kept);
/* Drops the frames more than `span` before the newest, and the oldest beyond `bytes`. */
void session_trim(struct session *session, nanos span, size_t bytes);
const struct session_entry *session_entry(const struct session *session, size_t index);
/* Saves the capture, which it takes over, under a name for that wall time. */
void session_submit(struct session *session, struct capture *capture, nanos wall);

/* A frame that was read from a file, less what --redact and --anonymous leave out. Accepts NULL. */
struct frame *session_admit(const struct session_config *config, struct frame *frame);

struct session *session_open_replay(const struct session_config *config, const char *title,
                                    struct recording *recording);
struct session *session_open_log(const struct session_config *config, const char *path,
                                 struct error *error);
