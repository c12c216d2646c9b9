#include "model/snapshot.h"

/* Returns the longest of their times from end to end, or NaN. */
static double add_chains(const struct model *model, struct period window, struct period news,
                         struct frame *frame)
{
    const struct period either = {nanos_min(window.from, news.from), window.to};
    double longest = NAN;

    for (size_t i = 0; i < model->pipelines.count; i++) {
        const struct pipeline *pipeline = model->pipelines.items[i];

        for (size_t j = 0; j < pipeline->chains.count; j++) {
            slowest_add_chain(&frame->slowest, pipeline->chains.items[j], either,
                              model->wall_offset, &frame->arena);
            longest = fmax(longest, chain_snapshot(pipeline->chains.items[j],
                                                   pipeline->source->name, window, frame));
        }
    }
    return longest;
}

struct frame *model_snapshot(const struct model *model, struct period window, struct period news)
{
    struct frame *frame = frame_create();
    struct system_row *system = arena_alloc(&frame->arena, sizeof *system);

    frame->time = model_wall_time(model, model->now);
    frame->monotonic = to_seconds(model->now);
    frame->host = model->host[0] ? model->host : NULL;
    frame->window_seconds = to_seconds(window.to - window.from);
    frame->origin = model->origin;
    frame->system = system;
    *system = model->machine.row;
    system->wake_delay_ms = model_worst_delay_ms(model, news);
    system->missed_polls = (double)model->missed_polls;

    findings_snapshot(&model->findings, news, model->wall_offset, frame);
    events_snapshot(model, news, frame);
    source_states_snapshot(model, frame);
    processes_snapshot(model, frame);
    groups_snapshot(model, frame);
    system->end_to_end_ms = add_chains(model, window, news, frame);
    for (size_t i = 0; i < model->buses.count; i++)
        services_snapshot(model, model->buses.items[i], window, frame);
    for (size_t i = 0; i < model->pipelines.count; i++)
        if (!model->pipelines.items[i]->bus)
            pipeline_snapshot(model, model->pipelines.items[i], window, frame);
    return frame;
}
