/* A comparison written out: as version-1 JSON, or for people. */
#pragma once

#include "analysis/capture/comparison.h"
#include "base/strbuf.h"

struct comparison_style {
    bool markdown;
    bool all;           /* every figure, and not only the largest changes */
    const char *filter; /* a part of the names to keep; or NULL */
};

/* Appends its length and what it is of, as in "60.0 s at 20 Hz, version 0.11.0". Not made safe. */
void comparand_describe(const struct comparand *side, struct strbuf *out);

void comparison_write_json(const struct comparison *comparison, struct strbuf *out);
void comparison_write_report(const struct comparison *comparison,
                             const struct comparison_style *style, struct strbuf *out);
