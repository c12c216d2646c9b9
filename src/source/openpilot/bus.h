/* A passive tap on openpilot's message bus. */
#pragma once

#include "source/source.h"

source_opener bus_open;
