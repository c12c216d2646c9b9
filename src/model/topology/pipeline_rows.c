/* The rows that pipelines give a frame. */
#include "model/snapshot.h"
#include "model/threads/late_cycle_words.h"

struct scene {
    const struct model *model;
    const struct pipeline *pipeline;
    struct period window;
    struct frame *frame;
};

static double age_ms(const struct scene *scene, nanos time)
{
    return time == LONG_AGO ? NAN : fmax(0, to_ms(scene->window.to - time));
}

/* NaN unless the time lies more than two periods back. */
static double old_ms(const struct scene *scene, nanos time, nanos period)
{
    return age_ms(scene, time) > 2 * to_ms(period) ? age_ms(scene, time) : NAN;
}

static double reading_old_ms(const struct scene *scene)
{
    const struct pipeline *pipeline = scene->pipeline;

    return pipeline->snapshot_at ? NAN : old_ms(scene, pipeline->read_at, pipeline->period);
}

/* A tracker is renewed as often as it is sampled, or as it is read if that is less often. */
static double tracker_old_ms(const struct scene *scene, const struct tracker *tracker)
{
    const size_t count = tracker->samples.ring.count;
    const nanos span =
        count > 1 ? series_newest(&tracker->samples)->time - series_at(&tracker->samples, 0)->time
                  : 0;

    if (tracker->current_at == LONG_AGO)
        return reading_old_ms(scene);
    return old_ms(scene, tracker->current_at,
                  nanos_max(span ? span / (nanos)(count - 1) : 0, scene->pipeline->period));
}

static nanos wall_time(const struct scene *scene, nanos time)
{
    return time == LONG_AGO ? 0 : model_wall_time(scene->model, time);
}

static void add_latency(const struct scene *scene, const struct node *node, struct latency_row row,
                        double ms_per_unit)
{
    double *const figures[] = {&row.min_ms, &row.mean_ms, &row.std_ms, &row.p50_ms,
                               &row.p90_ms, &row.p95_ms,  &row.p99_ms, &row.max_ms};

    for (size_t i = 0; i < COUNT_OF(figures); i++)
        *figures[i] *= ms_per_unit;
    if (node)
        row.name = arena_format(&scene->frame->arena, "%s.%s", node->name, row.name);
    row.source = scene->pipeline->source->name;
    *frame_push(scene->frame, latencies) = row;
}

/* The window ends at the newest sample, so that a tracker read seldom keeps its last figures. */
static struct tracker_row add_tracker(const struct scene *scene, const struct node *node,
                                      const struct tracker *tracker)
{
    const struct sample *newest = series_before(&tracker->samples, scene->window.to);
    const nanos end = newest ? newest->time : scene->window.to;
    const struct distribution seen = series_distribution(
        &tracker->samples, (struct period){end - (scene->window.to - scene->window.from), end});

    if (tracker->ms_per_unit > 0 && !scene->pipeline->stale) {
        const bool has_own_name = tracker->series_name != NULL;
        struct latency_row row =
            latency_row_of(has_own_name ? tracker->series_name : tracker->name, NULL, &seen);

        row.age_ms = newest ? age_ms(scene, newest->time) : NAN;
        row.estimate |= tracker->is_of_means;
        add_latency(scene, has_own_name ? NULL : node, row, tracker->ms_per_unit);
    }
    return (struct tracker_row){
        .name = tracker->name,
        .unit = tracker->unit,
        .current = tracker->current,
        .avg = tracker->has_statistics ? tracker->avg : seen.mean,
        .std = tracker->has_statistics ? tracker->std : seen.std,
        .min = tracker->has_statistics ? tracker->min : seen.min,
        .max = tracker->has_statistics ? tracker->max : seen.max,
        .p50 = seen.p50,
        .p95 = seen.p95,
        .p99 = seen.p99,
        .sampled_at = wall_time(scene, tracker->current_at),
        .old_ms = tracker_old_ms(scene, tracker),
    };
}

/* One of durations is a latency row. Any other has no place there, and stands as a tracker. */
static void add_histogram(const struct scene *scene, const struct histogram *histogram,
                          struct stage_row *row)
{
    const struct histogram_figures seen = histogram_measure(histogram, scene->window);

    if (histogram->ms_per_unit == 0 && !histogram->is_summary)
        *arena_push(&scene->frame->arena, &row->trackers) = (struct tracker_row){
            .name = histogram->name,
            .unit = histogram->unit,
            .current = NAN,
            .avg = seen.mean,
            .std = NAN,
            .min = NAN,
            .max = NAN,
            .p50 = seen.p50,
            .p95 = seen.p95,
            .p99 = seen.p99,
            .sampled_at = wall_time(scene, seen.time),
            .old_ms = reading_old_ms(scene),
        };
    if (histogram->ms_per_unit > 0 && !scene->pipeline->stale)
        add_latency(scene, NULL,
                    (struct latency_row){
                        .name = histogram->name,
                        .count = seen.count,
                        .min_ms = seen.min,
                        .mean_ms = seen.mean,
                        .std_ms = NAN,
                        .p50_ms = seen.p50,
                        .p90_ms = seen.p90,
                        .p95_ms = seen.p95,
                        .p99_ms = seen.p99,
                        .max_ms = seen.max,
                        .age_ms = age_ms(scene, seen.time),
                        .estimate = !histogram->is_summary,
                    },
                    histogram->ms_per_unit);
}

