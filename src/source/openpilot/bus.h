/* A passive tap on openpilot's message bus. */
#pragma once

#include "source/source.h"

extern const struct source_type bus_source;
