/* openpilot's recorded logs: rlog and qlog. */
#pragma once

#include "source/source.h"

extern const struct recording_format rlog_format;
