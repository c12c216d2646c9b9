#include "source/pipes/publish.h"

#include "base/text.h"
#include "model/system/inspection.h"
#include "source/pipes/levels.h"
#include "source/pipes/relevance.h"
#include "source/pipes/traffic.h"

#define PACE_MEMORY (10 * SECOND)
#define LEAST_REST 0.15
#define MOSTLY_WAITING 0.8
#define LASTING_SECONDS 2.0
#define NOTABLE_CORE_WAIT 0.25

enum {
    LISTED = 1,
    FEWEST_LOOKS = 8,
    SMALLEST_BUFFER = 4096, /* bytes */
    FEWEST_READS_A_SECOND = 5,
};

static const struct {
    const char *text, *advice;
    bool is_unsure; /* it may really be waiting for input or for room */
} occupations[DOING_COUNT] = {
    [DOING_STOPPED] = {"is stopped", "resume it with kill -CONT, or from its debugger"},
    [DOING_COMPUTE] = {"computes",
                       "give it less to do, a faster setting or more cores; profile it with perf"},
    [DOING_DISK] = {"waits for a disk", "use a faster disk, write less, or sync less often"},
    [DOING_SLEEP] = {"sleeps", "look for a delay or a limit on its rate"},
    [DOING_DEVICE] = {"waits for a device",
                      "the device sets the pace: send it less, or use a faster one"},
    [DOING_PEER] = {"waits for a lock", "take a stack trace of it, to see which lock", true},
    [DOING_POLL] = {"sleeps in poll", "look for a limit on its rate, or for what else it polls",
                    true},
    [DOING_CHILD] = {"waits for its children", "it starts a command for each item: speed that up"},
    [DOING_LOCK] = {"waits for a lock or a timer",
                    "take a stack trace of it, to see what it waits for", true},
};

struct scene {
    struct roster *roster;
    struct pipeline *pipeline;
    const struct model *model;
};

static bool has_other_holder(const struct end *end, enum role least)
{
    for (size_t i = 0; i < end->channel->ends.count; i++) {
        const struct end *other = end->channel->ends.items[i];

        if (other->member != end->member && other->writes != end->writes &&
            other->member->role >= least)
            return true;
    }
    return false;
}

bool member_is_shown(const struct roster *roster, const struct member *member)
{
    for (size_t i = 0;
         !roster->is_watched && member->role != ROLE_OUTSIDER && i < member->ends.count; i++)
        if (member->ends.items[i]->fd != 2 && has_other_holder(member->ends.items[i], ROLE_JOINED))
            return true;
    return roster->is_watched;
}

/* A socket shows the way in which it is used, and a parent's or a log's pipe only if it is. */
static bool is_worth_showing(const struct roster *roster, const struct channel *channel)
{
    bool is_inside = false, is_awaited = false, joins_two = false, is_plain = false;

    for (size_t i = 0; i < channel->ends.count; i++) {
        const struct end *end = channel->ends.items[i];

        if (!end->in_use || end->member->role == ROLE_OUTSIDER ||
            !member_is_shown(roster, end->member))
            continue;
        is_inside = true;
        is_awaited |=
            end->has_waited && end->member->shares[DOING_STARVED] > 0 && !end->has_both_sides;
        joins_two |= has_other_holder(end, roster->is_watched ? ROLE_OUTSIDER : ROLE_JOINED);
        is_plain |= end->fd <= 1 && channel_is_pipe(channel) && has_other_holder(end, ROLE_JOINED);
    }
    if (!is_inside || (!joins_two && !roster->is_watched))
        return false;
    if (!joins_two && !channel_is_tcp(channel) && channel->ends.items[0]->has_both_sides)
        return false;
    return channel->has_carried || channel_is_backed_up(channel) || is_awaited || is_plain;
}

static bool has_namesake(const struct roster *roster, const struct member *member)
{
    for (size_t i = 0; i < roster->members.count; i++) {
        const struct member *other = map_at(&roster->members, i);

        if (other != member && text_equal(other->program, member->program))
            return true;
    }
    return false;
}

/* A name stays for as long as the program does, so that the node keeps its history. */
static void name_members(const struct scene *scene)
{
    const struct map *members = &scene->roster->members;

    for (size_t i = 0; i < members->count; i++) {
        struct member *member = map_at(members, i);
        const struct process *process = process_find(scene->model, member->pid);

        if (process && !text_equal(process->row.name, member->program)) {
            text_replace(&member->program, process->row.name);
            text_replace(&member->name, NULL);
        }
    }
    for (size_t i = 0; i < members->count; i++) {
        struct member *member = map_at(members, i);

        if (!member->name)
            member->name =
                !member->program || has_namesake(scene->roster, member)
                    ? xformat("%s[%d]", member->program ? member->program : "", member->pid)
                    : xstrdup(member->program);
    }
}

