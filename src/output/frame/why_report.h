/* The answer to "why?", in one screen for a bug report, or as JSON. */
#pragma once

#include "analysis/why/why.h"
#include "base/strbuf.h"

/* A line for each statement, however long. */
void why_write_text(const struct why_report *report, struct strbuf *out);
/* The same, broken between words to fit that many cells, and indented clear of the labels. */
void why_write_wrapped(const struct why_report *report, size_t cells, struct strbuf *out);
void why_write_markdown(const struct why_report *report, struct strbuf *out);
void why_write_json(const struct why_report *report, struct strbuf *out);
