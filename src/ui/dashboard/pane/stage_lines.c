#include "ui/dashboard/pane/stage_lines.h"

#include <math.h>

#include "base/text.h"
#include "output/columns/columns.h"
#include "output/frame/relevance.h"
#include "output/graph/graph_order.h"
#include "ui/dashboard/labels.h"

enum {
    MORE_THAN_FIT = 2000, /* lines, on any terminal */
    PLACE_LIMIT = 2 * GRAPH_NODE_LIMIT,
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

static const char *owner_of(const struct frame *frame, const struct stage_row *stage, size_t *hint)
{
    if (stage->trackers.count == 0)
        return NULL;
    return stage->name && stage->name[0] != '/' ? stage->name
                                                : frame_source_type(frame, stage->source, hint);
}

static ranked_stages rank_stages(const struct frame *frame)
{
    ranked_stages stages = {0};
    struct graph graph;
    size_t source_hint = 0;

    graph_build(&graph, frame, GRAPH_RELEVANT_STAGES);
    uint32_t *order = graph_flow_order(&graph);
    for (size_t place = 0; place < graph.nodes.count; place++) {
        const struct graph_node *node = &graph.nodes.items[order[place]];

        if (node->kind == GRAPH_STAGE && node->stage)
            *array_push(&stages) =
                (struct ranked_stage){node->stage, owner_of(frame, node->stage, &source_hint),
                                      rank_of(frame, node->stage, place)};
    }
    free(order);
    graph_free(&graph);
    return stages;
}

/* Trackers count as the same only where both frames borrow them from one lender. */
static bool is_same_stage(const struct ranked_stage *a, const struct ranked_stage *b)
{
    if (a->rank != b->rank || !text_equal(a->owner, b->owner) ||
        (a->row->trackers.count > 0 && a->row->trackers.items != b->row->trackers.items))
        return false;
    for (size_t i = 0; i < stage_table.column_count; i++) {
        const struct column *column = &stage_table.columns[i];

        if (column_is_unknown(column, a->row) != column_is_unknown(column, b->row) ||
            column_compare(column, a->row, b->row) != 0)
            return false;
    }
    return true;
}

bool stage_lines_take_frame(struct stage_lines *lines, const struct frame *frame)
{
    ranked_stages stages = rank_stages(frame);
    bool is_same = stages.count == lines->stages.count;

    for (size_t i = 0; is_same && i < stages.count; i++)
        is_same = is_same_stage(&stages.items[i], &lines->stages.items[i]);
    if (is_same) {
        array_free(&stages);
        return false;
    }
    array_free(&lines->stages);
    frame_release(lines->frame);
    lines->stages = stages;
    lines->frame = frame_hold(frame);
    return true;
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

/* The Latency pane has the durations, so one is shown only on the first line of a server's stage.
 */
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

struct choosing {
    struct stage_lines *lines;
    enum tracker_choice choice;
    size_t per_stage;
    const struct table *table;
    const char *filter;
};

static void choose_of_stage(const struct choosing *job, const struct ranked_stage *ranked)
{
    const struct stage_row *stage = ranked->row;
    const bool matches = row_matches(job->table, &(struct stage_line){*stage}, job->filter);
    size_t count = 0;

    for (size_t i = 0; i < stage->trackers.count && count < job->per_stage; i++) {
        const struct tracker_row *tracker = &stage->trackers.items[i];

        if (!is_chosen(stage, tracker, job->choice, count == 0))
            continue;
        if (matches || text_contains(tracker->name, job->filter) ||
            text_contains(tracker->unit, job->filter))
            *array_push(&job->lines->candidates) = (struct line_candidate){ranked, tracker};
        count++;
    }
    if (count == 0 && matches)
        *array_push(&job->lines->candidates) = (struct line_candidate){ranked};
}

void stage_lines_choose(struct stage_lines *lines, enum tracker_choice choice, size_t room,
                        const struct table *table, const char *filter)
{
    const struct choosing job = {lines, choice, trackers_per_stage(lines, choice, room), table,
                                 filter};

    lines->candidates.count = 0;
    for (size_t i = 0; i < lines->stages.count; i++)
        choose_of_stage(&job, &lines->stages.items[i]);
    lines->listed.rows.count = lines->candidates.count;
    array_reserve(&lines->listed.rows, lines->candidates.count);
    for (size_t i = 0; i < lines->candidates.count; i++)
        lines->listed.rows.items[i] = &lines->candidates.items[i];
}

/* The order that the lines will have, for candidates. */
struct candidate_order {
    enum {
        BY_RANK,
        BY_STAGE,
        BY_TRACKER,
        BY_LABEL
    } basis;
    struct column column; /* of a stage's row, or of a tracker's */
    struct sorter sorter;
    struct tracker_row blank;
};

static int compare_candidates(const void *left, const void *right, void *context)
{
    const struct line_candidate *a = left, *b = right;
    const struct candidate_order *by = context;
    int order = 0;

    if (by->basis == BY_LABEL)
        order = a->name && b->name ? by->sorter.direction * text_compare(a->name, b->name)
                                   : !a->name - !b->name;
    else if (by->basis == BY_TRACKER)
        order = sorter_compare_values(&by->sorter, a->tracker ? a->tracker : &by->blank,
                                      b->tracker ? b->tracker : &by->blank);
    else if (by->basis == BY_RANK)
        order = b->stage->rank - a->stage->rank;
    else if (a->stage != b->stage)
        order = sorter_compare_values(&by->sorter, a->stage->row, b->stage->row);
    return order ? order : (a > b) - (a < b);
}

/* Making every label would take too long. What is left of the names sorts nearly as they do. */
static void name_candidates(struct stage_lines *lines)
{
    for (size_t i = 0; i < lines->candidates.count; i++) {
        struct line_candidate *candidate = &lines->candidates.items[i];

        if (candidate->tracker && candidate->tracker->name)
            candidate->name =
                metric_without_owner(candidate->tracker->name, candidate->stage->owner);
    }
}

size_t stage_lines_cut(struct stage_lines *lines, size_t most, struct ordering ordering)
{
    struct candidate_order by = {BY_RANK};

    table_clear_row(&tracker_table, &by.blank);
    if (ordering.column) {
        const bool is_of_tracker = ordering.column->offset >= offsetof(struct stage_line, tracker);

        by.basis = !is_of_tracker ? BY_STAGE : ordering.column->identity ? BY_LABEL : BY_TRACKER;
        by.column = *ordering.column;
        by.column.offset -= is_of_tracker ? offsetof(struct stage_line, tracker) : 0;
        by.sorter = sorter_of(is_of_tracker ? &tracker_table : &stage_table,
                              (struct ordering){&by.column, ordering.reversed});
    }
    if (by.basis == BY_LABEL)
        name_candidates(lines);
    return listing_cut(&lines->listed, most, compare_candidates, &by);
}

static struct stage_line line_of(const struct line_candidate *candidate, struct arena *names)
{
    struct stage_line line = {*candidate->stage->row, .original = candidate->tracker,
                              candidate->stage->rank};

    if (line.original)
        line.tracker = *line.original;
    else
        table_clear_row(&tracker_table, &line.tracker);
    if (!isnan(line.stage.old_ms)) /* the stage's age says it for all */
        line.tracker.old_ms = NAN;
    line.tracker.name = metric_label(line.tracker.name, candidate->stage->owner, names);
    return line;
}

void stage_lines_make(struct stage_lines *lines)
{
    lines->list.count = 0;
    arena_free(&lines->names);
    for (size_t i = 0; i < lines->listed.rows.count; i++)
        *array_push(&lines->list) = line_of(lines->listed.rows.items[i], &lines->names);
}

void stage_lines_free(struct stage_lines *lines)
{
    array_free(&lines->stages);
    frame_release(lines->frame);
    array_free(&lines->candidates);
    listing_free(&lines->listed);
    array_free(&lines->list);
    arena_free(&lines->names);
}