static struct node *node_of(const struct scene *scene, const struct member *member)
{
    struct node *node = pipeline_node(scene->pipeline, member->name);

    if (node->pid != member->pid)
        node_clear(node);
    node->pid = member->pid;
    node->is_process = true;
    node->is_outsider = member->role == ROLE_OUTSIDER;
    node->unwatched = !scene->roster->is_watched || member->role != ROLE_SEED;
    node->listed = LISTED;
    return node;
}

/* The sender's own socket says whether it is the reader or the way there that is slow. */
static const char *remote_occupation(const struct scene *scene, const struct channel *channel,
                                     const char *address)
{
    const struct process *sender = process_find(scene->model, channel->ends.items[0]->member->pid);
    const struct tcp_trouble *troubles =
        sender && sender->inspection ? sender->inspection->around.tcp : NULL;

    if (troubles && text_equal(troubles[TCP_SLOW_PEER].peer, address))
        return "is a slow reader on another host, whose TCP window is closed";
    if (troubles && text_equal(troubles[TCP_RETRANSMITS].peer, address))
        return "is on another host, and TCP has to retransmit what is lost on the way";
    return "is on another host, or the network to it is slow";
}

/* The far end of a channel that no member holds. */
static struct port stranger_at(const struct scene *scene, const struct channel *channel,
                               bool writes)
{
    const bool is_tcp = channel_is_tcp(channel);
    const bool is_remote = is_tcp && !(writes ? channel->sender_inode : channel->receiver_inode);
    char address[SOCKET_ADDRESS_SIZE];
    char *name =
        is_tcp
            ? xstrdup(tcp_address_format(address, writes ? &channel->sender : &channel->receiver))
            : xformat("%s of %s", writes ? "writer" : "reader", channel->name);
    struct node *node = pipeline_node(scene->pipeline, name);

    /* A peer that is sent something may be answering it, and so is not merely a source. */
    node->sets_pace = writes && (!node->listed || node->sets_pace);
    node->listed = LISTED;
    node->is_outsider = node->unwatched = true;
    text_replace(&node->occupation.text, is_remote ? remote_occupation(scene, channel, name)
                                                   : "is a process that pipetop may not look at");
    node->occupation.advice =
        is_remote ? "run pipetop there, or check the link" : "run pipetop as root";
    free(name);
    return (struct port){node, NAN, .is_behind = !writes && channel_is_backed_up(channel)};
}

/* Of several that share a queue, only those are behind that take far less than the quickest. */
static bool lags_in_pool(const struct scene *scene, const struct end *reader)
{
    double least = INFINITY, most = 0;

    for (size_t i = 0; i < reader->channel->ends.count; i++) {
        const struct end *end = reader->channel->ends.items[i];

        if (end->in_use && !end->writes) {
            least = fmin(least, traffic_per_second(scene->roster, &end->member->read));
            most = fmax(most, traffic_per_second(scene->roster, &end->member->read));
        }
    }
    return !(least < most / 2) ||
           traffic_per_second(scene->roster, &reader->member->read) < most / 2;
}

static bool is_fed(const struct member *member)
{
    for (size_t i = 0; i < member->ends.count; i++) {
        const struct end *end = member->ends.items[i];

        if (!end->writes && end->in_use &&
            (end->channel->bytes_per_second > 0 || end->channel->moved > 0 ||
             (end->fd == 0 && has_other_holder(end, ROLE_JOINED))))
            return true;
    }
    return false;
}

/* Time in poll goes to whatever the channels show that the process can be waiting for. */
static struct shares shares_of(const struct member *member)
{
    const double *doing = member->shares, unsure = member_unsure_share(member);
    const bool has_input = member_is_backed_up(member, false);
    struct shares shares = {.blocked = doing[DOING_BLOCKED],
                            .starved = doing[DOING_STARVED],
                            .working = doing[DOING_COMPUTE] + doing[DOING_DISK]};

    if (member->look_count < FEWEST_LOOKS || doing[DOING_UNKNOWN] > 0.5)
        return SHARES_UNKNOWN;
    if (member_is_backed_up(member, true) && (has_input || doing[DOING_PEER] > 0))
        shares.blocked += unsure;
    else if (!has_input && is_fed(member))
        shares.starved += unsure;
    shares.busy = fmax(1 - shares.blocked - shares.starved, 0);
    return shares;
}

static struct port port_of(const struct scene *scene, const struct end *end)
{
    const struct member *member = end->member;
    const struct shares shares = shares_of(member);
    const bool is_backed_up = channel_is_backed_up(end->channel);
    const bool is_awaited =
        end->wait_share >= 0.5 || (member->shares[DOING_STARVED] < 0.5 && end->channel->moved > 0);

