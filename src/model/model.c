#include "model/model.h"

void model_init(struct model *model, const struct clock *clock, nanos window)
{
    *model = (struct model){
        .window = window,
        .last_gap = LONG_AGO,
        .polls = RING_OF(struct poll_record, SERIES_POLL_LIMIT),
        .events = RING_OF(struct event, EVENT_LIMIT),
        .deaths = RING_OF(struct death, DEATH_LIMIT),
    };
    model_set_time(model, clock);
    model->started = model->now;
    model->last_frame = model->now - 1;
    machine_init(&model->machine);
    captured_init(&model->captured);
    findings_init(&model->findings, model_wall_time(model, model->now));
}

void model_free(struct model *model)
{
    events_free(model);
    findings_free(&model->findings);
    buses_free(model);
    pipelines_free(model);
    thread_logs_free(&model->threads);
    captured_free(&model->captured);
    watchlist_free(&model->watchlist);
    processes_free(model);
    machine_free(&model->machine);
    source_states_free(model);
    ring_free(&model->polls);
    ring_free(&model->deaths);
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

double model_worst_delay_ms(const struct model *model, struct period period)
{
    const struct index_range range = timed_ring_range(&model->polls, period);
    double worst = NAN;

    for (size_t i = range.first; i < range.end; i++)
        worst = fmax(worst, to_ms(((const struct poll_record *)ring_at(&model->polls, i))->delay));
    return worst;
}
