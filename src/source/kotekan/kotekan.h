/* kotekan's REST server. */
#pragma once

#include "source/source.h"

enum {
    KOTEKAN_PORT = 12048
};

/* Whether --url would take it. */
bool kotekan_check_url(const char *text, struct error *error);

source_opener kotekan_open;
/* The same, but a search looks at that port of 127.0.0.1. */
bool kotekan_open_searching(const struct source_config *config, int port, struct model *model,
                            struct source **source, struct error *error);
