/*
 * What a process has open: the filesystems that it writes to, and its TCP connections. All of this
 * can block, so it runs on a worker.
 */
#pragma once

#include "model/system/surroundings.h"
#include "wire/proc/proc_files.h"
#include "wire/socket_diag.h"

enum {
    VOLUME_LIMIT = 8, /* of one process, as is the next */
    CONNECTION_LIMIT = 16,
};

struct volume_reading {
    char point[PLACE_SIZE];
    enum volume_use use;
    uint64_t device; /* 0 if it could not be read */
    double used_mib, left_mib, used_files, left_files;
};

/* One process's part of a job. */
struct holdings {
    int pid;
    uint64_t start_ticks;
    bool wants_survey; /* else only the known volumes are measured */
    bool is_root, has_shared_memory;
    char *command;

    struct volume_reading volumes[VOLUME_LIMIT];
    size_t volume_count;
    double write_calls, written_bytes;

    /* Of a survey. */
    unsigned blind_spots;
    socket_state_list connections; /* the busiest */
};

/* What the surveys of one job share. All zero to begin with, but for the files. */
struct holdings_reader {
    struct proc_files files;
    bool sees_sockets;
    struct socket_diag diag;
    bool has_tcp;
    socket_state_list tcp; /* of the diag's namespace */
};

void holdings_read(struct holdings_reader *reader, struct holdings *holdings);
/* False if it cannot be seen through that process. Only a filesystem in memory never blocks. */
bool holdings_measure(struct proc_files *files, int pid, bool is_root,
                      struct volume_reading *volume);
