/* What can be said of a trace as a whole: its size, and what was wrong with it. */
#pragma once

#include "model/trace/trace.h"
#include "wire/json/json_reader.h"
#include "wire/json/json_writer.h"

/* Outlives the trace that it describes. */
struct trace_summary {
    const char *path; /* borrowed */
    const char *format;
    uint64_t events, forgotten;
    uint64_t still_open; /* spans, in a trace that is being written */
    size_t threads;      /* that have spans */
    nanos length;
    uint64_t irregular[IRREGULARITY_COUNT];
    enum trace_ending ending;
    bool is_live;
    bool is_watched; /* so old events go as a matter of course */
};

struct trace_summary trace_summarise(const struct trace *trace, const char *path);

/* For one that is being written, where an end that has not come yet is no fault. */
struct trace_summary trace_summarise_growing(const struct trace *trace, const char *path);

/* Without the path: "Chrome JSON, 358 events, 2 threads, 4.2 s". */
void trace_summary_add_facts(const struct trace_summary *summary, struct strbuf *out);
/* A line for each thing that was irregular, between `prefix` and a newline. Returns how many. */
size_t trace_summary_add_warnings(const struct trace_summary *summary, const char *prefix,
                                  struct strbuf *out);
/* Why there are no scopes to show. */
const char *trace_summary_excuse(const struct trace_summary *summary);
/* Writes members into the object that is open. */
void trace_summary_write_json(const struct trace_summary *summary, struct json_writer *writer);
/* The reverse. What is missing reads as zero. */
struct trace_summary trace_summary_read_json(const cJSON *object, const char *path,
                                             struct arena *arena);

/* 830 ns, 12.5 us, 1.25 ms, 4.20 s: three digits or more, and never cut. Returns `out`. */
char *duration_format(char out[TIME_TEXT_SIZE], double nanoseconds);
