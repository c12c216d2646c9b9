#include "source/openpilot/joiner.h"

enum {
    PENDING_LIMIT = 256,
    ANSWER_LIMIT = 1024,
};

/* How long a frame waits for its next hop, and for one that no frame has ever made. */
#define PATIENCE (10 * SECOND)
#define PATIENCE_WITH_ABSENT (2 * SECOND)
/* A sendcan that is off duty for longer than this, and then resumes, carries a later frame. */
#define PATIENCE_WITH_SENDCAN (100 * MILLISECOND)

static const struct hop hops[MILESTONE_COUNT - 1] = {
    {.name = "hop.readout"},
    {.name = "hop.frame-model"},
    {.name = "hop.model-plan"},
    {.name = "hop.plan-control"},
    {.name = "hop.control-sendcan", .estimate = true},
};

struct pending_item {
    nanos first_seen;
    uint32_t id;
    enum milestone next;
    nanos stamps[MILESTONE_COUNT]; /* as sent */
};

struct answer {
    nanos cause, stamp;
};

enum progress {
    ARRIVED,
    WAITING,
    OVERTAKEN, /* a later frame has made this hop, so this one never will */
};

void joiner_init(struct joiner *joiner, struct model *model, struct bus *bus)
{
    *joiner = (struct joiner){model, bus, pipeline_add_chain(bus->pipeline)};
    for (size_t i = 0; i < MILESTONE_COUNT; i++)
        joiner->answers[i] = RING_OF(struct answer, ANSWER_LIMIT);
    memcpy(joiner->chain->hops, hops, sizeof hops);
    joiner->chain->hop_count = COUNT_OF(hops);
    joiner->chain->total_name = "hop.total";
}

void joiner_free(struct joiner *joiner)
{
    array_free(&joiner->pending);
    for (size_t i = 0; i < MILESTONE_COUNT; i++)
        ring_free(&joiner->answers[i]);
}

static struct hop *hop_to(const struct joiner *joiner, enum milestone milestone)
{
    return &joiner->chain->hops[milestone - 1];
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

static struct item_timing timing_of(const struct joiner *joiner, const struct pending_item *item)
{
    struct item_timing timing = {.finished = joiner->model->now, .id = item->id};

    for (size_t i = 0; i < MILESTONE_COUNT; i++)
        timing.stamps[i] = on_model_clock(joiner, item->stamps[i]);
    return timing;
}

/* An item is not lost if pipetop may have missed the message, or if none was bound to come. */
static bool is_lost(const struct joiner *joiner, const struct pending_item *item)
{
    const struct service *service = hop_to(joiner, item->next)->service;

    return service && service->watched_since < item->first_seen && !joiner->bus->parked;
}

static void finish(struct joiner *joiner, const struct pending_item *item)
{
    const struct item_timing timing = timing_of(joiner, item);

    if (item->next < MILESTONE_COUNT && is_lost(joiner, item))
        hop_to(joiner, item->next)->lost++;
    joiner->finished_end = item->stamps[AT_FRAME_END];
    chain_finish(joiner->chain, &timing);
}

static struct pending_item *find_item(const struct joiner *joiner, uint32_t id)
{
    for (size_t i = joiner->pending.count; i-- > 0;)
        if (joiner->pending.items[i].id == id)
            return &joiner->pending.items[i];
    return NULL;
}

/* NULL if too many are in flight. */
static struct pending_item *start_item(struct joiner *joiner, uint32_t id)
{
    if (joiner->pending.count == PENDING_LIMIT)
        return NULL;

    struct pending_item *item = array_push(&joiner->pending);
    *item = (struct pending_item){.first_seen = joiner->model->now, .id = id, .next = AT_MODEL};
    return item;
}

void joiner_add_camera(struct joiner *joiner, const struct service *service, uint32_t frame_id,
                       nanos start, nanos end)
{
    /* modeld does not wait for the camera's message, which can come when the frame is through. */
    const bool too_late = end <= joiner->finished_end && joiner->finished_end - end < SECOND;
    struct pending_item *item = find_item(joiner, frame_id);

    hop_to(joiner, AT_FRAME_END)->service = service;
    if (!item && end > 0 && !too_late)
        item = start_item(joiner, frame_id);
    if (item && !item->stamps[AT_FRAME_START]) {
        item->stamps[AT_FRAME_START] = start;
        item->stamps[AT_FRAME_END] = end;
    }
}

void joiner_add_model(struct joiner *joiner, const struct service *service, uint32_t frame_id,
                      nanos end, nanos stamp)
{
    struct pending_item *item = find_item(joiner, frame_id);

    hop_to(joiner, AT_MODEL)->service = service;
    if (!item && stamp > 0)
        item = start_item(joiner, frame_id);
    if (!item || stamp == 0 || item->next != AT_MODEL)
        return;
    if (!item->stamps[AT_FRAME_END])
        item->stamps[AT_FRAME_END] = end;
    item->stamps[item->next++] = stamp;
    joiner->modelled_end = item->stamps[AT_FRAME_END];
}

static bool is_awaited(const struct joiner *joiner, nanos model_stamp)
{
    for (size_t i = 0; i < joiner->pending.count; i++)
        if (joiner->pending.items[i].stamps[AT_MODEL] == model_stamp)
            return true;
    return false;
}

/* A plan has both ends of its hop, even if a thinned log has lost the rest of its frame. */
static void finish_lone_plan(struct joiner *joiner, nanos model_stamp, nanos stamp)
{
    const struct pending_item item = {.stamps = {[AT_MODEL] = model_stamp, [AT_PLAN] = stamp}};
    const struct item_timing timing = timing_of(joiner, &item);

    chain_finish(joiner->chain, &timing);
}

void joiner_add_answer(struct joiner *joiner, const struct service *service,
                       enum milestone milestone, nanos cause, nanos stamp)
{
    const struct answer *newest = ring_newest(&joiner->answers[milestone]);

