#include "wire/perf/sched_tracepoints.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/strbuf.h"
#include "wire/perf/tracefs.h"

#define FIRST_PID_NAMESPACE 0xeffffffcU /* its inode, on every kernel */

enum {
    RING_SIZE = 128 << 10, /* 550 waits on one core */
    FIRST_ORDINARY_PRIORITY = 100,
    IN_INTERRUPT = 0x18, /* of common_flags: a hard one, or a soft one */

    /* Of prev_state. The other bits have moved between kernels. */
    STATE_INTERRUPTIBLE = 1,
    STATE_UNINTERRUPTIBLE = 2,
    STATE_STOPPED = 4 | 8,
    STATE_ENDED = 0x70,
};

/* What precedes the raw bytes, for the sample_type below. */
struct sample_head {
    uint32_t pid, tid;
    uint64_t time;
    uint32_t raw_size;
} __attribute__((packed));

struct core_events {
    int core;
    struct perf_ring ring; /* of sched_switch */
    int waking;            /* writes to the same ring; -1 until it is open */
};

struct sched_tracepoints {
    struct sched_layout layout;
    ARRAY(struct core_events) cores;
};

struct format {
    const char *text;
    size_t *extent;
    bool lacks_a_field;
};

static int locate(struct format *format, const char *field, size_t size)
{
    const int offset = tracepoint_offset(format->text, field, size);

    if (offset < 0)
        format->lacks_a_field = true;
    else if ((size_t)offset + size > *format->extent)
        *format->extent = (size_t)offset + size;
    return offset;
}

bool sched_layout_parse(const char *switch_format, const char *waking_format,
                        struct sched_layout *layout)
{
    struct format switches = {switch_format, &layout->switch_size};
    struct format wakes = {waking_format, &layout->waking_size};

    *layout = (struct sched_layout){tracepoint_id(switch_format), tracepoint_id(waking_format)};
    layout->type = locate(&wakes, "common_type", 2);
    layout->flags = locate(&wakes, "common_flags", 1);
    layout->current = locate(&wakes, "common_pid", 4);
    layout->woken = locate(&wakes, "pid", 4);
    layout->switch_size = layout->waking_size;
    layout->prev_name = locate(&switches, "prev_comm", SCHED_NAME_SIZE);
    layout->prev_state = locate(&switches, "prev_state", 4);
    layout->next = locate(&switches, "next_pid", 4);
    return layout->switch_id >= 0 && layout->waking_id >= 0 && !switches.lacks_a_field &&
           !wakes.lacks_a_field;
}

static enum sched_change change_of(uint32_t state)
{
    if (state & STATE_STOPPED)
        return SCHED_STOPS;
    if (state & STATE_UNINTERRUPTIBLE)
        return SCHED_WAITS_FOR_DISK;
    return state & (STATE_INTERRUPTIBLE | STATE_ENDED) ? SCHED_WAITS : SCHED_PREEMPTED;
}

void sched_layout_decode(const struct sched_layout *layout, const struct perf_record *record,
                         int core, sched_records *records)
{
    const size_t overhead = sizeof record->header + sizeof(struct sample_head);
    const uint8_t *raw = record->body + sizeof(struct sample_head);
    struct sample_head head;

    if (record->header.type != PERF_RECORD_SAMPLE ||
        record->header.size < overhead + layout->waking_size)
        return;
    memcpy(&head, record->body, sizeof head);

    const int id = load_u16(raw + layout->type), current = (int)load_u32(raw + layout->current);
    struct sched_record news = {(nanos)head.time, SCHED_WOKEN,   0,      core,
                                current,          (int)head.pid, current};

    if (id == layout->waking_id) {
        news.tid = (int)load_u32(raw + layout->woken);
        news.other = raw[layout->flags] & IN_INTERRUPT ? 0 : current;
        *array_push(records) = news;
    } else if (id == layout->switch_id && record->header.size >= overhead + layout->switch_size) {
        *array_push(records) =
            (struct sched_record){news.time, change_of(load_u32(raw + layout->prev_state)), current,
                                  core, SCHED_OTHER_UNKNOWN};
        news.change = SCHED_RUNS;
        news.tid = (int)load_u32(raw + layout->next);
        memcpy(news.other_name, raw + layout->prev_name, SCHED_NAME_SIZE - 1);
        *array_push(records) = news;
    }
}

static bool read_layout(struct sched_layout *layout, struct error *error)
{
    struct stat namespace;

    if (stat("/proc/self/ns/pid", &namespace) == 0 && namespace.st_ino != FIRST_PID_NAMESPACE)
        return failed(error, "tracepoints give the host's thread ids, not this container's");

    const int tracefs = tracefs_open();
    if (tracefs < 0)
        return failed_errno(error, "cannot reach tracefs");

    char *switches = tracefs_read_format(tracefs, "sched/sched_switch");
    char *wakes = tracefs_read_format(tracefs, "sched/sched_waking");
    const bool is_known = switches && wakes && sched_layout_parse(switches, wakes, layout);

    free(switches);
    free(wakes);
    close(tracefs);
    return is_known || failed(error, "this kernel has no sched_switch and sched_waking to read");
}

