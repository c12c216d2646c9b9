#include "source/prometheus/map/metric_map.h"

#include <math.h>
#include <strings.h>

#include "base/text.h"
#include "source/prometheus/map/formula.h"
#include "source/prometheus/requests.h"

enum {
    FLOW_LIMIT = 256
};

static bool add_pattern(struct map_line *line, word_list *list, const char *text)
{
    if (!*text)
        return failed(line->error, "a name is missing");
    text = map_line_pattern(line, text);
    if (text)
        *arena_push(&line->map->arena, list) = text;
    return text != NULL;
}

static bool add_names(struct map_line *line, word_list *list)
{
    do {
        if (!add_pattern(line, list, map_line_word(line, ",")))
            return false;
        map_line_take(line, ",");
    } while (*line->at);
    return true;
}

static bool add_phrases(struct map_line *line, word_list *list, const char *separator)
{
    do {
        if (!add_pattern(line, list, map_line_until(line, separator)))
            return false;
    } while (*line->at);
    return true;
}

static bool read_when(struct map_line *line)
{
    word_list *names = arena_push(&line->map->arena, &line->map->signs);

    *names = (word_list){0};
    return add_names(line, names);
}

static bool read_counters(struct map_line *line)
{
    return add_names(line, &line->map->counters);
}

static bool read_request(struct map_line *line)
{
    const char *path = map_line_word(line, "");

    if (line->map->requests.count == MAP_REQUEST_LIMIT)
        return failed(line->error, "a map makes at most %d requests", MAP_REQUEST_LIMIT);
    *arena_push(&line->map->arena, &line->map->requests) = path;
    return request_check(path, line->error);
}

static void note_stage_name(struct map_line *line, const char *name)
{
    if (!strchr(name, '{'))
        *arena_push(&line->map->arena, &line->map->stage_names) =
            (struct map_name){name, line->number};
}

static bool read_flow(struct map_line *line)
{
    const char *from = map_line_until(line, "->");

    note_stage_name(line, from);
    do {
        const char *to = map_line_until(line, "->");

        if (!*from || !*to)
            return failed(line->error, "a flow is two or more stages with -> between them");
        if (line->map->flows.count == FLOW_LIMIT)
            return failed(line->error, "a map has at most %d arrows", FLOW_LIMIT);
        *arena_push(&line->map->arena, &line->map->flows) = (struct map_flow){from, to};
        note_stage_name(line, from = to);
    } while (*line->at);
    return true;
}

/* `stage KIND NAME`, where either can stand for both. */
static bool read_stage(struct map_line *line)
{
    const char *whole = line->at;
    const char *word = map_line_word(line, "");
    const bool has_kind = !strchr(word, '{');

    if (line->map->kinds.count == MAP_KIND_LIMIT)
        return failed(line->error, "a map has at most %d stage lines", MAP_KIND_LIMIT);
    line->kind = arena_push(&line->map->arena, &line->map->kinds);
    *line->kind = (struct stage_kind){has_kind ? word : "stage", line->number, .items = "items",
                                      .workers = NAN};
    if (!has_kind || !*line->at)
        line->at = whole;
    return add_phrases(line, &line->kind->templates, "|");
}

static bool read_where(struct map_line *line)
{
    return map_line_conditions(line, &line->kind->conditions);
}

static bool read_from(struct map_line *line)
{
    const word_list *feeders = &line->kind->feeders;
    const size_t first = feeders->count;

    if (!add_phrases(line, &line->kind->feeders, ","))
        return false;
    for (size_t i = first; i < feeders->count; i++)
        note_stage_name(line, feeders->items[i]);
    return feeders->count <= MAP_KIND_LIMIT ||
           failed(line->error, "'from' has at most %d names", MAP_KIND_LIMIT);
}

static bool read_items(struct map_line *line)
{
    line->kind->items = map_line_until(line, NULL);
    return *line->kind->items || failed(line->error, "'items' needs a plural, such as frames");
}

