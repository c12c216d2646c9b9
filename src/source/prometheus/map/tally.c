#include "source/prometheus/map/tally.h"

#include <math.h>

enum {
    PART_LIMIT = 64
};

static void init_stage(struct stage_tally *tally, struct tallied *stage,
                       const struct stage_kind *kind)
{
    stage->kind = kind;
    stage->values = arena_alloc(&tally->arena, kind->selectors.count * sizeof *stage->values);
    for (size_t i = 0; i < kind->selectors.count; i++)
        stage->values[i] = NAN;
    for (size_t i = 0; i < kind->feeders.count; i++)
        *arena_push(&tally->arena, &stage->feeders) = NULL;
}

void stage_tally_begin(struct stage_tally *tally, const struct metric_map *map)
{
    stage_tally_free(tally);
    tally->map = map;
    tally->kinds = xcalloc(map->kinds.count, sizeof *tally->kinds);
    for (size_t i = 0; i < map->kinds.count; i++)
        init_stage(tally, &tally->kinds[i].common, &map->kinds.items[i]);
}

void stage_tally_free(struct stage_tally *tally)
{
    for (size_t i = 0; tally->kinds && i < tally->map->kinds.count; i++)
        map_free(&tally->kinds[i].stages, NULL);
    free(tally->kinds);
    arena_free(&tally->arena);
    strbuf_free(&tally->name);
    strbuf_free(&tally->text);
    array_free(&tally->matches);
    *tally = (struct stage_tally){0};
}

static void match_name(struct stage_tally *tally, struct slice name)
{
    const struct metric_map *map = tally->map;

    strbuf_clear(&tally->name);
    strbuf_add(&tally->name, name.start, name.length);
    tally->matches.count = 0;
    tally->is_counter = false;
    for (size_t i = 0; i < map->counters.count; i++)
        tally->is_counter |= pattern_names(map->counters.items[i], name, NULL);
    for (size_t i = 0; i < map->kinds.count; i++) {
        const struct stage_kind *kind = &map->kinds.items[i];

        for (size_t j = 0; j < kind->selectors.count; j++) {
            struct tally_match match = {i, j};

            if (!pattern_names(kind->selectors.items[j].pattern, name, &match.captures))
                continue;
            tally->is_counter |= formula_of(kind, j)->is_counted;
            *array_push(&tally->matches) = match;
        }
    }
}

/* A label that is absent is empty, as in Prometheus. */
static bool meets(struct stage_tally *tally, struct labelled series, const condition_list *all)
{
    for (const struct condition *each = all->items; each && each < all->items + all->count;
         each++) {
        strbuf_clear(&tally->text);
        labelled_add(series, slice_of(each->label), &tally->text);
        if (pattern_matches(each->pattern,
                            (struct slice){strbuf_text(&tally->text), tally->text.length},
                            NULL) == each->is_negated)
            return false;
    }
    return true;
}

/* NULL past the limit. */
static struct tallied *stage_named(struct stage_tally *tally, struct kind_tally *own)
{
    struct tallied *stage = map_get_text(&own->stages, strbuf_text(&tally->text));

    if (stage)
        return stage;
    tally->is_over_limit |= tally->stages == TALLY_STAGE_LIMIT;
    if (tally->is_over_limit)
        return NULL;
    stage = arena_alloc(&tally->arena, sizeof *stage);
    stage->name = arena_strdup(&tally->arena, strbuf_text(&tally->text));
    init_stage(tally, stage, own->common.kind);
    map_put_text(&own->stages, stage->name, stage);
    tally->stages++;
    return stage;
}

static struct tallied *stage_of(struct stage_tally *tally, struct kind_tally *own,
                                struct labelled series)
{
    const word_list *templates = &own->common.kind->templates;

    for (size_t i = 0; i < templates->count; i++)
        if (labelled_fill(series, templates->items[i], &tally->text))
            return stage_named(tally, own);
    return &own->common;
}

static uint64_t hash_labels(const struct metrics_sample *sample)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < sample->label_count; i++)
        for (size_t j = 0; j < sample->labels[i].value.length; j++)
            hash = hash * 1099511628211U + (uint8_t)sample->labels[i].value.start[j] + 256 * i + 1;
    return hash;
}

static void add_level(struct stage_tally *tally, struct tallied *stage, struct level_part part)
{
    struct level_part *least = NULL;

    for (size_t i = 0; i < stage->levels.count; i++) {
        struct level_part *other = &stage->levels.items[i];

        if (other->formula != part.formula)
            continue;
        if (other->labels == part.labels) {
            other->value += part.value;
            return;
        }
        least = least && least->value <= other->value ? least : other;
    }
    if (!least || stage->levels.count < PART_LIMIT)
        *arena_push(&tally->arena, &stage->levels) = part;
    else if (part.value > least->value)
        *least = part;
}

static bool is_noted(const struct kind_tally *own, struct slice label)
{
    for (size_t i = 0; i < own->labels.count; i++)
        if (slice_is(label, own->labels.items[i]))
            return true;
    return false;
}

static void note_labels(struct stage_tally *tally, struct kind_tally *own, struct labelled series)
{
    const size_t count = series.sample->label_count;

    for (size_t i = 0; i < count + series.captures->count; i++) {
        const struct slice label =
            i < count ? series.sample->labels[i].name : series.captures->items[i - count].label;

        if (own->labels.count < TALLY_LABEL_LIMIT && !is_noted(own, label))
            *arena_push(&tally->arena, &own->labels) =
                arena_strndup(&tally->arena, label.start, label.length);
    }
}

