#include "cli/announce.h"

#include "base/text.h"
#include "cli/report.h"

int deliver_announced(const char *path, const char *kind, const struct strbuf *result)
{
    struct strbuf line = {0};
    int status = deliver(path, result);

    if (status != EXIT_DONE || !path)
        return status;
    strbuf_format(&line, "%s: ", kind);
    text_add_safe(&line, path);
    strbuf_add_char(&line, '\n');
    status = deliver(NULL, &line);
    strbuf_free(&line);
    return status;
}
