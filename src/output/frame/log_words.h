/* Structured log lines for people. */
#pragma once

#include "base/arena.h"

/*
 * A JSON object, even one that is cut short, as its event's name and then its members, less those
 * that are empty: "commIssue; not alive: radarState, modelV2". Any other text, and NULL, is
 * returned as it is.
 */
const char *log_line_in_words(const char *line, struct arena *arena);
