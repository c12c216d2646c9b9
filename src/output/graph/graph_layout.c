#include "output/graph/graph_layout.h"

#include <limits.h>

enum {
    TRACK_LIMIT = 128, /* side by side in one gap; more than that share */
    LOOSE_GAP = 2,
    COLUMN_GAP = 3,
};

/* The upright part of the wires out of one vertex, or else of the sole wires into one. */
struct trunk {
    int top, bottom;
    int track;
};

struct placer {
    struct graph_layout *layout;
    const struct graph *graph;
    const struct graph_metrics *metrics;
    struct graph_band *band;
    struct layers layers;
};

static struct graph_extent measure(const struct placer *placer, uint32_t node,
                                   enum vertex_kind kind)
{
    if (kind == VERTEX_PASSAGE)
        return (struct graph_extent){.height = 1};
    return placer->metrics->measure(&placer->graph->nodes.items[node], kind,
                                    placer->metrics->context);
}

static void add_box(struct placer *placer, struct graph_box box)
{
    struct graph_layout *layout = placer->layout;
    struct graph_band *band = placer->band;

    band->width = int_max(band->width, box.x + box.extent.width);
    band->height = int_max(band->height, box.y + box.extent.height - band->y);
    if (box.kind == VERTEX_NODE)
        layout->boxes.items[box.node] = box;
    else if (box.kind != VERTEX_PASSAGE)
        *array_push(&layout->boxes) = box;
}

static int highest_row(const vertex_list *vertices)
{
    int row = vertices->count > 0 ? INT_MAX : 0;

    for (size_t i = 0; i < vertices->count; i++)
        row = int_min(row, vertices->items[i]->row);
    return row;
}

/* Whether a wire that leaves `other` on the vertex's own row would seem to be meant for it. */
static bool would_mislead(const struct vertex *vertex, const struct vertex *other)
{
    for (size_t i = 0; i < vertex->inputs.count; i++)
        if (vertex->inputs.items[i] == other)
            return false;
    return other->outputs.count > 0 && vertex->inputs.count > 0;
}

/* `next` is how far down the layer before has been looked at. */
static void step_off_misleading_rows(struct vertex *vertex, const vertex_list *before, size_t *next)
{
    for (; *next < before->count && before->items[*next]->row <= vertex->row; ++*next)
        if (before->items[*next]->row == vertex->row && would_mislead(vertex, before->items[*next]))
            vertex->row++;
}

static int rows_taken(const struct placer *placer, const struct vertex *vertex)
{
    return vertex->extent.height + (vertex->kind == VERTEX_NODE ? placer->metrics->spacing : 0);
}

static int packed_height(const struct placer *placer, const vertex_list *layer)
{
    int height = 0;

    for (size_t i = 0; i < layer->count; i++)
        height += rows_taken(placer, layer->items[i]);
    return height;
}

/* Each vertex sinks to the highest of its neighbours, as far as `height` leaves room. */
static void settle_layer(const struct placer *placer, size_t index, bool by_inputs, int height)
{
    const vertex_list *layer = &placer->layers.all.items[index];
    int free_row = placer->band->y, last_row = free_row + height - packed_height(placer, layer);
    size_t next = 0;

    for (size_t i = 0; i < layer->count; i++) {
        struct vertex *vertex = layer->items[i];
        const int port = vertex->extent.port;
        const int wanted =
            int_max(vertex->row, highest_row(by_inputs ? &vertex->inputs : &vertex->outputs));

        vertex->row = int_max(int_min(wanted, last_row + port), free_row + port);
        if (by_inputs && index > 0)
            step_off_misleading_rows(vertex, layer - 1, &next);
        free_row = vertex->row - port + rows_taken(placer, vertex);
        last_row += rows_taken(placer, vertex);
    }
}

/* Straight wires may cost a quarter more rows than the fullest layer needs. */
static void assign_rows(const struct placer *placer)
{
    const size_t count = placer->layers.all.count;
    int height = 0;

    for (size_t i = 0; i < count; i++)
        height = int_max(height, packed_height(placer, &placer->layers.all.items[i]));
    height += height / 4 + 2;
    for (size_t i = 0; i < count; i++)
        settle_layer(placer, i, true, height);
    for (size_t i = count; i-- > 0;)
        settle_layer(placer, i, false, height);
    for (size_t i = 0; i < count; i++)
        settle_layer(placer, i, true, height);
}

static struct trunk **trunk_slot(struct vertex *from, struct vertex *to)
{
    return from->outputs.count > 1 ? &from->fan_out : &to->fan_in;
}

static int compare_trunks(const void *left, const void *right)
{
    const struct trunk *a = *(struct trunk *const *)left, *b = *(struct trunk *const *)right;

    return a->top != b->top ? a->top - b->top : a->bottom - b->bottom;
}

typedef ARRAY(struct trunk *) trunk_list;

/*
 * Gives each trunk the first track, from `first` on, that is free for its length. Returns the
 * track after the last one used.
 */
