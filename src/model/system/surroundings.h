/* What lies beneath a process that is looked at closely, besides its cores and its cgroups. */
#pragma once

#include "model/system/group.h"

enum stop_cause {
    STOP_NONE,
    STOP_SIGNAL,
    STOP_TRACER,
    STOP_FREEZER,
};

struct stoppage {
    enum stop_cause now, last; /* at the latest look; and the latest that was not STOP_NONE */
    nanos since;               /* the first of the recent stops; 0 if there were none */
    nanos unbroken_since;      /* 0 unless it has not run for a whole frame */
    double percent;            /* an estimate, over the last few seconds */
    unsigned spells;           /* since `since` */
    int tracer_pid;
};

/* How sure it is that a process writes to a filesystem, the surest last. */
enum volume_use {
    VOLUME_NEARBY, /* it has its working folder, or a path of its command line, there */
    VOLUME_MAPPED, /* /dev/shm, while it has shared memory */
    VOLUME_OPEN,   /* it has had a file open for writing there */
};

struct volume {
    char point[PLACE_SIZE]; /* in the process's own mount namespace */
    uint64_t device;
    enum volume_use use;
    struct allowance space, files;
};

struct storage {
    ARRAY(struct volume) volumes;
    bool is_writing;     /* it made calls to write between the last two readings */
    bool writes_nothing; /* and none of them took a byte */
};

enum tcp_fault {
    TCP_RETRANSMITS,
    TCP_SLOW_PEER, /* whose window is closed */
    TCP_NAGLE,
    TCP_FAULT_COUNT,
};

/* The connection that has most of one fault. */
struct tcp_trouble {
    nanos since;    /* 0 if none has it */
    double percent; /* of the segments that it sends again, or else of the time */
    double per_second;
    unsigned timeouts; /* in a row, with no answer */
    char peer[56];
};

/* The core of its busiest thread, while that core runs below its speed. */
struct slowdown {
    nanos since; /* 0 if it does not */
    int core, tid;
    double running_percent;
    double mhz, top_mhz;
    bool is_capped; /* `mhz` is a limit; otherwise it is what the core was seen at */
    double throttlings_per_second, throttled_percent; /* for heat; the share may be NaN */
};

/* What the kernel would not tell. */
enum blind_spot {
    BLIND_DESCRIPTORS = 1 << 0,
    BLIND_FILES = 1 << 1,   /* and so its filesystems and its sockets */
    BLIND_NETWORK = 1 << 2, /* it has sockets in a namespace that may not be entered */
};

struct surroundings {
    struct stoppage stoppage;
    struct allowance descriptors;
    struct storage storage;
    struct tcp_trouble tcp[TCP_FAULT_COUNT];
    struct slowdown slowdown;
    double swapped_mib;
    nanos swapping_since; /* 0 unless its faults are being served from swap */
    unsigned blind_spots;
};
