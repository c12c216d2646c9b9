/* Names with `*` and `{LABEL}` in them, which match any run of characters; the second keeps it. */
#pragma once

#include "wire/prometheus_text.h"

enum {
    PATTERN_WILDCARD_LIMIT = 3,
    PATTERN_NAME_LIMIT = 256, /* bytes; a longer name matches nothing */
};

struct captures {
    struct {
        struct slice label;
        size_t start, length; /* in the name */
    } items[PATTERN_WILDCARD_LIMIT];
    size_t count;
};

/* The pattern's braces must pair, and its wildcards be within the limit. `captures` may be NULL. */
bool pattern_matches(const char *pattern, struct slice text, struct captures *captures);
/* The same, but a name may also end in _total, which exporters add or not by their version. */
bool pattern_names(const char *pattern, struct slice name, struct captures *captures);

/* A sample, with what a pattern took from its name as more labels. */
struct labelled {
    const struct metrics_sample *sample;
    const struct captures *captures;
};

/* Appends the label's value. False if there is none. */
bool labelled_add(struct labelled series, struct slice label, struct strbuf *out);
/* Replaces `out` by the template, with a value for each `{LABEL}`. False if one has none. */
bool labelled_fill(struct labelled series, const char *template, struct strbuf *out);
