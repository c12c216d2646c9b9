#include "ui/term/key.h"

#include "base/text.h"

enum {
    SEQUENCE_LIMIT = 16
};

static const struct {
    int key;
    const char *name;
    const char *sequences[4]; /* what follows ESC [ or ESC O */
} named_keys[] = {
    {K_UP, "Up", {"A"}},
    {K_DOWN, "Down", {"B"}},
    {K_RIGHT, "Right", {"C"}},
    {K_LEFT, "Left", {"D"}},
    {K_HOME, "Home", {"H", "1~", "7~"}},
    {K_END, "End", {"F", "4~", "8~"}},
    {K_PAGE_UP, "PgUp", {"5~"}},
    {K_PAGE_DOWN, "PgDn", {"6~"}},
    {K_BACK_TAB, "Shift-Tab", {"Z"}},
    {K_DELETE, "Del", {"3~"}},
    {K_F1, "F1", {"P", "11~", "[A"}},
    {K_F2, "F2", {"Q", "12~", "[B"}},
    {K_F3, "F3", {"R", "13~", "[C"}},
    {K_F4, "F4", {"S", "14~", "[D"}},
    {K_F5, "F5", {"15~", "[E"}},
    {K_F6, "F6", {"17~"}},
    {K_F9, "F9", {"20~"}},
    {K_F10, "F10", {"21~"}},
    {K_ENTER, "Enter", {"M"}},
    {K_TAB, "Tab"},
    {K_ESCAPE, "Esc"},
    {K_BACKSPACE, "Backspace"},
    {' ', "Space"},
};

static int key_of_sequence(const char *sequence, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(named_keys); i++)
        for (const char *const *known = named_keys[i].sequences; *known; known++)
            if (strlen(*known) == length && memcmp(*known, sequence, length) == 0)
                return named_keys[i].key;
    return K_NONE;
}

static size_t decode_escape(const char *bytes, size_t length, int *key)
{
    if (length < 2)
        return 0;
    if (bytes[1] != '[' && bytes[1] != 'O') {
        *key = K_ESCAPE;
        return 1;
    }

    size_t last = length > 2 && bytes[2] == '[' ? 3 : 2; /* the Linux console doubles it */
    while (last < length && last < SEQUENCE_LIMIT && bytes[last] >= ' ' && bytes[last] < '@')
        last++;
    if (last >= length)
        return 0;
    *key = key_of_sequence(bytes + 2, last - 1);
    return last + 1;
}

static size_t decode_character(const char *bytes, size_t length, int *key)
{
    const unsigned char lead = (unsigned char)bytes[0];
    const size_t needed = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1;
    char text[5] = {0};
    const char *cursor = text;

    if (length < needed)
        return 0;
    memcpy(text, bytes, needed);

    const uint32_t character = text_decode(&cursor);
    *key = character == '\n' ? K_ENTER : character == '\b' ? K_BACKSPACE : (int)character;
    return (size_t)(cursor - text);
}

size_t key_decode(const char *bytes, size_t length, int *key)
{
    if (length == 0)
        return 0;
    return bytes[0] == K_ESCAPE ? decode_escape(bytes, length, key)
                                : decode_character(bytes, length, key);
}

void key_add_name(struct strbuf *out, int key)
{
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        if (named_keys[i].key == key) {
            strbuf_add_text(out, named_keys[i].name);
            return;
        }
    }
    if (key < ' ')
        strbuf_format(out, "Ctrl-%c", key + '@');
    else
        text_encode(out, (uint32_t)key);
}
