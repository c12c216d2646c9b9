#include "wire/socket_diag.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <linux/unix_diag.h>

enum {
    REPLY_BYTES = 32768,
    /* A bit for each state in which data can move: ESTABLISHED, FIN_WAIT1 and 2, CLOSE_WAIT. */
    CONNECTED = 1 << 1 | 1 << 4 | 1 << 5 | 1 << 8,
};

typedef bool reply_reader(const struct nlmsghdr *reply, struct socket_state *state);

/* Copies what fits of the attribute, if the reply has it, over zeros. */
static void take_attribute(const struct nlmsghdr *reply, size_t header, unsigned type, void *out,
                           size_t size)
{
    memset(out, 0, size);
    for (size_t at = NLMSG_SPACE(header); at + sizeof(struct rtattr) <= reply->nlmsg_len;) {
        const struct rtattr *attribute = (const void *)((const char *)reply + at);

        if (attribute->rta_len < sizeof *attribute || at + attribute->rta_len > reply->nlmsg_len)
            return;
        if (attribute->rta_type == type)
            memcpy(out, attribute + 1, size_min(size, attribute->rta_len - sizeof *attribute));
        at += RTA_ALIGN(attribute->rta_len);
    }
}

static bool read_unix(const struct nlmsghdr *reply, struct socket_state *state)
{
    const struct unix_diag_msg *message = (const void *)(reply + 1);
    struct unix_diag_rqlen queues;
    uint32_t peer, memory[SK_MEMINFO_VARS];

    if (reply->nlmsg_len < NLMSG_LENGTH(sizeof *message))
        return false;
    take_attribute(reply, sizeof *message, UNIX_DIAG_PEER, &peer, sizeof peer);
    take_attribute(reply, sizeof *message, UNIX_DIAG_RQLEN, &queues, sizeof queues);
    take_attribute(reply, sizeof *message, UNIX_DIAG_MEMINFO, memory, sizeof memory);
    /* The kernel stops calling a socket writable at a quarter of its buffer. */
    *state = (struct socket_state){message->udiag_ino, peer, queues.udiag_rqueue,
                                   memory[SK_MEMINFO_WMEM_ALLOC] > memory[SK_MEMINFO_SNDBUF] / 4};
    return true;
}

static struct tcp_address address_of(unsigned family, const uint32_t host[4], uint16_t port)
{
    if (family == AF_INET)
        return (struct tcp_address){{0, 0, htonl(0xffff), host[0]}, port};
    return (struct tcp_address){{host[0], host[1], host[2], host[3]}, port};
}

static struct tcp_sending sending_of(const struct tcp_info *info)
{
    return (struct tcp_sending){
        .segments = info->tcpi_data_segs_out,
        .resent = info->tcpi_total_retrans,
        .duplicates = info->tcpi_dsack_dups,
        .busy_us = info->tcpi_busy_time,
        .closed_us = info->tcpi_rwnd_limited,
        .segment_bytes = info->tcpi_snd_mss,
        .timeouts = info->tcpi_retransmits,
        .is_pending = info->tcpi_unacked > 0 || info->tcpi_notsent_bytes > 0,
        .holds_small_write = info->tcpi_notsent_bytes > 0 &&
                             info->tcpi_notsent_bytes < info->tcpi_snd_mss &&
                             info->tcpi_unacked > 0 && info->tcpi_unacked < info->tcpi_snd_cwnd &&
                             info->tcpi_ca_state == 0,
    };
}

static bool read_tcp(const struct nlmsghdr *reply, struct socket_state *state)
{
    const struct inet_diag_msg *message = (const void *)(reply + 1);
    struct tcp_info info;

    /* A question about a connection that is gone is answered for the socket that listens there. */
    if (reply->nlmsg_len < NLMSG_LENGTH(sizeof *message) || message->idiag_state > 15 ||
        !(CONNECTED >> message->idiag_state & 1))
        return false;
    take_attribute(reply, sizeof *message, INET_DIAG_INFO, &info, sizeof info);
    *state = (struct socket_state){
        .inode = message->idiag_inode,
        .received = message->idiag_rqueue,
        /* Less than a segment may wait for an acknowledgement, but only while one is due. */
        .is_backed_up = info.tcpi_notsent_bytes > (info.tcpi_unacked ? info.tcpi_snd_mss : 0),
        .local = address_of(message->idiag_family, message->id.idiag_src, message->id.idiag_sport),
        .remote = address_of(message->idiag_family, message->id.idiag_dst, message->id.idiag_dport),
        .unsent = info.tcpi_notsent_bytes,
        .total_sent = info.tcpi_bytes_acked,
        .total_received = info.tcpi_bytes_received,
        .sending = sending_of(&info),
    };
    return true;
}

static int open_socket(void)
{
    return socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
}

/* Replaces the descriptor of a namespace with a socket that was made in it, or with -1. */
static void *open_inside(void *fd)
{
    *(int *)fd = setns(*(int *)fd, CLONE_NEWNET) == 0 ? open_socket() : -1;
    return NULL;
}

/* A thread of its own goes in, since the way back may be refused. */
static int open_in_namespace(const char *path)
{
    const int namespace = open(path, O_RDONLY | O_CLOEXEC);
    pthread_t thread;
    int fd = namespace;

    if (namespace < 0)
        return -1;
    if (pthread_create(&thread, NULL, open_inside, &fd) == 0)
        pthread_join(thread, NULL);
    else
        fd = -1;
    close(namespace);
    return fd;
}

