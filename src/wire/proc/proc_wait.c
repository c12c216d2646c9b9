#include "wire/proc/proc_wait.h"

#include <limits.h>
#include <stdio.h>
#include <sys/epoll.h>

#include "base/text.h"

enum {
    STACK_POINTER = 6, /* it follows the arguments */
    ARGUMENT_COUNT,
    NONE = -1,
    EPOLL_SPACING = 4096, /* so that no two instances seem to lie near each other */
    FUTEX_PRIVATE = 128,
    FUTEX_COMMAND = 127,
    FUTEX_PLAIN_WAIT = 0,
    FUTEX_INHERITING_LOCK = 6,
    MUTEX_CONTENDED = 2,
    FIRST_ORDINARY_TID = 300,
};

// clang-format off
static const struct call {
    int16_t numbers[CALLS_UNKNOWN];
    enum wait_kind kind;
    int8_t fd, other_fd; /* which arguments they are */
} calls[] = {
    {{0, 63},      WAIT_READ, 0, NONE},     /* read */
    {{17, 67},     WAIT_READ, 0, NONE},     /* pread64 */
    {{19, 65},     WAIT_READ, 0, NONE},     /* readv */
    {{295, 69},    WAIT_READ, 0, NONE},     /* preadv */
    {{327, 286},   WAIT_READ, 0, NONE},     /* preadv2 */
    {{45, 207},    WAIT_READ, 0, NONE},     /* recvfrom */
    {{47, 212},    WAIT_READ, 0, NONE},     /* recvmsg */
    {{299, 243},   WAIT_READ, 0, NONE},     /* recvmmsg */
    {{1, 64},      WAIT_WRITE, 0, NONE},    /* write */
    {{18, 68},     WAIT_WRITE, 0, NONE},    /* pwrite64 */
    {{20, 66},     WAIT_WRITE, 0, NONE},    /* writev */
    {{296, 70},    WAIT_WRITE, 0, NONE},    /* pwritev */
    {{328, 287},   WAIT_WRITE, 0, NONE},    /* pwritev2 */
    {{44, 206},    WAIT_WRITE, 0, NONE},    /* sendto */
    {{46, 211},    WAIT_WRITE, 0, NONE},    /* sendmsg */
    {{307, 269},   WAIT_WRITE, 0, NONE},    /* sendmmsg */
    {{278, 75},    WAIT_WRITE, 0, NONE},    /* vmsplice */
    {{275, 76},    WAIT_TRANSFER, 0, 2},    /* splice */
    {{276, 77},    WAIT_TRANSFER, 0, 1},    /* tee */
    {{40, 71},     WAIT_TRANSFER, 1, 0},    /* sendfile */
    {{326, 285},   WAIT_TRANSFER, 0, 2},    /* copy_file_range */
    {{16, 29},     WAIT_CONTROL, 0, NONE},  /* ioctl */
    {{74, 82},     WAIT_CONTROL, 0, NONE},  /* fsync */
    {{75, 83},     WAIT_CONTROL, 0, NONE},  /* fdatasync */
    {{277, 84},    WAIT_CONTROL, 0, NONE},  /* sync_file_range */
    {{285, 47},    WAIT_CONTROL, 0, NONE},  /* fallocate */
    {{162, 81},    WAIT_DISK, NONE, NONE},  /* sync */
    {{26, 227},    WAIT_DISK, NONE, NONE},  /* msync */
    {{35, 101},    WAIT_SLEEP, NONE, NONE}, /* nanosleep */
    {{230, 115},   WAIT_SLEEP, NONE, NONE}, /* clock_nanosleep */
    {{34, NONE},   WAIT_SLEEP, NONE, NONE}, /* pause */
    {{130, 133},   WAIT_SLEEP, NONE, NONE}, /* rt_sigsuspend */
    {{128, 137},   WAIT_SLEEP, NONE, NONE}, /* rt_sigtimedwait */
    /* For these, `other_fd` is the argument that counts the descriptors. */
    {{7, NONE},    WAIT_POLL, NONE, 1},     /* poll */
    {{271, 73},    WAIT_POLL, NONE, 1},     /* ppoll */
    {{23, NONE},   WAIT_POLL, NONE, 0},     /* select */
    {{270, 72},    WAIT_POLL, NONE, 0},     /* pselect6 */
    {{43, 202},    WAIT_POLL, NONE, NONE},  /* accept */
    {{288, 242},   WAIT_POLL, NONE, NONE},  /* accept4 */
    {{426, 426},   WAIT_POLL, NONE, NONE},  /* io_uring_enter */
    {{232, NONE},  WAIT_EPOLL, 0, NONE},    /* epoll_wait */
    {{281, 22},    WAIT_EPOLL, 0, NONE},    /* epoll_pwait */
    {{441, 441},   WAIT_EPOLL, 0, NONE},    /* epoll_pwait2 */
    {{202, 98},    WAIT_FUTEX, NONE, NONE}, /* futex */
    {{61, 260},    WAIT_CHILD, NONE, NONE}, /* wait4 */
    {{247, 95},    WAIT_CHILD, NONE, NONE}, /* waitid */
    {{73, 32},     WAIT_FILE_LOCK, NONE, NONE}, /* flock */
    {{72, 25},     WAIT_FILE_LOCK, NONE, NONE}, /* fcntl, which waits for nothing else */
};

