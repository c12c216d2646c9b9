/*
 * A numbered run of frames, from the live system or from a file. The screen and batch mode know
 * nothing else, which is what makes the present and the past one path.
 */
#pragma once

#include "base/time_spec.h"
#include "monitor/monitor.h"

/* The flight recorder is on if either set of kinds has a member. */
struct flight_config {
    kind_bits finding_kinds, event_kinds;
    nanos cooldown;
    uint64_t disk_limit; /* bytes */
};

struct session_config {
    struct monitor_config monitor;
    const char *dir; /* where captures and traces are saved */
    nanos history;   /* how far back a live session can be rewound */
    struct capture_context capture;
    struct flight_config flight;

    bool sequential; /* each frame is taken once, after the wake that made it, so none is kept */
    bool follow;     /* wait at the end of a log for more */
    nanos skip;      /* of the start of a log */
    struct time_spec landmark; /* at which a recording gets a frame of its own */
};

struct session_state {
    const char *title; /* the file's name; NULL when live */
    size_t first, end; /* the frames from `first` to before `end` can be had */
    nanos began;       /* the wall time at offset 0; known once there is a frame */
    bool growing;      /* more frames will come */
    bool follows;      /* they come as they happen, so the screen should keep to the newest */
    double progress;   /* of reading a file, 0 to 1; NaN if that does not apply */
    bool failed;       /* reading stopped short; a notice says why */
    bool opens_at_end; /* the last frame is the one to show first, as in a crash dump */
    bool has_skipped;  /* as the configuration asked */
    size_t history_bytes;
    const char *trace_path; /* of the trace being recorded, or NULL */
};

/* What a time slider needs to know about a frame, without loading it. */
struct moment {
    nanos offset; /* from the start of the session */
    bool has_finding, has_new_finding, has_event;
};

struct notice {
    bool is_failure;
    char text[sizeof(struct error)];
};

/* The configuration must outlive the session. Both return NULL on failure. */
struct session *session_open_live(const struct session_config *config, struct error *error);
struct session *session_open_files(const struct session_config *config, const char *const *paths,
                                   size_t count, progress_report *progress, struct error *error);
/* Waits for saves in progress and closes any trace; their notices can still be taken. */
void session_finish(struct session *session);
void session_close(struct session *session);

void session_wait(struct session *session, struct waitset *set);
/* Returns whether there is anything new to show. */
bool session_wake(struct session *session, const struct waitset *set);

struct session_state session_state(const struct session *session);
/*
 * The caller releases the frame. NULL if it cannot be had. Only the newest frame of a live session
 * has the idle processes.
 */
const struct frame *session_frame(struct session *session, size_t index);
struct moment session_moment(const struct session *session, size_t index);
/* The last frame at or before that offset, or else the first. The session must have a frame. */
size_t session_index_at(const struct session *session, nanos offset);
/* A time of day needs a frame first. */
nanos session_offset_of(const struct session *session, struct time_spec time);
/* The offset of the configuration's landmark; negative if there is none. */
nanos session_landmark(const struct session *session);
/* A frame that holds every finding and event so far, oldest first. Good until the next wake. */
const struct frame *session_finding_log(struct session *session);

/* These report through notices. */
void session_save_capture(struct session *session, size_t index);
void session_toggle_trace(struct session *session);
bool session_take_notice(struct session *session, struct notice *notice);

/* For the screen to fill in; NULL unless live. */
struct attention *session_attention(struct session *session);
/* NULL unless live. */
struct watchlist *session_watchlist(struct session *session);
/* Makes a live session's next frame now, for the first screen or for a process just opened. */
void session_hurry(struct session *session);
/* Puts pipetop's own work, timed on the monotonic clock, into the trace being recorded. */
void session_note_work(struct session *session, const char *name, nanos start, nanos end);
