#include "fake_event.h"

#include "support.h"

/* Where things lie, in bytes. */
enum {
    SEGMENT = 8,
    STAMP = 16,
    BODY_POINTER = 32,
    BODY = 40,
    BODY_WORDS = 24,
    BODY_POINTERS = 6,
    FIRST_POINTER = BODY + 8 * BODY_WORDS,
};

static void store(struct fake_event *event, size_t offset, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        event->bytes[offset + i] = (uint8_t)(value >> 8 * i);
}

static void set_length(struct fake_event *event, size_t length)
{
    assert_true(length <= sizeof event->bytes);
    event->length = length;
    store(event, 4, 4, (length - SEGMENT) / 8);
}

struct fake_event fake_event(unsigned tag, int64_t stamp, bool valid)
{
    struct fake_event event = {0};

    set_length(&event, FIRST_POINTER + 8 * BODY_POINTERS);
    store(&event, SEGMENT + 4, 4, 2 | 1 << 16);
    store(&event, STAMP, 8, (uint64_t)stamp);
    store(&event, STAMP + 8, 2, tag);
    store(&event, STAMP + 10, 1, !valid);
    store(&event, BODY_POINTER + 4, 4, BODY_WORDS | BODY_POINTERS << 16);
    return event;
}

void fake_event_set(struct fake_event *event, size_t offset, size_t size, uint64_t value)
{
    store(event, BODY + offset, size, value);
}

void fake_event_set_float(struct fake_event *event, size_t offset, float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    fake_event_set(event, offset, sizeof bits, bits);
}

static void point_at_text(struct fake_event *event, size_t pointer, const char *text)
{
    const size_t size = strlen(text) + 1, start = event->length;

    set_length(event, start + (size + 7) / 8 * 8);
    memcpy(event->bytes + start, text, size);
    store(event, pointer, 4, (start - pointer - 8) / 8 << 2 | 1);
    store(event, pointer + 4, 4, size << 3 | 2);
}

void fake_event_set_text(struct fake_event *event, size_t pointer, const char *text)
{
    point_at_text(event, FIRST_POINTER + 8 * pointer, text);
}

void fake_event_set_body_text(struct fake_event *event, const char *text)
{
    point_at_text(event, BODY_POINTER, text);
}

struct fake_event fake_camera(int64_t stamp, uint32_t frame_id, int64_t start, int64_t end)
{
    struct fake_event event = fake_event(1, stamp, true);

    fake_event_set(&event, 0, 4, frame_id);
    fake_event_set(&event, 8, 8, (uint64_t)end);
    fake_event_set(&event, 32, 8, (uint64_t)start);
    return event;
}

struct fake_event fake_model(int64_t stamp, uint32_t frame_id, int64_t end, float execution_ms)
{
    struct fake_event event = fake_event(73, stamp, true);

    fake_event_set(&event, 0, 4, frame_id);
    fake_event_set_float(&event, 12, execution_ms / 1000);
    fake_event_set(&event, 16, 8, (uint64_t)end);
    return event;
}

struct fake_event fake_plan(int64_t stamp, int64_t model_stamp)
{
    struct fake_event event = fake_event(23, stamp, true);

    fake_event_set(&event, 24, 8, (uint64_t)model_stamp);
    return event;
}

struct fake_event fake_controls(int64_t stamp, int64_t plan_stamp)
{
    struct fake_event event = fake_event(6, stamp, true);

    fake_event_set(&event, 104, 8, (uint64_t)plan_stamp);
    return event;
}

struct fake_event fake_device(int64_t stamp, bool started)
{
    struct fake_event event = fake_event(5, stamp, true);

    fake_event_set(&event, 24, 1, started);
    return event;
}

struct fake_event fake_manager(int64_t stamp, const char *name, int pid, bool running)
{
    struct fake_event event = fake_event(76, stamp, true);
    const size_t list = event.length, entry = list + 8;

    /* A list of one struct, of two words and a pointer, after the word that says so. */
    set_length(&event, entry + 24);
    store(&event, FIRST_POINTER, 4, (list - FIRST_POINTER - 8) / 8 << 2 | 1);
    store(&event, FIRST_POINTER + 4, 4, 3 << 3 | 7);
    store(&event, list, 4, 1 << 2);
    store(&event, list + 4, 4, 2 | 1 << 16);
    store(&event, entry, 4, (uint64_t)pid);
    store(&event, entry + 4, 1, running ? 3 : 2);
    point_at_text(&event, entry + 16, name);
    return event;
}
