/* What the watched threads did in the last seconds, as finely as the kernel lets it be seen. */
#pragma once

#include "model/series.h"
#include "model/subject.h"
#include "model/threads/thread_logs.h"
#include "model/topology/tracker.h"

enum {
    THREAD_COMM_SIZE = 16,
    THREAD_LABEL_SIZE = 80,
    THREAD_LOG_LIMIT = 256,
    PACE_WINDOWS = 4,
};

enum phase {
    PHASE_UNSEEN,
    PHASE_RUNNING,
    PHASE_QUEUED, /* for a core */
    PHASE_WAITING,
    PHASE_DISK,
    PHASE_STOPPED,
};

enum {
    NO_THREAD = 0, /* a timer or another interrupt */
    UNKNOWN_THREAD = -1,
    IDLE_THREAD = -2, /* of a core that was slow to wake */
    HYPERVISOR = -3,  /* or interrupts: it was on a core, but the kernel did not count the time */
};

/* It lasts until the next one starts. */
struct spell {
    nanos start;
    int32_t other; /* whom it was queued behind, or who ended its wait */
    int16_t core;  /* -1 if unknown */
    uint8_t phase;
};

/* Where a sample found a thread. */
enum posture {
    POSTURE_UNKNOWN,
    POSTURE_RUNNING,
    POSTURE_SLEEPING,
    POSTURE_POLLING,
    POSTURE_TIMED_WAIT, /* for another thread, or until a time */
    POSTURE_PEER_WAIT,  /* for another thread, however long that takes */
    POSTURE_MUTEX_WAIT,
    POSTURE_JOINING, /* for a thread or a child to end */
    POSTURE_FILE_LOCK,
    POSTURE_READING, /* a pipe, a socket or a device */
    POSTURE_WRITING,
    POSTURE_DISK,
    POSTURE_COUNT,
};

/* One sample of a thread, with its running totals. */
struct glance {
    nanos time;
    nanos ran, waited; /* on a core, and in its queue */
    uint32_t turns;    /* on a core; wraps */
    enum posture posture;
    uint64_t address; /* tells one futex, sleep or epoll from another; or 0 */
    uint32_t signals; /* that this futex has had, if it is of a kind that counts them; or 0 */
    bool is_in_epoll;
};

/* Glances that found a thread back at one place, with no long break between them. */
struct steady_run {
    struct glance first, last;
    nanos broke_at; /* when the last run that was steady ended in a break; 0 for never */
    bool was_held;  /* then, by a full output or a child, and so not idle */
};

/* What the glances add up to. Kept by analysis/cycles/habit.h. */
struct thread_habit {
    nanos assessed_at;
    nanos span;                     /* 0 until there are enough of them */
    double running, queued;         /* shares of that span */
    double postures[POSTURE_COUNT]; /* the same; these and those two add up to 1 */
    double turn_rate;               /* turns on a core in that span, a second */
    nanos busy_since;               /* 0 unless it has hardly rested since */
    nanos moved_at;                 /* when it last ran, or else was first seen */
    bool has_moved;

    /* While nothing holds it up. */
    enum posture usual_rest;
    bool is_event_loop; /* that rest is in epoll, so all its work waits while it is anywhere else */
    uint64_t usual_address;
    bool keeps_address; /* nearly all those rests are at that one address */
    bool awaits_items;  /* it often waits for another thread besides, so that is no mishap */
    double usual_running, usual_queued, turns_per_second;
    double signals_per_second; /* NaN if unknown */

    struct steady_run run;
    nanos judged_until; /* stalls have been sought up to this glance */
};

/* Its pace while that was last regular. Kept by analysis/cycles/decline.h. */
struct usual_pace {
    struct glance last;
    double windows[PACE_WINDOWS]; /* turns a second in each of the last, the newest first */
    double turn_rate;             /* 0 until it has been regular */
    enum posture rest;
    nanos low_since; /* 0 unless it is far below that rate */
};

/* A thread's usual cycle: it is woken, does its work, and rests. */
struct rhythm {
    nanos period; /* 0 if it has none */
    nanos jitter;
    nanos rest;
    nanos least_work, least_last_work; /* in a cycle, and in it after any other wait */
    nanos least_rest; /* 0 unless its cycles are uneven, and every wait of this length ends one */
    nanos usual[DELAY_KIND_COUNT]; /* all but the rest */
    int pacer;                     /* who ends the rest; NO_THREAD for a timer or a device */
    int partner;                   /* a thread that ends some wait in most cycles; or NO_THREAD */
    bool keeps_time;               /* it aims at fixed times, where a pause would drift */
};

