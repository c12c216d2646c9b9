#include "source/prometheus/map/stages.h"

#include "base/nearest.h"
#include "base/text.h"
#include "source/prometheus/map/meter.h"
#include "source/prometheus/scrape.h"

#define SURPLUS_ABOVE 1.25 /* of what comes in to what leaves; less may be a batch on its way */

enum {
    FEEDS_LIMIT = 8192, /* pairs of stages, since kind to kind is each to each */
};

struct mapped_stage {
    char *name;
    struct stage_meter meter;
    double done, fed; /* items since it was first seen: its own, and those of its feeders */
    double sole_fill; /* the one value that its queue has had; NaN before that, and -1 after two */

    /* Of this round. */
    const struct tallied *tallied; /* NULL once it has gone */
    struct stage_figures figures;
    struct queue_level queue;
    double done_now;
    struct node *node;
    struct link *input;
};

struct round {
    struct mapped_stages *stages;
    const struct stage_tally *tally;
    struct pipeline *pipeline;
    nanos now;
    size_t feeds;
};

static void free_stage(void *value)
{
    struct mapped_stage *stage = value;

    stage_meter_free(&stage->meter);
    free(stage->name);
    free(stage);
}

void mapped_stages_forget(struct mapped_stages *stages)
{
    map_free(&stages->by_name, free_stage);
}

static bool prune_stage(void *value, void *unused)
{
    (void)unused;
    if (((struct mapped_stage *)value)->tallied)
        return false;
    free_stage(value);
    return true;
}

/* A name that another kind of stage has is followed by its own kind. NULL if that is taken too. */
static struct mapped_stage *stage_for(struct mapped_stages *stages, const struct tallied *tallied)
{
    char *full_name = xformat("%s (%s)", tallied->name, tallied->kind->name);
    struct mapped_stage *namesake = map_get_text(&stages->by_name, tallied->name);
    struct mapped_stage *stage = map_get_text(&stages->by_name, full_name);

    if (!stage && namesake && namesake->meter.kind == tallied->kind)
        stage = namesake;
    if (!stage) {
        stage = xmalloc(sizeof *stage);
        *stage = (struct mapped_stage){xstrdup(namesake ? full_name : tallied->name), .done = NAN,
                                       .sole_fill = NAN};
        stage_meter_init(&stage->meter, tallied->kind);
        map_put_text(&stages->by_name, stage->name, stage);
    }
    free(full_name);
    return stage->meter.kind == tallied->kind && !stage->tallied ? stage : NULL;
}

static bool is_bytes(const char *items)
{
    return text_equal(items, "bytes");
}

static bool queues_its_items(const struct mapped_stage *stage)
{
    return text_equal(stage->queue.items, stage->meter.kind->items);
}

static void track(struct node *node, const char *name, const char *unit, double value, nanos now)
{
    if (isnan(value) && !map_get_text(&node->trackers, name))
        return;
    struct tracker *tracker = node_tracker(node, name);

    tracker->listed |= LISTED_BY_MAP;
    tracker_set_unit(tracker, unit);
    tracker->is_of_means = true;
    tracker->current = value;
    if (isnan(value))
        return;
    tracker->current_at = now;
    tracker_add(tracker, now, value);
}

static double busy_share(const struct stage_figures *figures, double rate, double workers)
{
    const double own_ms = figures->item_ms - fmax(figures->queued_ms, 0);
    const double share = isnan(figures->busy) ? rate * own_ms / 1000 / workers : figures->busy;

    return isnan(share) ? NAN : fmin(fmax(share, 0), 1);
}

static void describe_node(const struct mapped_stage *stage, nanos now)
{
    const struct stage_kind *kind = stage->meter.kind;
    const struct stage_figures *figures = &stage->figures;
    const double rate = isnan(figures->out) ? figures->in_rate : figures->out_rate;
    struct node *node = stage->node;

    node->listed |= LISTED_BY_MAP;
    text_replace(&node->profile.class_name, kind->name);
    *(is_bytes(kind->items) ? &node->bytes_per_second : &node->rate_hz) = rate;
    node->shares.busy = busy_share(figures, rate, kind->workers);
    node->load =
        (struct load){kind->items,   figures->in_rate, figures->item_ms,  figures->queued_ms,
                      kind->workers, figures->seconds, kind->is_on_demand};
    node->drop_rate = figures->drop_rate;
    node->drops.total = figures->dropped;
    node->loss = (struct loss){0};
    if (figures->loss)
        node->loss = (struct loss){figures->loss->items ? figures->loss->items : kind->items,
                                   figures->loss->reason};
    track(node, "time", "ms", figures->item_ms, now);
    track(node, "wait", "ms", figures->queued_ms, now);
    track(node, "rate", is_bytes(kind->items) ? "bytes/s" : "/s", rate, now);
    track(node, "drops", "/s", figures->drop_rate, now);
    track(node, "busy", "%", 100 * node->shares.busy, now);
}

