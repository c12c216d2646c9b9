#include "wire/json/json_scan.h"

#include "base/bytes.h"
#include "base/text.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

enum {
    EXPONENT_LIMIT = 400
};

static const bool ends_word[256] = {
    [0] = 1,   [' '] = 1, ['\n'] = 1, ['\t'] = 1, ['\r'] = 1, [','] = 1,
    [':'] = 1, ['"'] = 1, ['{'] = 1,  ['}'] = 1,  ['['] = 1,  [']'] = 1,
};

static bool stop(struct json_cursor *cursor, const char *at)
{
    cursor->at = at;
    cursor->state = at >= cursor->end ? JSON_SHORT : JSON_BAD;
    return false;
}

/* The lowest bit that is set lies in the first byte that equals `byte`. */
static inline uint64_t bytes_equal_to(uint64_t word, uint8_t byte)
{
    word ^= EACH_BYTE(byte);
    return (word - EACH_BYTE(1)) & ~word & EACH_BYTE(0x80);
}

static inline const char *find_quote_or_backslash(const char *at, const char *end)
{
    for (; end - at >= 8; at += 8) {
        const uint64_t word = load_u64(at);
        const uint64_t found = bytes_equal_to(word, '"') | bytes_equal_to(word, '\\');

        if (found)
            return at + __builtin_ctzll(found) / 8;
    }
    while (at < end && *at != '"' && *at != '\\')
        at++;
    return at;
}

/* Moves past the closing quote, or else to where a longer text can be taken up. */
static inline bool finish_string(struct json_cursor *cursor, bool *escaped)
{
    for (const char *at = cursor->at;; at += 2) {
        at = find_quote_or_backslash(at, cursor->end);
        if (at < cursor->end && *at == '"') {
            cursor->at = at + 1;
            return true;
        }
        if (cursor->end - at < 2) {
            cursor->at = at;
            cursor->state = JSON_SHORT;
            return false;
        }
        *escaped = true;
    }
}

static inline bool take_string(struct json_cursor *cursor, struct json_token *token)
{
    *token = (struct json_token){.text = ++cursor->at, .type = JSON_STRING};
    if (!finish_string(cursor, &token->escaped))
        return false;
    token->length = (size_t)(cursor->at - 1 - token->text);
    return true;
}

static inline bool take_word(struct json_cursor *cursor, struct json_token *token)
{
    const char *start = cursor->at, *at = start;

    while (!ends_word[(uint8_t)*at])
        at++;
    if (at == start || at >= cursor->end)
        return stop(cursor, at);
    *token = (struct json_token){start, (size_t)(at - start), JSON_WORD};
    cursor->at = at;
    return true;
}

bool json_skip_value(struct json_cursor *cursor, struct json_skip *skip)
{
    bool escaped = false;

    do {
        if (!skip->in_string) {
            if (cursor->at >= cursor->end)
                return stop(cursor, cursor->end);

            const char byte = *cursor->at++;
            skip->in_string = byte == '"';
            skip->depth += byte == '{' || byte == '[';
            skip->depth -= byte == '}' || byte == ']';
        }
        if (skip->in_string && !finish_string(cursor, &escaped))
            return false;
        skip->in_string = false;
    } while (skip->depth > 0);
    return true;
}

static bool take_nested(struct json_cursor *cursor, struct json_token *token)
{
    const char *start = cursor->at;

    if (!json_skip_value(cursor, &(struct json_skip){0}))
        return false;
    *token = (struct json_token){start, (size_t)(cursor->at - start),
                                 *start == '{' ? JSON_OBJECT : JSON_ARRAY};
    return true;
}

static inline bool take_value(struct json_cursor *cursor, struct json_token *value)
{
    const char first = json_peek(cursor);

    if (first == '"')
        return take_string(cursor, value);
    return first == '{' || first == '[' ? take_nested(cursor, value) : take_word(cursor, value);
}

/* Passes any commas. False after the closing bracket. */
static inline bool has_more(struct json_cursor *cursor, char closer)
{
    while (json_peek(cursor) == ',')
        cursor->at++;
    if (*cursor->at != closer)
        return true;
    cursor->at++;
    return false;
}

static inline bool next_key(struct json_cursor *cursor, struct json_token *key)
{
    if (!has_more(cursor, '}'))
        return false;
    if (*cursor->at != '"')
        return stop(cursor, cursor->at);
    if (!take_string(cursor, key))
        return false;
    if (json_peek(cursor) != ':')
        return stop(cursor, cursor->at);
    cursor->at++;
    return true;
}

bool json_take_value(struct json_cursor *cursor, struct json_token *value)
{
    return take_value(cursor, value);
}

bool json_next_key(struct json_cursor *cursor, struct json_token *key)
{
    return next_key(cursor, key);
}

bool json_next_member(struct json_cursor *cursor, struct json_token *key, struct json_token *value)
{
    return next_key(cursor, key) && take_value(cursor, value);
}

bool json_next_item(struct json_cursor *cursor, struct json_token *value)
{
    return has_more(cursor, ']') && take_value(cursor, value);
}

