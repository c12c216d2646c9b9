#include "ui/graph/graph_node.h"

#include <stdio.h>
#include <uchar.h>

#include "base/number.h"
#include "base/short_names.h"
#include "base/text.h"
#include "output/frame/relevance.h"
#include "ui/widget/chart.h"

enum {
    TRACKERS_SHOWN = 2,
    TRACKER_NAME_CELLS = 20,
    UNIT_CELLS = 7,
    VALUE_CELLS = 6,
    CPU_CELLS = 4,  /* "100%" */
    RATE_CELLS = 8, /* "100.0 Hz" */
    LEAST_BAR_CELLS = 4,
    LEAST_BOX_CELLS = 16, /* "cpu 100% blocked" */
    BOX_MARGIN = 2,
    LABELLED_NODES = 2000, /* in a larger graph, names are only cut */
    FIGURE_SIZE = 2 * NUMBER_TEXT_SIZE + 8,
};

static const int name_limits[LEVEL_COUNT] = {24, 28, 32};
_Static_assert((int)LEVEL_COUNT == (int)GRAPH_LABEL_COUNT, "a node has a label for each level");

static const char *name_at(const struct graph_node *node, enum graph_level level)
{
    if (node->labels[level])
        return node->labels[level];
    /* The machine's links are named by an inode or by their ends, which the picture shows. */
    if (node->kind == GRAPH_BUFFER && node->buffer->type && source_is_machine(node->source))
        return node->buffer->type;
    return level == LEVEL_TRACKERS ? node->local_name : node->short_name;
}

void graph_label_nodes(struct graph *graph)
{
    const size_t count = graph->nodes.count <= LABELLED_NODES ? graph->nodes.count : 0;
    const char **names = xcalloc(count, sizeof *names);

    for (enum graph_level level = 0; level < LEVEL_COUNT; level++) {
        for (size_t i = 0; i < count; i++)
            names[i] = name_at(&graph->nodes.items[i], level);
        names_shorten(names, count, (size_t)name_limits[level], &graph->arena);
        for (size_t i = 0; i < count; i++)
            graph->nodes.items[i].labels[level] = names[i];
    }
    free(names);
}

static int more_cells(const struct graph_node *node)
{
    return node->has_more_inputs + node->has_more_outputs;
}

/* With a + on each side at which edges are left out. Returns the x that follows it. */
static int draw_marked(struct area area, int x, const struct graph_node *node, enum style style,
                       const char *text)
{
    x = draw_text(area, x, 0, STYLE_ACCENT, node->has_more_inputs ? "+" : "");
    x = draw_text(area, x, 0, style, text);
    return draw_text(area, x, 0, STYLE_ACCENT, node->has_more_outputs ? "+" : "");
}

static int name_cells(const struct graph_node *node, enum graph_level level)
{
    return int_clamp(cells_of(name_at(node, level)), 1, name_limits[level]) + more_cells(node);
}

static enum style alarm_style(const struct graph_node *node)
{
    static const enum style styles[] = {
        [GRAPH_WELL] = STYLE_PLAIN, [GRAPH_AFFECTED] = STYLE_WARNING, [GRAPH_AT_FAULT] = STYLE_BAD};

    return styles[node->alarm];
}

static enum style name_style(const struct graph_node *node, enum style accent)
{
    const enum style own = node->alarm             ? alarm_style(node)
                           : graph_is_worker(node) ? STYLE_BOLD
                                                   : STYLE_PLAIN;

    return accent == STYLE_REVERSED ? own | accent : accent ? accent : own;
}

/* Returns the x that follows it. */
static int draw_name(struct area area, int x, const struct graph_node *node, enum graph_level level,
                     enum style accent)
{
    struct strbuf name = {0};

    text_add_cut_front(&name, name_at(node, level), (size_t)name_limits[level]);
    x = draw_marked(area, x, node, name_style(node, accent), name.length ? name.data : "?");
    strbuf_free(&name);
    return x;
}

/* What is at fault always says so in words; what is merely affected, where there is room. */
static int fault_cells(const struct graph_node *node)
{
    return node->alarm == GRAPH_AT_FAULT ? 1 + int_min(cells_of(node->state), 16) : 0;
}

static void draw_state(struct area area, int x, int y, const struct graph_node *node)
{
    if (node->state && (fault_cells(node) || x + 1 + cells_of(node->state) <= area.width))
        draw_text(area, x + 1, y, alarm_style(node), node->state);
}