static struct link *link_of(struct pipeline *pipeline, const struct node *node, const char *end,
                            const char *items)
{
    char *name = xformat("%s.%s", node->name, end);
    struct link *link = pipeline_link(pipeline, name);

    link->listed = LISTED_BY_MAP;
    link->is_reported = true;
    link->items = items;
    link->unit = is_bytes(items) ? UNIT_BYTES : UNIT_ITEMS;
    text_replace(&link->type, "queue");
    link->writers.count = link->readers.count = 0;
    free(name);
    return link;
}

/* What it has finished with: all that went out, or else all that came in and no longer waits. */
static void count_done(struct mapped_stage *stage)
{
    const struct stage_figures *figures = &stage->figures;
    const double waiting = queues_its_items(stage) ? fmax(stage->queue.fill, 0) : 0;
    const double done = isnan(figures->out) ? figures->in - waiting : figures->out;

    stage->done_now = fmax(done - stage->done, 0);
    stage->done = fmax(stage->done, done);
}

/* A node that has no count cannot be said to stand still. */
static uint64_t position_of(const struct mapped_stage *stage, const struct pipeline *pipeline)
{
    return isnan(stage->done) ? pipeline->readings : (uint64_t)fmod(fabs(stage->done), 1e18);
}

static void describe_links(struct mapped_stage *stage, struct pipeline *pipeline)
{
    const struct stage_figures *figures = &stage->figures;
    const uint64_t position = position_of(stage, pipeline);
    struct link *input = link_of(pipeline, stage->node, "in", stage->queue.items);

    stage->input = input;
    input->fill = stage->queue.fill;
    input->capacity = stage->queue.capacity;
    input->progress = !queues_its_items(stage) ? NAN
                      : isnan(figures->in)     ? figures->out + input->fill
                                               : figures->in;
    input->bytes_per_second =
        input->unit == UNIT_BYTES && queues_its_items(stage) ? figures->in_rate : NAN;
    *array_push(&input->readers) = (struct port){stage->node, input->fill, position};
    if (isnan(stage->done))
        return;
    struct link *output = link_of(pipeline, stage->node, "out", stage->meter.kind->items);

    output->progress = stage->done;
    output->bytes_per_second = stage->node->bytes_per_second;
    *array_push(&output->writers) = (struct port){stage->node, NAN, position};
}

/*
 * Settings have names like those of queues, and a queue may have a name that is not plain. Returns
 * why the figures of a guessed stage are no ground for a verdict, or NULL.
 */
static const char *doubt_guess(struct mapped_stage *stage)
{
    const double fill = stage->queue.fill;

    stage->sole_fill = isnan(stage->sole_fill) || stage->sole_fill == fill ? fill : -1;
    if (stage->figures.in > SURPLUS_ABOVE * stage->figures.out)
        return "it takes in more than it puts out, so it may filter, or fall behind";
    if (!(stage->sole_fill >= 2) || stage->queue.capacity > 0)
        return NULL;
    stage->queue.fill = NAN;
    return "its queue has had only one value, so it may be full, or be a setting";
}

static void read_stage(const struct round *round, const struct tallied *tallied)
{
    struct mapped_stage *stage = stage_for(round->stages, tallied);

    if (!stage)
        return;
    stage->tallied = tallied;
    stage->figures = stage_meter_read(&stage->meter, tallied, round->now);
    stage->queue = tallied_queue(tallied);
    stage->node = pipeline_node(round->pipeline, stage->name);

    const char *doubt = round->pipeline->is_guess ? doubt_guess(stage) : NULL;
    count_done(stage);
    describe_node(stage, round->now);
    stage->node->load.doubt = doubt;
    describe_links(stage, round->pipeline);
}

