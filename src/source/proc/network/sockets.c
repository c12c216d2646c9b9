#include "source/proc/network/sockets.h"

#include "base/text.h"
#include "source/proc/tasks.h"
#include "wire/proc/proc_descriptors.h"
#include "wire/proc/proc_machine.h"
#include "wire/proc/proc_scan.h"

enum {
    SOCKET_LIMIT = 16384,
    NETWORK_LIMIT = 32,
    LINKS_PER_FRAME = 8192
};

/* Finding an owner means reading the link of every descriptor of every watched process. */
#define SEEK_AGAIN_AFTER (20 * SECOND)

static int by_inode(const void *left, const void *right)
{
    const struct udp_socket *a = left, *b = right;

    return (a->inode > b->inode) - (a->inode < b->inode);
}

static struct udp_socket *find(const socket_list *list, uint64_t inode)
{
    const struct udp_socket key = {.inode = inode};

    return list->count ? bsearch(&key, list->items, list->count, sizeof key, by_inode) : NULL;
}

static bool has_network(const network_list *networks, uint64_t network)
{
    for (size_t i = 0; i < networks->count; i++)
        if (networks->items[i] == network)
            return true;
    return false;
}

static bool read_table(const struct sockets *sockets, struct proc_context *context,
                       const struct process *process, const char *name, socket_list *list)
{
    const uint64_t network = task_notes(process)->network;
    const bool known = has_network(&sockets->networks, network);
    /* A table that is kept open would keep its namespace alive. */
    const char *text = network
                           ? proc_read(&context->files, "/proc/%d/net/%s", process->row.pid, name)
                           : proc_read_often(&context->files, "/proc/net/%s", name);

    for (const char *line = text; line && list->count < SOCKET_LIMIT; line = scan_next_line(line)) {
        struct udp_line udp;

        if (!udp_line_parse(line, &udp) || udp.drops == 0)
            continue;
        const struct udp_socket *before = find(&sockets->dropping, udp.inode);
        struct udp_socket socket = before ? *before : (struct udp_socket){.sought_at = LONG_AGO};

        socket.fresh_drops = known && udp.drops > socket.drops ? udp.drops - socket.drops : 0;
        socket.inode = udp.inode;
        socket.drops = udp.drops;
        socket.port = udp.port;
        *array_push(list) = socket;
    }
    return text != NULL;
}

static void claim_sockets(struct proc_context *context, int pid, socket_list *list, size_t *links)
{
    descriptor_list held = {0};

    proc_descriptors(&context->files, pid, DESCRIPTORS_SOCKETS, links, &held);
    for (size_t i = 0; i < held.count; i++) {
        struct udp_socket *socket = find(list, held.items[i].inode);

        if (socket && !socket->owner_pid)
            socket->owner_pid = pid;
    }
    array_free(&held);
}

static void seek_owners(struct proc_context *context, socket_list *list)
{
    const struct model *model = context->model;
    size_t links = LINKS_PER_FRAME;
    bool needed = false;

    for (size_t i = 0; i < list->count; i++) {
        struct udp_socket *socket = &list->items[i];

        if (!process_find(model, socket->owner_pid))
            socket->owner_pid = 0;
        if (socket->fresh_drops && !socket->owner_pid &&
            model->now - socket->sought_at >= SEEK_AGAIN_AFTER) {
            socket->sought_at = model->now;
            needed = true;
        }
    }
    for (size_t i = 0; needed && i < model->watchlist.inspected.count; i++)
        if (process_is_judged(model->watchlist.inspected.items[i]))
            claim_sockets(context, model->watchlist.inspected.items[i]->row.pid, list, &links);
}

static bool shows_descriptors(struct proc_context *context, int pid)
{
    id_list fds = {0};
    const bool shown = proc_list(&context->files, &fds, "", "/proc/%d/fd", pid);

    array_free(&fds);
    return shown;
}

static void charge(struct proc_context *context, const socket_list *list,
                   const struct process *process)
{
    struct inspection *inspection = process->inspection;
    struct packet_loss *loss = &inspection->loss;
    double drops = 0, most = 0;

    for (size_t i = 0; i < list->count; i++) {
        const struct udp_socket *socket = &list->items[i];
        const double fresh =
            socket->owner_pid == process->row.pid ? (double)socket->fresh_drops : 0;

        if (fresh > most) {
            most = fresh;
            loss->port = socket->port;
        }
        drops += fresh;
    }
    if (isnan(inspection->detail.udp_drops) && shows_descriptors(context, process->row.pid))
        inspection->detail.udp_drops = 0;
    inspection->detail.udp_drops += drops;
    if (!(loss->per_second > 0))
        loss->since = context->measured_at;
    loss->per_second = proc_rate(context, 0, drops);
}

/* Each namespace's table has an inode of its own, which anyone may ask for. 0 is pipetop's. */
static uint64_t network_of(struct proc_context *context, int pid)
{
    struct stat own, its;

    return !proc_stat_file(&context->files, &its, "/proc/%d/net/udp", pid) ||
                   (proc_stat_file(&context->files, &own, "/proc/net/udp") &&
                    own.st_ino == its.st_ino)
               ? 0
               : its.st_ino;
}

static void read_network(const struct sockets *sockets, struct proc_context *context,
                         const struct process *process, struct sockets *next)
{
    struct task_notes *notes = task_notes(process);

    if (isnan(process->inspection->loss.per_second) ||
        process->inspection->began >= context->measured_at ||
        task_is_swept(context, (const struct task *)process))
        notes->network = network_of(context, process->row.pid);
    if (has_network(&next->networks, notes->network) || next->networks.count == NETWORK_LIMIT ||
        !read_table(sockets, context, process, "udp", &next->dropping))
        return;
    read_table(sockets, context, process, "udp6", &next->dropping);
    *array_push(&next->networks) = notes->network;
}

void sockets_follow(struct sockets *sockets, struct proc_context *context)
{
    const struct watchlist *watchlist = &context->model->watchlist;
    struct sockets next = {0};

    for (size_t i = 0; i < watchlist->inspected.count; i++)
        if (process_is_judged(watchlist->inspected.items[i]))
            read_network(sockets, context, watchlist->inspected.items[i], &next);
    if (next.dropping.count > 1)
        qsort(next.dropping.items, next.dropping.count, sizeof *next.dropping.items, by_inode);
    seek_owners(context, &next.dropping);
    for (size_t i = 0; i < watchlist->inspected.count; i++) {
        const struct process *process = watchlist->inspected.items[i];

        if (process_is_judged(process) && has_network(&next.networks, task_notes(process)->network))
            charge(context, &next.dropping, process);
        else
            process->inspection->loss.per_second = NAN;
    }
    sockets_free(sockets);
    *sockets = next;
}

void sockets_free(struct sockets *sockets)
{
    array_free(&sockets->dropping);
    array_free(&sockets->networks);
}
