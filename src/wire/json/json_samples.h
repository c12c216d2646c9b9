/*
 * A JSON document read as metrics. Each number, true or false is a sample, named by the keys that
 * lead to it with dots between; a list adds nothing to a name. An item of a list is labelled with
 * its name and id, or else with its index.
 */
#pragma once

#include "wire/prometheus_text.h"

enum {
    JSON_SAMPLE_DEPTH_LIMIT = 16,
    JSON_SAMPLE_TEXT_LIMIT = 256, /* bytes of a name, or of a label's value */
};

struct json_sampling {
    /* More members of the enclosing objects to give as labels, by key or by whole name. */
    const char *const *labels;
    size_t label_count;
    metrics_visitor *visit; /* gets the labels of inner objects first */
    void *context;
    size_t count; /* of samples so far */
};

bool json_samples_recognise(const char *text);
/* A NUL must follow the text. Samples may have been visited before a failure. */
bool json_samples_read(const char *text, size_t length, struct json_sampling *sampling,
                       struct error *error);
