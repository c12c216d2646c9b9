/* Joins the services to their daemons, wherever their queues have not said who those are. */
#pragma once

#include "source/openpilot/decoder.h"

void wiring_update(struct decoder *decoder);
/* Forgets every daemon's pid, if pids have changed their meaning since the last call. */
void wiring_drop_stale_pids(struct decoder *decoder);
/* The channel that has that service under any of its names, or its stand-in in a qlog; or NULL. */
struct channel *wiring_find(const struct decoder *decoder, const char *name);
