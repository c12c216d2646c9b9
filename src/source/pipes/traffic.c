#include "source/pipes/traffic.h"

#define SAMPLING_ERROR 0.1 /* of a share */

/* How likely it is that the holder of an end uses it, the likeliest last. */
enum use {
    USE_NONE,
    USE_UNLIKELY, /* it waits for a child, which has probably inherited the end */
    USE_POSSIBLE,
    USE_LIKELY,
};

static double share_of(looks bits, unsigned count)
{
    return count ? (double)__builtin_popcountll(bits << (64 - count)) / count : NAN;
}

double traffic_per_second(const struct roster *roster, const struct recent *total)
{
    const size_t intervals = total->count > 0 ? total->count - 1 : 0;

    return recent_rise(total, intervals) / recent_rise(&roster->times, intervals);
}

static const struct recent *bytes_of(const struct end *end)
{
    return end->writes ? &end->member->written : &end->member->read;
}

bool member_reads(const struct member *member)
{
    return recent_rise(&member->read, READINGS_KEPT) > 0;
}

static bool has_waited_elsewhere(const struct end *end)
{
    const struct member *member = end->member;

    for (size_t i = 0; i < member->ends.count; i++) {
        const struct end *other = member->ends.items[i];

        if (other != end && other->has_waited &&
            (other->writes == end->writes || other->channel == end->channel))
            return true;
    }
    return member->has_only_wchan &&
           member->shares[end->writes ? DOING_BLOCKED : DOING_STARVED] > 0.1;
}

static bool has_seen_user(const struct channel *channel, bool writers)
{
    for (size_t i = 0; i < channel->ends.count; i++)
        if (channel->ends.items[i]->writes == writers && channel->ends.items[i]->has_waited)
            return true;
    return false;
}

static enum use use_of(const struct end *end)
{
    const bool moves_bytes = recent_rise(bytes_of(end), READINGS_KEPT) > 0;

    if (end->has_waited)
        return USE_LIKELY;
    if (end->has_both_sides)
        return moves_bytes && !has_waited_elsewhere(end) &&
                       !has_seen_user(end->channel, end->writes)
                   ? USE_POSSIBLE
                   : USE_NONE;
    if (end->member->role == ROLE_OUTSIDER)
        return USE_UNLIKELY;
    if (moves_bytes && !has_seen_user(end->channel, end->writes))
        return USE_LIKELY;
    return end->member->shares[DOING_CHILD] > 0.5 ? USE_UNLIKELY : USE_POSSIBLE;
}

static void choose_users(struct channel *channel, bool writers)
{
    enum use best = USE_UNLIKELY;

    for (size_t i = 0; i < channel->ends.count; i++)
        if (channel->ends.items[i]->writes == writers && use_of(channel->ends.items[i]) > best)
            best = use_of(channel->ends.items[i]);
    for (size_t i = 0; i < channel->ends.count; i++)
        if (channel->ends.items[i]->writes == writers)
            channel->ends.items[i]->in_use = use_of(channel->ends.items[i]) == best;
}

size_t channel_users(const struct channel *channel, bool writers)
{
    size_t count = 0;

    for (size_t i = 0; i < channel->ends.count; i++)
        count += channel->ends.items[i]->in_use && channel->ends.items[i]->writes == writers;
    return count;
}

double channel_wait_share(const struct channel *channel, bool writers)
{
    double share = 0;

    for (size_t i = 0; i < channel->ends.count; i++)
        if (channel->ends.items[i]->writes == writers)
            share = fmax(share, channel->ends.items[i]->wait_share);
    return share;
}

/*
 * Gives the waits that `wchan` could not place to one end. The two sides of a channel cannot both
 * wait, and of the ends that are left the standard streams are likeliest.
 */
static void place_waits(const struct member *member, bool writes, unsigned count)
{
    struct end *chosen = NULL;

    for (size_t i = 0; i < member->ends.count; i++) {
        struct end *end = member->ends.items[i];
        const bool is_aside = end->fd == 2 || (chosen && chosen->fd == (int)writes);

        if (end->writes == writes && share_of(end->may_wait, count) > 0 &&
            channel_wait_share(end->channel, !writes) < 0.3 && (!chosen || !is_aside))
            chosen = end;
    }
    if (chosen) {
        chosen->wait_share = share_of(chosen->may_wait | chosen->waits, count);
        chosen->has_waited = true;
    }
}

/* One side of a channel: the bytes that its users moved in all, and the signs that they used it. */
struct side {
    double per_second, latest;
    bool ran, ran_lately, waited, is_standard, is_outside;
};

static struct side side_of(const struct roster *roster, const struct channel *channel, bool writers)
{
    struct side side = {0};

