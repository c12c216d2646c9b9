/* The lines of a stream, one at a time, without copying them. */
#pragma once

#include "base/strbuf.h"
#include "wire/stream.h"

struct line_reader {
    struct stream *stream; /* borrowed */
    size_t limit;          /* bytes in a line */
    struct strbuf held;
    size_t start, searched; /* in `held`: the next line, and how far it is known to have no end */
    uint64_t offset;        /* of held.data[0] in the content */
};

struct line {
    char *text; /* without its end; the caller may change it, until the next call */
    size_t length;
    uint64_t offset;
};

enum line_result {
    LINE_READ,
    LINE_NONE, /* no whole line is there, at least for now */
    LINE_FAILED,
};

enum line_result line_reader_next(struct line_reader *reader, struct line *line,
                                  struct error *error);
/* What follows the last line end. */
struct line line_reader_rest(const struct line_reader *reader);
void line_reader_free(struct line_reader *reader);
