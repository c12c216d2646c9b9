/* The names of a CSV file's columns, in their order. All zero is a header of no columns. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/strbuf.h"

struct csv_header {
    ARRAY(char *) keys;
    bool crlf; /* the file's lines end in CR LF */
};

bool csv_header_has(const struct csv_header *header, const char *key);
/* Adds each key of a list such as "time,table" that the header lacks. */
void csv_header_add(struct csv_header *header, const char *keys);
/* Reads the first line of `text`, which may have been saved with a BOM, quotes or spaces. */
struct csv_header csv_header_parse(const char *text);
void csv_header_write(const struct csv_header *header, struct strbuf *out);
/* What follows field `index` in a line: a comma, or the end of the line. */
const char *csv_header_separator(const struct csv_header *header, size_t index);
void csv_header_free(struct csv_header *header);
