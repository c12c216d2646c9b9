/* The bodies of kotekan's REST replies, made from the running stages. */
#pragma once

#include "base/strbuf.h"
#include "demo/stages.h"

struct endpoint {
    const char *path;
    const char *content_type;
    void (*write)(const struct stages *stages, struct strbuf *out); /* needs the lock */
};

/* NULL for a path that is not served. */
const struct endpoint *replies_find(const char *path);
