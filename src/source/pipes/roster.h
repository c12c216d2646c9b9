/*
 * The processes of the last survey, the channels between them, and what has been seen of both. A
 * channel carries bytes one way: it is a pipe, or one direction of a socket.
 */
#pragma once

#include "model/model.h"
#include "source/pipes/survey.h"
#include "wire/proc/proc_wait.h"

enum {
    ROSTER_CHANNEL_LIMIT = 512,
    READINGS_KEPT = 9, /* so that they span eight intervals */
};

/* A bit for each of the last looks at which something was so, the newest lowest. */
typedef uint64_t looks;

/* What a process does at one look. Where its threads differ, the first in this list counts. */
enum doing {
    DOING_STOPPED,
    DOING_BLOCKED,
    DOING_COMPUTE,
    DOING_DISK,
    DOING_STARVED,
    DOING_SLEEP,
    DOING_DEVICE,
    DOING_PEER, /* a lock or a semaphore that it shares with other processes */
    DOING_POLL, /* it may be waiting for input, for room, or for a time */
    DOING_CHILD,
    DOING_LOCK,
    DOING_UNKNOWN,
    DOING_COUNT,
};

/* The last readings of a total or a level, the newest first. NaN where it was unknown. */
struct recent {
    double values[READINGS_KEPT];
    size_t count;
};

struct looked_thread {
    int tid;
    nanos ran_at; /* the end of the last frame in which it ran; LONG_AGO for never */
    struct thread_wait wait;
};

/* One process's hold on one side of a channel. */
struct end {
    struct member *member;
    struct channel *channel;
    int fd; /* the lowest, if there are several */
    bool writes;
    bool has_both_sides; /* as after a fork, so it may well use neither */
    bool listed;

    looks waits;
    looks may_wait; /* it waited here or at another end of this kind */
    bool has_waited;

    /* Judged at each reading. */
    bool in_use;
    double wait_share;
};

struct slot {
    int fd;
    struct end *input, *output;
};

struct member {
    int pid;
    uint64_t start_ticks;
    enum role role;
    int refusal;
    bool listed;
    char *program, *name; /* of its process, and of its node */
    ARRAY(struct end *) ends;
    ARRAY(struct slot) slots;
    ARRAY(struct looked_thread) threads;

    bool has_only_wchan; /* which says what kind of thing a thread waits at, but not which */
    nanos cpu_time;      /* at the last look; negative if unknown */
    unsigned look_count;
    looks doing[DOING_COUNT];
    int awaited_fd; /* the file or device that it was last seen waiting for; -1 for none */
    char *awaited;  /* its name */
    enum doing awaiting;
    struct recent read, read_calls, written, write_calls, ran;
    struct recent core_waits; /* its share of waiting for a core, at each reading */

    /* Judged at each reading, from 0 to 1. */
    double shares[DOING_COUNT];
    nanos sent_at;      /* when some output last moved */
    double write_bytes; /* of each of its last writes */
    struct bite {
        double bytes, per_second; /* of a read, and reads */
    } first_bite;                 /* since it last waited for input; all zero until that is known */
};

struct channel_key {
    uint64_t device, inode; /* of the pipe, or of the socket that receives */
    uint64_t type;          /* of descriptor, or one more for a socket that sends to another host */
};

struct channel {
    struct channel_key key;
    char *name;
    const char *type; /* pipe, unix or tcp */
    ARRAY(struct end *) ends;

    /* Of a socket. An inode is 0 if that side is on another host. */
    uint64_t sender_inode, receiver_inode;
    struct tcp_address sender, receiver;
    struct recent queued, delivered, backed_up;

    /* Judged at each reading. */
    enum level level;
    bool is_guess; /* its readers may really read another, which they also hold */
    bool has_carried;
    double bytes_per_second, moved; /* the latter since the reading before */
};

struct roster {
    struct map members;  /* by pid */
    struct map channels; /* by key */
    bool is_watched;     /* else it was only found */
    bool is_cut;
    struct recent times; /* of the readings, in seconds */
};

/* Keeps what has been seen of the members and channels that the survey found again. */
void roster_merge(struct roster *roster, struct survey *survey, const struct model *model);
/* Drops the members that have ended. Returns whether there were any. */
bool roster_bury(struct roster *roster, const struct model *model);
void roster_free(struct roster *roster);

/* NULL if the descriptor is no pipe or socket that is known. */
const struct slot *member_slot(const struct member *member, int fd);
bool channel_is_pipe(const struct channel *channel);
bool channel_is_tcp(const struct channel *channel);
/* Whether it is full or filling. */
bool channel_is_backed_up(const struct channel *channel);

void recent_add(struct recent *recent, double value);
/* NaN if there is no value, or one is unknown. */
double recent_mean(const struct recent *recent);
/* How much a total has risen over that many intervals, or as many as there are. NaN if unknown. */
double recent_rise(const struct recent *recent, size_t intervals);
