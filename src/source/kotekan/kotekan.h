/* kotekan's REST server. */
#pragma once

#include "source/source.h"

source_opener kotekan_open;
