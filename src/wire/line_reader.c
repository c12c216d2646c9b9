#include "wire/line_reader.h"

enum {
    READ_STEP = 256 * 1024
};

static ssize_t read_more(struct line_reader *reader, struct error *error)
{
    struct strbuf *held = &reader->held;

    strbuf_drop_front(held, reader->start);
    reader->offset += reader->start;
    reader->start = 0;
    reader->searched = held->length;

    const ssize_t got = stream_read(reader->stream, strbuf_room(held, READ_STEP), READ_STEP, error);
    strbuf_truncate(held, held->length + (got > 0 ? (size_t)got : 0));
    return got;
}

enum line_result line_reader_next(struct line_reader *reader, struct line *line,
                                  struct error *error)
{
    for (;;) {
        const size_t unsearched = reader->held.length - reader->searched;
        const char *end =
            unsearched ? memchr(reader->held.data + reader->searched, '\n', unsearched) : NULL;

        *line = line_reader_rest(reader);
        if (end)
            line->length = (size_t)(end - line->text);
        if (line->length > reader->limit) {
            error_set(error, "a line is over the limit of %g MiB",
                      (double)reader->limit / (1 << 20));
            return LINE_FAILED;
        }
        if (end) {
            reader->searched = reader->start += line->length + 1;
            return LINE_READ;
        }

        const ssize_t got = read_more(reader, error);
        if (got <= 0)
            return got < 0 ? LINE_FAILED : LINE_NONE;
    }
}

struct line line_reader_rest(const struct line_reader *reader)
{
    const struct strbuf *held = &reader->held;

    return (struct line){held->data ? held->data + reader->start : NULL,
                         held->length - reader->start, reader->offset + reader->start};
}

void line_reader_free(struct line_reader *reader)
{
    strbuf_free(&reader->held);
}
