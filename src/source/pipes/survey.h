/*
 * Finds the processes that belong together: some to start from, and whatever they are joined to by
 * pipes and sockets. It reads other processes' descriptors, which can block, so it is a worker's
 * job.
 */
#pragma once

#include "base/worker.h"
#include "wire/proc/proc_descriptors.h"
#include "wire/socket_diag.h"

enum {
    MEMBER_LIMIT = 128,
    DESCRIPTOR_LIMIT = 1024, /* of one process */
};

enum role {
    ROLE_NONE,
    ROLE_OUTSIDER, /* a parent, a log or a hub: it is joined to much that is none of our business */
    ROLE_JOINED,
    ROLE_SEED,
};

/* A pipe or a socket as one process holds it. */
struct holding {
    struct descriptor descriptor;
    bool is_tcp, is_connected; /* for a socket */
    struct socket_state socket;
};

struct candidate {
    /* Given. */
    int pid, parent_pid;
    enum role role;
    bool is_young;   /* it may be a mere command in a loop, and is left for the next survey */
    bool was_member; /* so it is the first place to look for another end */

    /* Found. */
    bool is_read, is_ancestor, knows_sockets;
    int refusal; /* the errno for which its descriptors cannot be listed, or 0 */
    ARRAY(struct holding) holdings;
};

typedef ARRAY(uint64_t) inode_list;

struct survey {
    struct job job;
    struct proc_files files;
    bool is_thorough; /* an end that the family does not hold is sought among all processes */
    bool sees_sockets;
    ARRAY(struct candidate) candidates; /* every process; the job sorts them by pid */
    inode_list pressing; /* what an outsider waits at, which is followed all the same */
    inode_list lost;     /* whose other end was sought in vain before, and so is not sought again */

    inode_list still_lost;
    int first_pid; /* of a seed, in whose network namespace the sockets were sought */
    size_t members;
    bool is_cut; /* there were more than MEMBER_LIMIT */
    nanos cost;  /* CPU time */
};

/* Its job has `run` and `release`. `size` is that of a struct which begins with it. */
struct survey *survey_create(const char *root, size_t size);
