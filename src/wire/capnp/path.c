#include "wire/capnp/path.h"

#include <ctype.h>
#include <string.h>

#include "base/nearest.h"
#include "base/text.h"
#include "wire/capnp/lexer.h"

enum {
    SLIPS = 2
};

static const char *nearest_within(const struct capnp_type *type, const char *word, size_t within)
{
    struct nearest nearest = nearest_to(word, within);

    for (size_t i = 0; i < type->count; i++)
        nearest_consider(&nearest, type->fields[i].name);
    return nearest.name;
}

static const char *shortest_starting(const struct capnp_type *type, const char *start)
{
    const char *shortest = NULL;

    for (size_t i = 0; i < type->count; i++) {
        const char *name = type->fields[i].name;

        if (text_starts_with(name, start) && (!shortest || strlen(name) < strlen(shortest)))
            shortest = name;
    }
    return shortest;
}

/* After slips come names that begin with the word, and then those that hold most of it. */
const char *capnp_nearest_field(const struct capnp_type *type, const char *name)
{
    char *part = xformat("*%s*", name);
    const char *found = nearest_within(type, name, SLIPS);

    found = found ? found : shortest_starting(type, name);
    found = found ? found : nearest_within(type, part, 1);
    found = found ? found : nearest_within(type, name, NEAREST_FAR);
    free(part);
    return found;
}

static bool add_step(struct capnp_path *path, struct capnp_step step, struct error *error)
{
    if (path->count == COUNT_OF(path->steps))
        return failed(error, "it goes deeper than the limit of %zu", path->count);
    path->steps[path->count++] = step;
    path->type = step.field ? step.field->type : path->type->element;
    path->spreads |= step.every;
    return true;
}

/* In both, `walked` is the length of the text that has led this far. */

static bool take_index(struct capnp_path *path, const char *text, int walked, const char **cursor,
                       struct error *error)
{
    const bool bracketed = **cursor == '[';
    char *end;
    const long long index = strtoll(*cursor + 1, &end, 10);

    if (end == *cursor + 1 || (bracketed && *end != ']') || index != (int32_t)index)
        return failed(error, "an index is a whole number, as in %.*s[0]", walked, text);
    if (path->type->kind != CAPNP_LIST)
        return failed(error, "%.*s is no list, but a %s", walked, text, path->type->name);
    *cursor = end + bracketed;
    return add_step(path, (struct capnp_step){.index = (int32_t)index}, error);
}

static bool take_name(struct capnp_path *path, const char *text, int walked, const char **cursor,
                      struct error *error)
{
    const char *start = *cursor + (walked > 0);
    const size_t length = strcspn(start, ".[");
    char name[SCHEMA_NAME_LIMIT + 2];

    capnp_text_copy(name, sizeof name, (struct capnp_text){start, length});
    *cursor = start + length;
    if (length == 0)
        return failed(error, "a name is missing after '%.*s'", (int)(start - text), text);
    while (path->type->kind == CAPNP_LIST)
        if (!add_step(path, (struct capnp_step){.every = true}, error))
            return false;
    if (!capnp_has_fields(path->type) || path->type->count == 0)
        return failed(error, "%.*s has no fields; its type is %s", walked, text, path->type->name);

    const struct capnp_field *field = capnp_field_named(path->type, name);
    if (!field)
        return failed(error, "there is no field '%.80s'; the nearest is %.*s%s", name,
                      (int)(start - text), text, capnp_nearest_field(path->type, name));
    return add_step(path, (struct capnp_step){field}, error);
}

bool capnp_path_parse(struct capnp_path *path, const struct capnp_type *root, const char *text,
                      struct error *error)
{
    const char *cursor = text;

    *path = (struct capnp_path){.type = root};
    if (!take_name(path, text, 0, &cursor, error))
        return false;
    while (*cursor) {
        const int walked = (int)(cursor - text);
        const bool is_index =
            *cursor == '[' || cursor[1] == '-' || isdigit((unsigned char)cursor[1]);

        if (*cursor != '.' && *cursor != '[')
            return failed(error, "a dot must follow %.*s", walked, text);
        if (!(is_index ? take_index : take_name)(path, text, walked, &cursor, error))
            return false;
    }
    return true;
}

struct capnp_value capnp_step_take(const struct capnp_step *step, const struct capnp_value *from)
{
    if (step->field)
        return capnp_value_field(from, step->field);
    /* An index before the start wraps around, to one far past the end. */
    return capnp_value_element(from, (size_t)step->index +
                                         (step->index < 0 ? capnp_value_length(from) : 0));
}

struct capnp_value capnp_path_follow(const struct capnp_path *path, struct capnp_value from)
{
    for (size_t i = 0; i < path->count; i++)
        from = capnp_step_take(&path->steps[i], &from);
    return from;
}