/* Its deepest finding, if it has any. */
static const char *state_of(const struct scene *scene, const struct node *node)
{
    const struct subject subject = subject_of_node(scene->pipeline, node);

    if (scene->pipeline->stale)
        return "stale";
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (findings_hold(&scene->model->findings, kind, subject))
            return finding_kind_name(kind);
    return node->standing.is_held_up ? "blocked" : NULL;
}

static void add_mean_cpu(const struct scene *scene, const struct node *node, struct stage_row *row)
{
    const struct index_range range = timed_ring_range(&node->cpu_samples, scene->window);
    const double count = range.end > range.first ? (double)(range.end - range.first) : NAN;
    double user = 0, system = 0;

    for (size_t i = range.first; i < range.end; i++) {
        const struct cpu_sample *sample = ring_at(&node->cpu_samples, i);

        user += sample->user;
        system += sample->system;
    }
    row->cpu_user_mean_percent = user / count;
    row->cpu_system_mean_percent = system / count;
}

/* Items leave a link at the pace of its last reader, and one with no queue keeps up with them. */
static double reading_hz(const struct link *link, const struct node *node)
{
    const struct port *own = port_find(&link->readers, node);

    for (size_t i = 0; own && i < link->readers.count; i++)
        if (link->readers.items[i].backlog > own->backlog)
            return own->waits ? link->rate_hz : NAN;
    return link->history.out_hz;
}

/* A node of items moves at the rate of its busiest output, or else of its busiest input. */
static void add_rates(const struct node *node, struct stage_row *row)
{
    const bool writes = node->outputs.count > 0;
    const link_list *links = writes ? &node->outputs : &node->inputs;

    for (size_t i = 0; isnan(node->rate_hz) && !node->load.items && i < links->count; i++) {
        const struct link *link = links->items[i];
        const double hz = writes ? link->rate_hz : reading_hz(link, node);

        if (link->unit == UNIT_ITEMS && hz > fmax(row->rate_hz, -1)) {
            row->rate_hz = hz;
            row->bytes_per_second = fmax(node->bytes_per_second, hz * link->item_bytes);
            row->is_lower_bound = hz > 0 && link_may_lap(link);
        }
    }
}

static const char *input_state_of(const struct node *node)
{
    if (node->standing.fullest_input)
        return link_level_names[node->standing.fullest_input->level];
    return node->inputs.count > 0 ? link_level_names[node->inputs.items[0]->level] : NULL;
}

static void add_node(const struct scene *scene, const struct node *node)
{
    const struct link *input = node->standing.fullest_input;
    const bool is_counted = input && input->unit == UNIT_ITEMS && !isnan(input->fill);
    const char *state = state_of(scene, node);
    struct stage_row row = {
        .name = node->name,
        .source = scene->pipeline->source->name,
        .state = state,
        .cpu_user_percent = node->cpu.user,
        .cpu_system_percent = node->cpu.system,
        .input_full = is_counted ? fmin(node->standing.most_stock, input->fill) : NAN,
        .input_frames = is_counted ? input->capacity : NAN,
        .drops_per_second = node->drop_rate,
        .pid = node->pid > 0 ? node->pid : -1,
        .tid = node->tid > 0 ? node->tid : -1,
        .busy_percent = 100 * node->shares.busy,
        .blocked_percent = 100 * node->shares.blocked,
        .starved_percent = 100 * node->shares.starved,
        .rate_hz = node->rate_hz,
        .bytes_per_second = node->bytes_per_second,
        .input_state = input_state_of(node),
        .activity = node->sets_pace && !state ? "sets the pace" : node->occupation.text,
        .class_name = node->profile.class_name,
        .cores = node->profile.cores,
        .threads = node->tids.count > 0 ? (int)node->tids.count : -1,
        .old_ms = reading_old_ms(scene),
    };

    add_mean_cpu(scene, node, &row);
    add_rates(node, &row);
    arena_array_reserve(&scene->frame->arena, &row.trackers,
                        node->trackers.count +
                            size_min(node->trackers.count, scene->pipeline->spare_trackers));
    for (size_t i = 0; i < node->trackers.count; i++)
        row.trackers.items[row.trackers.count++] =
            add_tracker(scene, node, map_at(&node->trackers, i));
    for (size_t i = 0; i < node->histograms.count; i++)
        add_histogram(scene, map_at(&node->histograms, i), &row);
    late_cycles_snapshot(scene->model, scene->pipeline->source, scene->window.to, scene->frame,
                         &row);
    *frame_push(scene->frame, stages) = row;
}

