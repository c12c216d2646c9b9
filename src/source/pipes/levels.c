#include "source/pipes/levels.h"

#include "source/pipes/traffic.h"

/* Shares of the looks. */
#define MOSTLY 0.6
#define AT_TIMES 0.15
#define HARDLY_EVER 0.08
#define SATURATED 0.85

#define OUTPACES 1.2 /* times the bytes */
#define BITE_GROWTH 1.5

enum {
    LARGE_QUEUE = 32768, /* bytes; less may be a remainder that nobody wants */
    LEAST_GROWTH = 256,
    FEWEST_READINGS = 4,
    INFERENCE_DEPTH = 8,
};

double member_unsure_share(const struct member *member)
{
    return member->shares[DOING_POLL] + member->shares[DOING_PEER] + member->shares[DOING_LOCK];
}

bool member_is_backed_up(const struct member *member, bool at_output)
{
    for (size_t i = 0; i < member->ends.count; i++) {
        const struct end *end = member->ends.items[i];

        if (end->in_use && end->writes == at_output && channel_is_backed_up(end->channel))
            return true;
    }
    return false;
}

/* The greatest share that a user on one side spends so. */
static double most_doing(const struct channel *channel, bool writers, enum doing doing)
{
    double share = 0;

    for (size_t i = 0; i < channel->ends.count; i++)
        if (channel->ends.items[i]->in_use && channel->ends.items[i]->writes == writers)
            share = fmax(share, channel->ends.items[i]->member->shares[doing]);
    return share;
}

/* An item larger than a pipe blocks its writer even when all is well, but then the writer rests. */
static enum level level_by_waits(const struct channel *channel)
{
    const double full = channel_wait_share(channel, true),
                 empty = channel_wait_share(channel, false);

    if ((full >= AT_TIMES && empty <= HARDLY_EVER) ||
        (full >= MOSTLY && most_doing(channel, true, DOING_SLEEP) <= HARDLY_EVER))
        return LEVEL_FULL;
    if (empty >= 0.5)
        return channel->bytes_per_second == 0 || full < AT_TIMES ? LEVEL_EMPTY : LEVEL_FLOWING;
    return full > 0 || empty > 0 ? LEVEL_FLOWING : LEVEL_UNKNOWN;
}

/* It need not have been so for all the readings, or the sender would be blamed in the meantime. */
static bool is_stopped_up(const struct channel *channel)
{
    for (size_t i = 0; i < FEWEST_READINGS; i++)
        if (i == channel->queued.count || !(channel->backed_up.values[i] > 0) ||
            channel->queued.values[i] < channel->queued.values[FEWEST_READINGS - 1])
            return false;
    return !(recent_rise(&channel->delivered, FEWEST_READINGS - 1) > 0);
}

/* A queue that is drained now and then falls to a small part of its height. */
static enum level level_by_queue(const struct channel *channel)
{
    const struct recent *queued = &channel->queued;
    double least = INFINITY, most = 0;
    size_t rises = 0, backed_up = 0;

    if (queued->count == 0 || isnan(queued->values[0]))
        return LEVEL_UNKNOWN;
    for (size_t i = 0; i < queued->count; i++) {
        least = fmin(least, queued->values[i]);
        most = fmax(most, queued->values[i]);
        rises += i > 0 && queued->values[i - 1] > queued->values[i];
        backed_up += channel->backed_up.values[i] > 0;
    }
    const bool lasts = queued->count >= FEWEST_READINGS && least > 0;
    const bool grows = 2 * rises >= queued->count && least == queued->values[queued->count - 1] &&
                       queued->values[0] >= least + LEAST_GROWTH;

    if ((lasts && backed_up == queued->count) || is_stopped_up(channel))
        return LEVEL_FULL;
    if (lasts && (grows || (least >= LARGE_QUEUE && least >= most / 4)))
        return LEVEL_FILLING;
    return most == 0 ? LEVEL_EMPTY : LEVEL_FLOWING;
}

static void judge_directly(struct channel *channel)
{
    const enum level by_queue = level_by_queue(channel);

    channel->is_guess = false;
    channel->level = level_by_waits(channel);
    if (channel->level != LEVEL_FULL && by_queue != LEVEL_UNKNOWN)
        channel->level = by_queue;
}

bool member_never_waits(const struct member *member)
{
    return member_reads(member) && member->role != ROLE_OUTSIDER &&
           member->shares[DOING_STARVED] + member->shares[DOING_BLOCKED] +
                   member_unsure_share(member) + member->shares[DOING_UNKNOWN] <=
               1 - SATURATED &&
           member->shares[DOING_STARVED] <= HARDLY_EVER / 2;
}

static double bytes_to_each_output(const struct roster *roster, const struct member *member)
{
    double outputs = 0;

    for (size_t i = 0; i < member->ends.count; i++) {
        const struct end *end = member->ends.items[i];

        outputs += end->writes && end->in_use && !end->has_both_sides && end->fd != 2 &&
                   end->channel->bytes_per_second > 0;
    }
    return traffic_per_second(roster, &member->written) / fmax(outputs, 1);
}