    /* These two joins take the first of several messages, which a thinned log has mostly lost. */
    if (milestone >= AT_CONTROL && joiner->bus->thinned)
        return;
    hop_to(joiner, milestone)->service = service;
    if (cause == 0 || stamp == 0 || (newest && newest->cause == cause))
        return;
    if (joiner->bus->thinned && !is_awaited(joiner, cause))
        finish_lone_plan(joiner, cause, stamp);
    *(struct answer *)ring_push(&joiner->answers[milestone]) = (struct answer){cause, stamp};
}

static const struct answer *answer_at(const struct ring *answers, size_t index)
{
    return ring_at(answers, index);
}

/* Searches from the newest, since a replay that starts over leaves the answers out of order. */
static size_t first_caused_after(const struct ring *answers, nanos cause)
{
    size_t index = answers->count;

    while (index > 0 && answer_at(answers, index - 1)->cause > cause)
        index--;
    return index;
}

static enum progress advance(const struct joiner *joiner, struct pending_item *item)
{
    const struct ring *answers = &joiner->answers[item->next];
    const nanos cause = item->stamps[item->next - 1];

    if (item->next == AT_MODEL)
        return joiner->modelled_end > cause ? OVERTAKEN : WAITING;

    const size_t after = first_caused_after(answers, cause);
    const struct answer *before = after > 0 ? answer_at(answers, after - 1) : NULL;
    const struct answer *later = after < answers->count ? answer_at(answers, after) : NULL;
    const struct answer *answer = before && before->cause == cause ? before : NULL;

    if (item->next == AT_SENDCAN)
        answer = later && joiner->sendcan_first ? before : later;
    if (!answer)
        return later ? OVERTAKEN : WAITING;
    item->stamps[item->next++] = answer->stamp;
    return ARRIVED;
}

static bool is_worth_waiting(const struct joiner *joiner, const struct pending_item *item)
{
    const nanos now = joiner->model->now;

    if (hop_to(joiner, item->next)->service)
        return now - item->first_seen < PATIENCE;
    if (item->next == AT_SENDCAN &&
        now - on_model_clock(joiner, item->stamps[AT_CONTROL]) > PATIENCE_WITH_SENDCAN)
        return false;
    return now - item->first_seen < PATIENCE_WITH_ABSENT;
}

static bool stays_pending(const struct joiner *joiner, struct pending_item *item)
{
    enum progress progress = ARRIVED;

    while (progress == ARRIVED && item->next < MILESTONE_COUNT)
        progress = advance(joiner, item);
    return progress == WAITING && is_worth_waiting(joiner, item);
}

/* While nothing is due on sendcan, the chain ends before it. */
static void drop_idle_sendcan(const struct joiner *joiner)
{
    struct hop *hop = hop_to(joiner, AT_SENDCAN);

    if (hop->service && service_health_checks(joiner->model, hop->service) == CHECK_NONE &&
        service_quiet_time(joiner->model, hop->service) > PATIENCE_WITH_SENDCAN)
        hop->service = NULL;
}

void joiner_settle(struct joiner *joiner)
{
    struct chain *chain = joiner->chain;
    size_t kept = 0;

    chain->thinned = joiner->bus->thinned;
    chain->in_flight.count = 0;
    drop_idle_sendcan(joiner);
    for (size_t i = 0; i < joiner->pending.count; i++) {
        struct pending_item item = joiner->pending.items[i];

        if (stays_pending(joiner, &item)) {
            joiner->pending.items[kept++] = item;
            *array_push(&chain->in_flight) = timing_of(joiner, &item);
        } else {
            finish(joiner, &item);
        }
    }
    joiner->pending.count = kept;
}
