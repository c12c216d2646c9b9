#include "wire/capnp/constant.h"

#include <math.h>

#include "base/text.h"

enum {
    SIZE_PER_STEP = 32 /* bytes copied, or enumerants compared */
};

static uint64_t bits_of_real(double value, unsigned width)
{
    const union {
        float value;
        uint32_t bits;
    } narrow = {(float)value};
    const union {
        double value;
        uint64_t bits;
    } wide = {value};

    return width == 32 ? narrow.bits : wide.bits;
}

static bool read_real(const struct expression *expression, unsigned width, uint64_t *bits)
{
    const struct token *token = &expression->token;
    const bool is_name = token->kind == TOKEN_NAME;
    double value;

    if (token->kind == TOKEN_INTEGER || token->kind == TOKEN_REAL)
        value = token->kind == TOKEN_REAL ? token->real : (double)token->integer;
    else if (is_name && (text_equal(token->text, "inf") || text_equal(token->text, "nan")))
        value = *token->text == 'i' ? INFINITY : NAN;
    else
        return false;
    /* A whole number has no negative zero. */
    if (expression->negated && !(token->kind == TOKEN_INTEGER && token->integer == 0))
        value = -value;
    *bits = bits_of_real(value, width);
    return true;
}

static bool read_integer(const struct expression *expression, const struct capnp_type *type,
                         uint64_t *bits)
{
    const uint64_t mask = UINT64_MAX >> (64 - type->bits), size = expression->token.integer;
    const uint64_t most = type->kind == CAPNP_INT ? mask / 2 + expression->negated
                          : expression->negated   ? 0
                                                  : mask;

    *bits = (expression->negated ? -size : size) & mask;
    return expression->token.kind == TOKEN_INTEGER && size <= most;
}

static bool read_word(const struct token *token, const char *const *words, size_t count,
                      uint64_t *bits)
{
    for (*bits = 0; token->kind == TOKEN_NAME && *bits < count; ++*bits)
        if (strcmp(words[*bits], token->text) == 0)
            return true;
    return false;
}

static bool read_bytes(struct arena *arena, const struct token *token, struct capnp_constant *out)
{
    if (token->kind != TOKEN_BYTES)
        return false;
    out->bytes = arena_strndup(arena, token->text, token->length);
    out->count = token->length;
    return true;
}

/* Returns whether the token is a value of that type. */
static bool read_token(struct resolver *resolver, const struct expression *expression,
                       const struct capnp_type *type, struct capnp_constant *out)
{
    const struct token *token = &expression->token;

    switch (type->kind) {
    case CAPNP_VOID:
        return read_word(token, (const char *const[]){"void"}, 1, &out->bits);
    case CAPNP_BOOL:
        return read_word(token, (const char *const[]){"false", "true"}, 2, &out->bits);
    case CAPNP_ENUM:
        resolver->steps += type->count / SIZE_PER_STEP;
        return read_word(token, type->enumerants, type->count, &out->bits);
    case CAPNP_INT:
    case CAPNP_UINT:
        return read_integer(expression, type, &out->bits);
    case CAPNP_FLOAT:
        return read_real(expression, type->bits, &out->bits);
    case CAPNP_TEXT:
    case CAPNP_DATA:
        resolver->steps += token->length / SIZE_PER_STEP;
        return read_bytes(resolver->kept, token, out);
    default:
        return false;
    }
}

static bool read_items(struct resolver *resolver, struct scope *within,
                       const struct expression *whole, const struct capnp_type *type,
                       struct capnp_constant *out)
{
    struct capnp_constant *next = arena_alloc(resolver->kept, whole->count * sizeof *next);

    out->items = next;
    out->count = whole->count;
    for (const struct expression *item = whole->items; item; item = item->next, next++) {
        const char *label = item->label ? item->label : "without a name";

        if (type->kind != CAPNP_LIST && !(next->field = capnp_field_named(type, label)))
            return resolver_failed(resolver, within, item->token.line, "%s has no field %s",
                                   type->name, label);
        if (!constant_evaluate(resolver, within, item,
                               next->field ? next->field->type : type->element, next))
            return false;
    }
    return true;
}

static bool read_reference(struct resolver *resolver, struct scope *within,
                           const struct expression *name, const struct capnp_type *type,
                           struct capnp_constant *out)
{
    const struct scope *found = scope_resolve(resolver, within, name);

    if (!found)
        return false;
    if (!found->declaration || found->declaration->kind != DECLARATION_CONSTANT)
        return resolver_failed(resolver, within, name->token.line, "%s is not a constant",
                               name->token.text);
    return constant_evaluate(resolver, found->outer, found->declaration->value, type, out);
}

static bool evaluate(struct resolver *resolver, struct scope *within,
                     const struct expression *expression, const struct capnp_type *type,
                     struct capnp_constant *out)
{
    const enum expression_kind kind = expression->kind;
    const unsigned line = expression->token.line;

    if (type->kind == CAPNP_OPAQUE) /* nothing can be shown of it */
        return true;
    if (kind == EXPRESSION_EMBED)
        return resolver_failed(resolver, within, line, "a default from embed is not supported");
    if (kind == EXPRESSION_MEMBER)
        return read_reference(resolver, within, expression, type, out);
    if ((kind == EXPRESSION_LIST && type->kind == CAPNP_LIST) ||
        (kind == EXPRESSION_TUPLE && capnp_has_fields(type)))
        return read_items(resolver, within, expression, type, out);
    if (kind == EXPRESSION_TUPLE && expression->count == 1 && !expression->items->label)
        return constant_evaluate(resolver, within, expression->items, type, out);
    return (kind == EXPRESSION_TOKEN && read_token(resolver, expression, type, out)) ||
           resolver_failed(resolver, within, line, "the value does not fit %s", type->name);
}

bool constant_evaluate(struct resolver *resolver, struct scope *within,
                       const struct expression *expression, const struct capnp_type *type,
                       struct capnp_constant *out)
{
    if (!resolver_descend(resolver, within, expression->token.line))
        return false;

    const bool done = evaluate(resolver, within, expression, type, out);
    resolver->depth--;
    return done;
}
