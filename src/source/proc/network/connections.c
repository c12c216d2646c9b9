#include "source/proc/network/connections.h"

#include "base/jitter.h"

#define MEMORY_SECONDS 3.0
#define LOOK_PERIOD (23 * MILLISECOND)
#define LOOKED_AT_FOR (3 * SECOND)
#define REST_AFTER_LOOKS (20 * SECOND)
/* Small writes that wait for an acknowledgement keep the connection busy for this share at least.
 */
#define SUSPECT_BUSY_SHARE 0.04

enum {
    FEWEST_LOOKS = 30,
    FEWEST_RESENT = 3,
    CONNECTIONS_A_LOOK = 16,
    UNANSWERED_FROM = 3, /* timeouts in a row */
};

/* The share at which each fault is worth the rules' attention, in percent. */
static const double notable_percent[TCP_FAULT_COUNT] = {
    [TCP_RETRANSMITS] = 0.5, [TCP_SLOW_PEER] = 25, [TCP_NAGLE] = 4};

void connections_adopt(const struct process *process, const socket_state_list *found)
{
    connection_list *known = &task_notes(process)->connections, next = {0};

    for (size_t i = 0; i < found->count; i++) {
        struct connection *connection = array_push(&next);

        *connection = (struct connection){found->items[i], .looks_until = LONG_AGO};
        for (size_t j = 0; j < known->count; j++)
            if (known->items[j].state.inode == found->items[i].inode)
                *connection = known->items[j];
    }
    array_free(known);
    *known = next;
}

static bool ask(struct connections *connections, const struct connection *connection,
                struct socket_state *state)
{
    return socket_diag_tcp(&connections->diag, connection->state.local, connection->state.remote,
                           state) &&
           state->inode == connection->state.inode;
}

/* A segment that the peer reports as a duplicate was not lost: its acknowledgement was slow. */
static void add_interval(struct connection *connection, const struct tcp_sending *after,
                         double seconds)
{
    const struct tcp_sending *before = &connection->state.sending;
    const double kept = exp(-seconds / MEMORY_SECONDS);

    connection->seconds = connection->seconds * kept + seconds;
    connection->segments = connection->segments * kept + (after->segments - before->segments);
    connection->resent = fmax(0, connection->resent * kept + (after->resent - before->resent) -
                                     (after->duplicates - before->duplicates));
    connection->closed_seconds =
        connection->closed_seconds * kept + (double)(after->closed_us - before->closed_us) / 1e6;
    connection->looks *= kept;
    connection->held_looks *= kept;
}

static bool may_be_held(const struct connection *connection, const struct socket_state *after,
                        double seconds)
{
    const struct tcp_sending *before = &connection->state.sending;
    const double segments = after->sending.segments - before->segments;

    return after->sending.holds_small_write ||
           ((double)(after->sending.busy_us - before->busy_us) / 1e6 >=
                SUSPECT_BUSY_SHARE * seconds &&
            (double)(after->total_sent - connection->state.total_sent) <
                segments * after->sending.segment_bytes * 0.9);
}

static void measure(struct connections *connections, struct proc_context *context,
                    struct connection *connection)
{
    const nanos now = context->model->now;
    struct socket_state state;

    if (!ask(connections, connection, &state)) {
        *connection = (struct connection){connection->state, .looks_until = LONG_AGO};
        connection->state.sending.timeouts = 0;
        return;
    }
    if (connection->read_at && proc_is_baseline(context, connection->read_at)) {
        const double seconds = to_seconds(now - connection->read_at);

        add_interval(connection, &state.sending, seconds);
        if (connection->held_looks >= 1 || (now - connection->looks_until >= REST_AFTER_LOOKS &&
                                            may_be_held(connection, &state, seconds)))
            connection->looks_until = now + LOOKED_AT_FOR;
    }
    connection->state = state;
    connection->read_at = now;
}

