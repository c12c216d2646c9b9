/* A schema file as it is written, before any name in it has a meaning. */
#pragma once

#include "base/strbuf.h"
#include "wire/capnp/lexer.h"

enum expression_kind {
    EXPRESSION_TOKEN,       /* a name, a number or bytes */
    EXPRESSION_MEMBER,      /* base.token; without a base, a name at the top of the file */
    EXPRESSION_IMPORT,      /* import "token" */
    EXPRESSION_EMBED,       /* embed "token" */
    EXPRESSION_APPLICATION, /* base(items) */
    EXPRESSION_LIST,        /* [items] */
    EXPRESSION_TUPLE,       /* (label = item, ...) */
};

/* A type or a value; the language writes both alike. */
struct expression {
    enum expression_kind kind;
    bool negated;
    struct token token;
    const char *label;
    struct expression *base, *items, *next;
    size_t count; /* of items */
};

enum declaration_kind {
    DECLARATION_FILE,
    DECLARATION_STRUCT,
    DECLARATION_ENUM,
    DECLARATION_INTERFACE,
    DECLARATION_ALIAS,
    DECLARATION_CONSTANT,
    /* The rest are not found by name, and are the members of a struct or an enum. */
    DECLARATION_FIELD,
    DECLARATION_GROUP, /* a named union is a group that holds only a union */
    DECLARATION_UNION,
    DECLARATION_ENUMERANT,
};

struct declaration {
    enum declaration_kind kind;
    unsigned line;
    int ordinal;      /* CAPNP_NONE for none */
    const char *name; /* a file's is its path */
    const char *comment;
    struct expression *type, *value;
    struct expression *parameters; /* a tuple of names, or NULL */
    struct declaration *children, *next;
};

/* NULL on failure. All that it returns is in the arena. */
struct declaration *syntax_parse(const char *path, const struct strbuf *text, struct arena *arena,
                                 struct error *error);