static int assign_tracks(trunk_list *trunks, int first)
{
    int bottoms[TRACK_LIMIT], count = 0;

    if (trunks->count > 1)
        qsort(trunks->items, trunks->count, sizeof *trunks->items, compare_trunks);
    for (size_t i = 0; i < trunks->count; i++) {
        struct trunk *trunk = trunks->items[i];
        int track = 0;

        while (track < count && track < TRACK_LIMIT - 1 && bottoms[track] >= trunk->top)
            track++;
        count = int_max(count, track + 1);
        bottoms[track] = trunk->bottom;
        trunk->track = track;
    }
    /* Right to left, so that wires which all step down do not cross. */
    for (size_t i = 0; i < trunks->count; i++)
        trunks->items[i]->track = first + count - 1 - trunks->items[i]->track;
    array_free(trunks);
    return first + count;
}

/* Wires part before they join, so that none seems to feed what it does not. Returns the tracks. */
static int plan_trunks(struct placer *placer, const vertex_list *layer)
{
    trunk_list fan_outs = {0}, fan_ins = {0};

    for (size_t i = 0; i < layer->count; i++) {
        struct vertex *from = layer->items[i];

        for (size_t j = 0; j < from->outputs.count; j++) {
            struct vertex *to = from->outputs.items[j];
            struct trunk **slot = trunk_slot(from, to);

            if (from->row == to->row)
                continue;
            if (!*slot) {
                trunk_list *list = slot == &from->fan_out ? &fan_outs : &fan_ins;

                *slot = arena_alloc(&placer->layers.arena, sizeof **slot);
                **slot = (struct trunk){.top = to->row, .bottom = to->row};
                *array_push(list) = *slot;
            }
            (*slot)->top = int_min((*slot)->top, int_min(from->row, to->row));
            (*slot)->bottom = int_max((*slot)->bottom, int_max(from->row, to->row));
        }
    }
    return assign_tracks(&fan_ins, assign_tracks(&fan_outs, 0));
}

static void add_wires(struct placer *placer, struct vertex *from, int x, int tracks_x, int next_x)
{
    for (size_t i = 0; i < from->outputs.count; i++) {
        struct vertex *to = from->outputs.items[i];
        const struct trunk *trunk = *trunk_slot(from, to);

        *array_push(&placer->layout->wires) = (struct graph_wire){
            .from = from->node,
            .to = to->kind == VERTEX_PASSAGE ? GRAPH_NONE : to->node,
            .x0 = x + from->extent.width,
            .y0 = from->row,
            .trunk_x = tracks_x + (trunk ? trunk->track : 0),
            .x1 = next_x - 1,
            .y1 = to->row,
        };
    }
}

/* Returns where the next layer starts. */
static int place_layer(struct placer *placer, const vertex_list *layer, int x)
{
    int width = 0;

    if (layer->count == 0)
        return x;
    for (size_t i = 0; i < layer->count; i++)
        width = int_max(width, layer->items[i]->extent.width);
    const int tracks = plan_trunks(placer, layer);
    const int tracks_x = x + width + int_max(placer->metrics->lead, tracks > 0);
    const int next_x = tracks_x + tracks + 1;

    for (size_t i = 0; i < layer->count; i++) {
        struct vertex *vertex = layer->items[i];

        add_box(placer, (struct graph_box){vertex->kind, vertex->node, x,
                                           vertex->row - vertex->extent.port, vertex->extent});
        add_wires(placer, vertex, x, tracks_x, next_x);
    }
    return next_x;
}

static void place_connected(struct placer *placer, const struct graph_group *group,
                            struct vertex **scratch)
{
    struct layers *layers = &placer->layers;
    int x = 0;

    layers_build(layers, placer->graph, group, scratch);
    for (size_t i = 0; i < layers->all.count; i++) {
        for (size_t j = 0; j < layers->all.items[i].count; j++) {
            struct vertex *vertex = layers->all.items[i].items[j];

            vertex->extent = measure(placer, vertex->node, vertex->kind);
        }
    }
    assign_rows(placer);
    for (size_t i = 0; i < layers->all.count; i++)
        x = place_layer(placer, &layers->all.items[i], x);
    layers_free(layers);
}

/* Beneath other groups they keep to the width of those, and so to their column. */
static void place_loose(struct placer *placer, const struct graph_group *group)
{
    const struct graph_band *band = placer->band;
    const int others = placer->layout->width, page = placer->metrics->page_width;
    const int width = others > 0 && placer->metrics->page_height > 0 ? int_min(others, page) : page;
    int pitch = 0, x = 0, y = band->y;

    for (size_t i = 0; i < group->nodes.count; i++)
        pitch = int_max(pitch, measure(placer, group->nodes.items[i], VERTEX_NODE).width);
    for (size_t i = 0; i < group->nodes.count; i++, x += pitch + LOOSE_GAP) {
        const uint32_t node = group->nodes.items[i];

        if (x > 0 && x + pitch > width) {
            x = 0;
            y = band->y + band->height + placer->metrics->spacing;
        }
        add_box(placer,
                (struct graph_box){VERTEX_NODE, node, x, y, measure(placer, node, VERTEX_NODE)});
    }
}

