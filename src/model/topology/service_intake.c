#include "model/topology/service_intake.h"

#include <inttypes.h>

#include "base/text.h"
#include "model/model.h"

/* A larger jump in frame ids is a new count, not a loss: that would take minutes of silence. */
enum {
    FRAME_JUMP_LIMIT = 2000
};

/* How long the usual readers take to subscribe: to a new publisher, and after an eviction. */
#define READERS_ARRIVE_IN (10 * SECOND)
#define READERS_RETURN_IN SECOND

/* No message that this poll sees was published before this. */
static nanos round_start(const struct service *service)
{
    return service->bus->last_round != LONG_AGO ? service->bus->last_round : service->watched_since;
}

static bool could_be_sent_at(const struct model *model, const struct service *service, nanos time)
{
    return time <= model->now && time >= round_start(service) - STAMP_LEAD_LIMIT;
}

/*
 * Publishers stamp with the monotonic clock, or with the one that runs on during a suspend. Any
 * other clock, such as a replay's, is followed so that each message falls between two polls.
 */
static void follow_clock(const struct model *model, struct service *service, nanos stamp)
{
    const bool monotonic = could_be_sent_at(model, service, stamp);
    const bool since_boot = could_be_sent_at(model, service, stamp - model->boot_offset);
    const nanos estimate = stamp + service->stamp_offset;

    if (monotonic || since_boot)
        service->stamp_offset = monotonic ? 0 : -model->boot_offset;
    else if (!service->foreign_clock || estimate > model->now)
        service->stamp_offset = model->now - stamp;
    else if (estimate < round_start(service))
        service->stamp_offset = round_start(service) - stamp;
    service->foreign_clock = !monotonic && !since_boot;
    service->clock_mismatches += service->foreign_clock;
}

static bool has_open_gap(const struct service *service)
{
    return service->last_gap.to == NEVER;
}

static void note_gap(struct model *model, struct service *service, struct period gap)
{
    char length[TIME_TEXT_SIZE];

    service->last_gap = gap;
    service->gap_closed = model->now;
    if (service_stride(service) == 1)
        event_add(model, EVENT_GAP, gap.from, service->name, "%s sent nothing for %s",
                  service->name, time_format_span(length, gap.to - gap.from));
}

static void note_interval(struct model *model, struct service *service, nanos interval, nanos sent)
{
    const bool is_long = interval > service_gap_limit(model, service);

    service->run =
        is_long && interval > service_silence_limit(model, service) ? 0 : service->run + 1;
    if (is_long && service_health_checks(model, service) == CHECK_STEADY)
        note_gap(model, service, (struct period){sent - interval, sent});
}

static void note_spacing(struct model *model, struct service *service,
                         const struct message *previous, const struct message *message)
{
    const nanos sent = service_sent_time(service, message);

    if (!previous || message->resumes || message->stamp < previous->stamp) {
        service->run = 0;
    } else if (previous->stamp > 0) {
        series_add(&service->intervals, model->now, to_ms(message->stamp - previous->stamp));
        note_interval(model, service, message->stamp - previous->stamp, sent);
    } else {
        service->run++;
    }
    if (has_open_gap(service)) /* though the stamps show none: the message was held up */
        note_gap(model, service,
                 (struct period){service->last_gap.from, nanos_max(sent, round_start(service))});
}

static void note_validity(struct model *model, struct service *service, bool valid)
{
    const bool was_valid = service->last_invalid.to != NEVER;

    service->invalid_count += !valid;
    if (valid == was_valid || service->ignores_validity)
        return;
    if (valid) {
        service->last_invalid.to = service->last_sent_at;
        service->invalid_closed = model->now;
        return;
    }
    service->last_invalid = (struct period){service->last_sent_at, NEVER};
    /* Some publishers that are held to nothing never set the flag. */
    if (service->invalid_count < service->message_count ||
        service_health_checks(model, service) != CHECK_NONE)
        event_add(model, EVENT_INVALID_MESSAGE, service->last_sent_at, service->name,
                  "%s sent an invalid message", service->name);
}

void service_receive(struct model *model, struct service *service, nanos stamp, uint32_t bytes,
                     bool valid)
{
    const struct message message = {model->now, stamp, bytes, valid, !service->unbroken};

    if (stamp > 0)
        follow_clock(model, service, stamp);
    note_spacing(model, service, ring_newest(&service->messages), &message);
    *(struct message *)timed_ring_push(&service->messages, model->now) = message;
    service->message_count++;
    service->present = service->has_published = service->unbroken = true;
    service->last_sent_at = service_sent_time(service, &message);
    service->quiet_since = nanos_max(service->last_sent_at, round_start(service));
    note_validity(model, service, valid);
}

