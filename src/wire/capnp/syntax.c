/* Recursive descent. After a failure there are no more tokens, so every loop ends by itself. */
#include "wire/capnp/syntax.h"

#include <ctype.h>

#include "wire/capnp/schema.h"

enum {
    ORDINAL_LIMIT = UINT16_MAX,
    COMMENT_LIMIT = 160
};

struct parser {
    struct lexer lexer;
    struct token token, ahead;
    unsigned depth;
};

static struct token take(struct parser *parser)
{
    const struct token taken = parser->token;

    parser->token = parser->ahead;
    parser->ahead = lexer_next(&parser->lexer);
    return taken;
}

static bool has_more(const struct parser *parser)
{
    return parser->token.kind != TOKEN_END && !parser->lexer.failed;
}

static bool spells(const struct token *token, const char *text)
{
    return token->kind != TOKEN_BYTES && strcmp(token->text, text) == 0;
}

static bool accept(struct parser *parser, const char *text)
{
    const bool found = spells(&parser->token, text) && has_more(parser);

    if (found)
        take(parser);
    return found;
}

static void fail_to_find(struct parser *parser, const char *wanted)
{
    const struct token *token = &parser->token;

    if (token->kind == TOKEN_END)
        lexer_fail(&parser->lexer, token->line, "the file ends where %s should be", wanted);
    else
        lexer_fail(&parser->lexer, token->line, "there is '%.40s' where %s should be", token->text,
                   wanted);
}

static void expect(struct parser *parser, const char *mark)
{
    if (!accept(parser, mark))
        fail_to_find(parser, (char[]){'\'', *mark, '\'', '\0'});
}

static struct token expect_kind(struct parser *parser, enum token_kind kind, const char *wanted)
{
    if (parser->token.kind != kind)
        fail_to_find(parser, wanted);
    return take(parser);
}

/* The caller restores the depth. */
static bool descend(struct parser *parser)
{
    if (++parser->depth > CAPNP_NESTING_LIMIT)
        lexer_fail(&parser->lexer, parser->token.line, "it nests deeper than the limit of %d",
                   CAPNP_NESTING_LIMIT);
    return !parser->lexer.failed;
}

static struct expression *parse_expression(struct parser *parser);

static struct expression *new_expression(struct parser *parser, enum expression_kind kind,
                                         struct expression *base)
{
    struct expression *expression = arena_alloc(parser->lexer.arena, sizeof *expression);

    *expression = (struct expression){kind, .token = parser->token, .base = base};
    return expression;
}

/* From after the opening bracket. */
static struct expression *parse_items(struct parser *parser, struct expression *whole,
                                      const char *closing)
{
    for (struct expression **last = &whole->items;
         has_more(parser) && !spells(&parser->token, closing); last = &(*last)->next) {
        const char *label = NULL;

        if (parser->token.kind == TOKEN_NAME && spells(&parser->ahead, "=")) {
            label = take(parser).text;
            take(parser);
        }
        *last = parse_expression(parser);
        (*last)->label = label;
        whole->count++;
        if (!accept(parser, ","))
            break;
    }
    expect(parser, closing);
    return whole;
}

static struct expression *parse_member(struct parser *parser, struct expression *base)
{
    struct expression *member = new_expression(parser, EXPRESSION_MEMBER, base);

    expect_kind(parser, TOKEN_NAME, "a name");
    return member;
}

static struct expression *parse_term(struct parser *parser)
{
    enum expression_kind kind = EXPRESSION_TOKEN;

    if (accept(parser, "["))
        return parse_items(parser, new_expression(parser, EXPRESSION_LIST, NULL), "]");
    if (accept(parser, "("))
        return parse_items(parser, new_expression(parser, EXPRESSION_TUPLE, NULL), ")");
    if (accept(parser, "."))
        return parse_member(parser, NULL);
    if (parser->ahead.kind == TOKEN_BYTES)
        kind = accept(parser, "import")  ? EXPRESSION_IMPORT
               : accept(parser, "embed") ? EXPRESSION_EMBED
                                         : kind;

