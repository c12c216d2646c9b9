/* A comparison written out: as version-1 JSON, or for people. */
#pragma once

#include "analysis/capture/comparison.h"
#include "base/strbuf.h"

struct comparison_style {
    bool markdown;
    bool all;           /* every figure, and not only the largest changes */
    const char *filter; /* a part of the names to keep; or NULL */
};

void comparison_write_json(const struct comparison *comparison, struct strbuf *out);
void comparison_write_report(const struct comparison *comparison,
                             const struct comparison_style *style, struct strbuf *out);
