/* Whether a file can be appended to without spoiling what it holds. */
#pragma once

#include "cli/options/options.h"

enum appended {
    APPENDS_FRAMES,
    APPENDS_SCOPES, /* of a trace */
    APPENDS_MESSAGES,
};

/* Fails if the output file's content is of another kind than what would be written to it. */
bool output_check_content(const struct options *options, enum appended appended,
                          struct error *error);