    const bool negated = accept(parser, "-");
    struct expression *term = new_expression(parser, kind, NULL);
    if (parser->token.kind == TOKEN_MARK || parser->token.kind == TOKEN_END)
        fail_to_find(parser, "a type or a value");
    term->negated = negated;
    take(parser);
    return term;
}

static struct expression *parse_expression(struct parser *parser)
{
    const unsigned depth = parser->depth;

    descend(parser);

    struct expression *expression = parse_term(parser);
    while (descend(parser)) {
        if (accept(parser, "."))
            expression = parse_member(parser, expression);
        else if (accept(parser, "("))
            expression = parse_items(
                parser, new_expression(parser, EXPRESSION_APPLICATION, expression), ")");
        else
            break;
    }
    parser->depth = depth;
    return expression;
}

static void skip_annotations(struct parser *parser)
{
    while (accept(parser, "$"))
        parse_expression(parser);
}

static void skip_id(struct parser *parser)
{
    if (accept(parser, "@"))
        expect_kind(parser, TOKEN_INTEGER, "an id");
}

static void skip_statement(struct parser *parser)
{
    while (has_more(parser) && !spells(&parser->token, ";"))
        take(parser);
    expect(parser, ";");
}

static int parse_ordinal(struct parser *parser)
{
    expect(parser, "@");

    const struct token number = expect_kind(parser, TOKEN_INTEGER, "a number");
    if (number.integer > ORDINAL_LIMIT)
        lexer_fail(&parser->lexer, number.line, "@%s is over the limit of %d", number.text,
                   ORDINAL_LIMIT);
    accept(parser, "!");
    return (uint16_t)number.integer;
}

static void end_statement(struct parser *parser, struct declaration *declaration)
{
    skip_annotations(parser);

    const char *comment = parser->token.comment;
    size_t length = comment ? size_min(strcspn(comment, "\n"), COMMENT_LIMIT) : 0;
    while (length > 0 && isspace((unsigned char)comment[length - 1]))
        length--;
    if (length > 0)
        declaration->comment = arena_strndup(parser->lexer.arena, comment, length);
    expect(parser, ";");
}

static struct declaration *new_declaration(struct parser *parser, enum declaration_kind kind)
{
    struct declaration *declaration = arena_alloc(parser->lexer.arena, sizeof *declaration);

    *declaration = (struct declaration){kind, parser->token.line, CAPNP_NONE, ""};
    return declaration;
}

static struct declaration *parse_name(struct parser *parser, enum declaration_kind kind)
{
    struct declaration *declaration = new_declaration(parser, kind);

    declaration->name = expect_kind(parser, TOKEN_NAME, "a name").text;
    return declaration;
}

static void parse_children(struct parser *parser, struct declaration *parent);

static struct declaration *parse_block(struct parser *parser, struct declaration *parent)
{
    skip_annotations(parser);
    expect(parser, "{");
    if (descend(parser))
        parse_children(parser, parent);
    parser->depth--;
    expect(parser, "}");
    return parent;
}

static struct declaration *parse_type(struct parser *parser, enum declaration_kind kind)
{
    struct declaration *type = parse_name(parser, kind);

    skip_id(parser);
    if (spells(&parser->token, "("))
        type->parameters = parse_term(parser);
    skip_id(parser);
    if (accept(parser, "extends"))
        parse_term(parser);
    return parse_block(parser, type);
}

/* `using Name = Other;`, or `using Other.Name;`. */
static struct declaration *parse_alias(struct parser *parser, enum declaration_kind kind)
{
    const bool is_named = spells(&parser->ahead, "=");
    struct declaration *alias = (is_named ? parse_name : new_declaration)(parser, kind);

    accept(parser, "=");
    alias->type = parse_expression(parser);
    if (!is_named)
        alias->name = alias->type->token.text;
    end_statement(parser, alias);
    return alias;
}

static struct declaration *parse_typed(struct parser *parser, struct declaration *declaration)
{
    declaration->type = parse_expression(parser);
    if (declaration->kind == DECLARATION_CONSTANT || spells(&parser->token, "=")) {
        expect(parser, "=");
        declaration->value = parse_expression(parser);
    }
    end_statement(parser, declaration);
    return declaration;
}

