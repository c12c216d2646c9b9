/* kotekan's crash dumps. */
#pragma once

#include "source/source.h"

extern const struct recording_format dump_format;
