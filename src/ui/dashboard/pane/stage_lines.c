#include "ui/dashboard/pane/stage_lines.h"

#include <math.h>

#include "base/text.h"
#include "output/columns/columns.h"
#include "output/frame/relevance.h"
#include "output/graph/graph_order.h"
#include "output/table/listing.h"
#include "ui/dashboard/labels.h"

enum {
    MORE_THAN_FIT = 2000 /* lines, on any terminal; an endpoint can have a hundred times as many */
};

enum {
    PLACE_LIMIT = 2 * GRAPH_NODE_LIMIT
};

/* A server's stages come before the machine's. */
static int rank_of(const struct frame *frame, const struct stage_row *stage, size_t place)
{
    const int trouble = stage_table.trouble(stage);
    const bool is_cause =
        trouble > 1 && frame_blame_of(frame, stage->name, stage->source) == BLAME_CAUSE;

    return PLACE_LIMIT * (2 * (trouble + is_cause) + !source_is_machine(stage->source)) +
           GRAPH_NODE_LIMIT - (int)place;
}

void stage_lines_take_frame(struct stage_lines *lines, const struct frame *frame)
{
    struct graph graph;

    graph_build(&graph, frame, GRAPH_RELEVANT_STAGES);

    uint32_t *order = graph_flow_order(&graph);
    lines->frame = frame;
    lines->stages.count = 0;
    for (size_t place = 0; place < graph.nodes.count; place++) {
        const struct graph_node *node = &graph.nodes.items[order[place]];

        if (node->kind == GRAPH_STAGE && node->stage)
            *array_push(&lines->stages) =
                (struct ranked_stage){node->stage, rank_of(frame, node->stage, place)};
    }
    free(order);
    graph_free(&graph);
}

static bool is_only_trackers(const struct stage_row *stage)
{
    return !stage->state && isnan(stage->rate_hz) && isnan(stage->bytes_per_second) &&
           isnan(stage->busy_percent) && isnan(stage->drops_per_second) &&
           isnan(stage->input_frames) && !stage->input_state;
}

/* A mapped stage has trackers for the history of its own figures. */
static bool repeats_column(const struct stage_row *stage, const char *name)
{
    return (text_equal(name, "rate") &&
            !(isnan(stage->rate_hz) && isnan(stage->bytes_per_second))) ||
           (text_equal(name, "drops") && !isnan(stage->drops_per_second)) ||
           (text_equal(name, "busy") && !isnan(stage->busy_percent));
}

/* The Latency pane has the durations, so one may ride on a server's stage but gets no line. */
static bool is_chosen(const struct stage_row *stage, const struct tracker_row *tracker,
                      enum tracker_choice choice, bool is_first)
{
    if (choice == EVERY_TRACKER || is_only_trackers(stage))
        return true;
    if (repeats_column(stage, tracker->name) || (choice == ONE_TRACKER && !is_first))
        return false;
    return !tracker->unit || !(unit_in_ms(tracker->unit) > 0) ||
           (is_first && !source_is_machine(stage->source));
}

static size_t count_chosen(const struct stage_row *stage, enum tracker_choice choice, size_t most)
{
    size_t count = 0;

    for (size_t i = 0; i < stage->trackers.count && count < most; i++)
        count += is_chosen(stage, &stage->trackers.items[i], choice, count == 0);
    return count;
}

static size_t count_lines(const struct stage_lines *lines, enum tracker_choice choice,
                          size_t per_stage)
{
    size_t count = 0;

    for (size_t i = 0; i < lines->stages.count && count < MORE_THAN_FIT; i++) {
        const size_t trackers =
            count_chosen(lines->stages.items[i].row, choice, size_min(per_stage, MORE_THAN_FIT));

        count += trackers ? trackers : 1;
    }
    return count;
}

size_t stage_lines_count(const struct stage_lines *lines, enum tracker_choice choice)
{
    return count_lines(lines, choice, SIZE_MAX);
}

static size_t trackers_per_stage(const struct stage_lines *lines, enum tracker_choice choice,
                                 size_t room)
{
    size_t per_stage = 1;

    if (stage_lines_count(lines, choice) <= room)
        return SIZE_MAX;
    while (count_lines(lines, choice, per_stage + 1) <= room)
        per_stage++;
    return per_stage;
}

struct making {
    struct stage_lines *lines;
    enum tracker_choice choice;
    size_t per_stage;
    const struct table *table;
    const char *filter;
};

static bool tracker_matches(const struct tracker_row *tracker, const char *filter)
{
    return (tracker->name && strcasestr(tracker->name, filter)) ||
           (tracker->unit && strcasestr(tracker->unit, filter));
}

static void add_line(const struct making *making, struct stage_line line, const char *owner)
{
    if (line.original)
        line.tracker = *line.original;
    if (!isnan(line.stage.old_ms)) /* the stage's age says it for all */
        line.tracker.old_ms = NAN;
    line.tracker.name = metric_label(line.tracker.name, owner, &making->lines->names);
    *array_push(&making->lines->list) = line;
}

static void add_stage(const struct making *making, struct ranked_stage ranked)
{
    const struct stage_row *stage = ranked.row;
    const char *owner =
        stage->trackers.count == 0 ? NULL
        : stage->name && stage->name[0] != '/'
            ? stage->name
            : frame_source_type(making->lines->frame, stage->source, &making->lines->source_hint);
    struct stage_line bare = {*stage, .rank = ranked.rank};
    size_t count = 0;

    table_clear_row(&tracker_table, &bare.tracker);
    const bool matches = row_matches(making->table, &bare, making->filter);
    for (size_t i = 0; i < stage->trackers.count && count < making->per_stage; i++) {
        const struct tracker_row *tracker = &stage->trackers.items[i];

        if (!is_chosen(stage, tracker, making->choice, count == 0))
            continue;
        if (matches || tracker_matches(tracker, making->filter))
            add_line(making,
                     (struct stage_line){*stage, .original = tracker, ranked.rank, count > 0},
                     owner);
        count++;
    }
    if (count == 0 && matches)
        add_line(making, bare, NULL);
}

void stage_lines_make(struct stage_lines *lines, enum tracker_choice choice, size_t room,
                      const struct table *table, const char *filter)
{
    const struct making making = {lines, choice, trackers_per_stage(lines, choice, room), table,
                                  filter};

    lines->list.count = 0;
    arena_free(&lines->names);
    for (size_t i = 0; i < lines->stages.count; i++)
        add_stage(&making, lines->stages.items[i]);
}

void stage_lines_free(struct stage_lines *lines)
{
    array_free(&lines->stages);
    array_free(&lines->list);
    arena_free(&lines->names);
}
