/* Tells traces from other files, and finds them in folders. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum {
    TRACE_HEAD_BYTES = 4096
};

enum trace_syntax {
    TRACE_SYNTAX_UNKNOWN,
    TRACE_SYNTAX_JSON,
    TRACE_SYNTAX_PUFFIN,
    TRACE_SYNTAX_TRACY,
    TRACE_SYNTAX_TRACY_ROWS,
    TRACE_SYNTAX_TRACY_TOTALS,
    TRACE_SYNTAX_PERFETTO,
    TRACE_SYNTAX_UTF16,
};

/* `start` is set to the length of the magic number or the byte order mark. */
enum trace_syntax trace_syntax_of(const uint8_t *head, size_t length, size_t *start);

/*
 * `head` is the start of the content, decompressed: 4 KiB unless the file is shorter. True also
 * for the kinds of trace that can only be named, so that their reader can say how to convert them.
 */
bool trace_recognise(const uint8_t *head, size_t length);
/* Whether the folder itself holds the files of one s6 run. */
bool trace_is_run_folder(const char *path);

/*
 * The file to read for an operand, which the caller frees; NULL on failure. A folder stands for
 * the newest s6 run in or below it, else the newest trace in it; NULL stands for ./logs, else
 * ./metrics.json. Of a run's two files, `for_paths` prefers the one that states each span's path.
 */
char *trace_locate(const char *operand, bool for_paths, struct error *error);
