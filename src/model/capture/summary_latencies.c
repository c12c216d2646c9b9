#include "model/capture/summary_latencies.h"

#include "base/text.h"

static void add_to(struct tally *tally, double value)
{
    tally->exact_limit = LONG_SUMMARY_EXACT_LIMIT;
    tally_add(tally, value);
}

void hop_totals_add(struct hop_totals *totals, const struct model *model, struct period period)
{
    for (size_t i = 0; !totals->chain && i < model->pipelines.count; i++)
        if (model->pipelines.items[i]->chains.count > 0)
            totals->chain = model->pipelines.items[i]->chains.items[0];
    if (!totals->chain)
        return;

    const struct chain *chain = totals->chain;
    const struct index_range range = timed_ring_range(&chain->timings, period);

    for (size_t i = range.first; i < range.end; i++) {
        const struct item_times times = chain_item_times(chain, ring_at(&chain->timings, i));

        for (size_t hop = 0; hop < chain->hop_count; hop++) {
            add_to(&totals->own[hop], times.hop_ms[hop]);
            add_to(&totals->running[hop], times.total_ms[hop]);
        }
        add_to(&totals->whole, times.whole_ms);
    }
}

static void add_latency(struct frame *frame, const char *name, const char *source, bool estimate,
                        const struct distribution *values)
{
    struct latency_row row = latency_row_of(name, source, values);

    row.estimate |= estimate;
    if (values->count > 0)
        *frame_push(frame, latencies) = row;
}

static void add_hops(struct frame *frame, struct hop_totals *totals, const char *source)
{
    const struct chain *chain = totals->chain;
    const struct hop_row *last_rows = frame->hops.items;
    const size_t last_count = frame->hops.count;
    const struct distribution whole = tally_finish(&totals->whole);
    bool estimate = false;

    memset(&frame->hops, 0, sizeof frame->hops);
    for (size_t i = 0; chain && i < chain->hop_count; i++) {
        const struct distribution own = tally_finish(&totals->own[i]);
        const struct distribution running = tally_finish(&totals->running[i]);

        add_latency(frame, chain->hops[i].name, source, chain->hops[i].estimate, &own);
        estimate |= chain->hops[i].estimate;
        if (i < last_count) {
            struct hop_row *row = frame_push(frame, hops);

            *row = last_rows[i];
            hop_row_set_percentiles(row, &own, &running);
        }
    }
    if (chain)
        add_latency(frame, chain->total_name, source, estimate, &whole);
}

static void add_service(struct frame *frame, const struct service_summary *service,
                        const char *source)
{
    add_latency(frame, arena_format(&frame->arena, "%s.interval", service->name), source, false,
                &service->published_interval_ms);
    for (size_t i = 0; i < service->metrics.count; i++) {
        const struct metric_summary *metric = &service->metrics.items[i];

        if (!metric->is_field && text_ends_with(metric->name, "Ms"))
            add_latency(frame, arena_format(&frame->arena, "%s.%s", service->name, metric->name),
                        source, false, &metric->published);
    }
}

void summary_replace_latencies(struct frame *frame, const struct capture_summary *summary,
                               struct hop_totals *totals, const struct model *model)
{
    const char *source = source_state_find(model, SOURCE_FILE)->name;

    memset(&frame->latencies, 0, sizeof frame->latencies);
    add_hops(frame, totals, source);
    for (size_t i = 0; i < summary->services.count; i++)
        add_service(frame, &summary->services.items[i], source);
}