static bool read_workers(struct map_line *line)
{
    return (text_to_number(map_line_word(line, ""), &line->kind->workers) &&
            line->kind->workers >= 1) ||
           failed(line->error, "'workers' needs a number, of 1 or more");
}

static bool read_on_demand(struct map_line *line)
{
    return line->kind->is_on_demand = true;
}

static const struct keyword {
    const char *word;
    bool (*read)(struct map_line *line);
    bool is_of_stage;
} keywords[] = {
    {"when", read_when},
    {"request", read_request},
    {"counters", read_counters},
    {"flow", read_flow},
    {"stage", read_stage},
    {"where", read_where, true},
    {"from", read_from, true},
    {"items", read_items, true},
    {"workers", read_workers, true},
    {"on-demand", read_on_demand, true},
};

static bool read_words(struct map_line *line)
{
    const char *known[MAP_FIGURE_COUNT + COUNT_OF(keywords) + 1] = {0};
    const char *word = map_line_word(line, "");
    size_t found = 0;

    for (size_t i = 0; i < COUNT_OF(known) - 1; i++)
        known[i] = i < MAP_FIGURE_COUNT ? map_figure_names[i] : keywords[i - MAP_FIGURE_COUNT].word;
    while (known[found] && strcasecmp(known[found], word) != 0)
        found++;
    if (!known[found])
        return map_line_refuse(line, "word of a map", word, known);

    const struct keyword *keyword =
        found < MAP_FIGURE_COUNT ? NULL : &keywords[found - MAP_FIGURE_COUNT];
    if (!line->kind && (!keyword || keyword->is_of_stage))
        return failed(line->error, "'%s' needs a stage line above it", known[found]);
    if (!(keyword ? keyword->read(line) : formula_parse(line, (enum map_figure)found)))
        return false;
    return !*line->at || failed(line->error, "'%.80s' is left over", line->at);
}

/* Leaves one space for each run of blanks, and no comment. */
static void tidy(const char *text, size_t length, struct strbuf *out)
{
    bool is_quoted = false, is_after_blank = true;

    strbuf_clear(out);
    for (const char *at = text; at < text + length; at++) {
        const bool is_hard_space = text_starts_with(at, "\xc2\xa0");
        const bool is_blank = (unsigned char)*at <= ' ' || is_hard_space;

        if (*at == '#' && is_after_blank && !is_quoted)
            break;
        if (!is_blank || !is_after_blank)
            strbuf_add(out, is_blank ? " " : at, 1);
        is_quoted ^= *at == '"';
        is_after_blank = is_blank;
        at += is_hard_space;
    }
}

static bool read_lines(struct map_line *line, const char *text)
{
    struct strbuf words = {0};
    bool is_good = true;

    while (is_good && *text) {
        const size_t length = strcspn(text, "\r\n");

        tidy(text, length, &words);
        text += length + (text[length] != '\0') + text_starts_with(text + length, "\r\n");
        line->number++;
        line->at = strbuf_text(&words);
        is_good = !*line->at || read_words(line);
    }
    strbuf_free(&words);
    return is_good || failed_within(line->error, "line %d", line->number);
}

static bool check_kinds(const struct metric_map *map, struct error *error)
{
    for (size_t i = 0; i < map->kinds.count; i++)
        if (map->kinds.items[i].selectors.count == 0)
            return failed(error, "line %d: this stage names no metric", map->kinds.items[i].line);
    return map->kinds.count > 0 || failed(error, "it has no stage line");
}

struct metric_map *metric_map_parse(const char *name, const char *text, struct error *error)
{
    struct metric_map *map = xcalloc(1, sizeof *map);

    map->name = arena_strdup(&map->arena, name);
    map->text = arena_strdup(&map->arena, text);
    if (read_lines(&(struct map_line){map, .error = error}, text) && check_kinds(map, error))
        return map;
    metric_map_free(map);
    return NULL;
}

void metric_map_free(struct metric_map *map)
{
    if (map)
        arena_free(&map->arena);
    free(map);
}
