/* The schedule: polls the sources, runs the rules and yields frames. */
#pragma once

#include "monitor/sources.h"
#include "output/capture/capture.h"

struct monitor_config {
    struct source_config sources;
    text_list addresses[SOURCE_TYPE_LIMIT]; /* what was named, for each of source_types */
    nanos window;
    ARRAY(int) pids;
    ARRAY(char *) process_names;
    ARRAY(struct expectation) expectations;
    const struct budget *budget;         /* NULL for none */
    const struct message_schema *schema; /* NULL for none */
    const struct recording *recording;   /* played instead of the live sources, if not NULL */
    bool redacted, anonymous;
    bool every_thread, disk_rates; /* as in struct attention, from the start */
};

/* What a source of that type is opened with. */
struct source_config monitor_source_config(const struct monitor_config *config,
                                           const struct source_type *type);

/* Takes the baselines; it does not poll. The configuration is copied, but not what it points to. */
struct monitor *monitor_open(const struct monitor_config *config, struct error *error);
void monitor_close(struct monitor *monitor);
struct model *monitor_model(struct monitor *monitor);

/* Says what to wait for before the next monitor_wake. The first poll is due at once. */
void monitor_wait(struct monitor *monitor, struct waitset *set);
/* Does whatever is due. Returns a new frame, which the caller releases, or NULL. */
const struct frame *monitor_wake(struct monitor *monitor, const struct waitset *set);

/* For callers that keep their own time: one poll, and one frame, at the clock's present reading. */
void monitor_poll(struct monitor *monitor);
const struct frame *monitor_frame(struct monitor *monitor);

/* The model as it stands, with percentiles, findings and events over the whole period. */
const struct frame *monitor_summary(const struct monitor *monitor, struct period period);
/* A capture that ends with that frame, and begins as far back as the model still reaches. */
struct capture *monitor_capture(const struct monitor *monitor, const struct frame *last,
                                const struct capture_context *context);
