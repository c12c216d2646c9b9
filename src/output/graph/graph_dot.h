/* The pipeline and the bus as Graphviz text. */
#pragma once

#include "base/strbuf.h"
#include "model/frame.h"

void graph_write_dot(const struct frame *frame, struct strbuf *out);