struct place {
    int x, y;
};

/* Fills columns of that height with the groups, and returns the room that they take. */
static struct place pack(const struct graph_layout *layout, int heading_rows, int height,
                         struct place *places)
{
    struct place next = {0}, size = {0};

    for (size_t i = 0; i < layout->bands.count; i++) {
        const struct graph_band *band = &layout->bands.items[i];

        if (next.y > 0 && next.y + heading_rows + band->height > height)
            next = (struct place){size.x + COLUMN_GAP, 0};
        places[i] = (struct place){next.x, next.y + heading_rows};
        size = (struct place){int_max(size.x, next.x + band->width),
                              int_max(size.y, places[i].y + band->height)};
        next.y = places[i].y + band->height + (band->height > 1);
    }
    return size;
}

static void move_groups(struct graph_layout *layout, const struct graph *graph,
                        const struct place *places)
{
    struct graph_band *bands = layout->bands.items;

    for (struct graph_box *box = layout->boxes.items;
         box < layout->boxes.items + layout->boxes.count; box++) {
        const uint32_t group = graph->nodes.items[box->node].group;

        box->x += places[group].x;
        box->y += places[group].y - bands[group].y;
    }
    for (size_t i = 0; i < layout->wires.count; i++) {
        struct graph_wire *wire = &layout->wires.items[i];
        const uint32_t group = graph->nodes.items[wire->from].group;
        const int right = places[group].x, down = places[group].y - bands[group].y;

        *wire = (struct graph_wire){wire->from,
                                    wire->to,
                                    wire->x0 + right,
                                    wire->y0 + down,
                                    wire->trunk_x + right,
                                    wire->x1 + right,
                                    wire->y1 + down};
    }
    for (size_t i = 0; i < layout->bands.count; i++) {
        bands[i].x = places[i].x;
        bands[i].y = places[i].y;
    }
}

/* In the shortest columns that keep within the page's width. */
static void set_side_by_side(struct graph_layout *layout, const struct graph *graph,
                             const struct graph_metrics *metrics)
{
    struct place *places = xcalloc(layout->bands.count, sizeof *places);

    for (int height = metrics->page_height; height < layout->height; height += height / 4 + 1) {
        const struct place size = pack(layout, metrics->heading_rows, height, places);

        if (size.x <= metrics->page_width) {
            move_groups(layout, graph, places);
            layout->width = size.x;
            layout->height = size.y;
            break;
        }
    }
    free(places);
}

void graph_lay_out(struct graph_layout *layout, const struct graph *graph,
                   const struct graph_metrics *metrics)
{
    struct placer placer = {.layout = layout, .graph = graph, .metrics = metrics};
    struct vertex **scratch = xcalloc(graph->nodes.count, sizeof *scratch);
    int y = 0;

    *layout = (struct graph_layout){0};
    array_reserve(&layout->boxes, graph->nodes.count);
    layout->boxes.count = graph->nodes.count;
    for (size_t i = 0; i < graph->groups.count; i++) {
        const struct graph_group *group = &graph->groups.items[i];

        placer.band = array_push(&layout->bands);
        *placer.band = (struct graph_band){.y = y + metrics->heading_rows};
        if (group->loose)
            place_loose(&placer, group);
        else
            place_connected(&placer, group, scratch);
        layout->width = int_max(layout->width, placer.band->width);
        layout->height = placer.band->y + placer.band->height;
        y = layout->height + (placer.band->height > 1);
    }
    free(scratch);
    if (metrics->page_height > 0 && layout->bands.count > 1)
        set_side_by_side(layout, graph, metrics);
}

void graph_layout_free(struct graph_layout *layout)
{
    array_free(&layout->boxes);
    array_free(&layout->wires);
    array_free(&layout->bands);
}

/* Sideways the selection keeps to its group, or goes to another column of them; up and down it
 * prefers to keep to its column. */
uint32_t graph_layout_step(const struct graph_layout *layout, const struct graph *graph,
                           uint32_t from, int right, int down)
{
    const struct graph_box *start = &layout->boxes.items[from];
    const struct graph_band *home = &layout->bands.items[graph->nodes.items[from].group];
    int64_t least_cost = INT64_MAX;
    uint32_t best = from;

    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_box *box = &layout->boxes.items[i];
        const int64_t dx = box->x - start->x;
        const int64_t dy = box->y + box->extent.port - start->y - start->extent.port;
        const struct graph_band *band = &layout->bands.items[graph->nodes.items[i].group];
        const int64_t detour = band->x != home->x ? INT_MAX : 0;
        const int64_t cost = detour + llabs(dx) + (right ? 2 : 4) * llabs(dy);

        if (dx * right + dy * down <= 0 || (right && band != home && !detour))
            continue;
        if (cost < least_cost) {
            least_cost = cost;
            best = i;
        }
    }
    return best;
}
