/* Any endpoint that serves Prometheus text. */
#pragma once

#include "source/source.h"

source_opener prometheus_open;

/* Whether the text is a URL that may be given to it. */
bool prometheus_check_url(const char *text, struct error *error);
