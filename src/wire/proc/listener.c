#include "wire/proc/listener.h"

#include <limits.h>
#include <stdio.h>

#include "base/text.h"
#include "wire/proc/proc_descriptors.h"

enum {
    TCP_LISTENING = 0x0a,
    SOCKET_LIMIT = 8,
};

struct sockets {
    uint64_t inodes[SOCKET_LIMIT];
    size_t count;
};

/* Read line by line, so that it can stop early. */
static void add_listening(const char *root, const char *table, int port, struct sockets *sockets)
{
    char line[PATH_MAX], local[8], state[4], inode[24];

    snprintf(line, sizeof line, "%s/proc/net/%s", root, table);
    FILE *file = fopen(line, "re");
    if (!file)
        return;
    while (sockets->count < SOCKET_LIMIT && fgets(line, sizeof line, file)) {
        if (sscanf(line, "%*s %*[0-9A-F]:%7s %*s %3s %*s %*s %*s %*s %*s %23s", local, state,
                   inode) != 3)
            continue;
        /* The kernel lists those that listen first, and a busy machine has very many others. */
        if (strtol(state, NULL, 16) != TCP_LISTENING)
            break;
        if (strtol(local, NULL, 16) == port)
            sockets->inodes[sockets->count++] = strtoull(inode, NULL, 10);
    }
    fclose(file);
}

static bool is_named(const char *comm, const char *name)
{
    return comm && text_starts_with(comm, name);
}

static bool holds_any(const descriptor_list *held, const struct sockets *sockets)
{
    for (size_t i = 0; i < held->count; i++)
        for (size_t j = 0; j < sockets->count; j++)
            if (held->items[i].inode == sockets->inodes[j])
                return true;
    return false;
}

static struct listener find_holder(struct proc_files *files, const struct sockets *sockets,
                                   const char *name)
{
    struct listener holder = {0};
    id_list pids = {0};
    descriptor_list held = {0};
    size_t unlimited = SIZE_MAX;
    int namesake = 0, namesakes = 0;

    proc_list(files, &pids, "", "/proc");
    for (size_t i = 0; i < pids.count && !holder.pid; i++) {
        const int pid = pids.items[i];

        if (proc_descriptors(files, pid, DESCRIPTORS_SOCKETS, &unlimited, &held)) {
            if (holds_any(&held, sockets))
                holder =
                    (struct listener){pid, is_named(proc_read(files, "/proc/%d/comm", pid), name)};
        } else if (is_named(proc_read(files, "/proc/%d/comm", pid), name)) {
            namesake = pid;
            namesakes++;
        }
    }
    array_free(&pids);
    array_free(&held);
    return !holder.pid && namesakes == 1 ? (struct listener){namesake, true} : holder;
}

struct listener listener_find(struct proc_files *files, int port, const char *name)
{
    struct sockets sockets = {0};

    add_listening(files->root, "tcp", port, &sockets);
    if (sockets.count == 0) /* a table with no listener is dear: the kernel goes on to all others */
        add_listening(files->root, "tcp6", port, &sockets);
    return sockets.count > 0 ? find_holder(files, &sockets, name) : (struct listener){0};
}

bool listener_has_thread(struct proc_files *files, int pid, const char *name)
{
    id_list tids = {0};
    bool found = false;

    proc_list(files, &tids, "", "/proc/%d/task", pid);
    for (size_t i = 0; i < tids.count && !found; i++)
        found = is_named(proc_read(files, "/proc/%d/task/%d/comm", pid, tids.items[i]), name);
    array_free(&tids);
    return found;
}