static void add_series(struct stage_tally *tally, const struct tally_match *match,
                       const struct metrics_sample *sample)
{
    const struct stage_kind *kind = &tally->map->kinds.items[match->kind];
    const struct selector *selector = &kind->selectors.items[match->selector];
    const struct formula *formula = &kind->formulas.items[selector->formula];
    const struct labelled series = {sample, &match->captures};

    note_labels(tally, &tally->kinds[match->kind], series);
    if (!meets(tally, series, &selector->conditions))
        return;
    const bool is_common = sample->label_count + match->captures.count == 0;
    struct tallied *stage = is_common || meets(tally, series, &kind->conditions)
                                ? stage_of(tally, &tally->kinds[match->kind], series)
                                : NULL;
    if (!stage)
        return;

    double *value = &stage->values[match->selector];
    /* Amounts add up. Of shares and times that stand as they are, the worst counts. */
    *value = formula->is_counted || formula->is_rate ? fmax(*value, 0) + sample->value
                                                     : fmax(*value, sample->value);
    if (formula->figure == MAP_QUEUE || formula->figure == MAP_CAPACITY)
        add_level(tally, stage,
                  (struct level_part){hash_labels(sample), selector->formula, sample->value});
    for (size_t i = 0; i < kind->feeders.count; i++)
        if (!stage->feeders.items[i] && labelled_fill(series, kind->feeders.items[i], &tally->text))
            stage->feeders.items[i] = arena_strdup(&tally->arena, strbuf_text(&tally->text));
}

void stage_tally_add(struct stage_tally *tally, struct metrics_sample *sample)
{
    if (!slice_equal(sample->name, (struct slice){strbuf_text(&tally->name), tally->name.length}))
        match_name(tally, sample->name);
    if (tally->is_counter && sample->is_untyped)
        sample->role = METRICS_COUNTER;
    /* No amount is negative, and none is so large that sums of them could overflow. */
    for (size_t i = 0; sample->value >= 0 && sample->value < 1e30 && i < tally->matches.count; i++)
        add_series(tally, &tally->matches.items[i], sample);
}

static void share_out(struct stage_tally *tally, const struct kind_tally *own,
                      struct tallied *stage)
{
    const struct stage_kind *kind = stage->kind;

    for (size_t i = 0; i < kind->selectors.count; i++)
        if (isnan(stage->values[i]) && formula_of(kind, i)->figure <= MAP_OUT)
            stage->values[i] = own->common.values[i] / (double)own->stages.count;
    for (size_t i = 0; i < own->common.levels.count; i++)
        if (kind->formulas.items[own->common.levels.items[i].formula].figure == MAP_CAPACITY)
            *arena_push(&tally->arena, &stage->levels) = own->common.levels.items[i];
}

void stage_tally_end(struct stage_tally *tally)
{
    for (size_t i = 0; i < tally->map->kinds.count; i++)
        for (size_t j = 0; j < tally->kinds[i].stages.count; j++)
            share_out(tally, &tally->kinds[i], map_at(&tally->kinds[i].stages, j));
}

/* The first line of that figure that has a value; NULL if none has. */
static const struct formula *level_formula(const struct tallied *stage, enum map_figure figure)
{
    for (size_t i = 0; i < stage->kind->formulas.count; i++) {
        const struct formula *formula = &stage->kind->formulas.items[i];

        if (formula->figure == figure && formula->constant > 0)
            return formula;
        for (size_t j = 0; formula->figure == figure && j < stage->levels.count; j++)
            if (stage->levels.items[j].formula == i &&
                (figure == MAP_QUEUE || stage->levels.items[j].value > 0))
                return formula;
    }
    return NULL;
}

/* The one with the queue's own labels, or else the largest. Exporters write 0 for no limit. */
static double capacity_of(const struct tallied *stage, const struct formula *formula,
                          uint64_t labels)
{
    double largest = formula ? formula->constant : NAN;

    for (size_t i = 0; i < stage->levels.count; i++) {
        const struct level_part *part = &stage->levels.items[i];

        if (&stage->kind->formulas.items[part->formula] != formula)
            continue;
        if (part->labels == labels)
            return part->value > 0 ? part->value : NAN;
        largest = fmax(largest, part->value);
    }
    return largest;
}

struct queue_level tallied_queue(const struct tallied *stage)
{
    const struct formula *queue = level_formula(stage, MAP_QUEUE);
    const struct formula *capacity = level_formula(stage, MAP_CAPACITY);
    struct queue_level fullest = {NAN, NAN,
                                  queue && queue->items ? queue->items : stage->kind->items};

    for (size_t i = 0; i < stage->levels.count; i++) {
        const struct level_part *part = &stage->levels.items[i];

        if (&stage->kind->formulas.items[part->formula] != queue)
            continue;
        const double room = capacity_of(stage, capacity, part->labels);
        const double lead = part->value / room - fullest.fill / fullest.capacity;

        if (isnan(lead) ? !(part->value <= fullest.fill) : lead > 0)
            fullest = (struct queue_level){part->value, room, fullest.items};
    }
    return fullest;
}
