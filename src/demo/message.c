#include "demo/message.h"

#include <assert.h>
#include <string.h>

#include "demo/demo.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are written as they lie in memory");

/* The words that every message starts with. */
enum {
    WORD_SEGMENT_TABLE,
    WORD_ROOT,
    WORD_STAMP,
    WORD_TAG,
    WORD_BODY_POINTER,
    WORD_BODY,
};

enum {
    LIST_OF_BYTES = 2,
    LIST_OF_STRUCTS = 7,
};

static const struct {
    const char *name;
    uint16_t tag;
    struct shape shape;
    bool is_list; /* of one such struct */
} topics[TOPIC_COUNT] = {
    [TOPIC_CAMERA] = {"roadCameraState", 1, {11, 0}},
    [TOPIC_MODEL] = {"modelV2", 73, {5, 0}},
    [TOPIC_PLAN] = {"longitudinalPlan", 23, {11, 0}},
    [TOPIC_CONTROLS] = {"controlsState", 6, {22, 0}},
    [TOPIC_CAR_CONTROL] = {"carControl", 22, {4, 0}},
    [TOPIC_CAR_STATE] = {"carState", 21, {8, 0}},
    [TOPIC_SENDCAN] = {"sendcan", 16, {1, 1}, true},
    [TOPIC_MANAGER] = {"managerState", 76, {0, 1}},
    [TOPIC_DEVICE] = {"deviceState", 5, {12, 5}},
};

const char *topic_name(enum topic topic)
{
    return topics[topic].name;
}

static uint64_t *allocate(struct message *message, size_t words)
{
    uint64_t *start = message->words + message->used;

    assert(message->used + words <= MESSAGE_WORDS);
    memset(start, 0, words * sizeof *start);
    message->used += words;
    message->words[WORD_SEGMENT_TABLE] = (uint64_t)(message->used - 1) << 32;
    return start;
}

static uint64_t struct_word(size_t offset, struct shape shape)
{
    return offset << 2 | (uint64_t)shape.data_words << 32 | (uint64_t)shape.pointers << 48;
}

static size_t distance_to_end(const struct message *message, const uint64_t *pointer)
{
    return (size_t)(message->words + message->used - pointer - 1);
}

static struct record allocate_record(struct message *message, struct shape shape)
{
    uint64_t *data = allocate(message, (size_t)shape.data_words + shape.pointers);

    return (struct record){data, data + shape.data_words};
}

static struct record add_record(struct message *message, uint64_t *pointer, struct shape shape)
{
    *pointer = struct_word(distance_to_end(message, pointer), shape);
    return allocate_record(message, shape);
}

static void start_list(const struct message *message, uint64_t *pointer, uint64_t code,
                       uint64_t count)
{
    *pointer = 1 | distance_to_end(message, pointer) << 2 | code << 32 | count << 35;
}

void message_add_records(struct message *message, uint64_t *pointer, struct shape shape,
                         struct record *out, size_t count)
{
    start_list(message, pointer, LIST_OF_STRUCTS,
               count * ((size_t)shape.data_words + shape.pointers));
    *allocate(message, 1) = struct_word(count, shape);
    for (size_t i = 0; i < count; i++)
        out[i] = allocate_record(message, shape);
}

void message_add_bytes(struct message *message, uint64_t *pointer, const void *bytes, size_t count)
{
    start_list(message, pointer, LIST_OF_BYTES, count);
    memcpy(allocate(message, (count + 7) / 8), bytes, count);
}

struct record message_begin(struct message *message, enum topic topic)
{
    uint64_t *words = message->words;
    struct record body;

    message->used = WORD_ROOT + 1;
    add_record(message, &words[WORD_ROOT], (struct shape){2, 1});
    words[WORD_STAMP] = (uint64_t)demo_now();
    words[WORD_TAG] = topics[topic].tag;
    if (!topics[topic].is_list)
        return add_record(message, &words[WORD_BODY_POINTER], topics[topic].shape);
    message_add_records(message, &words[WORD_BODY_POINTER], topics[topic].shape, &body, 1);
    return body;
}

void record_set(struct record record, size_t offset, uint64_t value, size_t bytes)
{
    memcpy((char *)record.data + offset, &value, bytes);
}

void record_set_float(struct record record, size_t offset, double value)
{
    const float single = (float)value;

    memcpy((char *)record.data + offset, &single, sizeof single);
}

void record_set_bit(struct record record, size_t bit, bool value)
{
    record.data[bit / 64] |= (uint64_t)value << bit % 64;
}

nanos message_stamp(const struct message *message)
{
    return (nanos)message->words[WORD_STAMP];
}

uint64_t message_field(const struct message *message, size_t offset, size_t bytes)
{
    uint64_t value = 0;

    memcpy(&value, (const char *)&message->words[WORD_BODY] + offset, bytes);
    return value;
}