static void add_any_of(struct strbuf *filter, const char *field, const int *tids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        strbuf_format(filter, "%s%s==%d", filter->length ? "||" : "", field, tids[i]);
}

static int open_event(int id, int core)
{
    return perf_event_create(
        (struct perf_event_attr){
            .type = PERF_TYPE_TRACEPOINT,
            .config = (unsigned)id,
            .sample_period = 1,
            .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
        },
        -1, core);
}

static bool open_core(struct sched_tracepoints *tracepoints, int core, const char *switch_filter,
                      const char *waking_filter)
{
    const int switches = open_event(tracepoints->layout.switch_id, core);
    struct perf_ring ring;

    if (switches < 0)
        return errno == ENODEV; /* the core is offline */
    if (!perf_ring_open(&ring, switches, RING_SIZE))
        return false;

    const int waking = open_event(tracepoints->layout.waking_id, core);
    *array_push(&tracepoints->cores) = (struct core_events){core, ring, waking};
    return waking >= 0 && ioctl(waking, PERF_EVENT_IOC_SET_OUTPUT, switches) == 0 &&
           ioctl(switches, PERF_EVENT_IOC_SET_FILTER, switch_filter) == 0 &&
           ioctl(waking, PERF_EVENT_IOC_SET_FILTER, waking_filter) == 0;
}

struct sched_tracepoints *sched_tracepoints_open(const int *tids, size_t count, struct error *error)
{
    struct sched_tracepoints *tracepoints = xcalloc(1, sizeof *tracepoints);
    struct strbuf switch_filter = {0}, waking_filter = {0};
    const long cores = sysconf(_SC_NPROCESSORS_CONF);
    bool is_open = read_layout(&tracepoints->layout, error);

    add_any_of(&switch_filter, "prev_pid", tids, count);
    add_any_of(&switch_filter, "next_pid", tids, count);
    strbuf_format(&switch_filter, "||prev_prio<%d||next_prio<%d", FIRST_ORDINARY_PRIORITY,
                  FIRST_ORDINARY_PRIORITY);
    add_any_of(&waking_filter, "pid", tids, count);
    for (int core = 0; is_open && core < cores; core++)
        is_open = open_core(tracepoints, core, switch_filter.data, waking_filter.data) ||
                  failed_errno(error, "the kernel refuses the scheduler's tracepoints");
    strbuf_free(&switch_filter);
    strbuf_free(&waking_filter);
    if (is_open)
        return tracepoints;
    sched_tracepoints_close(tracepoints);
    return NULL;
}

void sched_tracepoints_close(struct sched_tracepoints *tracepoints)
{
    for (size_t i = 0; i < tracepoints->cores.count; i++) {
        if (tracepoints->cores.items[i].waking >= 0)
            close(tracepoints->cores.items[i].waking);
        perf_ring_close(&tracepoints->cores.items[i].ring);
    }
    array_free(&tracepoints->cores);
    free(tracepoints);
}

void sched_tracepoints_enable(struct sched_tracepoints *tracepoints, bool is_on)
{
    for (size_t i = 0; i < tracepoints->cores.count; i++) {
        perf_event_enable(tracepoints->cores.items[i].ring.descriptor, is_on);
        perf_event_enable(tracepoints->cores.items[i].waking, is_on);
    }
}

static bool read_core(const struct sched_layout *layout, struct core_events *events, nanos until,
                      sched_records *records)
{
    const bool is_whole = !perf_ring_is_full(&events->ring);
    struct perf_record record;

    while (perf_ring_peek(&events->ring, &record)) {
        const size_t before = records->count;

        sched_layout_decode(layout, &record, events->core, records);
        if (records->count > before && records->items[before].time > until) {
            records->count = before;
            break;
        }
        perf_ring_consume(&events->ring, &record);
    }
    return is_whole;
}

/* In one switch, the thread that leaves comes before the thread that runs. */
static int by_time(const void *left, const void *right)
{
    const struct sched_record *a = left, *b = right;

    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->change == SCHED_RUNS) - (b->change == SCHED_RUNS);
}

bool sched_tracepoints_read(struct sched_tracepoints *tracepoints, nanos until,
                            sched_records *records)
{
    bool is_whole = true;

    for (size_t i = 0; i < tracepoints->cores.count; i++)
        is_whole &= read_core(&tracepoints->layout, &tracepoints->cores.items[i], until, records);
    if (records->count > 1)
        qsort(records->items, records->count, sizeof *records->items, by_time);
    return is_whole;
}
