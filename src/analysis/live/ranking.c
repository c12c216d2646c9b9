#include "analysis/live/ranking.h"

#include "base/text.h"

/* How far apart two findings of an old log can lie and still be one story. */
#define SLACK (2 * SECOND)

struct entry {
    struct finding_row row;
    struct entry *parent, *root;
    size_t depth;
    enum story_standing standing;
};

static bool overlap(const struct finding_row *a, const struct finding_row *b)
{
    return (!a->until || b->since <= a->until + SLACK) &&
           (!b->until || a->since <= b->until + SLACK);
}

/* A log of release 1.0.0 has no ids, and names the head of a story by its subject. */
static struct entry *find_named_head(struct entry *entries, size_t count,
                                     const struct entry *victim)
{
    for (size_t i = 0; victim->row.cause && i < count; i++)
        if (!entries[i].row.cause && text_equal(entries[i].row.subject, victim->row.cause) &&
            overlap(&entries[i].row, &victim->row))
            return &entries[i];
    return NULL;
}

static struct entry *root_of(struct entry *entry)
{
    while (entry->parent)
        entry = entry->parent;
    return entry;
}

static void find_parents(struct entry *entries, size_t count)
{
    struct map by_id = {0};

    for (size_t i = 0; i < count; i++)
        if (entries[i].row.id && !map_get_text(&by_id, entries[i].row.id))
            map_put_text(&by_id, entries[i].row.id, &entries[i]);
    for (struct entry *entry = entries; entry < entries + count; entry++) {
        struct entry *parent = entry->row.cause_id ? map_get_text(&by_id, entry->row.cause_id)
                               : entry->row.id     ? NULL
                                                   : find_named_head(entries, count, entry);

        if (parent && root_of(parent) != entry)
            entry->parent = parent;
    }
    map_free(&by_id, NULL);
}

static enum story_standing standing_by(const struct finding_row *row,
                                       const struct finding_row *head)
{
    const struct finding_type *type = &finding_types[row->kind];

    if (row->is_background || type->tier == TIER_BACKGROUND)
        return STORY_BACKGROUND;
    if (type->tier == TIER_SYMPTOM)
        return finding_is_symptom(head->kind) && !head->is_own ? STORY_LATE : STORY_EXPLAINED;
    return type->stops_output || type->tier == TIER_MACHINE ? STORY_EXPLAINED : STORY_HARMLESS;
}

static void form_stories(struct entry *entries, size_t count)
{
    for (struct entry *entry = entries; entry < entries + count; entry++) {
        for (entry->root = entry; entry->root->parent; entry->depth++)
            entry->root = entry->root->parent;

        const enum story_standing standing = standing_by(&entry->row, &entry->root->row);
        if (standing < entry->root->standing)
            entry->root->standing = standing;
    }
}

static int by_onset(const struct entry *left, const struct entry *right)
{
    const struct finding_row *a = &left->row, *b = &right->row;

    if (a->since != b->since)
        return a->since < b->since ? -1 : 1;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;

    const int order = strverscmp(a->subject, b->subject);
    return order ? order : (left > right) - (left < right);
}

static int by_rank(const void *left, const void *right)
{
    const struct entry *a = *(const struct entry *const *)left;
    const struct entry *b = *(const struct entry *const *)right;
    const int tiers =
        (int)finding_types[a->root->row.kind].tier - (int)finding_types[b->root->row.kind].tier;

    if (a->root == b->root)
        return a->depth != b->depth ? (a->depth > b->depth) - (a->depth < b->depth)
                                    : by_onset(a, b);
    if (a->root->standing != b->root->standing)
        return (int)a->root->standing - (int)b->root->standing;
    return tiers ? tiers : by_onset(a->root, b->root);
}

static void tell_sources(struct frame *frame)
{
    for (size_t i = 0; i < frame->sources.count; i++)
        for (size_t j = frame->findings.count; j-- > 0;)
            if (text_equal(frame->findings.items[j].source, frame->sources.items[i].name))
                frame->sources.items[i].worst_finding = frame->findings.items[j].text;
}

void findings_rank(struct frame *frame)
{
    const size_t count = frame->findings.count;

    if (count == 0)
        return;
    struct entry *entries = xcalloc(count, sizeof *entries);
    const struct entry **ranked = xcalloc(count, sizeof *ranked);

    for (size_t i = 0; i < count; i++) {
        entries[i] = (struct entry){frame->findings.items[i], .standing = STORY_BACKGROUND};
        ranked[i] = &entries[i];
    }
    find_parents(entries, count);
    form_stories(entries, count);
    qsort(ranked, count, sizeof *ranked, by_rank);
    for (size_t i = 0; i < count; i++) {
        frame->findings.items[i] = ranked[i]->row;
        frame->findings.items[i].cause = ranked[i]->parent ? ranked[i]->root->row.subject : NULL;
    }
    free(ranked);
    free(entries);
    tell_sources(frame);
}

size_t story_length(const struct frame *frame, size_t first)
{
    size_t end = first + 1;

    while (end < frame->findings.count && frame->findings.items[end].cause)
        end++;
    return end - first;
}

enum story_standing story_standing(const struct frame *frame, size_t first)
{
    const struct finding_row *rows = &frame->findings.items[first];
    enum story_standing best = STORY_BACKGROUND;

    for (size_t i = story_length(frame, first); i-- > 0;)
        if (standing_by(&rows[i], rows) < best)
            best = standing_by(&rows[i], rows);
    return best;
}
