#include "wire/json/json_samples.h"

#include <math.h>

#include "base/text.h"
#include "wire/json/json_scan.h"
#include "wire/unicode.h"

struct descent {
    struct json_sampling *sampling;
    struct strbuf name, scratch;
    struct metrics_sample sample;
    int depth;
    bool is_broken;

    /* Of the enclosing objects, the outermost first. */
    struct {
        const char *name;
        struct strbuf value;
    } labels[METRICS_LABEL_LIMIT];
    size_t label_count;
};

static void descend(struct descent *descent, const struct json_token *value, size_t index);

static const char *skip_mark(const char *text)
{
    text += text_starts_with(text, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
    return text + strspn(text, " \t\r\n");
}

bool json_samples_recognise(const char *text)
{
    return *skip_mark(text) == '{' || *skip_mark(text) == '[';
}

/* Escapes the value as Prometheus's text does. */
static void push_label(struct descent *descent, const char *name, const char *text)
{
    char cut[JSON_SAMPLE_TEXT_LIMIT];

    if (descent->label_count == METRICS_LABEL_LIMIT || !*text)
        return;
    struct strbuf *value = &descent->labels[descent->label_count].value;

    descent->labels[descent->label_count++].name = name;
    strbuf_clear(value);
    text_copy(cut, sizeof cut, text);
    for (const char *at = cut; *at; at++) {
        if (strchr("\\\"\n", *at))
            strbuf_add_char(value, '\\');
        strbuf_add(value, *at == '\n' ? "n" : at, 1);
    }
}

static bool is_whole_name(const struct descent *descent, const char *name,
                          const struct json_token *key)
{
    const size_t length = descent->name.length;

    return length > 0 && strlen(name) > length && name[length] == '.' &&
           memcmp(name, descent->name.data, length) == 0 && json_token_is(key, name + length + 1);
}

static void push_member(struct descent *descent, const char *name, const struct json_token *value)
{
    strbuf_clear(&descent->scratch);
    json_add_unescaped(&descent->scratch, value);
    push_label(descent, name, strbuf_text(&descent->scratch));
}

/* Returns whether the member tells an item of a list from the others. */
static bool label_by(struct descent *descent, const struct json_token *key,
                     const struct json_token *value, bool is_item)
{
    static const char *const identities[] = {"name", "id", "cid", "stage", "queue", "topic", "key"};
    const char *identity = NULL;

    if (value->type > JSON_WORD || (value->type == JSON_WORD && json_token_is(value, "null")))
        return false;
    for (size_t i = 0; is_item && i < COUNT_OF(identities); i++)
        if (json_token_is(key, identities[i]) &&
            (value->type == JSON_STRING || text_ends_with(identities[i], "id")))
            push_member(descent, identity = identities[i], value);
    for (size_t i = 0; i < descent->sampling->label_count; i++) {
        const char *name = descent->sampling->labels[i];

        if (json_token_is(key, name) ? !identity : is_whole_name(descent, name, key))
            push_member(descent, name, value);
    }
    return identity != NULL;
}

static void label_by_index(struct descent *descent, size_t index)
{
    strbuf_clear(&descent->scratch);
    strbuf_format(&descent->scratch, "%zu", index);
    push_label(descent, "index", descent->scratch.data);
}

static void label_by_members(struct descent *descent, const struct json_token *object, size_t index)
{
    const bool is_item = index != SIZE_MAX;
    struct json_token key, value;
    bool is_named = false;

    for (struct json_cursor cursor = json_inside(object); json_next_member(&cursor, &key, &value);)
        is_named |= label_by(descent, &key, &value, is_item);
    if (is_item && !is_named)
        label_by_index(descent, index);
}

static void visit_value(struct descent *descent, const struct json_token *value)
{
    struct metrics_sample *sample = &descent->sample;
    const bool is_true = json_token_is(value, "true");

    if (value->type == JSON_WORD && (is_true || json_token_is(value, "false")))
        sample->value = is_true;
    else if (json_is_strict_number(value))
        sample->value = strtod(value->text, NULL);
    else
        return;
    sample->name = sample->family = descent->name.length > 0
                                        ? (struct slice){descent->name.data, descent->name.length}
                                        : slice_of("value");
    sample->role = METRICS_GAUGE;
    sample->label_count = descent->label_count;
    for (size_t i = 0; i < descent->label_count; i++) {
        const char *name = descent->labels[i].name;
        const struct strbuf *text = &descent->labels[i].value;

        sample->labels[descent->label_count - 1 - i] =
            (struct metrics_label){slice_of(name), {text->data, text->length}};
    }
    if (descent->sampling->count++ < METRICS_SAMPLE_LIMIT)
        descent->sampling->visit(descent->sampling->context, sample);
}

static bool goes_on(const struct descent *descent)
{
    return !descent->is_broken && descent->sampling->count <= METRICS_SAMPLE_LIMIT;
}

static void visit_members(struct descent *descent, const struct json_token *object)
{
    const size_t length = descent->name.length;
    struct json_cursor cursor = json_inside(object);
    struct json_token key, value;

    while (goes_on(descent) && json_next_member(&cursor, &key, &value)) {
        strbuf_add(&descent->name, ".", length > 0);
        json_add_unescaped(&descent->name, &key);
        if (descent->name.length <= JSON_SAMPLE_TEXT_LIMIT)
            descend(descent, &value, SIZE_MAX);
        strbuf_truncate(&descent->name, length);
    }
    descent->is_broken |= cursor.state != JSON_GOOD;
}

static void visit_items(struct descent *descent, const struct json_token *list)
{
    struct json_cursor cursor = json_inside(list);
    struct json_token value;

    for (size_t index = 0; goes_on(descent) && json_next_item(&cursor, &value); index++)
        descend(descent, &value, index);
    descent->is_broken |= cursor.state != JSON_GOOD;
}

/* `index` is SIZE_MAX for a value that is no item of a list. */
static void descend(struct descent *descent, const struct json_token *value, size_t index)
{
    const size_t label_count = descent->label_count;

    if (descent->depth > JSON_SAMPLE_DEPTH_LIMIT)
        return;
    descent->depth++;
    if (value->type == JSON_OBJECT)
        label_by_members(descent, value, index);
    else if (index != SIZE_MAX)
        label_by_index(descent, index);

    if (value->type == JSON_OBJECT)
        visit_members(descent, value);
    else if (value->type == JSON_ARRAY)
        visit_items(descent, value);
    else
        visit_value(descent, value);
    descent->label_count = label_count;
    descent->depth--;
}

bool json_samples_read(const char *text, size_t length, struct json_sampling *sampling,
                       struct error *error)
{
    struct json_cursor cursor = {skip_mark(text), text + length};
    struct descent descent = {
        sampling, .sample = {.unit = {"", 0}, .is_untyped = true, .point = NAN, .timestamp = NAN}};
    struct json_token document;

    if (!json_take_value(&cursor, &document))
        return failed(error, "the reply is JSON that was cut short");
    json_peek(&cursor);
    descent.is_broken = cursor.at != cursor.end;
    descend(&descent, &document, SIZE_MAX);

    strbuf_free(&descent.name);
    strbuf_free(&descent.scratch);
    for (size_t i = 0; i < METRICS_LABEL_LIMIT; i++)
        strbuf_free(&descent.labels[i].value);
    if (sampling->count > METRICS_SAMPLE_LIMIT)
        return failed(error, "the reply is too large: over %d numbers", METRICS_SAMPLE_LIMIT);
    return !descent.is_broken || failed(error, "the reply begins as JSON, but is not one document");
}