    for (size_t i = 0; i < channel->ends.count; i++) {
        const struct end *end = channel->ends.items[i];

        if (!end->in_use || end->writes != writers)
            continue;
        side.per_second += fmax(traffic_per_second(roster, bytes_of(end)), 0);
        side.latest += fmax(recent_rise(bytes_of(end), 1), 0);
        side.ran |= recent_rise(&end->member->ran, READINGS_KEPT) > 0;
        side.ran_lately |= recent_rise(&end->member->ran, 1) > 0;
        side.waited |= end->wait_share > 0 && end->member->threads.count == 1;
        side.is_standard |= end->fd == (int)writers;
        side.is_outside |= end->member->role == ROLE_OUTSIDER;
    }
    return side;
}

/* splice, send and recv are not counted, so one side may have to speak for both. */
static void estimate_bytes(const struct roster *roster, struct channel *channel)
{
    const struct side writers = side_of(roster, channel, true),
                      readers = side_of(roster, channel, false);
    const bool is_outside = writers.is_outside || readers.is_outside;
    const bool is_seen = (writers.waited && readers.ran) || (readers.waited && writers.ran);
    const bool is_plain = writers.is_standard && readers.is_standard && !is_outside;
    const struct side *counted = readers.per_second > 0 ? &readers : &writers;
    const bool is_live = (is_seen || is_plain) && writers.ran && readers.ran;

    channel->bytes_per_second = roster->times.count > 1 ? 0 : NAN;
    channel->moved = 0;
    if (writers.per_second > 0 && readers.per_second > 0 && (is_seen || !is_outside)) {
        channel->bytes_per_second = fmin(writers.per_second, readers.per_second);
        channel->moved = readers.latest * channel->bytes_per_second / readers.per_second;
    } else if (counted->per_second > 0 &&
               (is_live || (counted->waited && channel_users(channel, counted == &readers) == 0))) {
        channel->bytes_per_second = counted->per_second;
        channel->moved = counted->latest;
    } else if (is_live && is_seen) {
        channel->bytes_per_second = NAN;
        channel->moved = writers.ran_lately && readers.ran_lately;
    }
}

static void measure_bytes(const struct roster *roster, struct channel *channel)
{
    if (channel_is_tcp(channel)) {
        channel->bytes_per_second = traffic_per_second(roster, &channel->delivered);
        channel->moved = fmax(recent_rise(&channel->delivered, 1), 0);
    } else {
        estimate_bytes(roster, channel);
    }
    channel->has_carried |= channel->moved > 0;
}

/*
 * A wait that ends while `syscall` is being read shows as running, so a process whose waits are
 * brief seems to compute for longer than its clock allows. Returns by how much its waits are to be
 * scaled.
 */
static double correct_for_brief_waits(const struct roster *roster, struct member *member)
{
    const double runnable =
        traffic_per_second(roster, &member->ran) / SECOND + recent_mean(&member->core_waits);
    double *computing = &member->shares[DOING_COMPUTE];

    if (!(*computing > runnable + SAMPLING_ERROR && *computing < 1))
        return 1;

    const double scale = (1 - runnable) / (1 - *computing);
    for (enum doing doing = 0; doing < DOING_COUNT; doing++)
        member->shares[doing] *= scale;
    *computing = runnable;
    return scale;
}

static void measure_shares(const struct roster *roster, struct member *member, unsigned count)
{
    for (enum doing doing = 0; doing < DOING_COUNT; doing++)
        member->shares[doing] = share_of(member->doing[doing], count);

    const double scale = correct_for_brief_waits(roster, member);
    for (size_t i = 0; i < member->ends.count; i++)
        member->ends.items[i]->wait_share =
            fmin(fmax(share_of(member->ends.items[i]->waits, count), 0) * scale, 1);
}

static unsigned looks_at(const struct member *member, unsigned most)
{
    return member->look_count < most ? member->look_count : most;
}

void traffic_judge(struct roster *roster, unsigned look_count)
{
    for (size_t i = 0; i < roster->members.count; i++)
        measure_shares(roster, map_at(&roster->members, i),
                       looks_at(map_at(&roster->members, i), look_count));
    /* Readers first: they seldom have more than one input to choose from. */
    for (int writes = 0; writes <= 1; writes++)
        for (size_t i = 0; i < roster->members.count; i++)
            place_waits(map_at(&roster->members, i), writes,
                        looks_at(map_at(&roster->members, i), look_count));
    for (size_t i = 0; i < roster->channels.count; i++) {
        struct channel *channel = map_at(&roster->channels, i);

        choose_users(channel, true);
        choose_users(channel, false);
        measure_bytes(roster, channel);
    }
}
