#include "wire/json/json_reader.h"

#include <math.h>
#include <string.h>

enum {
    VALUE_PADDING = 16 /* bytes that align a value's key and its text */
};

static const char *skip_space(const char *text, const char *end)
{
    while (text < end && (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n'))
        text++;
    return text;
}

/* Whether the text ends inside a string or a bracket, as a file that was cut does. */
static bool is_unfinished(const char *text, const char *end)
{
    bool quoted = false;
    long depth = 0;

    for (; text < end; text++) {
        if (quoted && *text == '\\' && text + 1 < end)
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (*text == '{' || *text == '[') - (*text == '}' || *text == ']');
    }
    return quoted || depth > 0;
}

static void explain(const char *text, const char *end, const char *stop, struct error *error)
{
    const char *first = skip_space(text, end);
    size_t line = 1;

    for (const char *byte = text; byte < stop; byte++)
        line += *byte == '\n';
    if (first == end)
        error_set(error, "it is empty");
    else if ((*first == '{' || *first == '[') && is_unfinished(text, end))
        error_set(error, "the JSON is cut short");
    else
        error_set(error, "not valid JSON at line %zu", line);
}

/* Marks inside strings count too, which is near enough and needs no parsing. */
static size_t count_values(const char *text, size_t length)
{
    size_t count = 0;

    for (size_t i = 0; i < length; i++)
        count += text[i] == ',' || text[i] == '[' || text[i] == '{';
    return count;
}

/* cJSON has one allocator for all callers, and gives it no context. */
static _Thread_local struct arena *parsing_into;

static void *allocate(size_t size)
{
    return parsing_into ? arena_alloc(parsing_into, size) : malloc(size);
}

static void release(void *block)
{
    if (!parsing_into)
        free(block);
}

__attribute__((constructor)) static void install_allocator(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, release});
}

static cJSON *parse_whole(const char *text, size_t length, struct error *error)
{
    const char *stop = text, *end = text + length;
    cJSON *value = cJSON_ParseWithLengthOpts(text, length, &stop, false);

    if (value && skip_space(stop, end) == end)
        return value;
    cJSON_Delete(value);
    explain(text, end, stop, error);
    return NULL;
}

cJSON *json_parse_within(const char *text, size_t length, size_t value_limit, struct arena *arena,
                         struct error *error)
{
    const size_t values = arena || length > value_limit ? count_values(text, length) : 0;

    if (values > value_limit) {
        error_set(error, "it is over the limit of %zu values", value_limit);
        return NULL;
    }
    if (arena)
        arena_reserve(arena, (values + 1) * (sizeof(cJSON) + VALUE_PADDING) + length);
    parsing_into = arena;

    cJSON *value = parse_whole(text, length, error);
    parsing_into = NULL;
    return value;
}

cJSON *json_parse(const char *text, size_t length, struct error *error)
{
    return json_parse_within(text, length, JSON_VALUE_LIMIT, NULL, error);
}

const cJSON *json_member(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

double json_number(const cJSON *object, const char *key)
{
    const cJSON *member = json_member(object, key);

    return member && cJSON_IsNumber(member) ? member->valuedouble : NAN;
}

const char *json_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_member(object, key));
}
