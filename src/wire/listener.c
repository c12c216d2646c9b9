#include "wire/listener.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

enum {
    TCP_LISTENING = 0x0a,
    SOCKET_LIMIT = 8,
    LINK_SIZE = 40,
};

/* As their descriptors' links spell them. */
struct sockets {
    char links[SOCKET_LIMIT][LINK_SIZE];
    size_t count;
};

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
            snprintf(sockets->links[sockets->count++], LINK_SIZE, "socket:[%s]", inode);
    }
    fclose(file);
}

/* 0 at the end. */
static int next_id(DIR *dir)
{
    const struct dirent *entry;

    while (dir && (entry = readdir(dir)))
        if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
            return (int)strtol(entry->d_name, NULL, 10);
    return 0;
}

static DIR *open_in_process(const char *root, int pid, const char *folder)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/proc/%d/%s", root, pid, folder);
    return opendir(path);
}

static bool name_starts_with(DIR *dir, int id, const char *prefix)
{
    char path[32], name[32] = "";

    snprintf(path, sizeof path, "%d/comm", id);
    const int fd = openat(dirfd(dir), path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool was_read = read(fd, name, sizeof name - 1) > 0;
    close(fd);
    return was_read && text_starts_with(name, prefix);
}

static bool holds_any(DIR *descriptors, const struct sockets *sockets)
{
    const struct dirent *entry;

    while ((entry = readdir(descriptors))) {
        char link[LINK_SIZE] = "";

        if (readlinkat(dirfd(descriptors), entry->d_name, link, sizeof link - 1) < 0)
            continue;
        for (size_t i = 0; i < sockets->count; i++)
            if (text_equal(link, sockets->links[i]))
                return true;
    }
    return false;
}

static struct listener find_among(DIR *processes, const char *root, const struct sockets *sockets,
                                  const char *name)
{
    int pid, namesake = 0, namesakes = 0;

    while ((pid = next_id(processes))) {
        DIR *descriptors = open_in_process(root, pid, "fd");

        if (descriptors) {
            const bool holds = holds_any(descriptors, sockets);

            closedir(descriptors);
            if (holds)
                return (struct listener){pid, name_starts_with(processes, pid, name)};
        } else if (name_starts_with(processes, pid, name)) {
            namesake = pid;
            namesakes++;
        }
    }
    return namesakes == 1 ? (struct listener){namesake, true} : (struct listener){0};
}

struct listener listener_find(const char *root, int port, const char *name)
{
    struct sockets sockets = {0};
    struct listener listener = {0};
    char path[PATH_MAX];

    add_listening(root, "tcp", port, &sockets);
    add_listening(root, "tcp6", port, &sockets);
    snprintf(path, sizeof path, "%s/proc", root);
    DIR *processes = sockets.count > 0 ? opendir(path) : NULL;
    if (processes) {
        listener = find_among(processes, root, &sockets, name);
        closedir(processes);
    }
    return listener;
}

bool listener_has_thread(const char *root, int pid, const char *name)
{
    DIR *threads = open_in_process(root, pid, "task");
    int tid;

    if (!threads)
        return false;
    while ((tid = next_id(threads)) && !name_starts_with(threads, tid, name))
        continue;
    closedir(threads);
    return tid != 0;
}
