/* What the reader of a file shares with the readers of its formats. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "model/trace/trace.h"
#include "wire/json/json_scan.h"

/* What the JSON formats keep from one record to the next. */
struct json_trace {
    struct trace *trace;
    struct strbuf scratch;
    nanos frames_end; /* where the last s6 frame ended */
};

static inline bool is_missing(const struct json_token *token)
{
    return token->type == JSON_ABSENT || (token->type == JSON_WORD && json_token_is(token, "null"));
}

/* Good until the next call. Null, and a token that is absent, are empty. */
static inline struct trace_text json_trace_text(struct json_trace *reader,
                                                const struct json_token *token)
{
    if (!token->escaped)
        return is_missing(token) ? trace_text_of("")
                                 : (struct trace_text){token->text, token->length};
    strbuf_clear(&reader->scratch);
    json_add_unescaped(&reader->scratch, token);
    return (struct trace_text){reader->scratch.data, reader->scratch.length};
}

/* A json_record_reader for a struct json_trace. It hands a record without a phase to s6. */
void chrome_read_event(struct json_cursor *cursor, void *context);
/* False if the object is no frame of a metrics.json. */
bool s6_read_frame(struct json_trace *reader, const struct json_token *object);

struct puffin_trace {
    struct trace *trace;
    struct track *track;
    struct map names;   /* by scope id */
    struct map threads; /* of struct track, by start and name */
    struct arena arena;
    struct strbuf scratch;

    nanos outer_end; /* of the track's last scope that lies in no other */
    nanos home_time; /* a recent one, by the first thread's clock */
    struct trace_frame frame, previous;
    bool has_frame, has_previous;
};

/* As puffin_read_frame. */
ssize_t puffin_trace_read_frame(struct puffin_trace *reader, const uint8_t *bytes, size_t length,
                                struct error *error);
/* Reads the frames that are whole. Returns the bytes that it is done with, or -1. */
ssize_t puffin_trace_feed(struct puffin_trace *reader, const char *bytes, size_t length,
                          struct error *error);
void puffin_trace_free(struct puffin_trace *reader);

enum {
    TRACY_ROW_LIMIT = 1 << 20 /* bytes */
};

struct tracy_rows {
    struct trace *trace;
    char separator; /* 0 until the header has been read */
    bool has_threads, has_texts;
    struct strbuf scratch;
};

/* Reads the lines that are whole, and the rest if `is_all`. Returns the bytes taken. */
size_t tracy_rows_feed(struct tracy_rows *reader, const char *bytes, size_t length, bool is_all);
