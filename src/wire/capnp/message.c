#include "wire/capnp/message.h"

#include "base/bytes.h"

enum pointer_kind {
    POINTER_STRUCT,
    POINTER_LIST,
    POINTER_FAR,
};

enum element_code {
    ELEMENT_VOID,
    ELEMENT_BIT,
    ELEMENT_BYTE, /* and then 2, 4 and 8 bytes */
    ELEMENT_POINTER = 6,
    ELEMENT_STRUCT,
};

/* Where a pointer leads, and the word that gives the kind and size of what is there. */
struct target {
    struct capnp_segment segment;
    int64_t index;
    uint64_t tag;
};

size_t capnp_table_size(const uint8_t *head)
{
    const size_t last = load_u32(head);

    return last < CAPNP_SEGMENT_LIMIT ? (last + 3) / 2 * CAPNP_WORD : 0;
}

static uint64_t segment_bytes(const uint8_t *message, size_t number)
{
    return (uint64_t)load_u32(message + 4 * (number + 1)) * CAPNP_WORD;
}

static uint64_t segment_offset(const uint8_t *message, size_t number)
{
    uint64_t offset = capnp_table_size(message);

    for (size_t i = 0; i < number; i++)
        offset += segment_bytes(message, i);
    return offset;
}

uint64_t capnp_message_size(const uint8_t *head, size_t length)
{
    if (length < CAPNP_WORD || capnp_table_size(head) == 0 || capnp_table_size(head) > length)
        return 0;
    return segment_offset(head, load_u32(head) + 1);
}

/* Turns `segment` into another of the same message, cut to the bytes that are there. */
static bool enter_segment(struct capnp_segment *segment, uint64_t number)
{
    if (number > load_u32(segment->message))
        return false;

    const uint64_t offset = segment_offset(segment->message, number);
    if (offset > segment->message_length)
        return false;

    const uint64_t stated = segment_bytes(segment->message, number);
    const uint64_t present = segment->message_length - offset;
    segment->start = segment->message + offset;
    segment->words = (stated < present ? stated : present) / CAPNP_WORD;
    return true;
}

static bool holds(const struct target *target, uint64_t words)
{
    return target->index >= 0 && (uint64_t)target->index + words <= target->segment.words;
}

/* To Cap'n Proto's own reader, a pointer to no words at all may lead anywhere. */
static bool holds_content(struct target *target, uint64_t words)
{
    if (words == 0)
        target->index = 0;
    return holds(target, words);
}

static const uint8_t *address_of(const struct target *target)
{
    return target->segment.start + target->index * CAPNP_WORD;
}

static enum pointer_kind kind_of(uint64_t pointer)
{
    return pointer & 3;
}

static bool jump(struct target *target, uint64_t far)
{
    target->index = (uint32_t)far >> 3;
    return kind_of(far) == POINTER_FAR && enter_segment(&target->segment, far >> 32);
}

/* Moves `target` from a pointer to what it points at. */
static bool follow(struct target *target, enum pointer_kind kind)
{
    uint64_t pointer = load_u64(address_of(target));

    if (kind_of(pointer) == POINTER_FAR) {
        const bool is_double = pointer & 4;

        if (!jump(target, pointer) || !holds(target, is_double ? 2 : 1))
            return false;
        pointer = load_u64(address_of(target));
        if (is_double) {
            target->tag = load_u64(address_of(target) + CAPNP_WORD);
            return jump(target, pointer) && kind_of(target->tag) == kind;
        }
    }
    target->tag = pointer;
    target->index += 1 + (int32_t)(pointer & ~UINT64_C(3)) / 4;
    return pointer != 0 && kind_of(pointer) == kind;
}

static bool follow_field(const struct capnp_struct *from, size_t pointer, enum pointer_kind kind,
                         struct target *target)
{
    if (pointer >= from->pointer_count)
        return false;
    target->segment = from->segment;
    target->index =
        (from->data + from->data_bytes - from->segment.start) / CAPNP_WORD + (int64_t)pointer;
    return follow(target, kind);
}

static uint64_t struct_words(uint64_t tag)
{
    return (uint16_t)(tag >> 32) + (tag >> 48);
}

static struct capnp_struct struct_of(const struct target *target)
{
    return (struct capnp_struct){
        .segment = target->segment,
        .data = address_of(target),
        .data_bytes = (uint16_t)(target->tag >> 32) * CAPNP_WORD,
        .pointer_count = (uint16_t)(target->tag >> 48),
    };
}

bool capnp_root(const uint8_t *bytes, size_t length, struct capnp_struct *root)
{
    struct target target = {.segment = {.message = bytes, .message_length = length}};

    if (capnp_message_size(bytes, length) == 0 || !enter_segment(&target.segment, 0) ||
        !holds(&target, 1) || !follow(&target, POINTER_STRUCT) ||
        !holds(&target, struct_words(target.tag)))
        return false;
    *root = struct_of(&target);
    return true;
}

