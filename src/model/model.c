#include "model/model.h"

void model_init(struct model *model, const struct clock *clock, nanos window)
{
    *model = (struct model){
        .window = window,
        .last_gap = LONG_AGO,
        .polls = RING_OF(struct poll_record, SERIES_POLL_LIMIT),
        .events = RING_OF(struct event, EVENT_LIMIT),
    };
    model_set_time(model, clock);
    model->started = model->now;
    model->last_frame = model->now - 1;
    machine_init(&model->machine);
    captured_init(&model->captured);
    services_init(&model->services);
    chain_init(&model->chain);
    findings_init(&model->findings);
}

void model_free(struct model *model)
{
    events_free(model);
    findings_free(&model->findings);
    pipelines_free(model);
    chain_free(&model->chain);
    services_free(&model->services);
    captured_free(&model->captured);
    watchlist_free(&model->watchlist);
    processes_free(model);
    machine_free(&model->machine);
    source_states_free(model);
    ring_free(&model->polls);
    array_free(&model->attention.visible_pids);
    array_free(&model->attention.listeners);
}

/* Two clocks are never read at quite the same instant. Ignoring that keeps `since` steady. */
static void follow_offset(nanos *offset, nanos measured)
{
    if (llabs(measured - *offset) > 20 * MILLISECOND)
        *offset = measured;
}

void model_set_time(struct model *model, const struct clock *clock)
{
    model->now = clock_now(clock);
    follow_offset(&model->wall_offset, clock->read(clock, TIME_WALL) - model->now);
    follow_offset(&model->boot_offset, clock->read(clock, TIME_BOOT) - model->now);
}

void model_record_poll(struct model *model, uint32_t missed, nanos delay)
{
    *(struct poll_record *)timed_ring_push(&model->polls, model->now) =
        (struct poll_record){model->now, missed, delay};
    model->missed_polls += missed;
}

double model_expected_hz(const struct model *model, const char *name, double fallback)
{
    for (size_t i = model->expectation_count; i-- > 0;)
        if (strcmp(model->expectations[i].name, name) == 0)
            return model->expectations[i].hz;
    return fallback;
}

double model_worst_delay_ms(const struct model *model, struct period period)
{
    const struct index_range range = timed_ring_range(&model->polls, period);
    double worst = NAN;

    for (size_t i = range.first; i < range.end; i++)
        worst = fmax(worst, to_ms(((const struct poll_record *)ring_at(&model->polls, i))->delay));
    return worst;
}

struct frame *model_snapshot(const struct model *model, struct period window, struct period news,
                             finding_ranker *rank)
{
    struct frame *frame = frame_create();
    struct system_row *system = arena_alloc(&frame->arena, sizeof *system);

    frame->time = model_wall_time(model, model->now);
    frame->monotonic = to_seconds(model->now);
    frame->host = model->host[0] ? model->host : NULL;
    frame->window_seconds = to_seconds(window.to - window.from);
    frame->system = system;
    *system = model->machine.row;
    system->wake_delay_ms = model_worst_delay_ms(model, news);
    system->missed_polls = (double)model->missed_polls;

    findings_snapshot(model, news, frame);
    rank(frame);
    events_snapshot(model, news, frame);
    source_states_snapshot(model, frame);
    processes_snapshot(model, frame);
    system->end_to_end_ms = chain_snapshot(model, window, frame);
    services_snapshot(model, window, frame);
    pipelines_snapshot(model, window, frame);
    return frame;
}