/* Names change between kernels, so a part of one is enough. The first that matches counts. */
static const struct {
    const char *part;
    enum wait_kind kind;
    bool on_socket;
} channels[] = {
    {"pipe_read", WAIT_READ}, {"pipe_wait_readable", WAIT_READ}, {"ipipe_prep", WAIT_READ},
    {"splice_from_pipe", WAIT_READ},
    {"pipe_writ", WAIT_WRITE}, {"pipe_wait_writable", WAIT_WRITE}, {"opipe_prep", WAIT_WRITE},
    {"wait_for_space", WAIT_WRITE},
    {"pipe_wait", WAIT_TRANSFER},
    {"unix_stream_read", WAIT_READ, true}, {"unix_stream_data_wait", WAIT_READ, true},
    {"sk_wait_data", WAIT_READ, true}, {"wait_for_more_packets", WAIT_READ, true},
    {"sock_alloc_send", WAIT_WRITE, true}, {"sk_stream_wait_memory", WAIT_WRITE, true},
    {"unix_wait_for_peer", WAIT_WRITE, true},
    {"wait_woken", WAIT_TRANSFER, true},
    {"nanosleep", WAIT_SLEEP}, {"pause", WAIT_SLEEP}, {"sigsuspend", WAIT_SLEEP},
    {"sigtimedwait", WAIT_SLEEP}, {"timerfd", WAIT_SLEEP},
    {"poll", WAIT_POLL}, {"select", WAIT_POLL}, {"accept", WAIT_POLL},
    {"futex", WAIT_FUTEX},
    {"do_wait", WAIT_CHILD},
    {"locks_lock", WAIT_FILE_LOCK}, {"fcntl_setlk", WAIT_FILE_LOCK},
    {"io_schedule", WAIT_DISK}, {"folio_wait", WAIT_DISK}, {"wait_on_page", WAIT_DISK},
    {"balance_dirty", WAIT_DISK}, {"jbd2", WAIT_DISK}, {"submit_bio", WAIT_DISK},
    {"rq_qos", WAIT_DISK}, {"blk_", WAIT_DISK}, {"dio_", WAIT_DISK},
};
// clang-format on

static struct thread_wait wait_of(enum wait_kind kind)
{
    return (struct thread_wait){kind, NONE, NONE};
}

static void describe_futex(const uint64_t *arguments, struct thread_wait *wait)
{
    const unsigned command = arguments[1] & FUTEX_COMMAND;
    const uint32_t value = (uint32_t)arguments[2];

    wait->address = arguments[0];
    wait->is_shared = !(arguments[1] & FUTEX_PRIVATE);
    wait->has_timeout = arguments[3] != 0;
    wait->is_mutex = command == FUTEX_INHERITING_LOCK ||
                     (command == FUTEX_PLAIN_WAIT && value == MUTEX_CONTENDED);
    /* A join waits on the word that holds the thread's id, which the kernel wakes as shared. */
    wait->is_join = wait->is_shared && value >= FIRST_ORDINARY_TID && value <= INT32_MAX >> 9;
    if (command == FUTEX_PLAIN_WAIT && !wait->is_shared && value > MUTEX_CONTENDED)
        wait->signals = value;
}

/* The kernel takes a descriptor as 32 bits, whatever the rest of its register holds. */
static int descriptor_in(const uint64_t *arguments, int index)
{
    return index == NONE || (uint32_t)arguments[index] > INT_MAX ? NONE : (int)arguments[index];
}

static struct thread_wait wait_in(const struct call *call, const uint64_t *arguments)
{
    struct thread_wait wait = {call->kind, descriptor_in(arguments, call->fd),
                               descriptor_in(arguments, call->other_fd)};

    if (call->kind == WAIT_POLL)
        return wait_of(wait.other_fd == 0 ? WAIT_SLEEP : WAIT_POLL);
    if (call->kind == WAIT_FUTEX)
        describe_futex(arguments, &wait);
    if (call->kind == WAIT_SLEEP)
        wait.address = arguments[STACK_POINTER];
    if (call->kind == WAIT_EPOLL)
        wait.address = (uint64_t)(wait.fd + 1L) * EPOLL_SPACING;
    return wait;
}

struct thread_wait wait_from_syscall(const char *text, enum call_numbers numbers)
{
    uint64_t arguments[ARGUMENT_COUNT];
    char *cursor;

    if (text_starts_with(text, "running"))
        return wait_of(WAIT_RUNNING);
    const long number = strtol(text, &cursor, 10);

    if (cursor == text || numbers == CALLS_UNKNOWN)
        return wait_of(WAIT_UNKNOWN);
    if (number < 0)
        return wait_of(WAIT_DISK);
    for (size_t i = 0; i < ARGUMENT_COUNT; i++)
        arguments[i] = strtoull(cursor, &cursor, 16);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (calls[i].numbers[numbers] == number)
            return wait_in(&calls[i], arguments);
    return wait_of(WAIT_UNKNOWN);
}

struct thread_wait wait_from_wchan(const char *text)
{
    struct thread_wait wait = wait_of(WAIT_UNKNOWN);

    for (size_t i = 0; i < COUNT_OF(channels) && wait.kind == WAIT_UNKNOWN; i++) {
        if (strstr(text, channels[i].part)) {
            wait.kind = channels[i].kind;
            wait.on_socket = channels[i].on_socket;
        }
    }
    return wait;
}

bool epoll_target_parse(const char *line, struct epoll_target *target)
{
    char *cursor;

    if (!text_starts_with(line, "tfd:"))
        return false;
    const long fd = strtol(line + strlen("tfd:"), &cursor, 10);

    if (fd < 0 || fd > INT_MAX || !text_starts_with(cursor, " events:"))
        return false;
    const unsigned long events = strtoul(cursor + strlen(" events:"), NULL, 16);
    const bool is_level = !(events & EPOLLET);

    *target =
        (struct epoll_target){(int)fd, is_level && events & EPOLLIN, is_level && events & EPOLLOUT};
    return true;
}
