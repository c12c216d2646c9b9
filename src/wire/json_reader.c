#include "wire/json_reader.h"

#include <math.h>
#include <string.h>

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

cJSON *json_parse(const char *text, size_t length, struct error *error)
{
    const char *stop = text, *end = text + length;
    cJSON *value = cJSON_ParseWithLengthOpts(text, length, &stop, false);

    if (value && skip_space(stop, end) == end)
        return value;
    cJSON_Delete(value);
    explain(text, end, stop, error);
    return NULL;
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
