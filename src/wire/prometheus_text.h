/* Prometheus's text format and OpenMetrics, read one sample at a time without copying. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/map.h"
#include "base/strbuf.h"

enum {
    METRICS_SAMPLE_LIMIT = 200000,
    METRICS_LABEL_LIMIT = 64,
    METRICS_LINE_LIMIT = 16 * 1024
};

/* Part of the text being read. */
struct slice {
    const char *start;
    size_t length;
};

/* What a sample is, by its family's type and its own suffix. */
enum metrics_role {
    METRICS_GAUGE, /* and anything else whose value is its meaning */
    METRICS_COUNTER,
    METRICS_BUCKET,   /* of a histogram; `point` is its upper bound */
    METRICS_QUANTILE, /* of a summary; `point` says which */
    METRICS_SUM,      /* of either */
    METRICS_COUNT,
    METRICS_CREATED, /* when a counter began */
};

struct metrics_label {
    struct slice name;
    struct slice value; /* still escaped */
};

struct metrics_sample {
    struct slice name;
    struct slice family; /* the name without _total, _bucket and the like */
    struct slice unit;   /* empty unless the text declares one */
    enum metrics_role role;
    bool is_untyped; /* it is a gauge only for want of any sign */
    double point, value;
    double timestamp; /* in Unix seconds; NaN if none was given */
    size_t label_count;
    struct metrics_label labels[METRICS_LABEL_LIMIT]; /* by name, without the empty ones */
};

typedef void metrics_visitor(void *context, struct metrics_sample *sample);

struct metrics_reader {
    const char *cursor, *end;
    struct slice last_line; /* follows `end` */
    bool is_open_metrics;
    size_t line;
    size_t skipped, first_skipped; /* lines that could not be read, and the first one's number */
    struct map families;
    struct arena arena;
};

/*
 * Refuses HTML, OpenMetrics that is cut short and more samples than the limit, so that a caller
 * never has to undo anything. A NUL must follow the text. Only a reader that was opened needs
 * closing.
 */
bool metrics_open(struct metrics_reader *reader, const char *text, size_t length,
                  const char *content_type, struct error *error);
bool metrics_next(struct metrics_reader *reader, struct metrics_sample *sample);
void metrics_close(struct metrics_reader *reader);

/* NULL if the sample has none of that name. */
const struct metrics_label *metrics_label(const struct metrics_sample *sample, const char *name);
void metrics_add_unescaped(struct strbuf *out, struct slice value);
/* Appends `{a="1",b="2"}`, leaving out one label, which may be NULL. No labels append nothing. */
void metrics_add_labels(struct strbuf *out, const struct metrics_sample *sample,
                        const struct metrics_label *omitted);

static inline struct slice slice_of(const char *text)
{
    return (struct slice){text, strlen(text)};
}

static inline bool slice_equal(struct slice a, struct slice b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static inline bool slice_is(struct slice slice, const char *text)
{
    return slice_equal(slice, slice_of(text));
}

static inline bool slice_has(struct slice slice, const char *part)
{
    return memmem(slice.start, slice.length, part, strlen(part)) != NULL;
}

static inline bool slice_ends_with(struct slice slice, const char *suffix)
{
    const size_t length = strlen(suffix);

    return slice.length >= length &&
           memcmp(slice.start + slice.length - length, suffix, length) == 0;
}
