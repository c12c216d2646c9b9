/*
 * A graph that is too wide is wrapped as text is: it is cut into pieces that lie one below another,
 * and each begins with the node at which an earlier one broke off.
 */
#include "ui/graph/graph_fit.h"

#include "output/graph/graph_order.h"

enum {
    CELLS_PER_NODE = 8, /* the least that one can take */
    PIECES_TRIED = 64,
    MISFITS = 6, /* pieces that find no room, after which none is expected to */
};

struct trial {
    const struct graph_cut *cut;
    const struct graph_window *window;
    enum graph_level level;
    graph_indices *nodes;
    graph_indices unfolded; /* in the order of the flow */
    bool *taken, *tried;    /* for each node of the whole: it is in a piece; one was begun at it */
};

static size_t most_nodes(const struct graph_window *window)
{
    return (size_t)window->width * (size_t)window->height / CELLS_PER_NODE;
}

static bool fits(const struct trial *trial, graph_indices nodes)
{
    const struct graph_window *window = trial->window;
    struct graph_picture picture;
    struct graph part;

    if (nodes.count > most_nodes(window))
        return false;
    graph_cut_take(trial->cut, &nodes, &part);
    graph_picture_make(&picture, &part, trial->level, window->width, window->height);

    const bool does =
        picture.layout.width <= window->width && picture.layout.height <= window->height;
    graph_picture_free(&picture);
    graph_free(&part);
    return does;
}

/* Of the nodes so far, given that `low` are to stay whether they fit or not. */
static size_t most_that_fit(const struct trial *trial, size_t low)
{
    size_t high = trial->nodes->count;

    for (size_t middle = high; low < high; middle = high - (high - low) / 2) {
        if (fits(trial, (graph_indices){trial->nodes->items, middle}))
            low = middle;
        else
            high = middle - 1;
    }
    return size_min(low, trial->nodes->count);
}

/* A store is known by what fills it, so a piece that goes on from one repeats that too. */
static bool add_piece(struct trial *trial, uint32_t start)
{
    const struct graph_node *node = &trial->cut->whole->nodes.items[start];
    graph_indices *nodes = trial->nodes;
    const size_t before = nodes->count, neighbours = node->inputs.count + node->outputs.count;
    const bool goes_on = trial->taken[start];

    trial->tried[start] = true;
    *array_push(nodes) = GRAPH_NONE;
    if (goes_on && !graph_is_worker(node) && node->inputs.count > 0 &&
        trial->taken[node->inputs.items[0]])
        *array_push(nodes) = node->inputs.items[0];

    const size_t first = nodes->count;
    graph_cut_spread(trial->cut, start, trial->taken, most_nodes(trial->window) + 1, nodes);

    /* The first piece keeps its start's neighbours, even if that means panning. */
    const size_t least = size_min(nodes->count, first + 2 + goes_on);
    const bool has_news = nodes->count > first + goes_on;
    nodes->count = most_that_fit(trial, before == 0 ? first + 1 + neighbours : before);
    if (before > 0 && (nodes->count < least || !has_news))
        nodes->count = before;
    for (size_t i = first; i < nodes->count; i++)
        trial->taken[nodes->items[i]] = true;
    return nodes->count > before || !has_news;
}

static bool leads_further(const struct trial *trial, const graph_indices *neighbours)
{
    for (size_t i = 0; i < neighbours->count; i++)
        if (!trial->taken[neighbours->items[i]] &&
            !graph_cut_folds(trial->cut, neighbours->items[i]))
            return true;
    return false;
}

/* What else is at fault, then where a piece broke off, then the rest; or GRAPH_NONE. */
static uint32_t next_start(const struct trial *trial, bool faults_first)
{
    const struct graph_node *nodes = trial->cut->whole->nodes.items;
    uint32_t fresh = GRAPH_NONE;

    for (size_t i = 0; i < trial->unfolded.count; i++) {
        const uint32_t index = trial->unfolded.items[i];

        if (trial->taken[index] || trial->tried[index])
            continue;
        if (faults_first && nodes[index].alarm == GRAPH_AT_FAULT)
            return index;
        fresh = fresh == GRAPH_NONE ? index : fresh;
    }
    for (size_t i = 0; i < trial->nodes->count; i++) {
        const uint32_t index = trial->nodes->items[i];

        if (index != GRAPH_NONE && !trial->tried[index] &&
            (leads_further(trial, &nodes[index].outputs) ||
             leads_further(trial, &nodes[index].inputs)))
            return index;
    }
    return fresh;
}

/* From the start of the flow, or else from the centre. Returns whether everything found room. */
static bool wrap(struct trial *trial, bool from_centre)
{
    const size_t count = trial->cut->whole->nodes.count;
    uint32_t start =
        from_centre || trial->unfolded.count == 0 ? trial->cut->centre : trial->unfolded.items[0];
    int misfits = 0;

    if (!from_centre && trial->unfolded.count > most_nodes(trial->window))
        return false;
    memset(trial->taken, 0, count);
    memset(trial->tried, 0, count);
    trial->nodes->count = 0;
    for (int i = 0;
         i < PIECES_TRIED && start != GRAPH_NONE && misfits < (from_centre ? MISFITS : 1); i++) {
        misfits += !add_piece(trial, start);
        start = next_start(trial, from_centre);
    }
    for (size_t i = 0; i < trial->unfolded.count; i++)
        if (!trial->taken[trial->unfolded.items[i]])
            return false;
    return fits(trial, *trial->nodes);
}

static bool take_all(struct trial *trial)
{
    trial->nodes->count = 0;
    for (size_t i = 0; i < trial->unfolded.count; i++)
        *array_push(trial->nodes) = trial->unfolded.items[i];
    return fits(trial, *trial->nodes);
}

/* Boxes take too much room to be worth wrapping, unless they were asked for. */
static bool fit_all(struct trial *trial)
{
    const struct graph_window *window = trial->window;

    for (trial->level = window->is_fixed_level ? trial->level : LEVEL_TRACKERS;; trial->level--) {
        const bool wraps =
            !window->pans && (window->is_fixed_level || trial->level != LEVEL_TRACKERS);

        if (take_all(trial) || (wraps && wrap(trial, false)))
            return true;
        if (window->is_fixed_level || trial->level == LEVEL_NAMES)
            return false;
    }
}

void graph_fit(const struct graph_cut *cut, const struct graph_window *window, graph_indices *nodes,
               enum graph_level *level)
{
    const size_t count = cut->whole->nodes.count;
    struct trial trial = {cut,
                          window,
                          *level,
                          nodes,
                          .taken = xcalloc(count, sizeof(bool)),
                          xcalloc(count, sizeof(bool))};
    uint32_t *flow = graph_flow_order(cut->whole);

    for (size_t i = 0; i < count; i++)
        if (!graph_cut_folds(cut, flow[i]))
            *array_push(&trial.unfolded) = flow[i];
    if (!fit_all(&trial) && !window->pans)
        wrap(&trial, true);
    *level = trial.level;
    array_free(&trial.unfolded);
    free(trial.taken);
    free(trial.tried);
    free(flow);
}