static void feed(struct round *round, const struct mapped_stage *from, struct mapped_stage *to)
{
    round->feeds++;
    if (from == to || port_find(&to->input->writers, from->node))
        return;
    *array_push(&to->input->writers) = (struct port){from->node, NAN};
    to->fed += from->done_now;
}

static bool has_kind(const struct metric_map *map, const char *name)
{
    for (size_t i = 0; i < map->kinds.count; i++)
        if (text_equal(map->kinds.items[i].name, name))
            return true;
    return false;
}

/* The name is that of a kind of stage, or else of one stage. */
static void feed_from(struct round *round, const char *name, struct mapped_stage *to)
{
    const struct map *all = &round->stages->by_name;

    if (!has_kind(round->tally->map, name)) {
        if (map_get_text(all, name))
            feed(round, map_get_text(all, name), to);
        return;
    }
    for (size_t i = 0; i < all->count && round->feeds < FEEDS_LIMIT; i++)
        if (text_equal(((const struct mapped_stage *)map_at(all, i))->meter.kind->name, name))
            feed(round, map_at(all, i), to);
}

static void connect_stage(struct round *round, struct mapped_stage *stage)
{
    const struct metric_map *map = round->tally->map;
    const word_list *feeders = &stage->tallied->feeders;

    for (size_t i = 0; i < feeders->count; i++)
        if (feeders->items[i])
            feed_from(round, feeders->items[i], stage);
    for (size_t i = 0; i < map->flows.count; i++)
        if (text_equal(map->flows.items[i].to, stage->name) ||
            text_equal(map->flows.items[i].to, stage->meter.kind->name))
            feed_from(round, map->flows.items[i].from, stage);
    /* What it puts out says nothing of whether its input has dried up; what its feeders do does. */
    if (isnan(stage->input->progress) && isnan(stage->input->fill) && !isnan(stage->done) &&
        stage->input->writers.count > 0)
        stage->input->progress = stage->fed;
}

/* A node that stays for its trackers must not keep the words of a map that may be gone. */
static void unmap_nodes(struct pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        struct node *node = map_at(&pipeline->nodes, i);

        node->load = (struct load){0};
        node->loss = (struct loss){0};
        node->rate_hz = node->bytes_per_second = node->drop_rate = node->shares.busy = NAN;
    }
}

void mapped_stages_publish(struct mapped_stages *stages, const struct stage_tally *tally,
                           struct pipeline *pipeline, nanos now)
{
    struct round round = {stages, tally, pipeline, now};

    pipeline_unlist(pipeline, LISTED_BY_MAP);
    unmap_nodes(pipeline);
    for (size_t i = 0; i < stages->by_name.count; i++)
        ((struct mapped_stage *)map_at(&stages->by_name, i))->tallied = NULL;
    for (size_t i = 0; tally->map && i < tally->map->kinds.count; i++)
        for (size_t j = 0; j < tally->kinds[i].stages.count; j++)
            read_stage(&round, map_at(&tally->kinds[i].stages, j));
    map_remove_if(&stages->by_name, prune_stage, NULL);
    for (size_t i = 0; tally->map && i < stages->by_name.count; i++)
        connect_stage(&round, map_at(&stages->by_name, i));
    pipeline_prune(pipeline);
}

static bool add_if_unknown(const struct mapped_stages *stages, const struct metric_map *map,
                           struct map_name end, struct strbuf *out)
{
    struct nearest nearest = nearest_to(end.name, NEAREST_FAR);

    if (has_kind(map, end.name) || map_get_text(&stages->by_name, end.name))
        return false;
    for (size_t i = 0; i < stages->by_name.count; i++)
        nearest_consider(&nearest,
                         ((const struct mapped_stage *)map_at(&stages->by_name, i))->name);
    for (size_t i = 0; i < map->kinds.count; i++)
        nearest_consider(&nearest, map->kinds.items[i].name);
    strbuf_format(out, "line %d of %s: there is no stage %s; the nearest is %s", end.line,
                  map->name, end.name, nearest.name ? nearest.name : map->kinds.items[0].name);
    return true;
}

bool mapped_stages_find_slip(const struct mapped_stages *stages, const struct metric_map *map,
                             struct strbuf *out)
{
    for (size_t i = 0; i < map->stage_names.count; i++)
        if (add_if_unknown(stages, map, map->stage_names.items[i], out))
            return true;
    return false;
}
