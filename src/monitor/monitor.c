#include "monitor/monitor.h"

#include "analysis/live/analysis.h"
#include "model/topology/node_cpu.h"
#include "monitor/live_budget.h"
#include "monitor/schedule.h"
#include "output/frame/frame_copy.h"

/* Waking later than this means that pipetop was stopped, and saw nothing for a while. */
#define LONGEST_DELAY (2 * SECOND)

struct monitor {
    struct monitor_config config;
    struct model model;
    ARRAY(struct source *) sources;
    struct live_budget *budget;
    struct schedule polls, frames;
    bool polled_on_schedule; /* at the last wait; if not, the slots since were not missed */
};

struct source_config monitor_source_config(const struct monitor_config *config,
                                           const struct source_type *type)
{
    struct source_config own = config->sources;

    for (size_t i = 0; source_types[i]; i++)
        if (source_types[i] == type)
            own.addresses = config->addresses[i];
    return own;
}

static void mark_named(struct model *model, size_t first)
{
    for (size_t i = first; i < model->sources.count; i++)
        model->sources.items[i]->is_named = true;
}

static bool open_sources(struct monitor *monitor, struct error *error)
{
    const struct recording *recording = monitor->config.recording;

    if (recording) {
        *array_push(&monitor->sources) = recording->play(recording, &monitor->model);
        mark_named(&monitor->model, 0);
        return true;
    }
    for (size_t i = 0; source_types[i]; i++) {
        const struct source_config config =
            monitor_source_config(&monitor->config, source_types[i]);
        const size_t first_state = monitor->model.sources.count;
        struct source *source = NULL;

        if (!source_types[i]->open(&config, &monitor->model, &source, error))
            return false;
        if (config.addresses.count > 0)
            mark_named(&monitor->model, first_state);
        if (source)
            *array_push(&monitor->sources) = source;
    }
    return true;
}

static void poll_sources(struct monitor *monitor, int64_t missed, nanos delay)
{
    model_record_poll(&monitor->model, missed < UINT32_MAX ? (uint32_t)missed : UINT32_MAX, delay);
    for (size_t i = 0; i < monitor->sources.count; i++)
        if (monitor->sources.items[i]->ops->poll)
            monitor->sources.items[i]->ops->poll(monitor->sources.items[i], &monitor->model);
}

static void refresh_sources(struct monitor *monitor)
{
    for (size_t i = 0; i < monitor->sources.count; i++)
        if (monitor->sources.items[i]->ops->frame)
            monitor->sources.items[i]->ops->frame(monitor->sources.items[i], &monitor->model);
    nodes_take_cpu(&monitor->model);
}

struct monitor *monitor_open(const struct monitor_config *config, struct error *error)
{
    struct monitor *monitor = xcalloc(1, sizeof *monitor);
    struct model *model = &monitor->model;

    monitor->config = *config;
    model_init(model, config->sources.clock, config->window);
    model->redacted = config->redacted;
    model->attention.every_thread = config->every_thread;
    model->attention.disk_rates = config->disk_rates;
    model->schema = config->schema;
    model->expectations = config->expectations.items;
    model->expectation_count = config->expectations.count;
    for (size_t i = 0; i < config->pids.count; i++)
        watchlist_add(&model->watchlist, WATCH_EXPLICIT, config->pids.items[i]);
    for (size_t i = 0; i < config->process_names.count; i++)
        *array_push(&model->watchlist.names) = config->process_names.items[i];
    if (!open_sources(monitor, error)) {
        monitor_close(monitor);
        return NULL;
    }
    if (config->budget)
        monitor->budget = live_budget_create(config->budget);
    refresh_sources(monitor);
    monitor->polls = (struct schedule){model->started, config->sources.poll_period, 0};
    monitor->frames = (struct schedule){model->started, config->sources.frame_period, 1};
    monitor->polled_on_schedule = true;
    return monitor;
}

void monitor_close(struct monitor *monitor)
{
    if (!monitor)
        return;
    for (size_t i = monitor->sources.count; i-- > 0;)
        monitor->sources.items[i]->ops->close(monitor->sources.items[i]);
    array_free(&monitor->sources);
    if (monitor->budget)
        live_budget_free(monitor->budget);
    model_free(&monitor->model);
    free(monitor);
}

struct model *monitor_model(struct monitor *monitor)
{
    return &monitor->model;
}

static void run_rules(struct monitor *monitor)
{
    analysis_begin_round(&monitor->model);
    if (monitor->budget)
        live_budget_claim(monitor->budget, &monitor->model.findings);
    analysis_end_round(&monitor->model);
}

static struct frame *snapshot(const struct monitor *monitor, struct period window,
                              struct period news)
{
    struct frame *frame = analysis_frame(&monitor->model, window, news);