uint8_t capnp_u8(const struct capnp_struct *from, size_t offset)
{
    return offset < from->data_bytes ? from->data[offset] : 0;
}

uint16_t capnp_u16(const struct capnp_struct *from, size_t offset)
{
    return offset + 2 <= from->data_bytes ? load_u16(from->data + offset) : 0;
}

uint32_t capnp_u32(const struct capnp_struct *from, size_t offset)
{
    return offset + 4 <= from->data_bytes ? load_u32(from->data + offset) : 0;
}

uint64_t capnp_u64(const struct capnp_struct *from, size_t offset)
{
    return offset + 8 <= from->data_bytes ? load_u64(from->data + offset) : 0;
}

bool capnp_bit(const struct capnp_struct *from, size_t offset, unsigned bit)
{
    return capnp_u8(from, offset) >> bit & 1;
}

double capnp_f32(const struct capnp_struct *from, size_t offset)
{
    return offset + 4 <= from->data_bytes ? load_f32(from->data + offset) : 0;
}

double capnp_f64(const struct capnp_struct *from, size_t offset)
{
    return offset + 8 <= from->data_bytes ? load_f64(from->data + offset) : 0;
}

bool capnp_is_null(const struct capnp_struct *from, size_t pointer)
{
    return pointer >= from->pointer_count ||
           load_u64(from->data + from->data_bytes + pointer * CAPNP_WORD) == 0;
}

bool capnp_find_struct(const struct capnp_struct *from, size_t pointer, struct capnp_struct *found)
{
    struct target target;

    if (!follow_field(from, pointer, POINTER_STRUCT, &target) ||
        !holds_content(&target, struct_words(target.tag)))
        return false;
    *found = struct_of(&target);
    return true;
}

struct capnp_struct capnp_struct_at(const struct capnp_struct *from, size_t pointer)
{
    struct capnp_struct found;

    return capnp_find_struct(from, pointer, &found) ? found : (struct capnp_struct){0};
}

/* Such a list opens with a word that gives the number of its elements and their shape. */
static bool find_structs(struct target *target, uint64_t words, struct capnp_list *found)
{
    if (!holds(target, words + 1))
        return false;
    target->tag = load_u64(address_of(target));
    target->index++;

    const uint32_t count = (uint32_t)target->tag >> 2;
    *found = (struct capnp_list){struct_of(target), count, .of_bits = false};
    return kind_of(target->tag) == POINTER_STRUCT && count * struct_words(target->tag) <= words;
}

bool capnp_find_list(const struct capnp_struct *from, size_t pointer, struct capnp_list *found)
{
    static const uint8_t element_bits[] = {0, 1, 8, 16, 32, 64, 64};
    struct target target;

    if (!follow_field(from, pointer, POINTER_LIST, &target))
        return false;

    const enum element_code code = target.tag >> 32 & 7;
    const uint64_t count = target.tag >> 35;
    if (code == ELEMENT_STRUCT)
        return find_structs(&target, count, found);

    const uint64_t bits = count * element_bits[code];
    if (!holds_content(&target, (bits + 63) / 64))
        return false;
    *found = (struct capnp_list){
        {target.segment, address_of(&target)}, (uint32_t)count, code == ELEMENT_BIT};
    if (code == ELEMENT_POINTER)
        found->first.pointer_count = 1;
    else
        found->first.data_bytes = (uint32_t)(found->of_bits ? bits + 7 : element_bits[code]) / 8;
    return true;
}

struct capnp_list capnp_list_at(const struct capnp_struct *from, size_t pointer)
{
    struct capnp_list list;

    if (!capnp_find_list(from, pointer, &list) || list.of_bits ||
        list.first.data_bytes + list.first.pointer_count == 0)
        return (struct capnp_list){0};
    return list;
}

struct capnp_text capnp_text_at(const struct capnp_struct *from, size_t pointer)
{
    const struct capnp_list list = capnp_list_at(from, pointer);

    if (list.count == 0 || list.first.data_bytes != 1)
        return (struct capnp_text){"", 0};
    return (struct capnp_text){(const char *)list.first.data, list.count - 1};
}

struct capnp_struct capnp_element(const struct capnp_list *list, size_t index)
{
    struct capnp_struct element = list->first;

    element.data += index * (element.data_bytes + element.pointer_count * CAPNP_WORD);
    return element;
}

char *capnp_text_copy(char *out, size_t size, struct capnp_text text)
{
    size_t length = text.length;

    if (length >= size)
        for (length = size - 1; length > 0 && (text.bytes[length] & 0xc0) == 0x80;)
            length--;
    memcpy(out, text.bytes, length);
    out[length] = '\0';
    return out;
}
