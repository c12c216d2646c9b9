#include "analysis/live/causes.h"

#include "base/text.h"

/* How far apart two findings can lie and still be one story. */
#define SLACK (2 * SECOND)
#define NO_ROW SIZE_MAX

enum tier {
    TIER_MACHINE,    /* stops everything */
    TIER_BENEATH,    /* holds one process or stage back */
    TIER_SYMPTOM,    /* how that shows in its output */
    TIER_BACKGROUND, /* worth knowing, but nothing is late because of it yet */
};

static const struct {
    enum tier tier;
    int depth;         /* of two findings about one thing, the lower explains the higher */
    bool stops_output; /* by itself, with no victim to show it */
} kinds[FINDING_KIND_COUNT] = {
    [FINDING_SYSTEM_STALL] = {TIER_MACHINE, 0},  [FINDING_PROCESS_DOWN] = {TIER_BENEATH, 1, true},
    [FINDING_RESTARTED] = {TIER_BENEATH, 2},     [FINDING_PLACEMENT] = {TIER_BENEATH, 3},
    [FINDING_BLOCKED] = {TIER_BENEATH, 4},       [FINDING_CPU_CONTENTION] = {TIER_BENEATH, 5},
    [FINDING_HUNG] = {TIER_BENEATH, 6, true},    [FINDING_BOTTLENECK] = {TIER_BENEATH, 7, true},
    [FINDING_PACKET_DROPS] = {TIER_BENEATH, 8},  [FINDING_STARVED] = {TIER_SYMPTOM, 9},
    [FINDING_SILENT] = {TIER_SYMPTOM, 10},       [FINDING_SLOW] = {TIER_SYMPTOM, 11},
    [FINDING_DROPPING] = {TIER_SYMPTOM, 12},     [FINDING_INVALID] = {TIER_SYMPTOM, 13},
    [FINDING_HIGH_LATENCY] = {TIER_SYMPTOM, 14}, [FINDING_LEAK] = {TIER_BACKGROUND, 15},
    [FINDING_MEMORY] = {TIER_BACKGROUND, 16},    [FINDING_THERMAL] = {TIER_BACKGROUND, 17},
    [FINDING_SLOTS] = {TIER_BACKGROUND, 18},     [FINDING_BUDGET] = {TIER_BACKGROUND, 19},
};

struct node {
    struct finding_row row;
    size_t parent;
    const struct node *root;
    bool holds_output_up;
};

static bool overlap(const struct finding_row *a, const struct finding_row *b)
{
    return (!a->until || b->since <= a->until + SLACK) &&
           (!b->until || a->since <= b->until + SLACK);
}

static bool about_one_thing(const struct finding_row *a, const struct finding_row *b)
{
    if (text_equal(a->subject, b->subject) && text_equal(a->source, b->source))
        return a->pid == b->pid || a->pid < 0 || b->pid < 0 || a->kind == FINDING_PROCESS_DOWN;
    /* One process can publish several services, and none of them explains another. */
    return a->pid > 0 && a->pid == b->pid && !a->source;
}

static bool explains(const struct finding_row *cause, const struct finding_row *victim)
{
    const enum tier tier = kinds[victim->kind].tier;

    if (!overlap(cause, victim))
        return false;
    if (cause->kind == FINDING_SYSTEM_STALL)
        return victim->since >= cause->since - SLACK &&
               (tier == TIER_SYMPTOM || victim->kind == FINDING_BLOCKED ||
                victim->kind == FINDING_HUNG);
    if (victim->cause && strcmp(victim->cause, cause->subject) == 0)
        return kinds[cause->kind].tier != TIER_BACKGROUND &&
               (!cause->source || !victim->source || strcmp(cause->source, victim->source) == 0);
    if (tier == TIER_BACKGROUND || kinds[cause->kind].depth >= kinds[victim->kind].depth)
        return false;
    if (tier == TIER_BENEATH && victim->since < cause->since - SLACK)
        return false;
    if (victim->kind == FINDING_HIGH_LATENCY && cause->kind == FINDING_SLOW)
        return true;
    return about_one_thing(cause, victim);
}

static size_t root_index(const struct node *nodes, size_t index)
{
    while (nodes[index].parent != NO_ROW)
        index = nodes[index].parent;
    return index;
}

/* The deepest finding that explains this one and is not, in the end, explained by it. */
static size_t find_parent(const struct node *nodes, size_t count, size_t victim)
{
    size_t best = NO_ROW;

    for (size_t i = 0; i < count; i++) {
        if (best != NO_ROW && kinds[nodes[i].row.kind].depth >= kinds[nodes[best].row.kind].depth)
            continue;
        if (explains(&nodes[i].row, &nodes[victim].row) && root_index(nodes, i) != victim)
            best = i;
    }
    return best;
}

static int by_onset(const struct finding_row *a, const struct finding_row *b)
{
    if (a->since != b->since)
        return a->since < b->since ? -1 : 1;
    if (a->kind != b->kind)
        return kinds[a->kind].depth - kinds[b->kind].depth;
    return strverscmp(a->subject, b->subject);
}

static int by_likelihood(const struct node *a, const struct node *b)
{
    if (a->holds_output_up != b->holds_output_up)
        return a->holds_output_up ? -1 : 1;
    if (kinds[a->row.kind].tier != kinds[b->row.kind].tier)
        return (int)kinds[a->row.kind].tier - (int)kinds[b->row.kind].tier;

    const int order = by_onset(&a->row, &b->row);
    return order ? order : (a > b) - (a < b);
}

static int by_rank(const void *left, const void *right)
{
    const struct node *a = *(const struct node *const *)left;
    const struct node *b = *(const struct node *const *)right;

    if (a->root != b->root)
        return by_likelihood(a->root, b->root);
    if ((a == a->root) != (b == b->root))
        return a == a->root ? -1 : 1;
    return by_onset(&a->row, &b->row);
}

static void link_nodes(struct node *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        nodes[i].parent = find_parent(nodes, count, i);
    for (size_t i = 0; i < count; i++) {
        struct node *root = &nodes[root_index(nodes, i)];
        const enum finding_kind kind = nodes[i].row.kind;

        nodes[i].root = root;
        if (kinds[kind].stops_output ||
            (finding_is_symptom(kind) && !finding_is_symptom(root->row.kind)))
            root->holds_output_up = true;
    }
}

void causes_rank(struct frame *frame)
{
    const size_t count = frame->findings.count;

    if (count == 0)
        return;
    struct node *nodes = xcalloc(count, sizeof *nodes);
    const struct node **ranked = xcalloc(count, sizeof *ranked);

    for (size_t i = 0; i < count; i++) {
        nodes[i] = (struct node){.row = frame->findings.items[i], .parent = NO_ROW};
        ranked[i] = &nodes[i];
    }
    link_nodes(nodes, count);
    qsort(ranked, count, sizeof *ranked, by_rank);
    for (size_t i = 0; i < count; i++) {
        const struct node *node = ranked[i];

        frame->findings.items[i] = node->row;
        frame->findings.items[i].cause = node == node->root ? NULL : node->root->row.subject;
    }
    free(ranked);
    free(nodes);
}

bool finding_is_symptom(enum finding_kind kind)
{
    return kinds[kind].tier == TIER_SYMPTOM;
}
