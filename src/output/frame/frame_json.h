/* A frame as the JSON of `--batch --format json`, and back. */
#pragma once

#include "model/frame.h"
#include "wire/json/json_reader.h"
#include "wire/json/json_writer.h"

#define FRAME_KIND "pipetop-frame"
enum {
    FRAME_SCHEMA_VERSION = 1
};

void frame_write_json(const struct frame *frame, const char *key, struct json_writer *writer);
/* NULL if the object is not a frame of a version that this release reads. */
struct frame *frame_read_json(const cJSON *object, struct error *error);
/* The same for one line of a log. */
struct frame *frame_read_line(const char *line, size_t length, struct error *error);
/*
 * Much faster on a line as pipetop writes it, but then it reads only up to the events: enough to
 * index a log. It changes the line for a moment.
 */
struct frame *frame_skim_line(char *line, size_t length, struct error *error);