/* Kept by analysis/cycles/cycles.h. */
struct cycle_progress {
    nanos start; /* of the cycle that has not been judged yet; 0 for none */
    nanos beat;  /* the start of the last that was on time */
    nanos owed;  /* the delay of the one before, which it may be making up */
    nanos judged_until;
    double count, seconds; /* fading sums, whose ratio is the rate */
    unsigned on_time, off_time;
    nanos sought_at, seek_after; /* the rhythm */
    nanos quiet_until;           /* no event before then, so that they cannot flood */
};

struct thread_log {
    int pid, tid;
    char comm[THREAD_COMM_SIZE], process[THREAD_LABEL_SIZE];
    char label[THREAD_LABEL_SIZE];     /* for people; the name of its node, if it has one */
    const struct source_state *source; /* whose pipeline has that node; or NULL */
    int pool;                          /* shared by the threads of one node; 0 if it is alone */
    bool is_aside;                     /* it is traced only to explain what another source shows */
    bool is_real_time, is_minor;       /* minor: a runtime's helper, or beside real-time threads */
    bool is_fed;                       /* its name says that it takes items from a queue */
    double expected_hz;                /* NaN unless the user gave one */

    /* As of the last frame. NaN if unknown. */
    double cpu_percent, system_share;
    double rests_per_second;
    int core, cores; /* where it last ran, and on how many it may; 0 of those if unknown */
    int lock_holder; /* of the mutex that it has long waited for; 0 if unknown */

    /* For the source. */
    nanos listed_at, ran_at;
    struct counter rests, turns;
    double switches_per_second;
    bool stands_for_process;

    struct ring glances; /* of struct glance */
    enum vantage vantage;
    struct ring spells; /* of struct spell */
    nanos traced_until; /* where the newest spell is known to reach */

    struct thread_habit habit;
    struct usual_pace usual;
    struct rhythm rhythm;
    struct cycle_progress cycles;
    double rate_hz;  /* of cycles or items; NaN if unknown */
    bool is_steady;  /* it works in turns, and is no mere heartbeat */
    nanos steady_at; /* when it last was; 0 for never */
    double fed_hz;   /* its traced rate while it last waited for other threads; 0 if it never did */
    struct ring late_cycles; /* of struct late_cycle */
};

/* A thread that is not watched, but took a core from one that is, or woke it. */
struct stranger {
    int tid, pid;
    char name[THREAD_LABEL_SIZE];
    nanos seen_at;
    nanos worked_until; /* if it was watched, and kept a regular pace until it ended; else 0 */
};

/* NULL if there is none. */
struct thread_log *thread_log_find(const struct thread_logs *threads, int tid);
struct thread_log *thread_log_add(struct thread_logs *threads, int pid, int tid);
void thread_log_free(void *value);

/* The length of its name without the number at the end. */
int thread_stem_length(const struct thread_log *log);
bool threads_share_a_stem(const struct thread_log *a, const struct thread_log *b);

/* A time before the newest spell's start is raised to it. */
void thread_log_begin(struct thread_log *log, nanos time, enum phase phase, int core);
/* The index of the spell in which that time falls; of the oldest if it is earlier still. */
size_t spell_index_at(const struct thread_log *log, nanos time);

/* Finds it, or adds one without a name. NULL when too many have been seen of late. */
struct stranger *stranger_note(struct thread_logs *threads, int tid, nanos now);
/* The label of a watched thread, or the name of a stranger; NULL if neither is known. */
const char *thread_name(const struct thread_logs *threads, int tid);
/* 0 if unknown. */
int thread_pid(const struct thread_logs *threads, int tid);

static inline struct thread_log *thread_log_at(const struct thread_logs *threads, size_t index)
{
    return map_at(&threads->logs, index);
}

static inline struct spell *spell_at(const struct thread_log *log, size_t index)
{
    return ring_at(&log->spells, index);
}

static inline nanos spell_end(const struct thread_log *log, size_t index)
{
    return index + 1 < log->spells.count ? spell_at(log, index + 1)->start : log->traced_until;
}

static inline nanos spell_length(const struct thread_log *log, size_t index)
{
    return spell_end(log, index) - spell_at(log, index)->start;
}

static inline const struct glance *glance_at(const struct thread_log *log, size_t index)
{
    return ring_at(&log->glances, index);
}

static inline const struct late_cycle *late_cycle_at(const struct thread_log *log, size_t index)
{
    return ring_at(&log->late_cycles, index);
}

static inline bool is_futex_wait(enum posture posture)
{
    return posture >= POSTURE_TIMED_WAIT && posture <= POSTURE_MUTEX_WAIT;
}

/* Its node, or else its process. */
static inline struct subject subject_of_thread(const struct thread_log *log)
{
    if (!log->source)
        return subject_of_process(log->process, log->pid);
    return (struct subject){SUBJECT_NODE, log->label, log->source, log->pid, log->tid};
}
