#include "source/pipes/survey.h"

#include <errno.h>

enum {
    FAMILY_REACH = 64, /* siblings on either side by pid, and children */
    ANCESTOR_LIMIT = 64,
    HUB_SOCKETS = 12,
    QUEUE_WORTH_FOLLOWING = 4096,
};

enum reach {
    REACH_KNOWN,
    REACH_FAMILY,
    REACH_ALL,
};

struct search {
    struct survey *survey;
    struct socket_diag diag;
    socket_state_list tcp;
    bool has_tcp;
    ARRAY(struct candidate *) read, queue;
};

static int by_pid(const void *left, const void *right)
{
    return ((const struct candidate *)left)->pid - ((const struct candidate *)right)->pid;
}

static struct candidate *find(const struct survey *survey, int pid)
{
    return bsearch(&(struct candidate){.pid = pid}, survey->candidates.items,
                   survey->candidates.count, sizeof *survey->candidates.items, by_pid);
}

static bool has_inode(const inode_list *list, uint64_t inode)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == inode)
            return true;
    return false;
}

static void read_holdings(struct search *search, struct candidate *process)
{
    descriptor_list descriptors = {0};
    size_t allowance = DESCRIPTOR_LIMIT;

    if (process->is_read)
        return;
    process->is_read = true;
    if (!proc_descriptors(&search->survey->files, process->pid, DESCRIPTORS_ALL, &allowance,
                          &descriptors))
        process->refusal = errno == ENOENT || errno == ESRCH ? 0 : errno; /* it has ended */
    for (size_t i = 0; i < descriptors.count; i++)
        *array_push(&process->holdings) = (struct holding){descriptors.items[i]};
    if (descriptors.count > 0)
        *array_push(&search->read) = process;
    array_free(&descriptors);
}

static bool find_tcp(struct search *search, struct holding *holding)
{
    struct socket_state *socket = &holding->socket, peer;

    if (!search->has_tcp)
        socket_diag_list_tcp(&search->diag, &search->tcp);
    search->has_tcp = true;
    for (size_t i = 0; i < search->tcp.count && !holding->is_tcp; i++) {
        holding->is_tcp = search->tcp.items[i].inode == holding->descriptor.inode;
        if (holding->is_tcp)
            *socket = search->tcp.items[i];
    }
    if (holding->is_tcp && socket_diag_tcp(&search->diag, socket->remote, socket->local, &peer)) {
        socket->peer_inode = peer.inode;
        socket->is_backed_up |= peer.received >= QUEUE_WORTH_FOLLOWING;
    }
    return holding->is_tcp;
}

/* Returns how many are connected. */
static size_t identify_sockets(struct search *search, struct candidate *process)
{
    size_t count = 0;

    for (size_t i = 0; i < process->holdings.count && search->survey->sees_sockets; i++) {
        struct holding *holding = &process->holdings.items[i];

        if (holding->descriptor.type == DESCRIPTOR_SOCKET && !process->knows_sockets)
            holding->is_connected =
                socket_diag_unix(&search->diag, holding->descriptor.inode, &holding->socket)
                    ? holding->socket.peer_inode != 0
                    : find_tcp(search, holding);
        count += holding->is_connected;
    }
    process->knows_sockets = true;
    return count;
}

static void admit(struct search *search, struct candidate *process, enum role role)
{
    struct survey *survey = search->survey;

    if (process->is_ancestor || identify_sockets(search, process) > HUB_SOCKETS)
        role = ROLE_OUTSIDER;
    if (role <= process->role || process->is_young)
        return;
    survey->is_cut |= !process->role && survey->members == MEMBER_LIMIT;
    if (!process->role && survey->members == MEMBER_LIMIT)
        return;
    survey->members += !process->role;
    process->role = role;
    *array_push(&search->queue) = process;
}

static bool is_same_file(const struct descriptor *a, const struct descriptor *b)
{
    return a->type == b->type && a->inode == b->inode && a->device == b->device;
}

static bool is_opposite(const struct holding *own, const struct descriptor *other)
{
    const struct descriptor *descriptor = &own->descriptor;

    if (descriptor->type == DESCRIPTOR_SOCKET)
        return other->type == DESCRIPTOR_SOCKET && other->inode == own->socket.peer_inode;
    return is_same_file(descriptor, other) &&
           ((descriptor->reads && other->writes) || (descriptor->writes && other->reads));
}

/* Among the processes that have been read. Returns whether there was any. */
static bool admit_opposites(struct search *search, const struct holding *holding, enum role role)
{
    bool found = false;

    for (size_t i = 0; i < search->read.count; i++) {
        struct candidate *other = search->read.items[i];

        for (size_t j = 0; j < other->holdings.count; j++) {
            if (is_opposite(holding, &other->holdings.items[j].descriptor)) {
                admit(search, other, role);
                found = true;
            }
        }
    }
    return found;
}

