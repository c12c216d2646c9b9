#include "ui/graph/graph_picture.h"

#include "ui/term/glyph.h"

enum {
    TITLE_GAP = 2,
    TITLE_LIMIT = 60,
};

/* The wires in one cell, as sets of `enum line_end`. */
struct junction {
    uint8_t ends, lit_ends;
    bool joins; /* a wire turns here, so those that meet do not merely cross */
};

struct wiring {
    struct area area;
    struct junction *cells;
    bool lit;
};

static struct graph_extent measure(const struct graph_node *node, enum vertex_kind kind,
                                   const void *level)
{
    return graph_node_measure(node, kind, *(const enum graph_level *)level);
}

/* Names the source only where there are several. */
static void write_title(const struct graph *graph, size_t index, struct strbuf *title)
{
    const struct graph_group *groups = graph->groups.items, *group = &groups[index];

    strbuf_clear(title);
    if (graph->several_sources)
        strbuf_format(title, "%s ", group->source);
    strbuf_add_text(title, group->prefix);
}

static bool has_titles(const struct graph *graph)
{
    for (size_t i = 0; i < graph->groups.count; i++)
        if (graph->groups.items[i].prefix[0])
            return true;
    return graph->several_sources;
}

/* To save rows, the lowest level has each title to the right of its group. */
static int title_x(const struct graph_picture *picture, size_t group)
{
    return picture->level == LEVEL_NAMES ? picture->layout.bands.items[group].width + TITLE_GAP
                                         : picture->layout.bands.items[group].x;
}

void graph_picture_make(struct graph_picture *picture, const struct graph *graph,
                        enum graph_level level, int page_width, int page_height)
{
    const struct graph_metrics metrics = {
        .measure = measure,
        .context = &level,
        .lead = level == LEVEL_TRACKERS,
        .spacing = level == LEVEL_LOAD,
        .heading_rows = level != LEVEL_NAMES && has_titles(graph),
        .page_width = page_width,
        .page_height = level == LEVEL_NAMES && has_titles(graph) ? 0 : page_height,
    };
    struct strbuf title = {0};

    *picture = (struct graph_picture){.graph = graph, .level = level};
    graph_lay_out(&picture->layout, graph, &metrics);
    picture->width = picture->layout.width;
    for (size_t i = 0; i < graph->groups.count; i++) {
        write_title(graph, i, &title);
        if (title.length > 0)
            picture->width = int_max(
                picture->width, title_x(picture, i) + int_min(cells_of(title.data), TITLE_LIMIT));
    }
    strbuf_free(&title);
}

void graph_picture_free(struct graph_picture *picture)
{
    graph_layout_free(&picture->layout);
}

static void add_ends(const struct wiring *wiring, int x, int y, unsigned ends, bool turns)
{
    if (x < 0 || y < 0 || x >= wiring->area.width || y >= wiring->area.height)
        return;
    struct junction *cell = &wiring->cells[y * wiring->area.width + x];
    cell->ends |= (uint8_t)ends;
    cell->lit_ends |= (uint8_t)(wiring->lit ? ends : 0);
    cell->joins |= turns;
}

static void add_run(const struct wiring *wiring, int from, int to, int y)
{
    if (y < 0 || y >= wiring->area.height)
        return;
    for (int x = int_max(from, 0); x <= int_min(to, wiring->area.width); x++)
        add_ends(wiring, x, y, LINE_LEFT | LINE_RIGHT, false);
}

static void add_wire(const struct wiring *wiring, struct graph_wire wire)
{
    if (wire.y0 == wire.y1) {
        add_run(wiring, wire.x0, wire.x1, wire.y0);
        return;
    }
    const bool falls = wire.y1 > wire.y0;
    const int last = int_min(int_max(wire.y0, wire.y1), wiring->area.height);

    add_run(wiring, wire.x0, wire.trunk_x - 1, wire.y0);
    add_ends(wiring, wire.trunk_x, wire.y0, LINE_LEFT | (falls ? LINE_DOWN : LINE_UP), true);
    for (int y = int_max(int_min(wire.y0, wire.y1) + 1, 0); y < last; y++)
        add_ends(wiring, wire.trunk_x, y, LINE_UP | LINE_DOWN, false);
    add_ends(wiring, wire.trunk_x, wire.y1, LINE_RIGHT | (falls ? LINE_UP : LINE_DOWN), true);
    add_run(wiring, wire.trunk_x + 1, wire.x1, wire.y1);
}

/* Where wires only cross, one passes over the other: the lit one, or else the upright one. */
static void draw_junction(struct area area, int x, int y, struct junction cell)
{
    const unsigned across = LINE_LEFT | LINE_RIGHT, upright = LINE_UP | LINE_DOWN;

    if (cell.ends == (across | upright) && !cell.joins)
        cell.ends = (uint8_t)(cell.lit_ends == across ? across : upright);
    if (cell.ends)
        draw_char(area, x, y, cell.lit_ends ? STYLE_ACCENT : STYLE_DIM, glyph_line(cell.ends));
}

