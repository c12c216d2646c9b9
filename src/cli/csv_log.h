/* The columns of a batch run's CSV. */
#pragma once

#include <stdint.h>

#include "cli/sink.h"
#include "output/frame/csv_header.h"

/* The header that the sink's file already has, or else that of the sheets. Reports what is lost. */
struct csv_header csv_log_header(const struct sink *sink, uint32_t sheets);
