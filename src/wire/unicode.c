#include "wire/unicode.h"

#include "base/text.h"

enum {
    BYTE_ORDER_MARK = 0xfeff,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_BITS = 0x3ff,
};

static uint32_t unit_at(const struct strbuf *text, size_t offset, bool big_endian)
{
    if (offset + 2 > text->length)
        return 0;

    const uint8_t *bytes = (const uint8_t *)text->data + offset;
    return (uint32_t)(bytes[!big_endian] << 8 | bytes[big_endian]);
}

static bool starts_as_utf16(const struct strbuf *text, bool big_endian)
{
    const uint32_t first = unit_at(text, 0, big_endian);

    return first == BYTE_ORDER_MARK || (first >= '\t' && first <= '~');
}

bool unicode_is_utf16(const void *bytes, size_t length)
{
    const struct strbuf text = {(char *)bytes, length};

    return starts_as_utf16(&text, false) || starts_as_utf16(&text, true);
}

static bool is_surrogate(uint32_t unit, uint32_t half)
{
    return (unit & ~(uint32_t)SURROGATE_BITS) == half;
}

static void convert_utf16(struct strbuf *text, bool big_endian)
{
    struct strbuf utf8 = {0};

    for (size_t offset = 0; offset + 2 <= text->length; offset += 2) {
        const uint32_t next = unit_at(text, offset + 2, big_endian);
        uint32_t character = unit_at(text, offset, big_endian);

        if (is_surrogate(character, HIGH_SURROGATE) && is_surrogate(next, LOW_SURROGATE)) {
            character = 0x10000 + ((character & SURROGATE_BITS) << 10 | (next & SURROGATE_BITS));
            offset += 2;
        } else if (is_surrogate(character, HIGH_SURROGATE) ||
                   is_surrogate(character, LOW_SURROGATE)) {
            character = TEXT_REPLACEMENT;
        }
        text_encode(&utf8, character);
    }
    strbuf_free(text);
    *text = utf8;
}

void unicode_to_utf8(struct strbuf *text)
{
    size_t skipped = 0;

    if (unicode_is_utf16(text->data, text->length))
        convert_utf16(text, starts_as_utf16(text, true));
    while (text_starts_with(strbuf_text(text) + skipped, UTF8_MARK))
        skipped += strlen(UTF8_MARK);
    strbuf_drop_front(text, skipped);
}
