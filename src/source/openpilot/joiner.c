#include "source/openpilot/joiner.h"

enum {
    FLIGHT_LIMIT = 256,
    LINK_LIMIT = 1024,
};

/* How long a frame waits for its next hop, and for one that no frame has ever made. */
#define PATIENCE (10 * SECOND)
#define PATIENCE_WITH_ABSENT (2 * SECOND)

static const struct hop hops[MILESTONE_COUNT - 1] = {
    {.name = "hop.readout"},
    {.name = "hop.frame-model"},
    {.name = "hop.model-plan"},
    {.name = "hop.plan-control"},
    {.name = "hop.control-sendcan", .estimate = true},
};

struct flight {
    nanos first_seen;
    uint32_t id;
    enum milestone next;
    nanos stamps[MILESTONE_COUNT]; /* as sent */
};

struct link {
    nanos cause, stamp;
};

enum progress {
    ARRIVED,
    WAITING,
    OVERTAKEN, /* a later frame has made this hop, so this one never will */
};

void joiner_init(struct joiner *joiner, struct model *model)
{
    *joiner = (struct joiner){.model = model};
    for (size_t i = 0; i < MILESTONE_COUNT; i++)
        joiner->links[i] = RING_OF(struct link, LINK_LIMIT);
    memcpy(model->chain.hops, hops, sizeof hops);
    model->chain.hop_count = COUNT_OF(hops);
    model->chain.total_name = "hop.total";
}

void joiner_free(struct joiner *joiner)
{
    array_free(&joiner->flights);
    for (size_t i = 0; i < MILESTONE_COUNT; i++)
        ring_free(&joiner->links[i]);
}

static struct hop *hop_to(const struct joiner *joiner, enum milestone milestone)
{
    return &joiner->model->chain.hops[milestone - 1];
}

/* Frames and C++ publishers go by the clock that runs on during a suspend; Python's do not. */
static nanos on_model_clock(const struct joiner *joiner, nanos stamp)
{
    const struct model *model = joiner->model;
    const struct service *modeld = hop_to(joiner, AT_MODEL)->service;
    const nanos if_since_boot = stamp - model->boot_offset;

    if (stamp == 0)
        return 0;
    if (modeld && modeld->foreign_clock)
        return stamp + modeld->stamp_offset;
    return llabs(model->now - if_since_boot) < llabs(model->now - stamp) ? if_since_boot : stamp;
}

static struct journey journey_of(const struct joiner *joiner, const struct flight *flight)
{
    struct journey journey = {.finished = joiner->model->now, .id = flight->id};

    for (size_t i = 0; i < MILESTONE_COUNT; i++)
        journey.stamps[i] = on_model_clock(joiner, flight->stamps[i]);
    return journey;
}

/* It is not if pipetop may have missed the message, or if nothing was bound to send it. */
static bool is_lost(const struct joiner *joiner, const struct flight *flight)
{
    const struct service *service = hop_to(joiner, flight->next)->service;

    return service && service->watched_since < flight->first_seen &&
           !joiner->model->services.parked;
}

static void finish(struct joiner *joiner, const struct flight *flight)
{
    const struct journey journey = journey_of(joiner, flight);

    if (flight->next < MILESTONE_COUNT && is_lost(joiner, flight))
        hop_to(joiner, flight->next)->lost++;
    joiner->finished_end = flight->stamps[AT_FRAME_END];
    chain_finish(&joiner->model->chain, &journey);
}

static struct flight *find_flight(const struct joiner *joiner, uint32_t id)
{
    for (size_t i = joiner->flights.count; i-- > 0;)
        if (joiner->flights.items[i].id == id)
            return &joiner->flights.items[i];
    return NULL;
}

/* NULL if too many are in flight. */
static struct flight *start_flight(struct joiner *joiner, uint32_t id)
{
    if (joiner->flights.count == FLIGHT_LIMIT)
        return NULL;

    struct flight *flight = array_push(&joiner->flights);
    *flight = (struct flight){.first_seen = joiner->model->now, .id = id, .next = AT_MODEL};
    return flight;
}