static const char *with_unit(char out[FIGURE_SIZE], double value, int decimals, size_t cells,
                             const char *unit)
{
    char number[NUMBER_TEXT_SIZE];

    snprintf(out, FIGURE_SIZE, "%s%s", number_fixed(number, value, decimals, cells),
             isfinite(value) ? unit : "");
    return out;
}

static const char *cpu_text(char out[FIGURE_SIZE], const struct graph_node *node)
{
    return with_unit(out, graph_cpu_percent(node), 0, CPU_CELLS - 1, "%");
}

static const char *rate_text(char out[FIGURE_SIZE], const struct graph_node *node)
{
    return with_unit(out, node->kind == GRAPH_QUEUE ? node->service->rate_hz : node->stage->rate_hz,
                     1, RATE_CELLS - strlen(" Hz"), " Hz");
}

/* A server that is elsewhere shows no CPU, and then a stage's rate is the best that there is. */
static bool is_known_by_rate(const struct graph_node *node)
{
    return node->kind == GRAPH_QUEUE ||
           (node->kind == GRAPH_STAGE && node->stage && isnan(graph_cpu_percent(node)) &&
            !isnan(node->stage->rate_hz));
}

static const char *fill_text(char out[FIGURE_SIZE], const struct buffer_row *buffer)
{
    char full[NUMBER_TEXT_SIZE], frames[NUMBER_TEXT_SIZE];

    if (isnan(buffer->full_frames) && text_equal(buffer->type, "ring"))
        return "ring";
    if (isnan(buffer->frames))
        return buffer->state ? buffer->state : with_unit(out, buffer->rate_hz, 0, 4, " Hz");
    snprintf(out, FIGURE_SIZE, "%s/%s", number_fixed(full, buffer->full_frames, 0, VALUE_CELLS),
             number_fixed(frames, buffer->frames, 0, VALUE_CELLS));
    return out;
}

/* The most that it can take, whatever the fill is. */
static int fill_cells(const struct buffer_row *buffer)
{
    char text[FIGURE_SIZE];

    if (isnan(buffer->frames))
        return cells_of("flowing");
    return int_max(cells_of(fill_text(text, buffer)),
                   2 * cells_of(number_fixed(text, buffer->frames, 0, VALUE_CELLS)) + 1);
}

static enum style fill_style(const struct graph_node *node)
{
    /* One frame in use is only the one being worked on. */
    if (node->kind == GRAPH_BUFFER && node->buffer->full_frames <= 1)
        return STYLE_GOOD;
    return isnan(graph_fill(node)) ? STYLE_DIM : style_of_load(graph_fill(node));
}

static int trackers_shown(const struct graph_node *node)
{
    if (node->kind != GRAPH_STAGE || !node->stage)
        return 0;
    return (int)size_min(node->stage->trackers.count, TRACKERS_SHOWN);
}

static int cells_within(const char *text, int limit)
{
    return text ? int_min(cells_of(text), limit) : 0;
}

/* With the space before it. */
static int unit_cells(const struct graph_node *node)
{
    int cells = 0;

    for (int i = 0; i < trackers_shown(node); i++) {
        const char *unit = node->stage->trackers.items[i].unit;

        cells =
            int_max(cells, cells_within(unit && unit_in_ms(unit) > 0 ? "ms" : unit, UNIT_CELLS));
    }
    return cells + (cells > 0);
}

static struct graph_extent measure_box(const struct graph_node *node)
{
    int inner = int_max(name_cells(node, LEVEL_TRACKERS), LEAST_BOX_CELLS);

    inner = int_max(inner, cells_of("cpu ") + CPU_CELLS + fault_cells(node));
    for (int i = 0; i < trackers_shown(node); i++) {
        const int name = cells_within(node->stage->trackers.items[i].name, TRACKER_NAME_CELLS);

        inner = int_max(inner, name + 1 + VALUE_CELLS + unit_cells(node));
    }
    const int lines = 1 + (node->kind == GRAPH_PROCESS ? 1 : trackers_shown(node));
    return (struct graph_extent){inner + 2 * BOX_MARGIN, lines + 2, .port = 1};
}

static int figure_cells(const struct graph_node *node)
{
    if (node->kind == GRAPH_BUFFER)
        return (isnan(node->buffer->frames) ? 0 : LEAST_BAR_CELLS + 1) + fill_cells(node->buffer);
    return (is_known_by_rate(node) ? RATE_CELLS : CPU_CELLS) + fault_cells(node);
}