static bool is_lit(const struct graph_picture *picture, const struct graph_wire *wire,
                   uint32_t selected, const bool *feeds_selected)
{
    if (wire->to == GRAPH_NONE && feeds_selected[wire->from])
        return wire->x1 < picture->layout.boxes.items[selected].x;
    return wire->from == selected || wire->to == selected;
}

static void gather_wires(const struct graph_picture *picture, const struct graph_focus *focus,
                         struct wiring *wiring)
{
    const struct graph *graph = picture->graph;
    const graph_indices *inputs = &graph->nodes.items[focus->selected].inputs;
    bool *feeds_selected = xcalloc(graph->nodes.count, sizeof *feeds_selected);

    for (size_t i = 0; i < inputs->count; i++)
        feeds_selected[inputs->items[i]] = true;
    for (size_t i = 0; i < picture->layout.wires.count; i++) {
        const struct graph_wire *wire = &picture->layout.wires.items[i];

        wiring->lit = is_lit(picture, wire, focus->selected, feeds_selected);
        add_wire(wiring, (struct graph_wire){.x0 = wire->x0 - focus->x,
                                             .y0 = wire->y0 - focus->y,
                                             .trunk_x = wire->trunk_x - focus->x,
                                             .x1 = wire->x1 - focus->x,
                                             .y1 = wire->y1 - focus->y});
    }
    free(feeds_selected);
}

static void draw_wires(const struct graph_picture *picture, struct area area,
                       const struct graph_focus *focus)
{
    struct wiring wiring = {
        area, xcalloc((size_t)area.width * (size_t)area.height, sizeof *wiring.cells)};

    gather_wires(picture, focus, &wiring);
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            draw_junction(area, x, y, wiring.cells[y * area.width + x]);
    for (size_t i = 0; i < picture->layout.wires.count; i++) {
        const struct graph_wire *wire = &picture->layout.wires.items[i];
        const int x = wire->x1 - focus->x, y = wire->y1 - focus->y;

        if (wire->to != GRAPH_NONE && x >= 0 && y >= 0 && x < area.width && y < area.height)
            draw_char(area, x, y,
                      wiring.cells[y * area.width + x].lit_ends ? STYLE_ACCENT : STYLE_DIM, U'▸');
    }
    free(wiring.cells);
}

/* A box that hangs over an edge is drawn whole elsewhere, and the part that shows is copied. */
static void copy_cells(struct area area, int left, int top, const struct canvas *from)
{
    for (int y = int_max(0, -top); y < int_min(from->height, area.height - top); y++) {
        const int first = int_max(0, -left), end = int_min(from->width, area.width - left);
        const struct cell *source = &from->cells[y * from->width];
        struct cell *line = &area.canvas->cells[(area.y + top + y) * area.canvas->width + area.x];

        for (int x = first; x < end; x++) {
            const bool halved = (x == first && !source[x].character) ||
                                (x == end - 1 && end < from->width && !source[end].character);

            line[left + x] = halved ? (struct cell){' ', STYLE_PLAIN} : source[x];
        }
    }
}

static enum style accent_of(const struct graph_node *node, uint32_t index,
                            const struct graph_focus *focus)
{
    if (index == focus->selected)
        return STYLE_REVERSED;
    return focus->search[0] && graph_node_matches(node, focus->search) ? STYLE_ACCENT : STYLE_PLAIN;
}

static void draw_boxes(const struct graph_picture *picture, struct area area,
                       const struct graph_focus *focus)
{
    struct canvas scratch = {0};

    for (size_t i = 0; i < picture->layout.boxes.count; i++) {
        const struct graph_box *box = &picture->layout.boxes.items[i];
        const struct graph_node *node = &picture->graph->nodes.items[box->node];
        const int x = box->x - focus->x, y = box->y - focus->y;

        if (x >= area.width || y >= area.height || x + box->extent.width <= 0 ||
            y + box->extent.height <= 0)
            continue;
        graph_node_draw(canvas_reset(&scratch, box->extent.width, box->extent.height), node,
                        box->kind, picture->level, accent_of(node, box->node, focus));
        copy_cells(area, x, y, &scratch);
    }
    canvas_free(&scratch);
}

static void draw_titles(const struct graph_picture *picture, struct area area,
                        const struct graph_focus *focus)
{
    const bool beside = picture->level == LEVEL_NAMES;
    struct strbuf title = {0};

    for (size_t i = 0; i < picture->layout.bands.count; i++) {
        const int y = picture->layout.bands.items[i].y - !beside - focus->y;

        if (y < 0 || y >= area.height)
            continue;
        write_title(picture->graph, i, &title);
        /* A heading stays in view however far its group is panned. */
        draw_text(area, title_x(picture, i) ? title_x(picture, i) - focus->x : 0, y, STYLE_DIM,
                  strbuf_text(&title));
    }
    strbuf_free(&title);
}

void graph_picture_draw(const struct graph_picture *picture, struct area area,
                        const struct graph_focus *focus)
{
    if (area.width <= 0 || area.height <= 0)
        return;
    draw_wires(picture, area, focus);
    draw_boxes(picture, area, focus);
    draw_titles(picture, area, focus);
}
