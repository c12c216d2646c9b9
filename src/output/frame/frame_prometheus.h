/* A frame in Prometheus's text format, for node_exporter's textfile collector. */
#pragma once

#include "base/strbuf.h"
#include "model/frame.h"

void frame_write_prometheus(const struct frame *frame, struct strbuf *out);
