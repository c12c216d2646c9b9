/* A model on a manual clock, polled ten times a second, with the service rules running on it. */
#pragma once

#include "base/strbuf.h"
#include "fake_event.h"
#include "source/openpilot/decoder.h"
#include "source/source.h"

#define BENCH_START (1000 * SECOND)
#define BENCH_POLL (100 * MILLISECOND)

struct bench {
    struct manual_clock clock;
    struct model model;
    struct source *source;   /* either the real source, */
    struct decoder *decoder; /* or a decoder that the test feeds */
    struct frame *frame;     /* the last that bench_frame made */
    struct strbuf text;
};

/* For cmocka_unit_test_setup_teardown. */
int bench_setup(void **state);
int bench_teardown(void **state);
#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, bench_setup, bench_teardown)

/* `config` gets the bench's clock. */
void bench_open_bus(struct bench *bench, struct source_config config);
void bench_feed_bytes(struct bench *bench, const void *bytes, size_t length);
void bench_feed(struct bench *bench, struct fake_event event);

/* A poll is: move the clock, feed what is due, then finish it. */
nanos bench_advance(struct bench *bench, nanos span);
void bench_finish_poll(struct bench *bench);
/* Polls with nothing fed. */
void bench_wait(struct bench *bench, nanos span);

/* Good until the model changes. Its findings and events are all since the start. */
const struct frame *bench_frame(struct bench *bench);
const struct service_row *bench_service(struct bench *bench, const char *name);
/* As "kind subject<cause; ...", in the order in which they were raised. */
const char *bench_findings(struct bench *bench);
/* As "kind: text; ...". */
const char *bench_events(struct bench *bench);
