#include "analysis/why/episodes.h"

#include "analysis/live/ranking.h"
#include "base/text.h"

#define TOGETHER (3 * SECOND)    /* between two onsets */
#define RECURRENCE (10 * SECOND) /* between two spells of one fault */
#define FAR_WORSE 1.5            /* times the weight */
#define UNKNOWN_SHARE 0.5
#define STOPPING_PERCENT 90

struct story {
    const struct finding_row *rows;
    size_t length;
    enum story_standing standing;
    nanos from, to;
    bool holds;
    double weight;
    struct story *leader; /* of its episode; NULL for a note */

    /* Of a leader: the sums over its episode. */
    struct episode episode;
    enum story_standing best;
};

static double weight_of(const struct finding_row *row, nanos until, struct period period)
{
    const double share = row->share_percent > 0 ? row->share_percent / 100 : UNKNOWN_SHARE;
    const nanos span = nanos_min(until, period.to) - nanos_max(row->since, period.from);

    return share * log2(2 + to_seconds(nanos_max(span, 0)));
}

static struct story story_at(const struct frame *frame, size_t first, struct episode_scope scope)
{
    struct story story = {&frame->findings.items[first], story_length(frame, first),
                          story_standing(frame, first), .from = NEVER, .to = LONG_AGO};

    for (const struct finding_row *row = story.rows; row < story.rows + story.length; row++) {
        const nanos until = row->until ? row->until : scope.end;

        story.from = nanos_min(story.from, row->since);
        story.to = nanos_max(story.to, until);
        story.holds |= !row->until;
        story.weight += weight_of(row, until, scope.period);
    }
    return story;
}

static bool is_a_note(const struct story *story, struct episode_scope scope)
{
    const struct finding_row *head = story->rows;

    if (story->standing == STORY_HARMLESS)
        return scope.keeps_pace && finding_types[head->kind].only_delays &&
               !(head->share_percent >= STOPPING_PERCENT);
    return story->standing == STORY_BACKGROUND && head->kind != FINDING_BUDGET;
}

static bool have_one_head(const struct story *a, const struct story *b)
{
    return a->rows->kind == b->rows->kind && text_equal(a->rows->subject, b->rows->subject) &&
           text_equal(a->rows->source, b->rows->source);
}

/* For a story that began no earlier than the leader. */
static bool belongs_with(const struct story *story, const struct story *leader)
{
    const struct episode *episode = &leader->episode;
    const bool is_during = story->from <= episode->to + TOGETHER;
    const bool is_its_end = story->rows->kind == FINDING_SOURCE_LOST &&
                            text_equal(story->rows->source, leader->rows->source);

    return story->from - episode->from <= TOGETHER ||
           (have_one_head(story, leader) && story->from - episode->to <= RECURRENCE) ||
           (is_during && (is_its_end || story->standing >= STORY_HARMLESS));
}

static void join(struct story *story, struct story *leader)
{
    struct episode *episode = &leader->episode;

    if (story == leader) {
        *episode = (struct episode){story->from, story->to};
        leader->best = story->standing;
    }
    story->leader = leader;
    episode->count += story->length;
    /* What holds nothing up does not draw out an episode that did. */
    if (story->standing >= STORY_HARMLESS && leader->best < STORY_HARMLESS)
        return;
    leader->best = story->standing < leader->best ? story->standing : leader->best;
    episode->to = nanos_max(episode->to, story->to);
    episode->weight += story->weight;
}

static int by_onset(const void *left, const void *right)
{
    const struct story *a = *(struct story *const *)left, *b = *(struct story *const *)right;

    return a->from != b->from ? (a->from > b->from) - (a->from < b->from) : (a > b) - (a < b);
}

