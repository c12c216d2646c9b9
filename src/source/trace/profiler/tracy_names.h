/*
 * The names that a Tracy client gives by their addresses. Each is asked for once, and has a
 * stand-in until the answer comes. Only an address that the client has sent is ever asked about.
 */
#pragma once

#include "model/trace/trace.h"
#include "wire/tracy/tracy.h"

struct tracy_name {
    struct tracy_key {
        uint64_t address, query;
    } key;
    bool is_known;
    struct cached_name name;
    struct track *track;     /* if it names a thread or a fiber */
    struct tracy_name *next; /* the next location that waits for the same thing */
};

/* The rest starts as all zero. */
struct tracy_names {
    struct trace *trace;
    struct strbuf *queries;

    struct map all;
    struct arena arena;
    size_t unknown;
    struct tracy_name *first_asked, *last_asked; /* locations, which are answered in order */
};

/* Asks for it if it is new. */
struct tracy_name *tracy_name(struct tracy_names *names, enum tracy_query query, uint64_t address);
void tracy_names_take_answer(struct tracy_names *names, const struct tracy_item *answer);
void tracy_names_free(struct tracy_names *names);