bool socket_diag_enter(struct socket_diag *diag, int pid)
{
    struct stat own, wanted;
    char path[48];

    snprintf(path, sizeof path, "/proc/%d/ns/net", pid);
    const bool is_other = stat(path, &wanted) == 0 && stat("/proc/self/ns/net", &own) == 0 &&
                          wanted.st_ino != own.st_ino;
    const uint64_t network = is_other ? wanted.st_ino : 0;

    if (network != diag->network) {
        const int fd = is_other ? open_in_namespace(path) : -1;

        socket_diag_close(diag);
        *diag = (struct socket_diag){fd, fd >= 0, network, is_other && fd < 0};
    }
    return !diag->is_refused;
}

static bool send_question(struct socket_diag *diag, const void *question, size_t size, bool all)
{
    struct {
        struct nlmsghdr header;
        char body[sizeof(struct inet_diag_req_v2)];
    } request = {{(uint32_t)NLMSG_LENGTH(size), SOCK_DIAG_BY_FAMILY,
                  NLM_F_REQUEST | (all ? NLM_F_DUMP : 0), diag->sequence + 1}};

    if (diag->sequence++ == 0)
        diag->fd = open_socket();
    memcpy(request.body, question, size);
    return diag->fd >= 0 && send(diag->fd, &request, request.header.nlmsg_len, 0) > 0;
}

/* The kernel answers within the call that asks or reads, so there is never anything to wait for. */
static void ask(struct socket_diag *diag, const void *question, size_t size, reply_reader *reader,
                socket_state_list *list, bool all)
{
    uint32_t buffer[REPLY_BYTES / sizeof(uint32_t)];
    bool goes_on = send_question(diag, question, size, all);

    for (ssize_t got; goes_on && (got = recv(diag->fd, buffer, sizeof buffer, 0)) > 0;) {
        for (size_t at = 0; at + sizeof(struct nlmsghdr) <= (size_t)got;) {
            const struct nlmsghdr *reply = (const void *)((const char *)buffer + at);
            struct socket_state state;

            if (reply->nlmsg_len < sizeof *reply || at + reply->nlmsg_len > (size_t)got)
                break;
            at += NLMSG_ALIGN(reply->nlmsg_len);
            if (reply->nlmsg_seq != diag->sequence)
                continue;
            goes_on = all && reply->nlmsg_type == SOCK_DIAG_BY_FAMILY;
            if (reply->nlmsg_type == SOCK_DIAG_BY_FAMILY && list->count < TCP_SOCKET_LIMIT &&
                reader(reply, &state))
                *array_push(list) = state;
        }
    }
}

static bool ask_one(struct socket_diag *diag, const void *question, size_t size,
                    reply_reader *reader, struct socket_state *state)
{
    socket_state_list list = {0};

    ask(diag, question, size, reader, &list, false);
    const bool answered = list.count > 0;

    if (answered)
        *state = list.items[0];
    array_free(&list);
    return answered;
}

bool socket_diag_unix(struct socket_diag *diag, uint64_t inode, struct socket_state *state)
{
    const struct unix_diag_req question = {
        .sdiag_family = AF_UNIX,
        .udiag_states = UINT32_MAX,
        .udiag_ino = (uint32_t)inode,
        .udiag_show = UDIAG_SHOW_PEER | UDIAG_SHOW_RQLEN | UDIAG_SHOW_MEMINFO,
        .udiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE},
    };

    return ask_one(diag, &question, sizeof question, read_unix, state);
}

static struct inet_diag_req_v2 tcp_question(uint8_t family)
{
    return (struct inet_diag_req_v2){family, IPPROTO_TCP, 1 << (INET_DIAG_INFO - 1),
                                     .idiag_states = CONNECTED,
                                     .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
}

static bool is_mapped(const struct tcp_address *address)
{
    return !address->host[0] && !address->host[1] && address->host[2] == htonl(0xffff);
}

bool socket_diag_tcp(struct socket_diag *diag, struct tcp_address local, struct tcp_address remote,
                     struct socket_state *state)
{
    struct inet_diag_req_v2 question = tcp_question(is_mapped(&local) ? AF_INET : AF_INET6);
    const size_t first = is_mapped(&local) ? 3 : 0;

    question.id.idiag_sport = local.port;
    question.id.idiag_dport = remote.port;
    memcpy(question.id.idiag_src, &local.host[first], (4 - first) * sizeof *local.host);
    memcpy(question.id.idiag_dst, &remote.host[first], (4 - first) * sizeof *remote.host);
    return ask_one(diag, &question, sizeof question, read_tcp, state);
}

void socket_diag_list_tcp(struct socket_diag *diag, socket_state_list *list)
{
    const struct inet_diag_req_v2 questions[] = {tcp_question(AF_INET), tcp_question(AF_INET6)};

    for (size_t i = 0; i < COUNT_OF(questions); i++)
        ask(diag, &questions[i], sizeof *questions, read_tcp, list, true);
}

void socket_diag_close(struct socket_diag *diag)
{
    if (diag->sequence > 0 && diag->fd >= 0)
        close(diag->fd);
    *diag = (struct socket_diag){0};
}

char *tcp_address_format(char out[SOCKET_ADDRESS_SIZE], const struct tcp_address *address)
{
    const bool mapped = is_mapped(address);
    char host[INET6_ADDRSTRLEN];

    inet_ntop(mapped ? AF_INET : AF_INET6, &address->host[mapped ? 3 : 0], host, sizeof host);
    snprintf(out, SOCKET_ADDRESS_SIZE, mapped ? "%s:%u" : "[%s]:%u", host, ntohs(address->port));
    return out;
}