static void choose_leaders(struct story **stories, size_t count, struct episode_scope scope)
{
    ARRAY(struct story *) leaders = {0};

    qsort(stories, count, sizeof *stories, by_onset);
    for (size_t i = 0; i < count; i++) {
        size_t after = leaders.count;

        if (is_a_note(stories[i], scope))
            continue;
        while (after > 0 && !belongs_with(stories[i], leaders.items[after - 1]))
            after--;
        if (after == 0)
            *array_push(&leaders) = stories[i];
        join(stories[i], after ? leaders.items[after - 1] : stories[i]);
    }
    array_free(&leaders);
}

static int compare_leaders(const struct story *a, const struct story *b)
{
    if (!a || !b)
        return !a - !b;
    if ((a->best >= STORY_HARMLESS || b->best >= STORY_HARMLESS) && a->best != b->best)
        return (int)a->best - (int)b->best;
    if (a->episode.weight != b->episode.weight)
        return a->episode.weight > b->episode.weight ? -1 : 1;
    return (a > b) - (a < b);
}

/* Within an episode, the ranking's order stays. */
static int by_episode(const void *left, const void *right)
{
    const struct story *a = *(struct story *const *)left, *b = *(struct story *const *)right;

    return a->leader == b->leader ? (a > b) - (a < b) : compare_leaders(a->leader, b->leader);
}

/* The ranking goes by onset, but a passing trouble does not speak for one that is far worse. */
static void put_heaviest_first(struct story **stories, size_t count)
{
    for (size_t i = 1; i < count && stories[i]->leader == stories[0]->leader; i++) {
        struct story *first = stories[0];

        if (stories[i]->standing == first->standing && !first->holds &&
            stories[i]->weight >= FAR_WORSE * first->weight) {
            stories[0] = stories[i];
            stories[i] = first;
        }
    }
}

/* Of the spells of an episode's first fault, the worst speaks for it. */
static void gather_spells(struct story **stories, size_t count, struct episode *episode)
{
    episode->lead = (struct period){NEVER, LONG_AGO};
    for (size_t i = 0; i < count && stories[i]->leader == stories[0]->leader; i++) {
        struct story *first = stories[0], *spell = stories[i];

        if (!have_one_head(spell, first))
            continue;
        episode->lead.from = nanos_min(episode->lead.from, spell->from);
        episode->lead.to = nanos_max(episode->lead.to, spell->to);
        episode->holds |= spell->holds;
        if (spell->weight > first->weight) {
            stories[0] = spell;
            stories[i] = first;
        }
    }
}

static episode_list lay_out(struct frame *frame, struct story **stories, size_t count)
{
    struct finding_row *rows = arena_alloc(&frame->arena, frame->findings.count * sizeof *rows);
    episode_list episodes = {0};
    size_t placed = 0;

    for (size_t i = 0; i < count; i++) {
        struct story *leader = stories[i]->leader;

        if (leader && (i == 0 || leader != stories[i - 1]->leader)) {
            put_heaviest_first(&stories[i], count - i);
            gather_spells(&stories[i], count - i, &leader->episode);
            leader->episode.first = placed;
            *arena_push(&frame->arena, &episodes) = leader->episode;
        }
        memcpy(&rows[placed], stories[i]->rows, stories[i]->length * sizeof *rows);
        placed += stories[i]->length;
    }
    frame->findings.items = rows;
    frame->findings.capacity = placed;
    return episodes;
}

episode_list episodes_form(struct frame *frame, struct episode_scope scope)
{
    if (frame->findings.count == 0)
        return (episode_list){0};
    struct story *stories = xcalloc(frame->findings.count, sizeof *stories);
    struct story **order = xcalloc(frame->findings.count, sizeof *order);
    size_t count = 0;

    for (size_t first = 0; first < frame->findings.count; first += stories[count++].length) {
        stories[count] = story_at(frame, first, scope);
        order[count] = &stories[count];
    }
    choose_leaders(order, count, scope);
    qsort(order, count, sizeof *order, by_episode);

    const episode_list episodes = lay_out(frame, order, count);
    free(order);
    free(stories);
    return episodes;
}
