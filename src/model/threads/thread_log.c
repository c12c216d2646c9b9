#include "model/threads/thread_log.h"

#include <math.h>

enum {
    GLANCE_LIMIT = 256,
    SPELL_LIMIT = 4096,
    LATE_CYCLE_LIMIT = 128,
    STRANGER_LIMIT = 1024,
};

struct thread_log *thread_log_find(const struct thread_logs *threads, int tid)
{
    return map_get(&threads->logs, &tid, sizeof tid);
}

struct thread_log *thread_log_add(struct thread_logs *threads, int pid, int tid)
{
    struct thread_log *log = xmalloc(sizeof *log);

    *log = (struct thread_log){
        .pid = pid,
        .tid = tid,
        .expected_hz = NAN,
        .rate_hz = NAN,
        .cpu_percent = NAN,
        .ran_at = LONG_AGO,
        .rests_per_second = NAN,
        .glances = RING_OF(struct glance, GLANCE_LIMIT),
        .spells = RING_OF(struct spell, SPELL_LIMIT),
        .late_cycles = RING_OF(struct late_cycle, LATE_CYCLE_LIMIT),
    };
    map_put(&threads->logs, &log->tid, sizeof log->tid, log);
    return log;
}

void thread_log_free(void *value)
{
    struct thread_log *log = value;

    ring_free(&log->glances);
    ring_free(&log->spells);
    ring_free(&log->late_cycles);
    free(log);
}

void thread_logs_free(struct thread_logs *threads)
{
    map_free(&threads->logs, thread_log_free);
    map_free(&threads->strangers, free);
}

int thread_stem_length(const struct thread_log *log)
{
    size_t length = strlen(log->comm);

    while (length > 1 && strchr("0123456789-_#:. ", log->comm[length - 1]))
        length--;
    return (int)length;
}

bool threads_share_a_stem(const struct thread_log *a, const struct thread_log *b)
{
    const int length = thread_stem_length(a);

    return length == thread_stem_length(b) && memcmp(a->comm, b->comm, (size_t)length) == 0;
}

void thread_log_begin(struct thread_log *log, nanos time, enum phase phase, int core)
{
    const struct spell *newest = ring_newest(&log->spells);
    const nanos start = newest ? nanos_max(time, newest->start) : time;

    *(struct spell *)ring_push(&log->spells) =
        (struct spell){start, UNKNOWN_THREAD, (int16_t)core, (uint8_t)phase};
    log->traced_until = nanos_max(log->traced_until, start);
}

size_t spell_index_at(const struct thread_log *log, nanos time)
{
    const size_t after = ring_first_after(&log->spells, time);

    return after > 0 ? after - 1 : 0;
}

static struct stranger *find_stranger(const struct thread_logs *threads, int tid)
{
    return map_get(&threads->strangers, &tid, sizeof tid);
}

static bool forget_if_old(void *value, void *now)
{
    const bool is_old = *(nanos *)now - ((struct stranger *)value)->seen_at > SERIES_KEPT_FOR;

    if (is_old)
        free(value);
    return is_old;
}

struct stranger *stranger_note(struct thread_logs *threads, int tid, nanos now)
{
    struct stranger *stranger = find_stranger(threads, tid);

    if (!stranger) {
        if (threads->strangers.count == STRANGER_LIMIT)
            map_remove_if(&threads->strangers, forget_if_old, &now);
        if (threads->strangers.count == STRANGER_LIMIT)
            return NULL;
        stranger = xcalloc(1, sizeof *stranger);
        stranger->tid = tid;
        map_put(&threads->strangers, &stranger->tid, sizeof tid, stranger);
    }
    stranger->seen_at = now;
    return stranger;
}

const char *thread_name(const struct thread_logs *threads, int tid)
{
    const struct thread_log *log = thread_log_find(threads, tid);
    const struct stranger *stranger = log ? NULL : find_stranger(threads, tid);

    return log ? log->label : stranger && stranger->name[0] ? stranger->name : NULL;
}

int thread_pid(const struct thread_logs *threads, int tid)
{
    const struct thread_log *log = thread_log_find(threads, tid);
    const struct stranger *stranger = log ? NULL : find_stranger(threads, tid);

    return log ? log->pid : stranger ? stranger->pid : 0;
}