    return (struct port){
        .node = node_of(scene, member),
        .backlog = NAN,
        .progress = (uint64_t)fmax(member->ran.values[0], 0),
        .waits = end->writes ? is_backed_up && shares.blocked > 0.1
                             : !is_backed_up && shares.starved >= 0.5 && is_awaited &&
                                   member->role != ROLE_OUTSIDER,
        .is_behind = !end->writes && is_backed_up && lags_in_pool(scene, end),
    };
}

static void publish_channel(const struct scene *scene, const struct channel *channel)
{
    char *name = xformat("%s%s", channel->name, channel->is_guess ? " (a guess)" : "");
    struct link *link = pipeline_link(scene->pipeline, name);

    link->listed = LISTED;
    link->unit = UNIT_BYTES;
    text_replace(&link->type, channel->type);
    link->level = channel->level;
    link->fill = channel->queued.count > 0 ? channel->queued.values[0] : NAN;
    link->bytes_per_second = channel->bytes_per_second;
    link->progress += channel->moved;
    if (channel->moved > 0)
        link->arrived = scene->model->now;
    link->writers.count = link->readers.count = 0;
    for (size_t i = 0; i < channel->ends.count; i++) {
        struct end *end = channel->ends.items[i];

        if (end->in_use && member_is_shown(scene->roster, end->member))
            *array_push(end->writes ? &link->writers : &link->readers) = port_of(scene, end);
        if (end->in_use && end->writes && channel->moved > 0)
            end->member->sent_at = scene->model->now;
    }
    /* A pipe whose writer has gone is at its end, and nobody waits at it. */
    if (link->writers.count == 0 &&
        (!channel_is_pipe(channel) || channel_wait_share(channel, false) > 0))
        *array_push(&link->writers) = stranger_at(scene, channel, true);
    if (link->readers.count == 0)
        *array_push(&link->readers) = stranger_at(scene, channel, false);
    free(name);
}

/* The youngest, if the parent has done nothing but wait for it for a while; or NULL. */
static const struct member *awaited_child(const struct scene *scene, const struct member *parent)
{
    const struct model *model = scene->model;
    const struct process_row *youngest = NULL;

    for (size_t i = 0; i < model->processes.count; i++) {
        const struct process_row *row =
            &((const struct process *)map_at(&model->processes, i))->row;

        if (row->parent_pid == parent->pid &&
            (!youngest || row->start_seconds >= youngest->start_seconds))
            youngest = row;
    }
    if (!youngest ||
        to_seconds(model->now + model->boot_offset) - youngest->start_seconds < LASTING_SECONDS)
        return NULL;
    return map_get(&scene->roster->members, &youngest->pid, sizeof youngest->pid);
}

/*
 * A stage such as xargs leaves its input alone while it waits for a child, which is then the one
 * that holds the others up. Brief children stay a part of their parent's work.
 */
static void publish_wait(const struct scene *scene, const struct member *parent)
{
    const bool only_waits = parent->role != ROLE_OUTSIDER &&
                            parent->shares[DOING_CHILD] >= MOSTLY_WAITING &&
                            recent_rise(&parent->ran, 2) == 0 && member_is_backed_up(parent, false);
    const struct member *child = only_waits ? awaited_child(scene, parent) : NULL;

    if (!child || !member_is_shown(scene->roster, parent))
        return;
    char *name = xformat("wait:[%d]", parent->pid);
    struct link *link = pipeline_link(scene->pipeline, name);

    link->listed = LISTED;
    link->unit = UNIT_BYTES;
    link->is_wait = true;
    link->level = LEVEL_FULL;
    text_replace(&link->type, "wait");
    link->writers.count = link->readers.count = 0;
    *array_push(&link->writers) = (struct port){node_of(scene, parent), NAN, .waits = true};
    *array_push(&link->readers) = (struct port){
        node_of(scene, child), NAN, (uint64_t)fmax(child->ran.values[0], 0), .is_behind = true};
    free(name);
}

