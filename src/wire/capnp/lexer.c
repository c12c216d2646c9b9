#include "wire/capnp/lexer.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/strbuf.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define BLANKS " \t\r\f\v"

void lexer_fail(struct lexer *lexer, unsigned line, const char *format, ...)
{
    char why[sizeof lexer->error->text];
    va_list arguments;

    if (lexer->failed)
        return;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    error_set(lexer->error, "%s:%u: %s", lexer->path, line, why);
    lexer->failed = true;
}

static void skip_space(struct lexer *lexer)
{
    for (;; lexer->cursor++, lexer->line++) {
        lexer->cursor += strspn(lexer->cursor, BLANKS);
        if (*lexer->cursor == '#')
            lexer->cursor += strcspn(lexer->cursor, "\n");
        if (*lexer->cursor != '\n')
            return;
    }
}

/* Reads at most `most` digits in that base. Returns -1 if there is none. */
static int take_digits(struct lexer *lexer, int base, int most)
{
    static const char digits[] = DIGITS "abcdef";
    int value = -1;

    for (; most > 0; most--, lexer->cursor++) {
        const char *digit = memchr(digits, tolower((unsigned char)*lexer->cursor), (size_t)base);

        if (!digit)
            break;
        value = (value < 0 ? 0 : value * base) + (int)(digit - digits);
    }
    return value;
}

/* What follows a backslash, as in C. Returns -1 if it means nothing. */
static int take_escape(struct lexer *lexer)
{
    static const char letters[] = "abfnrtv'\"\\?", meanings[] = "\a\b\f\n\r\t\v'\"\\?";
    const char *letter = memchr(letters, *lexer->cursor, sizeof letters - 1);

    if (!letter && *lexer->cursor != 'x')
        return take_digits(lexer, 8, 3);
    lexer->cursor++;
    return letter ? meanings[letter - letters] : take_digits(lexer, 16, 2);
}

static int take_character(struct lexer *lexer)
{
    if (*lexer->cursor == '\n' || *lexer->cursor == '\0')
        return -1;
    return *lexer->cursor++ == '\\' ? take_escape(lexer) : (unsigned char)lexer->cursor[-1];
}

/* From after the opening quote. Strings that follow one another are one. */
static void take_quoted(struct lexer *lexer, bool is_hex, struct strbuf *out)
{
    for (int byte = 0; byte >= 0; strbuf_add_char(out, (char)byte)) {
        if (is_hex)
            skip_space(lexer);
        while (*lexer->cursor == '"') {
            lexer->cursor++;
            skip_space(lexer);
            if (*lexer->cursor != '"')
                return;
            lexer->cursor++;
        }
        byte = is_hex ? take_digits(lexer, 16, 2) : take_character(lexer);
    }
    lexer_fail(lexer, lexer->line, "a string is malformed, or is not closed");
}

static void take_bytes(struct lexer *lexer, struct token *token)
{
    const bool is_hex = *lexer->cursor == '0';
    struct strbuf bytes = {0};

    lexer->cursor = strchr(lexer->cursor, '"') + 1;
    take_quoted(lexer, is_hex, &bytes);
    token->kind = TOKEN_BYTES;
    token->length = bytes.length;
    token->text = arena_strndup(lexer->arena, strbuf_text(&bytes), bytes.length);
    strbuf_free(&bytes);
}

/* Returns its end. */
static const char *read_number(struct lexer *lexer, struct token *token)
{
    const char *start = lexer->cursor;
    const char after = start[strspn(start, DIGITS)];
    char *end;

    if (after == '.' || after == 'e' || after == 'E') {
        token->kind = TOKEN_REAL;
        token->real = strtod(start, &end);
        return end;
    }
    errno = 0;
    token->kind = TOKEN_INTEGER;
    token->integer = strtoull(start, &end, 0);
    if (errno == ERANGE)
        lexer_fail(lexer, lexer->line, "a number is over 64 bits");
    return end;
}

static void take_word(struct lexer *lexer, struct token *token)
{
    const char *start = lexer->cursor;

    if (strchr(DIGITS, *start)) {
        lexer->cursor = read_number(lexer, token);
    } else if (strchr(LETTERS, *start)) {
        token->kind = TOKEN_NAME;
        lexer->cursor += strspn(start, LETTERS DIGITS);
    } else {
        token->kind = TOKEN_MARK;
        lexer->cursor++;
    }
    token->length = (size_t)(lexer->cursor - start);
    token->text = arena_strndup(lexer->arena, start, token->length);
    if (token->length > SCHEMA_NAME_LIMIT)
        lexer_fail(lexer, lexer->line, "a word is over the limit of %d bytes", SCHEMA_NAME_LIMIT);
}

struct token lexer_next(struct lexer *lexer)
{
    skip_space(lexer);

    struct token token = {TOKEN_END, lexer->line, ""};
    if (*lexer->cursor == '\0' && lexer->cursor != lexer->end)
        lexer_fail(lexer, lexer->line, "it is not text");
    if (*lexer->cursor == '\0' || lexer->failed)
        return token;
    if (*lexer->cursor == '"' || strncmp(lexer->cursor, "0x\"", 3) == 0)
        take_bytes(lexer, &token);
    else
        take_word(lexer, &token);
    lexer->cursor += strspn(lexer->cursor, BLANKS);
    if (*lexer->cursor == '#')
        token.comment = lexer->cursor + strspn(lexer->cursor, "#" BLANKS);
    return token;
}