static struct bite bite_of(const struct roster *roster, const struct member *member)
{
    return (struct bite){recent_rise(&member->read, READINGS_KEPT) /
                             recent_rise(&member->read_calls, READINGS_KEPT),
                         traffic_per_second(roster, &member->read_calls)};
}

static void follow_bites(const struct roster *roster, struct member *member)
{
    if (member->shares[DOING_STARVED] > HARDLY_EVER / 2)
        member->first_bite = (struct bite){0};
    else if (!(member->first_bite.bytes > 0) && member->read.count >= FEWEST_READINGS)
        member->first_bite = bite_of(roster, member);
}

/* A buffered reader takes all that has come, so its backlog shows in larger and rarer reads. */
static bool hoards_input(const struct roster *roster, const struct member *member)
{
    const struct bite first = member->first_bite, now = bite_of(roster, member);

    return first.bytes > 0 && now.bytes >= BITE_GROWTH * first.bytes &&
           BITE_GROWTH * now.per_second <= first.per_second;
}

/* A queue with a limit of its own holds its writer at a semaphore, long before the pipe is full. */
static bool presses_on(const struct roster *roster, const struct end *writer,
                       const struct end *reader)
{
    const double *shares = writer->member->shares, *own = reader->member->shares;

    if (!writer->writes || !writer->in_use || writer->member == reader->member)
        return false;
    if (shares[DOING_PEER] >= 2 * AT_TIMES && shares[DOING_STARVED] <= HARDLY_EVER)
        return true;
    if (hoards_input(roster, reader->member))
        return true;
    if (writer->member->role != ROLE_OUTSIDER &&
        bytes_to_each_output(roster, writer->member) >
            OUTPACES * traffic_per_second(roster, &reader->member->read))
        return true;
    return own[DOING_COMPUTE] + own[DOING_DISK] >= SATURATED && writer->fd == 1 &&
           reader->fd == 0 && member_unsure_share(writer->member) >= 0.5;
}

/* Among processes that all hold both sides, leaves in use only the reader and who presses on it. */
static bool narrow_to(const struct roster *roster, const struct end *reader)
{
    struct channel *channel = reader->channel;
    bool is_pressed = false;

    for (size_t i = 0; i < channel->ends.count; i++)
        is_pressed |= presses_on(roster, channel->ends.items[i], reader);
    for (size_t i = 0; is_pressed && i < channel->ends.count; i++) {
        struct end *end = channel->ends.items[i];

        if (end->has_both_sides)
            end->in_use = end->writes ? presses_on(roster, end, reader)
                                      : end->in_use && member_never_waits(end->member);
    }
    return is_pressed;
}

/* Where neither side is ever seen waiting, a reader that always finds input is behind. */
static void infer_backlog(const struct roster *roster, const struct member *member)
{
    struct channel *found = NULL;

    if (!member_never_waits(member) || member_is_backed_up(member, false) ||
        member->read.count < FEWEST_READINGS)
        return;
    /* A pipe that all hold open is a queue; one with a side closed may be only a sign of life. */
    for (int shared = 1; shared >= 0 && !found; shared--) {
        for (size_t i = 0; i < member->ends.count; i++) {
            const struct end *end = member->ends.items[i];

            if (end->writes || !end->in_use || end->has_both_sides != shared ||
                end->channel->level != LEVEL_UNKNOWN ||
                (!shared && end->fd != 0 && member->ends.count > 3))
                continue;
            if (found)
                found->is_guess = true;
            else if (narrow_to(roster, end))
                found = end->channel;
        }
    }
    if (found)
        found->level = LEVEL_FILLING;
}

/* One that polls, with input waiting, is held up if the reader of its output never rests. */
static bool infer_held_output(const struct member *member)
{
    bool changed = false;

    if (member_unsure_share(member) < 0.5 || !member_is_backed_up(member, false))
        return false;
    for (size_t i = 0; i < member->ends.count; i++) {
        const struct end *end = member->ends.items[i];
        struct channel *channel = end->channel;

        if (end->writes && end->in_use && !end->has_both_sides && end->fd != 2 &&
            channel->level == LEVEL_UNKNOWN && channel_users(channel, false) > 0 &&
            most_doing(channel, false, DOING_POLL) + most_doing(channel, false, DOING_LOCK) +
                    most_doing(channel, false, DOING_UNKNOWN) <
                0.5 &&
            (end->fd == 1 || channel->has_carried)) {
            channel->level = LEVEL_FULL;
            changed = true;
        }
    }
    return changed;
}

void levels_judge(struct roster *roster)
{
    bool changed = true;

    for (size_t i = 0; i < roster->channels.count; i++)
        judge_directly(map_at(&roster->channels, i));
    for (size_t i = 0; i < roster->members.count; i++) {
        follow_bites(roster, map_at(&roster->members, i));
        infer_backlog(roster, map_at(&roster->members, i));
    }
    for (int depth = 0; changed && depth < INFERENCE_DEPTH; depth++) {
        changed = false;
        for (size_t i = 0; i < roster->members.count; i++)
            changed |= infer_held_output(map_at(&roster->members, i));
    }
}
