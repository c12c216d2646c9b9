/* Any bytes as a tracepoint's format and record, as a ring of switches, and as sock_diag's reply.
 */
/* Seeds: tests/data/sched_*.format */
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "support/fuzz.h"
#include "wire/perf/sched_tracepoints.h"
#include "wire/perf/switch_records.h"
#include "wire/socket_diag.h"

static void read_ring(const uint8_t *data, size_t size, sched_records *records)
{
    uint8_t bytes[1024] = {0};
    struct perf_event_mmap_page control = {.data_head = size, .data_tail = size / 2};

    memcpy(bytes, data, size_min(size, sizeof bytes));
    switch_records_read(&(struct perf_ring){-1, &control, bytes, sizeof bytes}, 1, NEVER, records);
}

/* A socket pair stands in for the kernel. The first header is good, and the rest is the input. */
static void read_sockets(const uint8_t *data, size_t size)
{
    struct {
        struct nlmsghdr header;
        uint8_t body[1024];
    } reply = {{NLMSG_LENGTH(size % sizeof reply.body), SOCK_DIAG_BY_FAMILY, .nlmsg_seq = 2}};
    struct socket_state state;
    int ends[2];

    memcpy(reply.body, data, size_min(size, sizeof reply.body));
    if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends) != 0)
        abort();
    send(ends[1], &reply, sizeof reply, 0);
    socket_diag_unix(&(struct socket_diag){ends[0], 1}, 1, &state);
    send(ends[1], &reply, sizeof reply, 0);
    if (socket_diag_tcp(&(struct socket_diag){ends[0], 1}, (struct tcp_address){0},
                        (struct tcp_address){0}, &state))
        tcp_address_format((char[SOCKET_ADDRESS_SIZE]){0}, &state.remote);
    close(ends[0]);
    close(ends[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = xstrndup((const char *)data, size);
    struct perf_record record = {{PERF_RECORD_SAMPLE, .size = sizeof record}};
    struct sched_layout layout;
    sched_records records = {0};

    memcpy(record.body, data, size_min(size, sizeof record.body));
    if (sched_layout_parse(text, text, &layout))
        sched_layout_decode(&layout, &record, 0, &records);
    read_ring(data, size, &records);
    read_sockets(data, size);
    array_free(&records);
    free(text);
    return 0;
}
