/* No JSON parser will do here, since a long line has lost its end. */
#include "output/frame/log_words.h"

#include "base/text.h"

/* The bare words and strings of one member, without the punctuation between them. */
struct member {
    struct strbuf name, value;
};

static const char *take_string(const char *text, struct strbuf *out)
{
    for (; *text && *text != '"'; text++) {
        const bool escaped = *text == '\\' && text[1];

        text += escaped;
        if (escaped && *text == 'u')
            strbuf_add_char(out, '\\');
        strbuf_add_char(out, escaped && strchr("nrt", *text) ? ' ' : *text);
    }
    return text + (*text == '"');
}

static const char *take_word(const char *text, struct strbuf *out)
{
    const size_t length = strcspn(text, "\",:{}[] ");

    if (*text == '"')
        return take_string(text + 1, out);
    strbuf_add(out, text, length);
    return text + length;
}

/* Returns what follows the member. */
static const char *take_member(const char *text, struct member *member)
{
    struct strbuf *out = &member->name;
    const char *joint = "";

    for (int depth = 0; *text && (depth > 0 || (*text != ',' && *text != '}'));) {
        if (!strchr(",:{}[] ", *text)) {
            strbuf_add_text(out, out->length ? joint : "");
            text = take_word(text, out);
            continue;
        }
        depth += (*text == '{' || *text == '[') - (*text == '}' || *text == ']');
        out = *text == ':' ? &member->value : out;
        joint = *text == ':' ? " " : *text == ',' ? ", " : joint;
        text++;
    }
    return text + (*text != '\0');
}

static void add_member(struct member *member, struct strbuf *head, struct strbuf *rest)
{
    const char *name = strbuf_text(&member->name), *value = strbuf_text(&member->value);

    if (text_equal(name, "event") && head->length == 0) {
        strbuf_add_text(head, value);
        return;
    }
    /* That it is an error goes without saying in a log of errors. */
    if (!*value || text_equal(value, "null") ||
        (text_equal(name, "error") && text_equal(value, "true")))
        return;
    strbuf_add_text(rest, "; ");
    for (; *name; name++)
        strbuf_add_char(rest, *name == '_' ? ' ' : *name);
    if (!text_equal(value, "true"))
        strbuf_format(rest, ": %s", value);
}

const char *log_line_in_words(const char *line, struct arena *arena)
{
    struct strbuf head = {0}, rest = {0};

    if (!line || line[0] != '{' || line[1 + strspn(line + 1, " ")] != '"')
        return line;
    for (const char *text = line + 1; *text;) {
        struct member member = {0};

        text = take_member(text, &member);
        add_member(&member, &head, &rest);
        strbuf_free(&member.name);
        strbuf_free(&member.value);
    }
    if (head.length + rest.length > 0)
        line = arena_format(arena, "%s%s", strbuf_text(&head),
                            strbuf_text(&rest) + (head.length ? 0 : strlen("; ")));
    strbuf_free(&head);
    strbuf_free(&rest);
    return line;
}
