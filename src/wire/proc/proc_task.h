/* The files of one process or thread. Each parser takes NULL, and refuses it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    COMM_SIZE = 64
};

struct task_stat {
    int pid, parent_pid;
    char comm[COMM_SIZE];
    char state;
    bool kernel_thread;
    uint64_t major_faults;
    uint64_t user_ticks, system_ticks, start_ticks, rss_pages;
    uint64_t reaped_ticks; /* user and system, of the children that it has waited for */
    int nice, thread_count;

    /* The rest is not in every file. */
    uint64_t image; /* differs after an exec, if the reader may see the addresses */
    int core;       /* this and the policy are -1 if unknown */
    int policy, real_time_priority;
    uint64_t io_delay_ticks;
    int exit_status; /* as wait(2) gives it */
};

struct task_schedstat {
    int64_t ran, waited; /* nanoseconds on a core, and in its queue */
    uint64_t turns;      /* on a core */
};

bool task_stat_parse(const char *text, struct task_stat *stat);
bool task_stat_is_real_time(const struct task_stat *stat);
/* Refuses the zeros of a kernel that does not count. */
bool task_schedstat_parse(const char *text, struct task_schedstat *schedstat);
/* Turns the arguments of `cmdline` into one line. `bytes` has room for one more than `length`. */
void task_cmdline_join(char *bytes, size_t length);