/* A receiver with no room drops what was already on its way, so that is not the network's loss. */
static double percent_of(const struct connection *connection, enum tcp_fault fault)
{
    const double closed = 100 * connection->closed_seconds / fmax(connection->seconds, 1);

    if (fault == TCP_SLOW_PEER)
        return fmin(closed, 100);
    if (closed >= notable_percent[TCP_SLOW_PEER])
        return 0;
    if (fault == TCP_NAGLE)
        return 100 * connection->held_looks / fmax(connection->looks, FEWEST_LOOKS);
    if (connection->state.sending.timeouts >= UNANSWERED_FROM)
        return 100;
    return connection->resent >= FEWEST_RESENT
               ? 100 * connection->resent / fmax(connection->segments, connection->resent)
               : 0;
}

static void find_worst(const struct proc_context *context, const connection_list *list,
                       enum tcp_fault fault, struct tcp_trouble *trouble)
{
    const nanos since = trouble->since ? trouble->since : context->measured_at;

    *trouble = (struct tcp_trouble){0};
    for (size_t i = 0; i < list->count; i++) {
        const struct connection *connection = &list->items[i];
        const struct tcp_sending *sending = &connection->state.sending;
        const double percent = percent_of(connection, fault);

        if (percent < notable_percent[fault] || percent <= trouble->percent)
            continue;
        *trouble =
            (struct tcp_trouble){since, percent, connection->resent / connection->seconds,
                                 sending->timeouts >= UNANSWERED_FROM ? sending->timeouts : 0};
        tcp_address_format(trouble->peer, &connection->state.remote);
    }
}

/* Nothing is sent for a process that has not run, unless it was waiting to be. */
static bool is_active(const struct process *process, const struct connection *connection)
{
    return ((const struct task *)process)->ran || !connection->read_at ||
           connection->state.sending.is_pending || connection->closed_seconds >= 0.01 ||
           connection->resent >= 1 || connection->held_looks >= 1;
}

void connections_review(struct connections *connections, struct proc_context *context)
{
    const struct model *model = context->model;
    bool wants_looks = false, has_any = false;

    for (size_t i = 0; i < model->watchlist.inspected.count; i++) {
        const struct process *process = model->watchlist.inspected.items[i];
        const connection_list *list = &task_notes(process)->connections;

        has_any |= list->count > 0;
        if (list->count > 0)
            socket_diag_enter(&connections->diag, process->row.pid);
        for (size_t j = 0; j < list->count; j++) {
            if (is_active(process, &list->items[j]))
                measure(connections, context, &list->items[j]);
            wants_looks |= list->items[j].looks_until > model->now;
        }
        for (enum tcp_fault fault = 0; fault < TCP_FAULT_COUNT; fault++)
            find_worst(context, list, fault, &process->inspection->around.tcp[fault]);
    }
    if (!has_any)
        socket_diag_close(&connections->diag);
    if (wants_looks && connections->next_look == NEVER)
        connections->next_look = model->now + jitter_next(&connections->jitter, LOOK_PERIOD);
}

void connections_look(struct connections *connections, struct proc_context *context)
{
    const struct model *model = context->model;
    size_t looked = 0;

    if (model->now < connections->next_look)
        return;
    for (size_t i = 0; i < model->watchlist.inspected.count; i++) {
        const struct process *process = model->watchlist.inspected.items[i];
        const connection_list *list = &task_notes(process)->connections;

        for (size_t j = 0; j < list->count && looked < CONNECTIONS_A_LOOK; j++) {
            struct connection *connection = &list->items[j];
            struct socket_state state;

            if (connection->looks_until <= model->now)
                continue;
            socket_diag_enter(&connections->diag, process->row.pid);
            connection->held_looks +=
                ask(connections, connection, &state) && state.sending.holds_small_write;
            connection->looks++;
            looked++;
        }
    }
    connections->next_look =
        looked > 0 ? model->now + jitter_next(&connections->jitter, LOOK_PERIOD) : NEVER;
}
