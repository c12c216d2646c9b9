#include "source/pipes/roster.h"

#include <inttypes.h>

#include "base/text.h"

void recent_add(struct recent *recent, double value)
{
    memmove(recent->values + 1, recent->values, sizeof recent->values - sizeof value);
    recent->values[0] = value;
    recent->count += recent->count < READINGS_KEPT;
}

double recent_mean(const struct recent *recent)
{
    double sum = 0;

    for (size_t i = 0; i < recent->count; i++)
        sum += recent->values[i];
    return recent->count ? sum / (double)recent->count : NAN;
}

double recent_rise(const struct recent *recent, size_t intervals)
{
    if (recent->count < 2)
        return NAN;
    const double rise = recent->values[0] - recent->values[size_min(intervals, recent->count - 1)];

    return rise < 0 ? NAN : rise;
}

const struct slot *member_slot(const struct member *member, int fd)
{
    for (size_t i = 0; i < member->slots.count; i++)
        if (member->slots.items[i].fd == fd)
            return &member->slots.items[i];
    return NULL;
}

bool channel_is_pipe(const struct channel *channel)
{
    return channel->key.type < DESCRIPTOR_SOCKET;
}

bool channel_is_tcp(const struct channel *channel)
{
    return text_equal(channel->type, "tcp");
}

bool channel_is_backed_up(const struct channel *channel)
{
    return channel->level >= LEVEL_FILLING;
}

static void free_member(void *value)
{
    struct member *member = value;

    for (size_t i = 0; i < member->ends.count; i++)
        free(member->ends.items[i]);
    array_free(&member->ends);
    array_free(&member->slots);
    array_free(&member->threads);
    free(member->program);
    free(member->name);
    free(member->awaited);
    free(member);
}

static void free_channel(void *value)
{
    struct channel *channel = value;

    array_free(&channel->ends);
    free(channel->name);
    free(channel);
}

static struct channel_key key_of(const struct holding *holding, bool writes)
{
    const struct descriptor *descriptor = &holding->descriptor;
    const uint64_t peer = holding->socket.peer_inode;

    if (descriptor->type != DESCRIPTOR_SOCKET || !writes)
        return (struct channel_key){descriptor->device, descriptor->inode, descriptor->type};
    return (struct channel_key){0, peer ? peer : descriptor->inode, DESCRIPTOR_SOCKET + !peer};
}

static void describe_socket(struct channel *channel, const struct holding *holding, bool writes)
{
    const struct socket_state *socket = &holding->socket;
    char from[SOCKET_ADDRESS_SIZE], to[SOCKET_ADDRESS_SIZE];

    channel->sender_inode = writes ? socket->inode : socket->peer_inode;
    channel->receiver_inode = writes ? socket->peer_inode : socket->inode;
    channel->sender = writes ? socket->local : socket->remote;
    channel->receiver = writes ? socket->remote : socket->local;
    channel->type = holding->is_tcp ? "tcp" : "unix";
    channel->name = holding->is_tcp ? xformat("%s>%s", tcp_address_format(from, &channel->sender),
                                              tcp_address_format(to, &channel->receiver))
                                    : xformat("unix:[%" PRIu64 "]", channel->receiver_inode);
}

static void describe_pipe(struct channel *channel, const struct descriptor *descriptor, int pid,
                          struct proc_files *files)
{
    const char *path = descriptor->type == DESCRIPTOR_FIFO
                           ? proc_read_link(files, "/proc/%d/fd/%d", pid, descriptor->fd)
                           : NULL;

    channel->type = "pipe";
    channel->name = path ? xformat("%.200s:[%" PRIu64 "]", basename(path), descriptor->inode)
                         : xformat("pipe:[%" PRIu64 "]", descriptor->inode);
}

/* What one merge works with. */
struct merge {
    struct roster *roster;
    struct proc_files *files;
    struct member *member;
};

/* NULL beyond the limit, or for a socket that leads nowhere and that nothing sends to. */
static struct channel *channel_of(const struct merge *merge, const struct holding *holding,
                                  bool writes)
{
    const struct channel_key key = key_of(holding, writes);
    const bool is_socket = holding->descriptor.type == DESCRIPTOR_SOCKET;
    struct map *channels = &merge->roster->channels;

    if (is_socket && !holding->is_connected && writes)
        return NULL;
    struct channel *channel = map_get(channels, &key, sizeof key);

    if (channel || (is_socket && !holding->is_connected))
        return channel;
    if (channels->count == ROSTER_CHANNEL_LIMIT) {
        merge->roster->is_cut = true;
        return NULL;
    }
    channel = xcalloc(1, sizeof *channel);
    channel->key = key;
    if (is_socket)
        describe_socket(channel, holding, writes);
    else
        describe_pipe(channel, &holding->descriptor, merge->member->pid, merge->files);
    map_put(channels, &channel->key, sizeof key, channel);
    return channel;
}

