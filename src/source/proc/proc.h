/* The machine and its processes, from /proc and /sys. */
#pragma once

#include "source/source.h"

source_opener proc_open;