static void add_fills(const struct scene *scene, const struct link *link, struct buffer_row *row)
{
    const struct index_range range = timed_ring_range(&link->history.steps, scene->window);
    double sum = 0, readings = 0;

    row->fill_min = row->fill_max = NAN;
    for (size_t i = range.first; link->unit == UNIT_ITEMS && i < range.end; i++) {
        const struct flow_step *step = ring_at(&link->history.steps, i);

        row->fill_min = fmin(row->fill_min, step->least_fill);
        row->fill_max = fmax(row->fill_max, step->most_fill);
        sum += step->fill_sum;
        readings += step->readings;
    }
    row->fill_mean = readings > 0 ? sum / readings : NAN;
}

static void add_backlogs(struct arena *arena, const struct link *link, struct buffer_row *row)
{
    for (size_t i = 0; link->unit == UNIT_ITEMS && !isnan(link->fill) && i < link->readers.count;
         i++) {
        const struct port *port = &link->readers.items[i];

        *arena_push(arena, &row->backlogs) =
            (struct backlog_row){port->node->name, port->backlog, port->held};
    }
}

static void add_link(const struct scene *scene, const struct link *link)
{
    const struct pipeline *pipeline = scene->pipeline;
    struct arena *arena = &scene->frame->arena;
    /* Nothing is known of what has arrived since the reading. */
    const double age = link->arrived == LONG_AGO || pipeline->snapshot_at
                           ? NAN
                           : fmax(0, to_ms(pipeline->read_at - link->arrived));
    struct buffer_row row = {
        .name = link->name,
        .source = pipeline->source->name,
        .type = link->type,
        .full_frames = link->unit == UNIT_ITEMS ? link->fill : NAN,
        .frames = link->unit == UNIT_ITEMS ? link->capacity : NAN,
        .age_ms = age,
        .snapshot = pipeline->snapshot_at != 0,
        .state = link_level_names[link->level],
        .rate_hz = link->rate_hz,
        .bytes_per_second = link->bytes_per_second,
        .queued_bytes = link->unit == UNIT_BYTES ? link->fill : NAN,
        .out_hz = link->history.out_hz,
        .out_bytes_per_second = link->history.out_hz * link->item_bytes,
        .is_lower_bound = link->rate_hz > 0 && link_may_lap(link),
        .full_in_ms = 1000 * link_seconds_to(link, link->capacity),
        .old_ms = reading_old_ms(scene),
    };

    add_fills(scene, link, &row);
    add_backlogs(arena, link, &row);
    for (size_t i = 0; i < link->writers.count; i++)
        *arena_push(arena, &row.producers) = link->writers.items[i].node->name;
    for (size_t i = 0; i < link->readers.count; i++)
        *arena_push(arena, &row.consumers) = link->readers.items[i].node->name;
    *frame_push(scene->frame, buffers) = row;
}

/* A reported link is only a meter unless it joins two nodes, or its level is known. */
static bool is_shown(const struct link *link)
{
    return !link->is_reported ||
           (link->readers.count > 0 && (link->writers.count > 0 || !isnan(link->fill)));
}

/* A shelved row with the name of a node has that node's trackers too. */
static void add_shelved_stages(const struct scene *scene, size_t first)
{
    const struct frame *shelved = scene->pipeline->shelved;
    struct frame *frame = scene->frame;
    struct map own = {0};

    arena_array_reserve(&frame->arena, &frame->stages, frame->stages.count + shelved->stages.count);
    for (size_t i = first; i < frame->stages.count; i++)
        map_put_text(&own, frame->stages.items[i].name, &frame->stages.items[i]);
    for (size_t i = 0; i < shelved->stages.count; i++) {
        struct stage_row row = shelved->stages.items[i];
        struct stage_row *namesake = map_get_text(&own, row.name);

        row.old_ms = reading_old_ms(scene);
        row.trackers.capacity = 0;
        if (namesake)
            namesake->trackers = row.trackers;
        else
            *frame_push(frame, stages) = row;
    }
    map_free(&own, NULL);
}

/* `first` is the row of the pipeline's first node. */
static void add_shelved(const struct scene *scene, size_t first)
{
    const struct frame *shelved = scene->pipeline->shelved;

    frame_add_lender(scene->frame, shelved);
    if (shelved->holders == 2) /* the pipeline, and this frame */
        scene->frame->lent_bytes += shelved->arena.bytes;
    add_shelved_stages(scene, first);
    for (size_t i = 0; i < shelved->latencies.count; i++) {
        struct latency_row *row = frame_push(scene->frame, latencies);

        *row = shelved->latencies.items[i];
        row->age_ms += age_ms(scene, scene->pipeline->read_at);
    }
}

void pipeline_snapshot(const struct model *model, const struct pipeline *pipeline,
                       struct period window, struct frame *frame)
{
    const struct scene scene = {model, pipeline, window, frame};
    const size_t first = frame->stages.count;

    for (size_t i = 0; i < pipeline->nodes.count; i++)
        if (!((const struct node *)map_at(&pipeline->nodes, i))->retired)
            add_node(&scene, map_at(&pipeline->nodes, i));
    for (size_t i = 0; i < pipeline->links.count; i++)
        if (is_shown(map_at(&pipeline->links, i)))
            add_link(&scene, map_at(&pipeline->links, i));
    if (pipeline->shelved)
        add_shelved(&scene, first);
}