struct json_token json_find_member(const struct json_token *object, const char *name)
{
    struct json_token key, value;

    if (object->type == JSON_OBJECT)
        for (struct json_cursor cursor = json_inside(object);
             json_next_member(&cursor, &key, &value);)
            if (json_token_is(&key, name))
                return value;
    return (struct json_token){.text = ""};
}

/* Reads \uXXXX, or returns 0 and stays. */
static uint32_t take_code_unit(const char **at, const char *end)
{
    char digits[5] = "";

    if (end - *at < 6 || memcmp(*at, "\\u", 2) != 0)
        return 0;
    memcpy(digits, *at + 2, 4);
    if (strspn(digits, "0123456789abcdefABCDEF") != 4)
        return 0;
    *at += 6;

    const uint32_t unit = (uint32_t)strtoul(digits, NULL, 16);
    return unit ? unit : TEXT_REPLACEMENT; /* C strings cannot hold a NUL */
}

static uint32_t join_surrogates(uint32_t high, const char **at, const char *end)
{
    const char *after = *at;
    const uint32_t low = take_code_unit(&after, end);

    if (high >= 0xdc00 || (low & 0xfc00) != 0xdc00)
        return TEXT_REPLACEMENT;
    *at = after;
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

static const char *add_escape(struct strbuf *out, const char *at, const char *end)
{
    static const char meanings[256] = {
        ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
    };
    const char meaning = meanings[(uint8_t)at[1]];
    const uint32_t unit = take_code_unit(&at, end);

    if (unit) {
        text_encode(out, (unit & 0xf800) == 0xd800 ? join_surrogates(unit, &at, end) : unit);
        return at;
    }
    /* An escape that means nothing is most likely a Windows path, so it keeps its backslash. */
    strbuf_add_char(out, meaning ? meaning : '\\');
    return at + (meaning ? 2 : 1);
}

void json_add_unescaped(struct strbuf *out, const struct json_token *token)
{
    const char *at = token->text, *end = at + token->length;

    for (const char *escape;
         token->escaped && at < end && (escape = memchr(at, '\\', (size_t)(end - at)));) {
        strbuf_add(out, at, (size_t)(escape - at));
        at = add_escape(out, escape, end);
    }
    strbuf_add(out, at, (size_t)(end - at));
}

struct decimal {
    const char *whole, *fraction;
    ptrdiff_t whole_digits, fraction_digits;
    int exponent;
    bool negative;
};

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Tokens are followed by a quote or a delimiter, so no bound is needed. */
static inline ptrdiff_t take_digits(const char **at)
{
    const char *start = *at;

    while (is_digit(**at))
        ++*at;
    return *at - start;
}

static bool take_exponent(const char **at, int *exponent)
{
    const bool negative = **at == '-';

    *at += negative || **at == '+';
    if (!is_digit(**at))
        return false;
    for (; is_digit(**at); ++*at)
        *exponent = *exponent < EXPONENT_LIMIT ? *exponent * 10 + **at - '0' : *exponent;
    *exponent = negative ? -*exponent : *exponent;
    return true;
}

static inline bool split_decimal(const struct json_token *token, struct decimal *decimal)
{
    const char *at = token->text;

    if (token->type != JSON_WORD && token->type != JSON_STRING)
        return false;
    *decimal = (struct decimal){.negative = *at == '-'};
    decimal->whole = at += decimal->negative;
    decimal->whole_digits = take_digits(&at);
    if (*at == '.') {
        decimal->fraction = ++at;
        decimal->fraction_digits = take_digits(&at);
    }
    if (*at == 'e' || *at == 'E') {
        at++;
        if (!take_exponent(&at, &decimal->exponent))
            return false;
    }
    return at == token->text + token->length &&
           decimal->whole_digits + decimal->fraction_digits > 0;
}

static inline int digit_at(const struct decimal *decimal, ptrdiff_t index)
{
    if (index < decimal->whole_digits)
        return decimal->whole[index] - '0';
    index -= decimal->whole_digits;
    return index < decimal->fraction_digits ? decimal->fraction[index] - '0' : 0;
}

bool json_scaled_integer(const struct json_token *token, int places, int64_t *value)
{
    struct decimal decimal;
    int64_t size = 0;

    if (!split_decimal(token, &decimal))
        return false;

    const ptrdiff_t kept = decimal.whole_digits + decimal.exponent + places;
    for (ptrdiff_t i = 0; i < kept; i++) {
        if (size >= JSON_SCALED_LIMIT / 10)
            return false;
        size = size * 10 + digit_at(&decimal, i);
    }
    size += kept >= 0 && digit_at(&decimal, kept) >= 5;
    *value = decimal.negative ? -size : size;
    return true;
}

bool json_is_strict_number(const struct json_token *token)
{
    struct decimal decimal;

    return split_decimal(token, &decimal) && decimal.whole_digits > 0 &&
           (decimal.whole_digits == 1 || decimal.whole[0] != '0') &&
           (!decimal.fraction || decimal.fraction_digits > 0) &&
           decimal.whole_digits + decimal.exponent < 300;
}
