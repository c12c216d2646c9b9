/* A saved capture, pipetop's or the reference collector's, read and checked. */
#pragma once

#include <math.h>

#include "base/sha256.h"
#include "base/strbuf.h"
#include "model/capture/capture_summary.h"
#include "wire/json/json_reader.h"

enum {
    CAPTURE_BYTE_LIMIT = 128 << 20,
    CAPTURE_VALUE_LIMIT = 4000000,
    CAPTURE_NAME_LIMIT = 1024,
};

struct capture_file {
    cJSON *document;
    struct capture_summary summary; /* what the file lacks is unknown */
    char sha256[SHA256_TEXT_SIZE];
};

/* Both leave nothing to free when they fail. The file may be compressed, and "-" is stdin. */
bool capture_file_read(struct capture_file *file, const char *path, struct error *error);
/* May change the text. */
bool capture_file_parse(struct capture_file *file, struct strbuf *text, struct error *error);
void capture_file_free(struct capture_file *file);

/* How much of a recording came before its capture, and so is in none of the figures; often 0. */
double capture_omitted_seconds(const cJSON *document);
/* The time that its figures cover, which leaves out the holes in a route. 0 if it does not say. */
static inline double capture_counted_seconds(const cJSON *document)
{
    return fmax(json_number(json_member(document, "capture"), "actualDurationSeconds"), 0);
}
