/* The tokens of a schema file. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

enum {
    SCHEMA_NAME_LIMIT = 255
};

enum token_kind {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_INTEGER,
    TOKEN_REAL,
    TOKEN_BYTES, /* a string, or hexadecimal data */
    TOKEN_MARK,  /* any other character */
};

struct token {
    enum token_kind kind;
    unsigned line;
    const char *text; /* as written, except that bytes are decoded; ends with a NUL */
    size_t length;
    union {
        uint64_t integer;
        double real;
    };
    const char *comment; /* the start of one that follows it on its line, or NULL */
};

struct lexer {
    const char *path;
    const char *cursor, *end; /* there is a NUL at the end */
    unsigned line;
    struct arena *arena;
    struct error *error;
    bool failed; /* from then on there is only TOKEN_END */
};

struct token lexer_next(struct lexer *lexer);
/* Says where, and keeps only the first failure. */
PRINTF_LIKE(3) void lexer_fail(struct lexer *lexer, unsigned line, const char *format, ...);
