#include "output/frame/csv_header.h"

#include "base/text.h"
#include "wire/unicode.h"

bool csv_header_has(const struct csv_header *header, const char *key)
{
    for (size_t i = 0; i < header->keys.count; i++)
        if (text_equal(header->keys.items[i], key))
            return true;
    return false;
}

void csv_header_add(struct csv_header *header, const char *keys)
{
    struct csv_header added = csv_header_parse(keys);

    for (size_t i = 0; i < added.keys.count; i++)
        if (!csv_header_has(header, added.keys.items[i]))
            *array_push(&header->keys) = xstrdup(added.keys.items[i]);
    csv_header_free(&added);
}

/* Takes one field, less its quotes and blanks, which no key has. Returns where it ends. */
static const char *read_key(const char *cursor, struct strbuf *key)
{
    strbuf_clear(key);
    for (bool quoted = false; *cursor && (quoted || !strchr(",\r\n", *cursor)); cursor++) {
        if (*cursor == '"')
            quoted = !quoted;
        else if (*cursor != ' ' && *cursor != '\t')
            strbuf_add_char(key, *cursor);
    }
    return cursor;
}

struct csv_header csv_header_parse(const char *text)
{
    struct csv_header header = {0};
    struct strbuf key = {0};

    if (text_starts_with(text, UTF8_MARK))
        text += strlen(UTF8_MARK);
    for (;; text++) {
        text = read_key(text, &key);
        *array_push(&header.keys) = xstrdup(strbuf_text(&key));
        if (*text != ',')
            break;
    }
    header.crlf = *text == '\r';
    strbuf_free(&key);
    return header;
}

const char *csv_header_separator(const struct csv_header *header, size_t index)
{
    return index + 1 < header->keys.count ? "," : header->crlf ? "\r\n" : "\n";
}

void csv_header_write(const struct csv_header *header, struct strbuf *out)
{
    for (size_t i = 0; i < header->keys.count; i++)
        strbuf_format(out, "%s%s", header->keys.items[i], csv_header_separator(header, i));
}

void csv_header_free(struct csv_header *header)
{
    for (size_t i = 0; i < header->keys.count; i++)
        free(header->keys.items[i]);
    array_free(&header->keys);
}
