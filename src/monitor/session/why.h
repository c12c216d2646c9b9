/* Asks "why?" of a session. The caller frees a report with why_free. */
#pragma once

#include "monitor/session/session.h"
#include "output/frame/why_report.h"

/*
 * About the minute that ends with that frame, and only about one row if `subject` or `pid` names
 * one. NULL if the frame cannot be had.
 */
struct why_report *session_why(struct session *session, size_t index, const char *subject, int pid);
/* About everything in the session. NULL if it has no frame. */
struct why_report *session_why_overall(struct session *session);
