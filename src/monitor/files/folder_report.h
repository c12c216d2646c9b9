/* Statistics and comparisons of listed files, as lines of text. Both block. */
#pragma once

#include "monitor/files/folder.h"
#include "monitor/session/session.h"

bool folder_describe(const struct session_config *config, const struct folder_row *file,
                     struct strbuf *out, struct error *error);
bool folder_compare(const struct folder_row *before, const struct folder_row *after,
                    struct strbuf *out, struct error *error);
