#include "ui/dashboard/labels.h"

#include <ctype.h>

#include "base/text.h"
#include "model/topology/tracker.h"

enum {
    LONG_ID = 24, /* hexadecimal digits */
    ID_KEPT = 8,
};

static void add_with_short_ids(struct strbuf *out, const char *text, size_t length)
{
    for (size_t at = 0, run; at < length; at += run ? run : 1) {
        run = size_min(strspn(text + at, "0123456789abcdef"), length - at);
        strbuf_add(out, text + at, run >= LONG_ID ? ID_KEPT : run ? run : 1);
    }
}

static const char *finish(struct strbuf *label, struct arena *arena)
{
    const char *copy = arena_strdup(arena, strbuf_text(label));

    strbuf_free(label);
    return copy;
}

const char *path_label(const char *path, struct arena *arena)
{
    struct strbuf label = {0};

    if (!path)
        return NULL;
    add_with_short_ids(&label, path, strlen(path));
    return finish(&label, arena);
}

static void drop_ending(struct strbuf *label)
{
    const char *name = strbuf_text(label), *word = strrchr(name, '_');

    if (word && word > name && (unit_in_ms(word + 1) > 0 || text_equal(word, "_total")))
        strbuf_truncate(label, (size_t)(word - name));
    else if (label->length > 2 && text_ends_with(name, "Ms") &&
             islower((unsigned char)name[label->length - 3]))
        strbuf_truncate(label, label->length - 2);
}

const char *metric_without_owner(const char *name, const char *owner)
{
    const char *rest = name;

    while (owner && *owner && *owner == *rest) {
        owner++;
        rest++;
    }
    return owner && !*owner && rest[0] == '_' && rest[1] && rest[1] != '{' ? rest + 1 : name;
}

/* The metric's own name starts the text, or follows the dot after a stage's. */
static void add_metric(struct strbuf *label, const char *name, size_t length, const char *owner)
{
    const char *dot = memrchr(name, '.', length), *own = dot ? dot + 1 : name;
    const char *kept = metric_without_owner(own, owner), *end = name + length;

    kept = kept < end ? kept : own;
    strbuf_add(label, name, (size_t)(own - name));
    strbuf_add(label, kept, (size_t)(end - kept));
    drop_ending(label);
}

/* From the brace on. A number says nothing by itself, so it keeps its key. */
static void add_values(struct strbuf *label, const char *rest)
{
    for (const char *quote; (quote = strstr(rest, "=\""));) {
        const char *value = quote + 2, *end = value;

        while (*end && *end != '"')
            end += 1 + (end[0] == '\\' && end[1]);
        strbuf_add(label, rest,
                   value + strspn(value, "0123456789.") == end ? (size_t)(quote + 1 - rest) : 1);
        add_with_short_ids(label, value, (size_t)(end - value));
        rest = end + (*end != '\0');
    }
    strbuf_add_text(label, rest);
}

const char *metric_label(const char *name, const char *owner, struct arena *arena)
{
    struct strbuf label = {0};

    if (!name)
        return NULL;

    const size_t length = strcspn(name, "{");
    add_metric(&label, name, length, owner);
    add_values(&label, name + length);
    return finish(&label, arena);
}
