#include "model/origin.h"

#include <string.h>

void origin_describe(const struct origin_row *origin, struct strbuf *out)
{
    if (!origin)
        return;
    if (origin->segments)
        strbuf_format(out, ", segment%s %s", strpbrk(origin->segments, "-,") ? "s" : "",
                      origin->segments);
    if (origin->thinned)
        strbuf_add_text(out, ", thinned");
    if (origin->version)
        strbuf_format(out, ", version %s", origin->version);
    if (origin->commit)
        strbuf_format(out, ", commit %.10s%s", origin->commit,
                      origin->dirty ? " with changes" : "");
}
