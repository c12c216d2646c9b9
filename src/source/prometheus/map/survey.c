#include "source/prometheus/map/survey.h"

#include "source/prometheus/map/pattern.h"

void survey_add(void *context, struct metrics_sample *sample)
{
    struct survey *survey = context;

    if (survey->names.count == SURVEY_NAME_LIMIT || sample->role == METRICS_CREATED ||
        sample->name.length > PATTERN_NAME_LIMIT ||
        map_get(&survey->names, sample->name.start, sample->name.length))
        return;
    struct surveyed *metric = arena_alloc(&survey->arena, sizeof *metric);
    char *name = arena_strndup(&survey->arena, sample->name.start, sample->name.length);

    *metric = (struct surveyed){name, sample->role, sample->is_untyped};
    for (size_t i = 0; i < sample->label_count; i++)
        *arena_push(&survey->arena, &metric->labels) = arena_strndup(
            &survey->arena, sample->labels[i].name.start, sample->labels[i].name.length);
    map_put(&survey->names, name, sample->name.length, metric);
}

void survey_free(struct survey *survey)
{
    map_free(&survey->names, NULL);
    arena_free(&survey->arena);
}

static bool is_named_by(const struct surveyed *metric, const char *pattern)
{
    return pattern_names(pattern, slice_of(metric->name), NULL);
}

bool survey_has(const struct survey *survey, const char *pattern)
{
    for (size_t i = 0; i < survey->names.count; i++)
        if (is_named_by(map_at(&survey->names, i), pattern))
            return true;
    return false;
}

static bool has_all(const struct survey *survey, const word_list *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (!survey_has(survey, patterns->items[i]))
            return false;
    return true;
}

bool survey_is_used(const struct surveyed *metric, const struct metric_map *map)
{
    for (size_t i = 0; i < map->kinds.count; i++)
        for (size_t j = 0; j < map->kinds.items[i].selectors.count; j++)
            if (is_named_by(metric, map->kinds.items[i].selectors.items[j].pattern))
                return true;
    return false;
}

bool survey_fits(const struct survey *survey, const struct metric_map *map)
{
    for (size_t i = 0; i < map->signs.count; i++)
        if (has_all(survey, &map->signs.items[i]))
            return true;
    for (size_t i = 0; map->signs.count == 0 && i < survey->names.count; i++)
        if (survey_is_used(map_at(&survey->names, i), map))
            return true;
    return false;
}
