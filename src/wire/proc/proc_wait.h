/* What a thread is waiting for, by its `syscall` file or, less exactly, its `wchan`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum wait_kind {
    WAIT_UNKNOWN,
    WAIT_RUNNING,  /* or runnable */
    WAIT_READ,     /* of `fd` */
    WAIT_WRITE,    /* of `fd` */
    WAIT_TRANSFER, /* from `fd` to `other_fd`; or, by `wchan`, either way at a pipe or socket */
    WAIT_CONTROL,  /* an ioctl or a sync of `fd` */
    WAIT_DISK,     /* a page fault, or work on a file that has no descriptor */
    WAIT_SLEEP,
    WAIT_POLL,  /* for descriptors that cannot be seen */
    WAIT_EPOLL, /* for those that `fd` lists */
    WAIT_FUTEX,
    WAIT_CHILD,
    WAIT_FILE_LOCK,
};

struct thread_wait {
    enum wait_kind kind;
    int fd, other_fd; /* -1 if unknown */
    bool on_socket;   /* by `wchan`, where there is no descriptor; else it is on a pipe */

    uint64_t address; /* a futex's; a sleep's stack pointer; or one that stands for an epoll */

    /* Of a futex. */
    bool is_shared; /* between processes */
    bool has_timeout;
    bool is_mutex, is_join; /* as the C library makes the call for those */
    uint32_t signals;       /* the count that a condition of GLib waits on; 0 for any other */
};

enum call_numbers {
    CALLS_X86_64,
    CALLS_GENERIC, /* aarch64, and the architectures that came after it */
    CALLS_UNKNOWN,
};

#if defined(__x86_64__)
#define CALLS_NATIVE CALLS_X86_64
#elif defined(__aarch64__) || (defined(__riscv) && defined(__LP64__))
#define CALLS_NATIVE CALLS_GENERIC
#else
#define CALLS_NATIVE CALLS_UNKNOWN
#endif

/* Both give WAIT_UNKNOWN for what they do not know. `wchan` is "0" for a thread that runs. */
struct thread_wait wait_from_syscall(const char *text, enum call_numbers numbers);
struct thread_wait wait_from_wchan(const char *text);

/* A line of an epoll's `fdinfo`. Edge-triggered interest says nothing of the present. */
struct epoll_target {
    int fd;
    bool awaits_input, awaits_room;
};

bool epoll_target_parse(const char *line, struct epoll_target *target);
