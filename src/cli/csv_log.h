/* The columns of a batch run's CSV. */
#pragma once

#include <stdint.h>

#include "cli/sink.h"
#include "output/frame/csv_header.h"

/*
 * The header that the sink's file already has, or else that of the sheets. Reports what is lost,
 * and fails if the file is of other tables. Free the header either way.
 */
bool csv_log_header(struct sink *sink, uint32_t sheets, struct csv_header *header,
                    struct error *error);
