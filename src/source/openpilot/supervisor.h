/*
 * openpilot's own word on its state, from selfdrived or, before that was split off, controlsd:
 * whether it is still starting, and which alerts about lag and communication it has raised.
 */
#pragma once

#include "source/openpilot/body/body.h"
#include "wire/json/json_reader.h"

void supervisor_init(struct decoder *decoder);
/* After the messages of each poll. */
void supervisor_settle(struct decoder *decoder);

/* The body is onroadEvents, of either numbering. */
void supervisor_hear_events(const struct delivery *delivery);
/* What the driver is shown: `type` is as in "commIssue/softDisable"; `text` is NULL for nothing. */
void supervisor_hear_state(const struct delivery *delivery, unsigned engagement,
                           struct capnp_text type, const char *text);
/* A structured log line; only commIssue's matters. */
void supervisor_hear_log(const struct delivery *delivery, const cJSON *line);
