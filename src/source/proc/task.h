/* What this source keeps about each process, behind the model's part. */
#pragma once

#include "model/system/inspection.h"
#include "wire/proc/proc_task.h"
#include "wire/socket_diag.h"

/* The last moment at which a process's files were known to be up to date. */
struct lag {
    nanos since, cpu_time;
};

struct task {
    struct process process;
    struct process_reading rated;     /* at the last frame that gave rates */
    struct lag lag;                   /* all zero again once rates have been taken over it */
    nanos waited;                     /* for a core, by then; negative if that was not read */
    double children_shown_seconds;    /* CPU time of those that ended, shown as their own */
    nanos placed_at;                  /* when its cgroups were last read; or 0 */
    double read_bytes, written_bytes; /* at the last frame, if `has_disk_totals` */
    uint32_t turns;                   /* by the time of `waited` */
    uint32_t image;
    int exit_status;
    bool gone : 1;
    bool kernel_thread : 1;
    bool real_time : 1;       /* its first thread is */
    bool mourned : 1;         /* its end has been noted */
    bool threaded : 1;        /* it has been seen with several threads */
    bool born : 1;            /* since pipetop started */
    bool ran : 1;             /* in the frame's interval */
    bool runnable_before : 1; /* at its start */
    bool visible : 1;         /* on screen */
    bool descendant : 1;      /* of the command that is being captured */
    bool child_ended : 1;     /* in the frame's interval */
    bool lags : 1;            /* it has run since its files were read */
    bool uncovered : 1;       /* by the ledger */
    bool has_disk_totals : 1;
    bool command_asked : 1;
    bool command_aged : 1; /* it has run since its command line was read */
    bool command_stuck : 1;
};

static inline struct task *task_find(const struct model *model, int pid)
{
    return (struct task *)process_find(model, pid);
}

static inline bool task_in_state(const struct task *task, char letter)
{
    return task->process.row.state && task->process.row.state[0] == letter;
}

/* The first thread of a process can end before the others do. */
static inline bool task_has_ended(const struct task *task)
{
    return task->gone || ((task_in_state(task, 'Z') || task_in_state(task, 'X')) &&
                          task->process.row.thread_count <= 1);
}

struct thread_totals {
    nanos time;
    nanos ran, waited; /* negative if the kernel does not count them */
    uint64_t user_ticks, system_ticks, io_delay_ticks;
    uint32_t turns;
};

/* Quick looks at a thread's state, from which the time that it is blocked is estimated. */
struct probes {
    uint64_t blocked; /* a bit for each, the newest lowest */
    unsigned count;
    char wchan[THREAD_NAME_SIZE]; /* the commonest, by a running vote */
    unsigned votes;
};

struct thread {
    struct task_stat stat;
    struct thread_totals totals;
    struct thread_row row; /* borrows its text from here */
    char *affinity;
    int schedstat_fd;  /* -1 unless it takes turns with very many others */
    nanos settled_at;  /* until then it may still be choosing its own placement */
    bool ran;          /* in the last frame, for all that is known */
    bool seen_blocked; /* at the last frame, or for much of it */
    bool lags;         /* it was not read for the last frame, and its figures stand */
    bool has_rested;
    bool runs_alone; /* when its time was last counted, it had its core to itself */
    double sustained_wait_percent, io_delay_percent;
    nanos waiting_since;
    double turns, waited_ms; /* in the last frame; 0 if unknown */
    struct probes probes;
};

/* Sums over the looks at whether a process is stopped, in which the old ones fade. */
struct stop_looks {
    nanos time, stopped_at, cpu_time;
    double seconds, stopped_seconds;
};

struct supply_notes {
    nanos surveyed_at, survey_gap, next_read; /* the first is 0 before any survey */
    double surveyed_descriptors, write_calls, written_bytes;
    unsigned calm_reads;
    bool has_read;
};

/* A TCP connection, with sums in which what is old fades. */
struct connection {
    struct socket_state state;
    nanos read_at, looks_until;
    double seconds, segments, resent, closed_seconds;
    double looks, held_looks;
};

typedef ARRAY(struct connection) connection_list;

/* The notes of an inspection. */
struct task_notes {
    struct task_stat stat; /* the process's own, as last read */
    ARRAY(struct thread) threads;
    double major_faults, written_bytes; /* at `use_read_at` */
    nanos use_read_at;
    bool has_unread_use; /* it may have run since then */
    double rss_mib;      /* when its memory was last split into kinds */
    struct memory_reading memory;
    int handle; /* see wire/proc/process_handle.h; -1 for none */
    nanos probe_until;
    nanos file_named_at; /* that a blocked thread waits for */
    struct stop_looks stop_looks;
    double descriptor_limit;
    nanos limit_read_at, listed_at; /* of its descriptors */
    struct supply_notes supplies;
    connection_list connections;
    uint64_t network; /* tells its network namespace from others; 0 if unknown */
};

/* NULL unless the process is inspected. */
static inline struct task_notes *task_notes(const struct process *process)
{
    return process->inspection ? process->inspection->notes : NULL;
}
