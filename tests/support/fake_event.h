/* Builds openpilot messages: an Event around a body with room for every field that is read. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fake_event {
    uint8_t bytes[1024];
    size_t length;
};

struct fake_event fake_event(unsigned tag, int64_t stamp, bool valid);
/* Offsets are into the body's data. */
void fake_event_set(struct fake_event *event, size_t offset, size_t size, uint64_t value);
void fake_event_set_float(struct fake_event *event, size_t offset, float value);
void fake_event_set_text(struct fake_event *event, size_t pointer, const char *text);
/* Makes the text the whole body, as in a log message. */
void fake_event_set_body_text(struct fake_event *event, const char *text);

/* The messages of the latency chain, and the one that says whether the car is on. */
struct fake_event fake_camera(int64_t stamp, uint32_t frame_id, int64_t start, int64_t end);
struct fake_event fake_model(int64_t stamp, uint32_t frame_id, int64_t end, float execution_ms);
struct fake_event fake_plan(int64_t stamp, int64_t model_stamp);
struct fake_event fake_controls(int64_t stamp, int64_t plan_stamp);
struct fake_event fake_device(int64_t stamp, bool started);
/* The manager's list, with one process that should be running. */
struct fake_event fake_manager(int64_t stamp, const char *name, int pid, bool running);
