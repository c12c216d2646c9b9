/* openpilot's events, built as Cap'n Proto messages of one segment. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/clock.h"

enum topic {
    TOPIC_CAMERA,
    TOPIC_MODEL,
    TOPIC_PLAN,
    TOPIC_CONTROLS,
    TOPIC_CAR_CONTROL,
    TOPIC_CAR_STATE,
    TOPIC_SENDCAN,
    TOPIC_MANAGER,
    TOPIC_DEVICE,
    TOPIC_COUNT,
};

/* Bytes into a struct's data section, except where marked as a bit or a pointer. */
enum {
    CAMERA_FRAME_ID = 0,
    CAMERA_END_OF_FRAME = 8,
    CAMERA_START_OF_FRAME = 32,
    CAMERA_PROCESSING_SECONDS = 72,
    MODEL_FRAME_ID = 0,
    MODEL_DROP_PERCENT = 8,
    MODEL_EXECUTION_SECONDS = 12,
    MODEL_END_OF_FRAME = 16,
    PLAN_MODEL_STAMP = 24,
    PLAN_SOLVER_SECONDS = 76,
    CONTROLS_PLAN_STAMP = 104,
    CONTROLS_MODEL_STAMP = 160,
    MANAGER_PROCESSES_POINTER = 0,
    PROCESS_PID = 0,
    PROCESS_RUNNING_BIT = 4 * 8,
    PROCESS_SHOULD_RUN_BIT = 4 * 8 + 1,
    PROCESS_EXIT_CODE = 8,
    PROCESS_NAME_POINTER = 0,
    DEVICE_STARTED_BIT = 24 * 8,
    DEVICE_MEMORY_PERCENT = 25,
    DEVICE_STARTED_STAMP = 32,
    DEVICE_TYPE = 82,
    DEVICE_CPU_PERCENTS_POINTER = 4,
};

enum {
    MESSAGE_WORDS = 128
};

struct message {
    size_t used;
    uint64_t words[MESSAGE_WORDS];
};

struct shape {
    uint16_t data_words, pointers;
};

/* A struct inside a message that is being built. */
struct record {
    uint64_t *data, *pointers;
};

const char *topic_name(enum topic topic);

/* Starts a valid event, stamped now, and returns its body. */
struct record message_begin(struct message *message, enum topic topic);
/* Makes `pointer` a list of `count` structs, and fills `out` with them. */
void message_add_records(struct message *message, uint64_t *pointer, struct shape shape,
                         struct record *out, size_t count);
void message_add_bytes(struct message *message, uint64_t *pointer, const void *bytes, size_t count);

void record_set(struct record record, size_t offset, uint64_t value, size_t bytes);
void record_set_float(struct record record, size_t offset, double value);
void record_set_bit(struct record record, size_t bit, bool value);

/* These read only what message_begin laid out. */
nanos message_stamp(const struct message *message);
uint64_t message_field(const struct message *message, size_t offset, size_t bytes);
