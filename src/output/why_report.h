/* The answer to "why?", in about ten lines for a bug report, or as JSON. */
#pragma once

#include "analysis/why.h"
#include "base/strbuf.h"

void why_write_text(const struct why_report *report, struct strbuf *out);
void why_write_markdown(const struct why_report *report, struct strbuf *out);
void why_write_json(const struct why_report *report, struct strbuf *out);
