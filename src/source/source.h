/* The one interface between the monitor and the systems that it reads, live or recorded. */
#pragma once

#include "base/error.h"
#include "base/waitset.h"
#include "model/model.h"
#include "wire/proc/cpu_clock.h"

typedef ARRAY(const char *) text_list;

/* Whose threads are traced: those of plain programs that are watched, of daemons too, or none. */
enum cycles_choice {
    CYCLES_AUTO,
    CYCLES_ON,
    CYCLES_OFF,
};

struct source_config {
    const struct clock *clock;
    const struct cpu_clock *cpu_clock; /* NULL for the kernel's, if `root` is the real one */
    const char *root;                  /* holds proc/, sys/ and dev/; "" for the real one */
    bool search;                       /* no source was named, so look in the usual places */
    nanos poll_period, frame_period;
    bool capturing; /* sample watched processes at every poll */
    bool eager;     /* someone waits for the first frame, so it may go out before all is read */
    enum cycles_choice cycles;

    text_list addresses; /* what this source's option named */
    text_list maps;
    const char *stage_label;
    const char *ca_file, *netrc_file, *token_file;
};

/* Embed this first in the source's own state. */
struct source {
    const struct source_ops *ops;
    bool wants_polls; /* while no source does, the monitor wakes only for frames */
};

/* Only `close` is required. None may block, and `model->now` is current in each. */
struct source_ops {
    /* At each slot of --rate, and before each frame. */
    void (*poll)(struct source *source, struct model *model);
    /* Before each frame, after every source's poll; also once at the start, as a baseline. */
    void (*frame)(struct source *source, struct model *model);
    /* Around each wait of the event loop. */
    void (*wait)(struct source *source, struct waitset *set);
    void (*wake)(struct source *source, struct model *model, const struct waitset *set);
    void (*close)(struct source *source);
};

/*
 * Leaves `*source` NULL if the configuration does not call for it. Fails only for a mistake of the
 * user's: a system that is absent is a status, and is looked for again.
 */
typedef bool source_opener(const struct source_config *config, struct model *model,
                           struct source **source, struct error *error);

/* A kind of system. Its folder defines one, and monitor/sources.c lists them. */
struct source_type {
    source_opener *open;
    struct source_option {
        const char *name; /* NULL if it is never named; else that turns the search off */
        char letter;
        const char *argument, *help;
        bool (*check)(const char *address, struct error *error); /* NULL if any will do */
        bool has_messages; /* so that `dump` takes the option too */
    } option;
    const struct recording_format *format; /* of the files that the system writes, or NULL */
};

/* One of the files of a log of messages. */
struct recording_part {
    const char *path;
    struct period period; /* both ends included */
};

/* Says how far some long work has come, from 0 to 1. It is called often. */
typedef void progress_report(const char *doing, const char *title, double share);

/* How to read a recording. All zero reads all of it, and tells no one. */
struct reading {
    nanos skip; /* of its start, where its format allows */
    progress_report *progress;
    const struct message_schema *schema; /* for the fields that a capture is to follow */
};

/*
 * Raw data on disk that can be run through the model, any number of times, on a manual clock.
 * Embed this first in the reader's own state.
 */
struct recording {
    nanos start, end;  /* on the recording's monotonic clock */
    nanos wall_offset; /* its wall clock less that; 0 if it does not say */
    nanos step; /* the finest worth showing; 0 if a moment cannot be shown without those before */
    bool opens_at_end; /* it was written because of what happened last */
    nanos skipped;     /* before `start` */
    /* The times that it covers, in order; none if only its last two minutes are worth a capture. */
    const struct period *stretches;
    size_t stretch_count;
    /* A source whose `poll` feeds everything up to `model->now`. It borrows the recording. */
    struct source *(*play)(const struct recording *recording, struct model *model);
    /* In order of time; false past the last. NULL unless the recording is of messages. */
    bool (*part)(const struct recording *recording, size_t index, struct recording_part *part);
    void (*close)(struct recording *recording);
};

/* What a format makes of a path that is no file. */
enum gathering {
    GATHERS_NOTHING,
    GATHERS_AMONG_OTHERS, /* the folder holds more than one recording's parts */
    GATHERS_ALL,
};

struct recording_format {
    const char *name; /* for people: "rlog", "crash dump" */
    /* `head` is the start of the content, decompressed: 4 KiB unless the file is shorter. */
    bool (*recognise)(const uint8_t *head, size_t length);
    /* Several paths are parts of one recording. NULL on failure. */
    struct recording *(*open)(const char *const *paths, size_t count, const struct reading *reading,
                              struct error *error);
    /* Whether `open` would find parts under the path. May be NULL. */
    enum gathering (*gathers)(const char *path);
};
