#include "source/prometheus/map/formula.h"

#include <math.h>
#include <strings.h>

#include "base/nearest.h"
#include "base/text.h"
#include "model/topology/tracker.h"

const char *const map_figure_names[] = {"in",   "out",  "queue", "capacity", "drops",
                                        "busy", "time", "wait",  NULL};

static const char *const time_units[] = {"s", "ms", "us", "ns", "seconds", "milliseconds", NULL};

static bool opens_conditions(const char *at)
{
    return *at == '{' && at[strcspn(at, "=}")] == '=';
}

static const char *take_name(struct map_line *line)
{
    const char *start = line->at, *end = start;

    while (*end && !strchr(" +/", *end) && !opens_conditions(end))
        end += *end == '{' ? strcspn(end, "}") : 1;
    line->at = end + strspn(end, " ");
    return arena_strndup(&line->map->arena, start, (size_t)(end - start));
}

static size_t count_selectors(const struct metric_map *map)
{
    size_t count = 0;

    for (size_t i = 0; i < map->kinds.count; i++)
        count += map->kinds.items[i].selectors.count;
    return count;
}

static bool take_selector(struct map_line *line, const char *name, bool divides)
{
    struct selector selector = {map_line_pattern(line, name), .divides = divides,
                                .formula = line->kind->formulas.count};

    if (!selector.pattern)
        return false;
    if (count_selectors(line->map) == MAP_SELECTOR_LIMIT)
        return failed(line->error, "a map names at most %d metrics", MAP_SELECTOR_LIMIT);
    if (map_line_take(line, "{")) {
        if (!map_line_conditions(line, &selector.conditions))
            return false;
        if (!map_line_take(line, "}"))
            return failed(line->error, "the conditions of %.80s have no closing brace", name);
    }
    *arena_push(&line->map->arena, &line->kind->selectors) = selector;
    return true;
}

static bool take_sum(struct map_line *line, struct formula *formula, bool divides)
{
    do {
        const char *name = take_name(line);
        double number;

        if (*name == '=')
            return failed(line->error, "no = follows '%s'", map_figure_names[formula->figure]);
        if (!*name)
            return failed(line->error, "'%s' lacks the name of a metric",
                          map_figure_names[formula->figure]);
        if (!text_to_number(name, &number)) {
            if (!take_selector(line, name, divides))
                return false;
        } else if (formula->figure == MAP_CAPACITY && number > 0 && *line->at != '+' &&
                   line->kind->selectors.count == formula->first) {
            formula->constant = number;
        } else {
            return failed(line->error, "only a capacity can be a number, alone and above 0");
        }
    } while (map_line_take(line, "+"));
    return true;
}

static bool take_time_unit(struct map_line *line, struct formula *formula, const char *word)
{
    formula->scale = unit_in_ms(word);
    if (formula->scale > 0)
        return true;
    return *word ? map_line_refuse(line, "unit of time", word, time_units)
                 : failed(line->error, "'%s' needs a unit at its end: s, ms, us or ns",
                          map_figure_names[formula->figure]);
}

/* A share of 1, a percentage, or a counter of the time spent working. */
static bool take_share_unit(struct map_line *line, struct formula *formula, const char *word)
{
    static const char *const known[] = {"percent", "s", "ms", "us", "ns", "seconds", NULL};

    if (strcasecmp(word, "percent") == 0 || text_equal(word, "%")) {
        formula->scale = 0.01;
    } else if (unit_in_ms(word) > 0 && !formula->is_ratio) {
        formula->scale = unit_in_ms(word) / 1000;
        formula->is_counted = true;
    } else if (*word) {
        return map_line_refuse(line, "unit for a busy share", word, known);
    }
    return true;
}

static bool take_count_word(struct map_line *line, struct formula *formula, const char *word)
{
    static const char *const known[] = {"per-second", "because", NULL};
    const bool is_level = formula->figure == MAP_QUEUE || formula->figure == MAP_CAPACITY;
    struct nearest typo = nearest_to(word, 2);

    nearest_consider_all(&typo, known);
    if (!is_level && (strcasecmp(word, "per-second") == 0 ||
                      (strcasecmp(word, "per") == 0 && map_line_take(line, "second")))) {
        formula->is_rate = true;
        formula->is_counted = false;
    } else if (formula->figure == MAP_DROPS && strcasecmp(word, "because") == 0 && *line->at) {
        formula->reason = map_line_until(line, NULL);
    } else if (typo.distance == 0) {
        return failed(line->error, "'%s' does not fit here", word);
    } else if (strpbrk(word, "_.:")) {
        return failed(line->error, "put a + before %.80s, to add it", word);
    } else if (!typo.name && !formula->items &&
               (formula->figure == MAP_DROPS || formula->figure == MAP_QUEUE)) {
        formula->items = word;
    } else {
        return map_line_refuse(line, "word that can follow here", word, known);
    }
    return true;
}

static bool take_words(struct map_line *line, struct formula *formula)
{
    if (formula->figure == MAP_BUSY)
        return take_share_unit(line, formula, map_line_word(line, ""));
    if (formula->figure > MAP_BUSY)
        return take_time_unit(line, formula, map_line_word(line, ""));
    if (formula->is_ratio)
        return failed(line->error, "only busy, time and wait can be ratios");
    formula->is_counted = formula->figure != MAP_QUEUE && formula->figure != MAP_CAPACITY;
    while (*line->at)
        if (!take_count_word(line, formula, map_line_word(line, "")))
            return false;
    return true;
}

bool formula_parse(struct map_line *line, enum map_figure figure)
{
    struct stage_kind *kind = line->kind;
    struct formula formula = {figure, line->number, kind->selectors.count, .constant = NAN,
                              .scale = 1};

    if (kind->formulas.count == MAP_SELECTOR_LIMIT)
        return failed(line->error, "a stage has at most %d lines", MAP_SELECTOR_LIMIT);
    if (!take_sum(line, &formula, false))
        return false;
    formula.is_counted = formula.is_ratio = map_line_take(line, "/");
    if ((formula.is_ratio && !take_sum(line, &formula, true)) || !take_words(line, &formula))
        return false;
    formula.end = kind->selectors.count;
    *arena_push(&line->map->arena, &kind->formulas) = formula;
    return true;
}