/* A shell starts the members of a pipeline one after another, so their pids lie close. */
static void read_further(struct search *search, const struct candidate *from, enum reach reach)
{
    const struct survey *survey = search->survey;
    struct candidate *parent = find(survey, from->parent_pid);

    if (parent && reach == REACH_FAMILY)
        read_holdings(search, parent);
    for (size_t i = 0; reach != REACH_KNOWN && i < survey->candidates.count; i++) {
        struct candidate *other = &survey->candidates.items[i];

        if (reach == REACH_ALL || other->is_ancestor ||
            (other->parent_pid == from->parent_pid && labs(other - from) <= FAMILY_REACH))
            read_holdings(search, other);
    }
}

static void follow(struct search *search, const struct candidate *from,
                   const struct holding *holding)
{
    struct survey *survey = search->survey;
    const uint64_t inode = holding->descriptor.inode;
    const enum reach farthest = has_inode(&survey->lost, inode) ? REACH_KNOWN
                                : survey->is_thorough           ? REACH_ALL
                                                                : REACH_FAMILY;
    /* Whoever takes a process's error messages is no part of its pipeline. */
    const enum role role = holding->descriptor.fd == 2 ? ROLE_OUTSIDER : ROLE_JOINED;

    if (holding->descriptor.type == DESCRIPTOR_SOCKET && !holding->socket.peer_inode)
        return;
    for (enum reach reach = REACH_KNOWN; reach <= farthest; reach++) {
        read_further(search, from, reach);
        if (admit_opposites(search, holding, role))
            return;
    }
    *array_push(&survey->still_lost) = inode;
}

static bool share_a_file(const struct candidate *a, const struct candidate *b)
{
    for (size_t i = 0; i < a->holdings.count; i++)
        for (size_t j = 0; a->holdings.items[i].descriptor.fd != 2 && j < b->holdings.count; j++)
            if (is_same_file(&a->holdings.items[i].descriptor, &b->holdings.items[j].descriptor))
                return true;
    return false;
}

/* What holds an end may be only a shell, whose child does the work. */
static void admit_heirs(struct search *search, const struct candidate *parent)
{
    const struct survey *survey = search->survey;

    for (size_t i = 0, count = 0; i < survey->candidates.count && count < FAMILY_REACH; i++) {
        struct candidate *child = &survey->candidates.items[i];

        if (child->parent_pid != parent->pid || child->role)
            continue;
        read_holdings(search, child);
        if (share_a_file(parent, child))
            admit(search, child, ROLE_JOINED);
        count++;
    }
}

static void expand(struct search *search, struct candidate *process)
{
    identify_sockets(search, process);
    if (process->role != ROLE_OUTSIDER && process->holdings.count > 0)
        admit_heirs(search, process);
    for (size_t i = 0; i < process->holdings.count; i++) {
        const struct holding *holding = &process->holdings.items[i];

        if (process->role != ROLE_OUTSIDER ||
            has_inode(&search->survey->pressing, holding->descriptor.inode) ||
            (holding->socket.is_backed_up && !process->is_ancestor))
            follow(search, process, holding);
    }
}

static void mark_ancestors(const struct survey *survey, const struct candidate *seed)
{
    struct candidate *parent = find(survey, seed->parent_pid);

    for (int step = 0; parent && step < ANCESTOR_LIMIT; step++) {
        parent->is_ancestor = parent->role != ROLE_SEED;
        parent = find(survey, parent->parent_pid);
    }
}

static void run(struct job *job)
{
    struct survey *survey = (struct survey *)job;
    struct search search = {survey};
    const nanos started = thread_cpu_time();

    if (survey->candidates.count > 1)
        qsort(survey->candidates.items, survey->candidates.count, sizeof *survey->candidates.items,
              by_pid);
    for (size_t i = 0; i < survey->candidates.count; i++) {
        struct candidate *process = &survey->candidates.items[i];

        if (process->role || process->was_member)
            read_holdings(&search, process);
        if (process->role) {
            mark_ancestors(survey, process);
            *array_push(&search.queue) = process;
            survey->members++;
        }
    }
    survey->first_pid = search.queue.count > 0 ? search.queue.items[0]->pid : 0;
    if (survey->sees_sockets)
        socket_diag_enter(&search.diag, survey->first_pid);
    for (size_t i = 0; i < search.queue.count; i++)
        expand(&search, search.queue.items[i]);
    socket_diag_close(&search.diag);
    array_free(&search.tcp);
    array_free(&search.read);
    array_free(&search.queue);
    survey->cost = thread_cpu_time() - started;
}

static void release(struct job *job)
{
    struct survey *survey = (struct survey *)job;

    for (size_t i = 0; i < survey->candidates.count; i++)
        array_free(&survey->candidates.items[i].holdings);
    array_free(&survey->candidates);
    array_free(&survey->pressing);
    array_free(&survey->lost);
    array_free(&survey->still_lost);
    proc_files_free(&survey->files);
    free(survey);
}

struct survey *survey_create(const char *root, size_t size)
{
    struct survey *survey = xcalloc(1, size);

    survey->job = (struct job){.run = run, .release = release};
    proc_files_init(&survey->files, root);
    return survey;
}