    if (monitor->budget)
        live_budget_cover(monitor->budget, frame);
    return monitor->config.anonymous ? frame_anonymize(frame) : frame;
}

static const struct frame *make_frame(struct monitor *monitor)
{
    struct model *model = &monitor->model;
    const struct period news = {model->last_frame, model->now};

    refresh_sources(monitor);
    if (monitor->budget) {
        struct frame *figures = analysis_frame(model, model_window(model), news);

        live_budget_measure(monitor->budget, model, figures);
        frame_release(figures);
    }
    run_rules(monitor);

    const struct frame *frame = frame_make_lasting(snapshot(monitor, model_window(model), news));
    model->last_frame = model->now;
    return frame;
}

static bool wants_polls(const struct monitor *monitor)
{
    for (size_t i = 0; i < monitor->sources.count; i++)
        if (monitor->sources.items[i]->wants_polls)
            return true;
    return monitor->config.sources.capturing || monitor->polls.next == 0;
}

/* A capture's polls must all lie on their slots, so its frames wait for the next one. */
static nanos next_due(const struct monitor *monitor)
{
    const nanos poll = schedule_due(&monitor->polls), frame = schedule_due(&monitor->frames);

    if (!monitor->polled_on_schedule)
        return frame;
    return poll < frame || monitor->config.sources.capturing ? poll : frame;
}

void monitor_wait(struct monitor *monitor, struct waitset *set)
{
    const bool wanted = wants_polls(monitor);

    if (wanted && !monitor->polled_on_schedule)
        schedule_take(&monitor->polls, monitor->model.now);
    monitor->polled_on_schedule = wanted;
    waitset_wake_by(set, next_due(monitor));
    for (size_t i = 0; i < monitor->sources.count; i++)
        if (monitor->sources.items[i]->ops->wait)
            monitor->sources.items[i]->ops->wait(monitor->sources.items[i], set);
}

static void read_clock(struct monitor *monitor)
{
    struct model *model = &monitor->model;
    const nanos suspended = model->boot_offset;

    model_set_time(model, monitor->config.sources.clock);
    if (model->boot_offset - suspended > SECOND ||
        (!monitor->config.recording && model->now - next_due(monitor) > LONGEST_DELAY))
        model->last_gap = model->now;
}

const struct frame *monitor_wake(struct monitor *monitor, const struct waitset *set)
{
    struct model *model = &monitor->model;

    read_clock(monitor);
    for (size_t i = 0; i < monitor->sources.count; i++)
        if (monitor->sources.items[i]->ops->wake)
            monitor->sources.items[i]->ops->wake(monitor->sources.items[i], model, set);
    analysis_follow(model);

    const nanos delay = model->now - next_due(monitor);
    if (delay < 0)
        return NULL;

    const bool on_slot = monitor->polled_on_schedule && model->now >= schedule_due(&monitor->polls);
    poll_sources(monitor, on_slot ? schedule_take(&monitor->polls, model->now) : 0, delay);
    if (model->now < schedule_due(&monitor->frames)) {
        run_rules(monitor);
        return NULL;
    }
    schedule_take(&monitor->frames, model->now);
    return make_frame(monitor);
}

void monitor_poll(struct monitor *monitor)
{
    model_set_time(&monitor->model, monitor->config.sources.clock);
    poll_sources(monitor, 0, 0);
    run_rules(monitor);
}

const struct frame *monitor_frame(struct monitor *monitor)
{
    model_set_time(&monitor->model, monitor->config.sources.clock);
    return make_frame(monitor);
}

const struct frame *monitor_summary(const struct monitor *monitor, struct period period)
{
    return frame_make_lasting(snapshot(monitor, period, period));
}

struct capture *monitor_capture(const struct monitor *monitor, const struct frame *last,
                                const struct capture_context *context)
{
    const struct model *model = &monitor->model;
    const nanos oldest = model->now - SERIES_AGE_LIMIT;
    const nanos end = from_seconds(last->monotonic) + MICROSECOND; /* past any rounding */
    const struct period period = {oldest < model->started ? model->started - 1 : oldest,
                                  nanos_min(end, model->now)};
    const bool remembered = period.to > period.from;
    const struct frame *summary = remembered ? monitor_summary(monitor, period) : frame_hold(last);
    const struct capture_request request = {
        .context = context,
        .model = remembered ? model : NULL,
        .period = remembered ? period : (struct period){period.to - model->window, period.to},
        .requested_seconds = to_seconds(remembered ? period.to - period.from : model->window),
        .requested_rate_hz = round(1e3 / to_seconds(monitor->polls.period)) / 1e3,
        .summary = summary,
        .last = last,
    };
    struct capture *capture = capture_take(&request);

    frame_release(summary);
    return capture;
}
