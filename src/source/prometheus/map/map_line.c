#include "source/prometheus/map/map_line.h"

#include "base/nearest.h"
#include "base/text.h"
#include "source/prometheus/map/pattern.h"

static void move_to(struct map_line *line, const char *at)
{
    line->at = at + strspn(at, " ");
}

bool map_line_take(struct map_line *line, const char *mark)
{
    if (!text_starts_with(line->at, mark))
        return false;
    move_to(line, line->at + strlen(mark));
    return true;
}

const char *map_line_word(struct map_line *line, const char *stops)
{
    const char *start = line->at;
    const size_t length = size_min(strcspn(start, " "), strcspn(start, stops));

    move_to(line, start + length);
    return arena_strndup(&line->map->arena, start, length);
}

const char *map_line_until(struct map_line *line, const char *mark)
{
    const char *start = line->at, *found = mark ? strstr(start, mark) : NULL;
    size_t length = found ? (size_t)(found - start) : strlen(start);

    move_to(line, start + length + (found ? strlen(mark) : 0));
    while (length > 0 && start[length - 1] == ' ')
        length--;
    const bool is_quoted = length >= 2 && start[0] == '"' && start[length - 1] == '"';
    return arena_strndup(&line->map->arena, start + is_quoted, length - (is_quoted ? 2 : 0));
}

static void note_label(struct metric_map *map, const char *label)
{
    for (size_t i = 0; i < map->labels.count; i++)
        if (text_equal(map->labels.items[i], label))
            return;
    *arena_push(&map->arena, &map->labels) = label;
}

/* Copies `{LABEL}` without its blanks. */
static bool copy_label(struct map_line *line, const char **text, char **out)
{
    const size_t span = strcspn(*text + 1, "{}");
    char *label = *out + 1, *end = label;

    for (size_t i = 1; i <= span; i++)
        if ((*text)[i] != ' ')
            *end++ = (*text)[i];
    if (**text != '{' || (*text)[span + 1] != '}' || end == label)
        return false;
    note_label(line->map, arena_strndup(&line->map->arena, label, (size_t)(end - label)));
    **out = '{';
    *end = '}';
    *out = end + 1;
    *text += span + 2;
    return true;
}

const char *map_line_pattern(struct map_line *line, const char *text)
{
    char *tidy = arena_alloc(&line->map->arena, strlen(text) + 1), *out = tidy;
    int wildcards = 0;

    for (const char *at = text; *at;) {
        wildcards += *at == '*' || *at == '{';
        if (*at != '{' && *at != '}') {
            *out++ = *at++;
        } else if (!copy_label(line, &at, &out)) {
            error_set(line->error, "the braces in '%.80s' must hold one label, as in {name}", text);
            return NULL;
        }
    }
    if (wildcards <= PATTERN_WILDCARD_LIMIT)
        return tidy;
    error_set(line->error, "'%.80s' has over %d of * and {LABEL}", text, PATTERN_WILDCARD_LIMIT);
    return NULL;
}

static bool take_condition(struct map_line *line, struct condition *condition)
{
    condition->label = map_line_word(line, "!=,}");
    condition->is_negated = map_line_take(line, "!");
    if (!*condition->label || !map_line_take(line, "=") || *line->at == '~')
        return failed(line->error, "a condition is LABEL=\"VALUE\" or LABEL!=\"VALUE\", "
                                   "with * for any text");

    const bool is_quoted = map_line_take(line, "\"");
    if (is_quoted && !strchr(line->at, '"'))
        return failed(line->error, "the value of %.80s has no closing quote", condition->label);
    note_label(line->map, condition->label);
    condition->pattern =
        map_line_pattern(line, is_quoted ? map_line_until(line, "\"") : map_line_word(line, ",}"));
    return condition->pattern != NULL;
}

bool map_line_conditions(struct map_line *line, condition_list *conditions)
{
    do {
        if (!take_condition(line, arena_push(&line->map->arena, conditions)))
            return false;
        map_line_take(line, ",");
    } while (*line->at && *line->at != '}');
    return true;
}

bool map_line_refuse(struct map_line *line, const char *what, const char *word,
                     const char *const *known)
{
    struct nearest nearest = nearest_to(word, NEAREST_FAR);

    nearest_consider_all(&nearest, known);
    return failed(line->error, "'%.80s' is no %s; the nearest is '%s'", word, what,
                  nearest.name ? nearest.name : known[0]);
}