void service_receive_frame_id(struct model *model, struct service *service, uint32_t id)
{
    const uint32_t step = id - service->frame_id;
    const unsigned stride = service_stride(service);
    const bool comparable = service->has_frame_id && stride > 0;

    service->has_frame_id = true;
    service->frame_id = id;
    if (!comparable || (step > 0 && step <= stride) || step > FRAME_JUMP_LIMIT)
        return;
    if (step == 0) {
        event_add(model, EVENT_FRAME_REPEAT, service->last_sent_at, service->name,
                  "%s repeated frame %" PRIu32, service->name, id);
        return;
    }
    series_add(&service->skips, service->last_sent_at, step - stride);
    if (stride > 1)
        event_add(model, EVENT_FRAME_SKIP, service->last_sent_at, service->name,
                  "%s skipped %" PRIu32 " of the frames between %" PRIu32 " and %" PRIu32,
                  service->name, step - stride, id - step, id);
    else if (step == 2)
        event_add(model, EVENT_FRAME_SKIP, service->last_sent_at, service->name,
                  "%s skipped frame %" PRIu32, service->name, id - 1);
    else
        event_add(model, EVENT_FRAME_SKIP, service->last_sent_at, service->name,
                  "%s skipped %" PRIu32 " frames, %" PRIu32 " to %" PRIu32, service->name, step - 1,
                  id - step + 1, id - 1);
}

bool service_recall(const struct model *model, struct service *service, nanos stamp)
{
    const nanos sent = stamp <= model->now ? stamp : stamp - model->boot_offset;

    service->has_published = true;
    if (sent < service->last_sent_at)
        return false;
    if (stamp > 0 && sent <= model->now)
        service->last_sent_at = service->quiet_since = sent;
    return true;
}

void service_lose_track(const struct model *model, struct service *service)
{
    if (has_open_gap(service))
        service->last_gap.to = nanos_max(service->last_gap.from, round_start(service));
    service->watched_since = model->now;
    service->unbroken = service->has_frame_id = false;
    service->run = 0;
}

void service_count_slots(const struct model *model, struct service *service, int used, bool evicted)
{
    struct reader_slots *slots = &service->slots;
    const struct bus *bus = service->bus;

    if (evicted) {
        struct strbuf holders = {0};

        service_add_holders(&holders, service);
        text_replace(&slots->evicted_holders, strbuf_text(&holders));
        strbuf_free(&holders);
        slots->evicted_at = model->now;
        slots->settles_at = model->now + READERS_RETURN_IN;
    }
    if (slots->used < 0 || model->now < slots->settles_at || bus->parked ||
        bus->started > model->now - START_GRACE)
        slots->usual = used;
    if (slots->used <= slots->usual)
        slots->grew_at = model->now;
    slots->used = used;
}

void service_expect_readers(const struct model *model, struct service *service)
{
    service->slots.settles_at = model->now + READERS_ARRIVE_IN;
}

void bus_set_parked(const struct model *model, struct bus *bus, bool parked, nanos started)
{
    for (size_t i = 0; parked != bus->parked && i < bus->services.count; i++)
        if (!bus->services.items[i]->runs_parked)
            service_lose_track(model, bus->services.items[i]);
    if (!parked)
        bus->started = started;
    bus->parked = parked;
}

void bus_set_starting(const struct model *model, struct bus *bus, bool starting)
{
    const bool has_finished = bus->starting && !starting;

    for (size_t i = 0; has_finished && i < bus->services.count; i++) {
        struct service *service = bus->services.items[i];

        if (service->runs_parked)
            continue;
        service_lose_track(model, service);
        service->last_invalid = (struct period){0};
    }
    if (has_finished)
        bus->ready = model->now;
    bus->starting = starting;
}

void bus_begin_round(const struct model *model, struct bus *bus)
{
    for (size_t i = 0; model->last_gap > bus->last_round && i < bus->services.count; i++)
        service_lose_track(model, bus->services.items[i]);
}

static bool is_overdue(const struct model *model, const struct service *service)
{
    return service->unbroken &&
           service_quiet_time(model, service) > service_gap_limit(model, service) &&
           service_health_checks(model, service) == CHECK_STEADY;
}

void bus_end_round(const struct model *model, struct bus *bus)
{
    for (size_t i = 0; i < bus->services.count; i++) {
        struct service *service = bus->services.items[i];

        if (is_overdue(model, service))
            service->last_gap = (struct period){service->quiet_since, NEVER};
    }
    bus->last_round = model->now;
}
