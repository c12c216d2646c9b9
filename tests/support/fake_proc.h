/* A made-up machine under a scratch root, read by the real /proc source on a manual clock. */
#pragma once

#include "source/source.h"

enum {
    FAKE_THREAD_LIMIT = 4,
    FAKE_PROCESS_LIMIT = 320,
    FAKE_SELF_PID = 9
};

/* A test sets the first group; the totals then grow at those rates. */
struct fake_thread {
    int tid; /* 0 for none */
    const char *name, *affinity, *wchan;
    char state;
    int core, policy, priority;
    double cpu_percent, wait_percent, blocked_percent;

    double ran_seconds, waited_seconds;
};

struct fake_process {
    int pid, parent_pid; /* the pid is 0 once it has ended */
    uint64_t start_ticks;
    double rss_mib, swap_mib, write_bytes_per_second, written_bytes;
    double children_cpu_percent, reaped_seconds;
    double major_faults_per_second, major_faults;
    int exit_status;
    struct fake_thread threads[FAKE_THREAD_LIMIT]; /* the first gives the process its name */
};

struct fake_proc {
    struct cpu_clock cpu_clock;
    struct manual_clock clock;
    struct source_config config; /* may be changed before fake_proc_start */
    struct model model;
    struct source *source;
    const struct frame *frame; /* the last one */
    struct fake_process processes[FAKE_PROCESS_LIMIT];
    int forks, last_pid;
    int foreign_tasks; /* on the host, if the machine is a container */
    const char *cores; /* the cpuN lines of /proc/stat */
    bool impatient;    /* frames do not wait for the command lines */
    struct map files;
};

/* For cmocka's set-up and tear-down; the state is a struct fake_proc. */
int fake_proc_create(void **state);
int fake_proc_destroy(void **state);
#define FAKE_PROC_TEST(test)                                                                       \
    cmocka_unit_test_setup_teardown(test, fake_proc_create, fake_proc_destroy)

/* An idle process. It was born a moment ago if the source has started, and else long before. */
struct fake_process *fake_proc_spawn(struct fake_proc *fake, int pid, const char *name);
struct fake_thread *fake_proc_add_thread(struct fake_process *process, int tid, const char *name);
void fake_proc_end(struct fake_proc *fake, struct fake_process *process);
/* `path` begins with a slash and is relative to the root. */
PRINTF_LIKE(3)
void fake_proc_write(struct fake_proc *fake, const char *path, const char *format, ...);
/* The whole path, with its folders made. */
const char *fake_proc_path(const struct fake_proc *fake, const char *path);

/* Opens the source and takes its baseline. */
void fake_proc_start(struct fake_proc *fake);
/* These let time pass first. */
void fake_proc_poll(struct fake_proc *fake, nanos elapsed);
void fake_proc_frame(struct fake_proc *fake, nanos elapsed);
/* That many frames, a second apart. Returns how many findings they held in all. */
size_t fake_proc_run(struct fake_proc *fake, int frames);

/* In the last frame. These fail the test if there is none. */
const struct process_row *fake_proc_row(const struct fake_proc *fake, int pid);
const struct finding_row *fake_proc_finding(const struct fake_proc *fake, enum finding_kind kind,
                                            const char *subject);