struct graph_extent graph_node_measure(const struct graph_node *node, enum vertex_kind kind,
                                       enum graph_level level)
{
    if (kind != VERTEX_NODE)
        return (struct graph_extent){name_cells(node, LEVEL_NAMES) + cells_of("(< )"), 1};
    if (level == LEVEL_NAMES && node->kind == GRAPH_BUFFER)
        return (struct graph_extent){fill_cells(node->buffer) + more_cells(node), 1};
    if (level == LEVEL_NAMES)
        return (struct graph_extent){name_cells(node, level) + (node->alarm == GRAPH_AT_FAULT), 1};
    if (level == LEVEL_TRACKERS && graph_is_worker(node))
        return measure_box(node);

    const int width = int_max(name_cells(node, level), figure_cells(node));
    if (level == LEVEL_LOAD)
        return (struct graph_extent){width, 2};
    return (struct graph_extent){width, node->kind == GRAPH_QUEUE ? 3 : 2, .port = 1};
}

static void draw_figure(struct area line, const struct graph_node *node)
{
    char text[FIGURE_SIZE];

    if (node->kind == GRAPH_BUFFER && isnan(node->buffer->frames)) {
        draw_text(line, 0, 0, STYLE_PLAIN, fill_text(text, node->buffer));
        return;
    }
    if (node->kind == GRAPH_BUFFER) {
        draw_text_right(line, 0, STYLE_PLAIN, fill_text(text, node->buffer));
        draw_bar(area_part(line, 0, 0, line.width - fill_cells(node->buffer) - 1, 1),
                 fill_style(node), graph_fill(node));
        return;
    }
    const char *figure = is_known_by_rate(node) ? rate_text(text, node) : cpu_text(text, node);
    draw_state(line, draw_text(line, 0, 0, STYLE_PLAIN, figure), 0, node);
}

static void draw_tracker(struct area line, const struct tracker_row *tracker, int unit_width)
{
    char number[NUMBER_TEXT_SIZE];
    const struct tracker_row readable = tracker_row_readable(tracker);
    const struct area unit = area_take_right(&line, unit_width);
    const struct area value = area_take_right(&line, VALUE_CELLS + 1);

    draw_text(line, 0, 0, STYLE_DIM, tracker->name ? tracker->name : "");
    draw_text_right(value, 0, STYLE_PLAIN, number_any(number, readable.current, VALUE_CELLS));
    draw_text(unit, 1, 0, STYLE_DIM, readable.unit ? readable.unit : "");
}

static int draw_pair(struct area line, int x, const char *label, const char *value)
{
    return draw_text(line, draw_text(line, x, 0, STYLE_DIM, label), 0, STYLE_PLAIN, value);
}

static void draw_border(struct area area, const struct graph_node *node)
{
    const char32_t *parts = node->alarm == GRAPH_AT_FAULT ? U"━┃┏┓┗┛" : U"─│┌┐└┘";
    const enum style style = node->alarm ? alarm_style(node) : STYLE_DIM;

    draw_fill(area, style, parts[0]);
    for (int y = 1; y < area.height - 1; y++) {
        draw_fill(area_line(area, y), style, parts[1]);
        draw_fill(area_part(area, 1, y, area.width - 2, 1), STYLE_PLAIN, ' ');
    }
    for (int corner = 0; corner < 4; corner++)
        draw_char(area, corner % 2 * (area.width - 1), corner / 2 * (area.height - 1), style,
                  parts[2 + corner]);
}

static void draw_box(struct area area, const struct graph_node *node, enum style accent)
{
    const struct area inside =
        area_part(area, BOX_MARGIN, 1, area.width - 2 * BOX_MARGIN, area.height - 2);
    char text[FIGURE_SIZE];

    draw_border(area, node);
    draw_char(area, 1, 0, STYLE_PLAIN, ' ');
    draw_char(area, draw_name(area, BOX_MARGIN, node, LEVEL_TRACKERS, accent), 0, STYLE_PLAIN, ' ');
    draw_state(inside,
               is_known_by_rate(node) ? draw_pair(inside, 0, "", rate_text(text, node))
                                      : draw_pair(inside, 0, "cpu ", cpu_text(text, node)),
               0, node);
    for (int i = 0; i < trackers_shown(node); i++)
        draw_tracker(area_line(inside, 1 + i), &node->stage->trackers.items[i], unit_cells(node));
    if (node->kind == GRAPH_PROCESS) {
        const double mib = node->process ? node->process->rss_mib : NAN;

        draw_pair(area_line(inside, 1), 0, "rss ",
                  number_bytes(text, mib * (1 << 20), VALUE_CELLS));
    }
}

