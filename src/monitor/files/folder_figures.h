/* A capture's figures as a table, with one line for all the statistics of each measure. */
#pragma once

#include "analysis/capture/figures.h"
#include "base/strbuf.h"

/* Leaves out what has no data. */
void folder_write_figures(const struct figures *figures, struct strbuf *out);
