/* The queue files in one folder, followed as they come, go, and change under us. */
#pragma once

#include <sys/stat.h>

#include "source/openpilot/tap.h"

enum {
    QUEUE_FILE_LIMIT = 256,
    FOLDER_ENTRY_LIMIT = 20000,
};

struct queue_file {
    char *name;
    ino_t inode;
    off_t size;
    bool listed; /* by the scan in progress */
    bool is_open;
    bool is_new;       /* it has appeared, or started over, and has not been read since */
    int problem;       /* why it is not open, as an errno; 0 if there is nothing in it yet */
    uint64_t position; /* up to which it was read when it was last open */
    struct tap tap;
};

/* The limit for which some files were left out. */
struct overflow {
    int limit; /* 0 if none was */
    const char *things;
};

struct queue_folder {
    char *path;
    struct map files; /* of struct queue_file, by name; only those that are or may be queues */
    size_t open_count;
    int problem; /* with the folder itself, as an errno */
    struct overflow overflow;
    bool scanned;
    bool unsettled; /* something has been changing, so the next scan cannot be skipped */
    struct timespec modified;
};

/* Any other file must prove itself: the older naming shares its folder with anything at all. */
bool queue_file_is_named_as_one(const char *name);

/* Costs one system call. */
bool queue_folder_has_changed(const struct queue_folder *folder);
void queue_folder_scan(struct queue_folder *folder, struct tap_context *context);
/* Reads every open queue. One that turns out damaged is closed until a scan finds it sound. */
void queue_folder_poll(struct queue_folder *folder, struct tap_context *context);
void queue_folder_free(struct queue_folder *folder);