static void draw_reference(struct area area, const struct graph_node *node, enum vertex_kind kind)
{
    const int x = draw_text(area, 0, 0, STYLE_DIM, kind == VERTEX_BACKWARD ? "(← " : "(→ ");

    draw_char(area, draw_name(area, x, node, LEVEL_NAMES, STYLE_DIM), 0, STYLE_DIM, ')');
}

static void draw_briefly(struct area area, const struct graph_node *node, enum style accent)
{
    char text[FIGURE_SIZE];

    if (node->outputs.count > 0) /* the wire must reach the text */
        draw_fill(area, STYLE_DIM, U'─');
    if (node->kind == GRAPH_BUFFER)
        draw_marked(area, 0, node, accent ? accent : fill_style(node),
                    fill_text(text, node->buffer));
    else
        draw_name(area, node->alarm == GRAPH_AT_FAULT ? draw_text(area, 0, 0, STYLE_BAD, "!") : 0,
                  node, LEVEL_NAMES, accent);
}

void graph_node_draw(struct area area, const struct graph_node *node, enum vertex_kind kind,
                     enum graph_level level, enum style accent)
{
    if (kind != VERTEX_NODE) {
        draw_reference(area, node, kind);
    } else if (level == LEVEL_NAMES) {
        draw_briefly(area, node, accent);
    } else if (level == LEVEL_TRACKERS && graph_is_worker(node)) {
        draw_box(area, node, accent);
    } else {
        /* At this level the wire runs through the name's row, so it must reach the name. */
        if (level == LEVEL_LOAD && node->outputs.count > 0)
            draw_fill(area_line(area, 0), STYLE_DIM, U'─');
        draw_name(area, 0, node, level, accent);
        draw_figure(area_line(area, 1), node);
        if (area.height > 2)
            draw_bar(area_line(area, 2), fill_style(node), graph_fill(node));
    }
}

static void describe_worker(struct area line, int x, const struct graph_node *node)
{
    char text[FIGURE_SIZE];

    if (!isnan(graph_cpu_percent(node)))
        x = draw_pair(line, x, "  cpu ", cpu_text(text, node));
    if (node->kind == GRAPH_STAGE && node->stage && !isnan(node->stage->rate_hz))
        x = draw_pair(line, x, "  rate ", rate_text(text, node));
    if (node->pid > 0)
        x = draw_pair(line, x, "  pid ", with_unit(text, node->pid, 0, NUMBER_TEXT_SIZE - 1, ""));
    for (int i = 0; i < trackers_shown(node); i++) {
        const struct tracker_row tracker = tracker_row_readable(&node->stage->trackers.items[i]);

        x = draw_format(line, x, 0, STYLE_DIM, "  %s ", tracker.name ? tracker.name : "");
        x = draw_text(line, x, 0, STYLE_PLAIN, number_any(text, tracker.current, VALUE_CELLS + 2));
        x = draw_format(line, x, 0, STYLE_DIM, " %s", tracker.unit ? tracker.unit : "");
    }
}

void graph_node_describe(struct area line, const struct graph_node *node)
{
    char text[FIGURE_SIZE];
    int x = draw_text(line, 0, 0, STYLE_BOLD, node->name);

    if (node->state)
        x = draw_text(line, x + 2, 0, alarm_style(node), node->state);
    if (node->kind == GRAPH_BUFFER) {
        x = draw_pair(line, x, "  full ", fill_text(text, node->buffer));
        draw_pair(line, x, "  last frame ",
                  with_unit(text, node->buffer->age_ms, 0, VALUE_CELLS, " ms ago"));
    } else if (node->kind == GRAPH_QUEUE) {
        x = draw_pair(line, x, "  rate ", rate_text(text, node));
        if (!isnan(graph_fill(node)))
            draw_pair(line, x, "  longest backlog ",
                      with_unit(text, 100 * graph_fill(node), 1, VALUE_CELLS, "% of the ring"));
    } else {
        describe_worker(line, x, node);
    }
}