void joiner_add_camera(struct joiner *joiner, const struct service *service, uint32_t frame_id,
                       nanos start, nanos end)
{
    /* modeld does not wait for the camera's message, which can come when the journey is over. */
    const bool too_late = end <= joiner->finished_end && joiner->finished_end - end < SECOND;
    struct flight *flight = find_flight(joiner, frame_id);

    hop_to(joiner, AT_FRAME_END)->service = service;
    if (!flight && end > 0 && !too_late)
        flight = start_flight(joiner, frame_id);
    if (flight && !flight->stamps[AT_FRAME_START]) {
        flight->stamps[AT_FRAME_START] = start;
        flight->stamps[AT_FRAME_END] = end;
    }
}

void joiner_add_model(struct joiner *joiner, const struct service *service, uint32_t frame_id,
                      nanos end, nanos stamp)
{
    struct flight *flight = find_flight(joiner, frame_id);

    hop_to(joiner, AT_MODEL)->service = service;
    if (!flight && stamp > 0)
        flight = start_flight(joiner, frame_id);
    if (!flight || stamp == 0 || flight->next != AT_MODEL)
        return;
    if (!flight->stamps[AT_FRAME_END])
        flight->stamps[AT_FRAME_END] = end;
    flight->stamps[flight->next++] = stamp;
    joiner->modelled_end = flight->stamps[AT_FRAME_END];
}

void joiner_add_link(struct joiner *joiner, const struct service *service, enum milestone milestone,
                     nanos cause, nanos stamp)
{
    const struct link *newest = ring_newest(&joiner->links[milestone]);

    /* These two joins take the first of several messages, which a thinned log has mostly lost. */
    if (milestone >= AT_CONTROL && joiner->model->services.thinned)
        return;
    hop_to(joiner, milestone)->service = service;
    if (cause > 0 && stamp > 0 && (!newest || newest->cause != cause))
        *(struct link *)ring_push(&joiner->links[milestone]) = (struct link){cause, stamp};
}

static const struct link *link_at(const struct ring *links, size_t index)
{
    return ring_at(links, index);
}

/* Searches from the newest, since a replay that starts over leaves the links out of order. */
static size_t first_caused_after(const struct ring *links, nanos cause)
{
    size_t index = links->count;

    while (index > 0 && link_at(links, index - 1)->cause > cause)
        index--;
    return index;
}

static enum progress advance(const struct joiner *joiner, struct flight *flight)
{
    const struct ring *links = &joiner->links[flight->next];
    const nanos cause = flight->stamps[flight->next - 1];

    if (flight->next == AT_MODEL)
        return joiner->modelled_end > cause ? OVERTAKEN : WAITING;

    const size_t after = first_caused_after(links, cause);
    const struct link *before = after > 0 ? link_at(links, after - 1) : NULL;
    const struct link *later = after < links->count ? link_at(links, after) : NULL;
    const struct link *answer = before && before->cause == cause ? before : NULL;

    if (flight->next == AT_SENDCAN)
        answer = later && joiner->sendcan_first ? before : later;
    if (!answer)
        return later ? OVERTAKEN : WAITING;
    flight->stamps[flight->next++] = answer->stamp;
    return ARRIVED;
}

static bool stays_in_flight(const struct joiner *joiner, struct flight *flight)
{
    enum progress progress = ARRIVED;

    while (progress == ARRIVED && flight->next < MILESTONE_COUNT)
        progress = advance(joiner, flight);
    return progress == WAITING &&
           joiner->model->now - flight->first_seen <
               (hop_to(joiner, flight->next)->service ? PATIENCE : PATIENCE_WITH_ABSENT);
}

void joiner_settle(struct joiner *joiner)
{
    struct chain *chain = &joiner->model->chain;
    size_t kept = 0;

    chain->in_flight.count = 0;
    for (size_t i = 0; i < joiner->flights.count; i++) {
        struct flight flight = joiner->flights.items[i];

        if (stays_in_flight(joiner, &flight)) {
            joiner->flights.items[kept++] = flight;
            *array_push(&chain->in_flight) = journey_of(joiner, &flight);
        } else {
            finish(joiner, &flight);
        }
    }
    joiner->flights.count = kept;
}
