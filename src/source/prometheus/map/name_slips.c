#include "source/prometheus/map/name_slips.h"

#include "base/nearest.h"
#include "base/text.h"

enum {
    SLIP_EDITS = 2
};

struct search {
    const struct survey *survey;
    const struct metric_map *map;
};

/* With `only_unused`, of the metrics that the map does not read. NULL if none is that near. */
static const char *nearest_name(struct search search, const char *pattern, size_t within,
                                bool only_unused)
{
    char *total = xformat("%s_total", pattern);
    struct nearest plain = nearest_to(pattern, within), counter = nearest_to(total, within);

    for (size_t i = 0; i < search.survey->names.count; i++) {
        const struct surveyed *metric = map_at(&search.survey->names, i);
        const struct nearest before[] = {plain, counter};

        nearest_consider(&plain, metric->name);
        nearest_consider(&counter, metric->name);
        if (only_unused && (plain.name == metric->name || counter.name == metric->name) &&
            survey_is_used(metric, search.map)) {
            plain = before[0];
            counter = before[1];
        }
    }
    free(total);
    return counter.distance < plain.distance ? counter.name : plain.name;
}

static void describe(struct search search, const struct stage_kind *kind,
                     const struct selector *selector, struct strbuf *out)
{
    const char *nearest = nearest_name(search, selector->pattern, SLIP_EDITS, true);

    if (!nearest)
        nearest = nearest_name(search, selector->pattern, SLIP_EDITS, false);
    if (!nearest)
        nearest = nearest_name(search, selector->pattern, NEAREST_FAR, true);
    strbuf_format(out, "line %d of %s: there is no %s",
                  kind->formulas.items[selector->formula].line, search.map->name,
                  selector->pattern);
    if (nearest)
        strbuf_format(out, "; the nearest is %s", nearest);
}

static bool names(const struct metric_map *map, const char *pattern)
{
    for (size_t i = 0; i < map->kinds.count; i++)
        for (size_t j = 0; j < map->kinds.items[i].selectors.count; j++)
            if (text_equal(map->kinds.items[i].selectors.items[j].pattern, pattern))
                return true;
    return false;
}

static bool is_built_in(const struct atlas *atlas, const char *pattern)
{
    for (size_t i = atlas->named; i < atlas->maps.count; i++)
        if (names(atlas->maps.items[i], pattern))
            return true;
    return false;
}

/* `found` says of each selector of the kind whether the reply has it. */
static bool has_figure(const struct stage_kind *kind, const bool *found, enum map_figure figure)
{
    for (size_t i = 0; i < kind->formulas.count; i++) {
        const struct formula *formula = &kind->formulas.items[i];
        bool sides[] = {formula->constant > 0, !formula->is_ratio};

        for (size_t j = formula->first; j < formula->end; j++)
            sides[kind->selectors.items[j].divides] |= found[j];
        if (formula->figure == figure && sides[0] && sides[1])
            return true;
    }
    return false;
}

/* A list of clients can be empty, and the capacity that they would share be there all the same. */
static bool has_a_stage(const struct stage_kind *kind, const bool *found)
{
    for (size_t i = 0; i < kind->selectors.count; i++)
        if (found[i] && formula_of(kind, i)->figure != MAP_CAPACITY)
            return true;
    return false;
}

static enum slip_weight weigh(struct search search, const struct stage_kind *kind,
                              const bool *found, const struct selector *absent)
{
    const enum map_figure figure = kind->formulas.items[absent->formula].figure;

    if (nearest_name(search, absent->pattern, SLIP_EDITS, true))
        return SLIP_PLAIN;
    if (!has_a_stage(kind, found) || has_figure(kind, found, figure))
        return SLIP_NONE;
    return figure == MAP_DROPS ? SLIP_POSSIBLE : SLIP_PLAIN;
}

enum slip_weight name_slips_find(const struct survey *survey, const struct atlas *atlas,
                                 const struct metric_map *map, struct strbuf *out)
{
    const struct search search = {survey, map};
    const size_t start = out->length;
    enum slip_weight most = SLIP_NONE;

    for (size_t i = 0; most < SLIP_PLAIN && i < map->kinds.count; i++) {
        const struct stage_kind *kind = &map->kinds.items[i];
        bool found[MAP_SELECTOR_LIMIT] = {0};

        for (size_t j = 0; j < kind->selectors.count; j++)
            found[j] = survey_has(survey, kind->selectors.items[j].pattern);
        for (size_t j = 0; most < SLIP_PLAIN && j < kind->selectors.count; j++) {
            const struct selector *selector = &kind->selectors.items[j];
            const enum slip_weight weight = found[j] || is_built_in(atlas, selector->pattern)
                                                ? SLIP_NONE
                                                : weigh(search, kind, found, selector);

            if (weight <= most)
                continue;
            most = weight;
            strbuf_truncate(out, start);
            describe(search, kind, selector, out);
        }
    }
    return most;
}

void name_slips_explain_misfit(const struct survey *survey, const struct metric_map *map,
                               struct strbuf *out)
{
    const struct stage_kind *first = &map->kinds.items[0];

    if (map->signs.count > 0 || first->selectors.count == 0)
        strbuf_format(out, "the map %s does not fit the names in the reply", map->name);
    else
        describe((struct search){survey, map}, first, &first->selectors.items[0], out);
}