static struct declaration *parse_constant(struct parser *parser, enum declaration_kind kind)
{
    struct declaration *constant = parse_name(parser, kind);

    skip_id(parser);
    expect(parser, ":");
    return parse_typed(parser, constant);
}

static struct declaration *parse_enumerant(struct parser *parser)
{
    struct declaration *enumerant = parse_name(parser, DECLARATION_ENUMERANT);

    enumerant->ordinal = parse_ordinal(parser);
    end_statement(parser, enumerant);
    return enumerant;
}

static bool accept_block_word(struct parser *parser, const char *word)
{
    return (spells(&parser->ahead, "{") || spells(&parser->ahead, "$")) && accept(parser, word);
}

static struct declaration *parse_field(struct parser *parser)
{
    if (accept_block_word(parser, "union"))
        return parse_block(parser, new_declaration(parser, DECLARATION_UNION));

    struct declaration *field = parse_name(parser, DECLARATION_GROUP);
    const int ordinal = spells(&parser->token, ":") ? CAPNP_NONE : parse_ordinal(parser);
    if (!spells(&parser->token, "union"))
        expect(parser, ":");
    if (accept_block_word(parser, "group"))
        return parse_block(parser, field);
    if (accept_block_word(parser, "union")) {
        field->children = parse_block(parser, new_declaration(parser, DECLARATION_UNION));
        field->children->ordinal = ordinal;
        return field;
    }
    if (ordinal == CAPNP_NONE)
        lexer_fail(&parser->lexer, field->line, "%s has no number", field->name);
    field->kind = DECLARATION_FIELD;
    field->ordinal = ordinal;
    return parse_typed(parser, field);
}

/* Keywords are not reserved: a field may be called `struct`. */
static bool accept_keyword(struct parser *parser, const char *keyword)
{
    return (parser->ahead.kind == TOKEN_NAME || spells(&parser->ahead, ".")) &&
           accept(parser, keyword);
}

/* NULL for one that says nothing about messages. */
static struct declaration *parse_statement(struct parser *parser, enum declaration_kind within)
{
    static const struct {
        const char *keyword;
        enum declaration_kind kind;
        struct declaration *(*parse)(struct parser *parser, enum declaration_kind kind);
    } statements[] = {
        {"struct", DECLARATION_STRUCT, parse_type},       {"enum", DECLARATION_ENUM, parse_type},
        {"interface", DECLARATION_INTERFACE, parse_type}, {"using", DECLARATION_ALIAS, parse_alias},
        {"const", DECLARATION_CONSTANT, parse_constant},
    };
    const bool is_about_file = spells(&parser->token, "@") || spells(&parser->token, "$");

    if (within == DECLARATION_ENUM)
        return parse_enumerant(parser);
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        if (accept_keyword(parser, statements[i].keyword))
            return statements[i].parse(parser, statements[i].kind);
    if (accept_keyword(parser, "annotation") || within == DECLARATION_INTERFACE ||
        (within == DECLARATION_FILE && is_about_file))
        skip_statement(parser);
    else if (within == DECLARATION_FILE)
        fail_to_find(parser, "a declaration");
    else
        return parse_field(parser);
    return NULL;
}

static void parse_children(struct parser *parser, struct declaration *parent)
{
    struct declaration **last = &parent->children;

    while (has_more(parser) && !spells(&parser->token, "}"))
        if ((*last = parse_statement(parser, parent->kind)))
            last = &(*last)->next;
}

struct declaration *syntax_parse(const char *path, const struct strbuf *text, struct arena *arena,
                                 struct error *error)
{
    const char *start = strbuf_text(text);
    struct parser parser = {{path, start, start + text->length, 1, arena, error}};

    take(&parser);
    take(&parser);

    struct declaration *file = new_declaration(&parser, DECLARATION_FILE);
    file->name = path;
    parse_children(&parser, file);
    if (has_more(&parser))
        fail_to_find(&parser, "a declaration");
    return parser.lexer.failed ? NULL : file;
}