static struct end *find_end(const struct member *member, const struct channel *channel, bool writes)
{
    for (size_t i = 0; i < member->ends.count; i++)
        if (member->ends.items[i]->channel == channel && member->ends.items[i]->writes == writes)
            return member->ends.items[i];
    return NULL;
}

static struct end *hold(const struct merge *merge, const struct holding *holding, bool writes)
{
    struct channel *channel = channel_of(merge, holding, writes);
    struct end *end = channel ? find_end(merge->member, channel, writes) : NULL;

    if (channel && !end) {
        end = xcalloc(1, sizeof *end);
        *end = (struct end){merge->member, channel, .writes = writes};
        *array_push(&merge->member->ends) = end;
    }
    if (end && !end->listed) {
        end->listed = true;
        end->fd = holding->descriptor.fd;
    }
    return end;
}

static void merge_holdings(const struct merge *merge, const struct candidate *found)
{
    struct member *member = merge->member;
    size_t kept = 0;

    member->slots.count = 0;
    for (size_t i = 0; i < member->ends.count; i++)
        member->ends.items[i]->listed = false;
    for (size_t i = 0; i < found->holdings.count; i++) {
        const struct holding *holding = &found->holdings.items[i];
        const struct slot slot = {holding->descriptor.fd,
                                  holding->descriptor.reads ? hold(merge, holding, false) : NULL,
                                  holding->descriptor.writes ? hold(merge, holding, true) : NULL};

        if (slot.input || slot.output)
            *array_push(&member->slots) = slot;
    }
    for (size_t i = 0; i < member->ends.count; i++) {
        if (member->ends.items[i]->listed)
            member->ends.items[kept++] = member->ends.items[i];
        else
            free(member->ends.items[i]);
    }
    member->ends.count = kept;
}

static struct member *member_of(struct roster *roster, const struct process *process)
{
    struct member *member = map_get(&roster->members, &process->row.pid, sizeof(int));

    if (member)
        return member;
    member = xmalloc(sizeof *member);
    *member = (struct member){process->row.pid, process->start_ticks, .cpu_time = -1,
                              .awaited_fd = -1, .sent_at = LONG_AGO};
    *array_push(&member->threads) = (struct looked_thread){member->pid, LONG_AGO};
    map_put(&roster->members, &member->pid, sizeof member->pid, member);
    return member;
}

static bool drop_unlisted_member(void *member, void *unused)
{
    const bool listed = ((struct member *)member)->listed;

    (void)unused;
    if (!listed)
        free_member(member);
    return !listed;
}

static bool drop_unheld_channel(void *channel, void *unused)
{
    const bool held = ((struct channel *)channel)->ends.count > 0;

    (void)unused;
    if (!held)
        free_channel(channel);
    return !held;
}

/* Drops what is no longer listed, and gives each channel its ends. */
static void settle(struct roster *roster)
{
    map_remove_if(&roster->members, drop_unlisted_member, NULL);
    for (size_t i = 0; i < roster->channels.count; i++)
        ((struct channel *)map_at(&roster->channels, i))->ends.count = 0;
    for (size_t i = 0; i < roster->members.count; i++) {
        const struct member *member = map_at(&roster->members, i);

        for (size_t j = 0; j < member->ends.count; j++) {
            struct end *end = member->ends.items[j];

            end->has_both_sides = find_end(member, end->channel, !end->writes) != NULL;
            *array_push(&end->channel->ends) = end;
        }
    }
    map_remove_if(&roster->channels, drop_unheld_channel, NULL);
}

bool roster_bury(struct roster *roster, const struct model *model)
{
    bool some_ended = false;

    for (size_t i = 0; i < roster->members.count; i++) {
        struct member *member = map_at(&roster->members, i);
        const struct process *process = process_find(model, member->pid);

        member->listed =
            process && process->start_ticks == member->start_ticks &&
            (process->row.state != process_state_name('Z') || process->row.thread_count > 1);
        some_ended |= !member->listed;
    }
    if (some_ended)
        settle(roster);
    return some_ended;
}

void roster_merge(struct roster *roster, struct survey *survey, const struct model *model)
{
    roster_bury(roster, model);
    roster->is_watched = survey->is_thorough;
    roster->is_cut = survey->is_cut;
    for (size_t i = 0; i < roster->members.count; i++)
        ((struct member *)map_at(&roster->members, i))->listed = false;
    /* Outsiders come last, so that it is their channels that a limit leaves out. */
    for (enum role role = ROLE_SEED; role > ROLE_NONE; role--) {
        for (size_t i = 0; i < survey->candidates.count; i++) {
            const struct candidate *found = &survey->candidates.items[i];
            const struct process *process =
                found->role == role ? process_find(model, found->pid) : NULL;

            if (!process)
                continue;
            const struct merge merge = {roster, &survey->files, member_of(roster, process)};

            merge.member->listed = true;
            merge.member->role = role;
            merge.member->refusal = found->refusal;
            merge_holdings(&merge, found);
        }
    }
    settle(roster);
}

void roster_free(struct roster *roster)
{
    map_free(&roster->members, free_member);
    map_free(&roster->channels, free_channel);
}
