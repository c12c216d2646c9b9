#include "demo/fault.h"

#include <netinet/in.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "demo/role.h"
#include "demo/work.h"

enum {
    LEAK_BYTES_PER_CYCLE = 256 << 10,
    LEAK_LIMIT = 512 << 20,
    DATAGRAM_BYTES = 1024,
    DATAGRAMS_PER_FRAME = 4,
};

const char *const fault_names[] = {[FAULT_SLOW] = "slow",
                                   [FAULT_FSYNC] = "fsync",
                                   [FAULT_LEAK] = "leak",
                                   [FAULT_UDP] = "udp",
                                   NULL};

static struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static int open_socket(struct demo *demo)
{
    struct sockaddr_in address = loopback(0);
    socklen_t length = sizeof address;
    const int fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);

    if (fd < 0 || bind(fd, (struct sockaddr *)&address, length) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &length) != 0)
        demo_fail("cannot open a UDP socket on loopback");
    demo->udp_port = ntohs(address.sin_port);
    return fd;
}

static int open_nameless_file(void)
{
    char name[] = "pipetop-demo-XXXXXX";
    const int fd = mkstemp(name);

    if (fd < 0)
        demo_fail("cannot create a file in the current folder");
    unlink(name);
    return fd;
}

static char *reserve_heap(void)
{
    char *heap =
        mmap(NULL, LEAK_LIMIT, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (heap == MAP_FAILED)
        demo_fail("cannot reserve memory to leak");
    madvise(heap, LEAK_LIMIT, MADV_NOHUGEPAGE);
    return heap;
}

struct fault fault_open(struct demo *demo)
{
    struct fault fault = {.kind = demo->fault, .fd = -1};

    if (fault.kind == FAULT_FSYNC)
        fault.fd = open_nameless_file();
    else if (fault.kind == FAULT_LEAK)
        fault.heap = reserve_heap();
    else if (fault.kind == FAULT_UDP)
        fault.fd = open_socket(demo);
    return fault;
}

static void compute_too_long(struct fault *fault)
{
    if (fault->on)
        work_compute(FAULT_OVERRUN);
}

static void sync_repeatedly(struct fault *fault)
{
    static const char block[64 << 10] = {1};
    const nanos end = demo_now() + FAULT_OVERRUN;

    while (fault->on && demo_now() < end)
        if (pwrite(fault->fd, block, sizeof block, 0) < 0 || fsync(fault->fd) != 0)
            demo_fail("cannot write in the current folder");
}

static void leak(struct fault *fault)
{
    if (fault->on && fault->leaked < LEAK_LIMIT) {
        if (mprotect(fault->heap, fault->leaked + LEAK_BYTES_PER_CYCLE, PROT_READ | PROT_WRITE) !=
            0)
            demo_fail("cannot take more memory to leak");
        memset(fault->heap + fault->leaked, 1, LEAK_BYTES_PER_CYCLE);
        fault->leaked += LEAK_BYTES_PER_CYCLE;
    } else if (!fault->on && fault->leaked > 0) {
        madvise(fault->heap, fault->leaked, MADV_DONTNEED);
        mprotect(fault->heap, fault->leaked, PROT_NONE);
        fault->leaked = 0;
    }
}

static void neglect_socket(struct fault *fault)
{
    char datagram[DATAGRAM_BYTES];

    while (!fault->on && recv(fault->fd, datagram, sizeof datagram, 0) >= 0)
        continue;
}

static bool take_toggle(void)
{
    sigset_t toggle;

    sigemptyset(&toggle);
    sigaddset(&toggle, SIGUSR1);
    return sigtimedwait(&toggle, NULL, &(struct timespec){0}) == SIGUSR1;
}

void fault_step(struct fault *fault)
{
    static void (*const steps[])(struct fault *) = {
        [FAULT_SLOW] = compute_too_long,
        [FAULT_FSYNC] = sync_repeatedly,
        [FAULT_LEAK] = leak,
        [FAULT_UDP] = neglect_socket,
    };

    if (take_toggle())
        fault->on = !fault->on;
    steps[fault->kind](fault);
}

void fault_feed_socket(const struct demo *demo)
{
    static const char datagram[DATAGRAM_BYTES];
    static int fd = -1;
    const struct sockaddr_in address = loopback(demo->udp_port);

    if (address.sin_port == 0)
        return;
    if (fd < 0)
        fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    for (int i = 0; i < DATAGRAMS_PER_FRAME; i++)
        sendto(fd, datagram, sizeof datagram, 0, (const struct sockaddr *)&address, sizeof address);
}
