/* Plays a crash dump, once it has been read, into a model. */
#pragma once

#include "source/source.h"
#include "wire/json/json_reader.h"

/* A sample of the tracker at that place in the document. */
struct happening {
    nanos time; /* wall */
    double value;
    uint32_t track, order;
};

struct dump {
    struct recording recording;
    char *name;
    cJSON *document; /* without its samples */
    size_t track_count;
    ARRAY(struct happening) happenings; /* in order of time */
};

struct source *dump_play(const struct recording *recording, struct model *model);
