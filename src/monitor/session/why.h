/* Asks "why?" of a session. The caller frees a report with why_free. */
#pragma once

#include "monitor/session/session.h"
#include "output/frame/why_report.h"

/*
 * About the minute that ends with that frame, and only about one row if `subject` or `pid` names
 * one. NULL if the frame cannot be had.
 */
struct why_report *session_why(struct session *session, size_t index, const char *subject, int pid);
/*
 * About the session from the moment that its configuration names, or else from its start. `span` is
 * NEVER for all of it, or with a moment for just that. NULL on failure.
 */
struct why_report *session_why_overall(struct session *session, nanos span, struct error *error);
