/*
 * Changing single bytes of a text mostly breaks its syntax, and so tries only the refusal. These
 * changes keep it: a number becomes an extreme one, and a JSON value another, or goes, or doubles.
 */
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/strbuf.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

struct slice {
    const char *text;
    size_t length;
};

/* `old` lies in the input, and is empty if there was nothing of the kind to change. */
struct edit {
    struct slice old, new;
};

static struct slice any_word(const char *words, unsigned *seed)
{
    const char *word = words + (size_t)rand_r(seed) % strlen(words);

    while (word > words && word[-1] != ' ')
        word--;
    return (struct slice){word, strcspn(word, " ")};
}

static const char *any_place(struct slice input, unsigned *seed)
{
    return input.text + (size_t)rand_r(seed) % input.length;
}

static struct edit change_number(struct slice input, unsigned *seed)
{
    static const char extremes[] =
        "0 0 0 1 1 -1 -1 0.5 255 65536 2147483647 2147483648 -2147483649 4294967296 9e9 -9e9 4e12 "
        "9e12 -9e12 4e15 9e15 -9e15 4e18 9223372036854775807 18446744073709551615 1e19 -1e19 "
        "1e308 -1e308 1e999 -1e999 1e-9 5e-324";
    const char *start = any_place(input, seed);

    start += strcspn(start, "0123456789");
    while (start > input.text && (isdigit((unsigned char)start[-1]) || start[-1] == '.'))
        start--;
    return (struct edit){{start, strspn(start, "0123456789.")}, any_word(extremes, seed)};
}

/* Up to the comma or bracket that ends the value, or the member, that begins there. */
static struct slice json_item_at(const char *start)
{
    const char *end = start;
    bool quoted = false;

    for (size_t depth = 0; *end && (quoted || depth > 0 || !strchr(",]}", *end)); end++) {
        if (*end == '\\' && end[1])
            end++;
        else if (*end == '"')
            quoted = !quoted;
        else if (!quoted && strchr("[{", *end))
            depth++;
        else if (!quoted && strchr("]}", *end))
            depth--;
    }
    return (struct slice){start, (size_t)(end - start)};
}

static struct slice json_item_after(const char *marks, struct slice input, unsigned *seed)
{
    const char *mark = any_place(input, seed);

    mark += strcspn(mark, marks);
    return json_item_at(mark + (*mark != '\0'));
}

static struct edit change_type(struct slice input, unsigned *seed)
{
    static const char values[] = "null true false 7 \"\" \"a\" \"\\u001b\\ud800%n\" [] [] {} {} "
                                 "[null] [[]] [{}] [{},{}] {\"\":{}}";

    return (struct edit){json_item_after(":[", input, seed), any_word(values, seed)};
}

static struct edit borrow_value(struct slice input, unsigned *seed)
{
    return (struct edit){json_item_after(":", input, seed), json_item_after(":", input, seed)};
}

static struct edit drop_or_double(struct slice input, unsigned *seed)
{
    const struct slice item = json_item_after(",", input, seed);

    if (item.length == 0)
        return (struct edit){item, item};
    if (rand_r(seed) % 4 != 0)
        return (struct edit){{item.text - 1, item.length + 1}, {"", 0}};
    return (struct edit){{item.text - 1, 1},
                         {item.text - 1, item.length + 1 + (item.text[item.length] != '\0')}};
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static struct edit (*const editors[])(struct slice, unsigned *) = {
        change_number, change_number, change_type, borrow_value, drop_or_double};
    const size_t choice = (size_t)rand_r(&seed) % (COUNT_OF(editors) + 2);

    if (size == 0 || choice >= COUNT_OF(editors))
        return LLVMFuzzerMutate(data, size, max_size);

    char *text = memcpy(xcalloc(size + 1, 1), data, size);
    const struct edit edit = editors[choice]((struct slice){text, size}, &seed);
    const size_t before = (size_t)(edit.old.text - text), after = size - before - edit.old.length;
    const size_t length = before + edit.new.length + after;
    const bool possible = edit.old.length > 0 && length <= max_size;

    if (possible) {
        memcpy(data + before, edit.new.text, edit.new.length);
        memcpy(data + length - after, text + size - after, after);
    }
    free(text);
    return possible ? length : LLVMFuzzerMutate(data, size, max_size);
}
