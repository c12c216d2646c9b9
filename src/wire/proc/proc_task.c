#include "wire/proc/proc_task.h"

#include <limits.h>
#include <sched.h>
#include <string.h>

#include "wire/proc/proc_scan.h"

/* As proc(5) numbers them. */
enum stat_field {
    PARENT = 4,
    FLAGS = 9,
    MAJOR_FAULTS = 12,
    USER_TICKS = 14,
    SYSTEM_TICKS = 15,
    REAPED_USER_TICKS = 16,
    REAPED_SYSTEM_TICKS = 17,
    NICE = 19,
    THREADS = 20,
    START_TICKS = 22,
    RSS_PAGES = 24,
    START_CODE = 26,
    START_STACK = 28,
    CORE = 39,
    REAL_TIME_PRIORITY = 40,
    POLICY = 41,
    IO_DELAY_TICKS = 42,
    ARGUMENTS_END = 49,
    EXIT_STATUS = 52,
    FIELD_COUNT,
};

enum {
    KERNEL_THREAD_FLAG = 0x00200000
};

/* No true count comes near this, and sums of those below it cannot overflow. */
#define COUNT_LIMIT (INT64_C(1) << 60)
#define UNREADABLE INT64_MIN

static void split_fields(const char *cursor, int64_t fields[FIELD_COUNT])
{
    for (size_t i = PARENT; i < FIELD_COUNT; i++) {
        const char *end = cursor;

        if (scan_signed(&end, &fields[i]) && (unsigned char)*end <= ' ') {
            cursor = end;
        } else {
            fields[i] = UNREADABLE;
            scan_skip(&cursor, 1);
        }
    }
}

static bool is_count(int64_t field)
{
    return field >= 0 && field < COUNT_LIMIT;
}

static uint64_t count_or_zero(int64_t field)
{
    return is_count(field) ? (uint64_t)field : 0;
}

static int id_or(int64_t field, int fallback)
{
    return field >= 0 && field <= INT_MAX ? (int)field : fallback;
}

bool task_stat_parse(const char *text, struct task_stat *stat)
{
    /* The name may hold anything, brackets and line ends included. */
    const char *open = text ? strchr(text, '(') : NULL;
    const char *close = open ? strrchr(open, ')') : NULL;
    int64_t fields[FIELD_COUNT];
    int pid;

    if (!close || !scan_id(&text, &pid) || close[1] != ' ' || !close[2])
        return false;
    split_fields(close + 3, fields);
    if (!is_count(fields[USER_TICKS]) || !is_count(fields[SYSTEM_TICKS]) ||
        !is_count(fields[START_TICKS]) || !is_count(fields[RSS_PAGES]))
        return false;
    *stat = (struct task_stat){
        .pid = pid,
        .parent_pid = id_or(fields[PARENT], -1),
        .state = close[2],
        .kernel_thread = count_or_zero(fields[FLAGS]) & KERNEL_THREAD_FLAG,
        .major_faults = count_or_zero(fields[MAJOR_FAULTS]),
        .user_ticks = (uint64_t)fields[USER_TICKS],
        .system_ticks = (uint64_t)fields[SYSTEM_TICKS],
        .start_ticks = (uint64_t)fields[START_TICKS],
        .rss_pages = (uint64_t)fields[RSS_PAGES],
        .reaped_ticks =
            count_or_zero(fields[REAPED_USER_TICKS]) + count_or_zero(fields[REAPED_SYSTEM_TICKS]),
        .nice = fields[NICE] >= -20 && fields[NICE] < 20 ? (int)fields[NICE] : 0,
        .thread_count = id_or(fields[THREADS], -1),
        .image = count_or_zero(fields[START_CODE]) + count_or_zero(fields[START_STACK]) +
                 count_or_zero(fields[ARGUMENTS_END]),
        .core = id_or(fields[CORE], -1),
        .policy = id_or(fields[POLICY], -1),
        .real_time_priority = id_or(fields[REAL_TIME_PRIORITY], 0),
        .io_delay_ticks = count_or_zero(fields[IO_DELAY_TICKS]),
        .exit_status = id_or(fields[EXIT_STATUS], 0),
    };
    const size_t length = (size_t)(close - open - 1);

    memcpy(stat->comm, open + 1, length < COMM_SIZE ? length : COMM_SIZE - 1);
    return true;
}

bool task_stat_is_real_time(const struct task_stat *stat)
{
    return stat->policy == SCHED_FIFO || stat->policy == SCHED_RR || stat->policy == SCHED_DEADLINE;
}

bool task_schedstat_parse(const char *text, struct task_schedstat *schedstat)
{
    uint64_t counts[3];

    if (!text || !scan_counts(&text, counts, 3) || counts[0] >= COUNT_LIMIT ||
        counts[1] >= COUNT_LIMIT || (counts[0] | counts[1] | counts[2]) == 0)
        return false;
    *schedstat = (struct task_schedstat){(int64_t)counts[0], (int64_t)counts[1], counts[2]};
    return true;
}

void task_cmdline_join(char *bytes, size_t length)
{
    /* A process that retitles itself pads what is left of its old arguments. */
    while (length > 0 && (bytes[length - 1] == '\0' || bytes[length - 1] == ' '))
        length--;
    for (size_t i = 0; i < length; i++)
        if (bytes[i] == '\0')
            bytes[i] = ' ';
    bytes[length] = '\0';
}
