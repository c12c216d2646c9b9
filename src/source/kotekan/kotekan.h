/* kotekan's REST server. */
#pragma once

#include "source/source.h"

#define SOURCE_KOTEKAN "kotekan"

enum {
    KOTEKAN_PORT = 12048
};

extern const struct source_type kotekan_source;

/* The opener, with the port of 127.0.0.1 that a search looks at. */
bool kotekan_open_searching(const struct source_config *config, int port, struct model *model,
                            struct source **source, struct error *error);