static void describe_occupation(const struct member *member, struct node *node)
{
    const bool is_unsure_own = node->shares.blocked + node->shares.starved <=
                               member->shares[DOING_BLOCKED] + member->shares[DOING_STARVED];
    enum doing most = DOING_BLOCKED;
    char *text = NULL;

    for (enum doing doing = 0; doing < DOING_COUNT; doing++)
        if (occupations[doing].text && (is_unsure_own || !occupations[doing].is_unsure) &&
            member->shares[doing] > (most == DOING_BLOCKED ? 0 : member->shares[most]))
            most = doing;
    if (member->awaited && member->awaiting == most && (most == DOING_DISK || most == DOING_DEVICE))
        text = xformat("waits for %s", member->awaited);
    if (most == DOING_BLOCKED && member->shares[DOING_STARVED] >= MOSTLY_WAITING &&
        member_is_backed_up(member, false)) {
        most = DOING_STARVED;
        text = xstrdup("waits for another of its inputs");
    }
    if (most == DOING_COMPUTE && recent_mean(&member->core_waits) >= NOTABLE_CORE_WAIT)
        text = xstrdup("computes or waits for a core");
    text_replace(&node->occupation.text, isnan(node->shares.busy) ? NULL
                                         : text                   ? text
                                                                  : occupations[most].text);
    node->occupation.is_unsure = occupations[most].is_unsure;
    node->occupation.share = member->shares[most];
    node->occupation.advice = occupations[most].advice;
    free(text);
}

static double bytes_of(const struct scene *scene, const struct member *member)
{
    const double written = traffic_per_second(scene->roster, &member->written);
    double most = written > 0 ? written : traffic_per_second(scene->roster, &member->read);

    for (size_t i = 0; !(written > 0) && i < member->ends.count; i++)
        if (member->ends.items[i]->in_use)
            most = fmax(most, member->ends.items[i]->channel->bytes_per_second);
    return most;
}

/* Its pipe's fill is unknown, so it may be slightly behind, or may read on a timer. */
static bool may_lag_unseen(const struct member *member)
{
    const struct slot *input = member_slot(member, 0);

    return member->look_count >= 4 * FEWEST_LOOKS && member_never_waits(member) && input &&
           input->input && input->input->in_use && input->input->channel->level == LEVEL_UNKNOWN &&
           input->input->channel->bytes_per_second > 0;
}

/* The C library buffers what goes to a pipe, which keeps a trickle of items back for seconds. */
static bool holds_output_back(const struct roster *roster, const struct member *member)
{
    const struct slot *output = member_slot(member, 1);
    const double reads = traffic_per_second(roster, &member->read_calls);

    return output && output->output && member->write_bytes >= SMALLEST_BUFFER &&
           reads >= FEWEST_READS_A_SECOND &&
           traffic_per_second(roster, &member->read) < member->write_bytes &&
           traffic_per_second(roster, &member->write_calls) <= 1;
}

static struct blindness blindness_of(const struct roster *roster, const struct member *member)
{
    const char *const as_root = "run pipetop as root";

    if (member->refusal)
        return (struct blindness){"no permission to see its descriptors or what it waits for",
                                  as_root};
    if (member->look_count >= FEWEST_LOOKS && member->shares[DOING_UNKNOWN] > 0.5)
        return (struct blindness){"neither its syscall nor its wchan says what it waits for",
                                  as_root};
    if (may_lag_unseen(member))
        return (struct blindness){"it never has to wait for its input, so it may be falling behind",
                                  "watch for longer: a backlog shows once the pipe is full"};
    if (holds_output_back(roster, member))
        return (struct blindness){
            "it gathers small items into blocks, and so holds each back for a second or more",
            "unless that is meant, flush after each item (stdbuf -oL)"};
    return (struct blindness){0};
}

static void publish_member(const struct scene *scene, const struct member *member)
{
    struct node *node = node_of(scene, member);

    node->shares = shares_of(member);
    node->bytes_per_second = bytes_of(scene, member);
    node->blindness = blindness_of(scene->roster, member);
    node->sets_pace = scene->model->now - member->sent_at < PACE_MEMORY && !is_fed(member) &&
                      !member_is_backed_up(member, false) && !member_is_backed_up(member, true) &&
                      node->shares.busy - node->shares.working >= LEAST_REST;
    describe_occupation(member, node);
}

void roster_publish(struct roster *roster, struct pipeline *pipeline, const struct model *model)
{
    const struct scene scene = {roster, pipeline, model};

    name_members(&scene);
    pipeline_unlist(pipeline, LISTED);
    for (size_t i = 0; i < roster->channels.count; i++)
        if (is_worth_showing(roster, map_at(&roster->channels, i)))
            publish_channel(&scene, map_at(&roster->channels, i));
    for (size_t i = 0; i < roster->members.count; i++)
        publish_wait(&scene, map_at(&roster->members, i));
    for (size_t i = 0; i < roster->members.count; i++) {
        const struct member *member = map_at(&roster->members, i);
        const struct node *node = map_get_text(&pipeline->nodes, member->name);

        if ((node && node->listed) || (roster->is_watched && member->role == ROLE_SEED))
            publish_member(&scene, member);
    }
    pipeline_prune(pipeline);
    relevance_spread(pipeline);
    pipeline_mark_read(pipeline, model->now);
}
