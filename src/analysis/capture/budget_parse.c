#include "analysis/capture/budget.h"

#include "base/text.h"
#include "wire/unicode.h"

#define EXAMPLE "such as modelV2.reportedModelExecutionMs.p95 <= 40"

/* Text pasted from a page or a chat brings these. */
static const struct {
    const char *pasted, *meant;
} lookalikes[] = {{"\u00a0", " "},  {"\u2264", "<="}, {"\u2265", ">="}, {"\u2212", "-"},
                  {"\u201c", "\""}, {"\u201d", "\""}, {"\t", " "}};

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

static void trim_end(struct strbuf *text)
{
    while (text->length > 0 && text->data[text->length - 1] == ' ')
        strbuf_truncate(text, text->length - 1);
}

/* Within quotes, a backslash takes the quote or a backslash that follows it as it is. */
static bool read_quoted_name(const char **cursor, struct strbuf *name, struct error *error)
{
    const char quote = **cursor, *text = *cursor + 1;

    for (; *text != quote; text++) {
        if (!*text)
            return failed(error, "the quote is not closed");
        if (*text == '\\' && (text[1] == quote || text[1] == '\\'))
            text++;
        strbuf_add_char(name, *text);
    }
    *cursor = skip_spaces(text + 1);
    return true;
}

static bool read_name(const char **cursor, struct strbuf *name, struct error *error)
{
    if (**cursor != '"' && **cursor != '\'') {
        strbuf_add(name, *cursor, strcspn(*cursor, "<>#"));
        *cursor += name->length;
        trim_end(name);
    } else if (!read_quoted_name(cursor, name, error)) {
        return false;
    }
    if (name->length == 0)
        return failed(error, "a rule begins with a name, " EXAMPLE);
    if (name->length > BUDGET_NAME_LIMIT)
        return failed(error, "the name is over the limit of %d bytes", BUDGET_NAME_LIMIT);
    return true;
}

static bool read_operator(const char **cursor, const char *name, struct budget_rule *rule,
                          struct error *error)
{
    const char *text = *cursor;

    if ((*text != '<' && *text != '>') || text_ends_with(name, "="))
        return failed(error, "a rule needs one of <, <=, > and >=, " EXAMPLE);
    rule->upper = *text == '<';
    rule->inclusive = text[1] == '=';
    *cursor = skip_spaces(text + 1 + rule->inclusive);
    return true;
}

static bool read_limit(struct strbuf *text, struct budget_rule *rule, struct error *error)
{
    trim_end(text);
    rule->relative = text_ends_with(strbuf_text(text), "%");
    if (rule->relative) {
        strbuf_truncate(text, text->length - 1);
        trim_end(text);
    }

    const char *number = strbuf_text(text);
    if (!*number)
        return failed(error, "the limit is missing");
    if (!text_to_number(number, &rule->limit))
        return failed(error, "the limit '%.40s' is not a plain number, such as 40, 0.5 or +10%%",
                      number);
    if (rule->relative && *number != '+' && *number != '-')
        return failed(error,
                      "write %.40s for the value itself, or +%.40s%% or -%.40s%% for a change "
                      "from the baseline",
                      number, number, number);
    return true;
}

static bool add_rule(struct budget *budget, const char *text, size_t line, struct error *error)
{
    struct budget_rule rule = {.line = line};
    struct strbuf name = {0}, limit = {0};
    bool read = read_name(&text, &name, error) && read_operator(&text, name.data, &rule, error);

    if (read) {
        strbuf_add(&limit, text, strcspn(text, "#"));
        read = read_limit(&limit, &rule, error);
    }
    if (read) {
        rule.pattern = arena_strdup(&budget->arena, name.data);
        *arena_push(&budget->arena, &budget->rules) = rule;
    }
    strbuf_free(&name);
    strbuf_free(&limit);
    return read;
}

static bool parse_line(struct budget *budget, const char *text, size_t line, struct error *error)
{
    text = skip_spaces(text);
    if (!*text || *text == '#')
        return true;
    if (budget->rules.count == BUDGET_RULE_LIMIT)
        return failed(error, "it is over the limit of %d rules", BUDGET_RULE_LIMIT);
    return add_rule(budget, text, line, error);
}

/* Returns the start of the next line, whichever way this one ends. */
static const char *take_line(const char *text, struct strbuf *line)
{
    for (strbuf_clear(line); *text && *text != '\n' && *text != '\r';) {
        size_t i = 0;

        while (i < COUNT_OF(lookalikes) && !text_starts_with(text, lookalikes[i].pasted))
            i++;
        if (i < COUNT_OF(lookalikes)) {
            strbuf_add_text(line, lookalikes[i].meant);
            text += strlen(lookalikes[i].pasted);
        } else {
            strbuf_add_char(line, *text++);
        }
    }
    return text + (text_starts_with(text, "\r\n") ? 2 : *text != '\0');
}

bool budget_parse(struct budget *budget, struct strbuf *text, struct error *error)
{
    struct strbuf line = {0};
    bool parsed = true;

    *budget = (struct budget){0};
    unicode_to_utf8(text);

    const char *rest = strbuf_text(text);
    if (strlen(rest) != text->length)
        return failed(error, "it is not a text file");
    for (size_t number = 1; parsed && *rest; number++) {
        rest = take_line(rest, &line);
        parsed = parse_line(budget, strbuf_text(&line), number, error) ||
                 failed_within(error, "line %zu", number);
    }
    strbuf_free(&line);
    return parsed && (budget->rules.count > 0 || failed(error, "it has no rules"));
}

void budget_free(struct budget *budget)
{
    arena_free(&budget->arena);
    *budget = (struct budget){0};
}
