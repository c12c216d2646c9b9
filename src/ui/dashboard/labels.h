/* The names of metrics as a pane shows them. A row's detail has the name in full. */
#pragma once

#include "base/arena.h"

/*
 * Without its unit, which the figures beside it are not in, and without the words that say only
 * whose it is: `owner`, which may be NULL. Of its labels only the values stay, as in
 * kotekan_send_time_seconds{peer="a",link="2"} to send_time{a,link=2}. NULL stays NULL.
 */
const char *metric_label(const char *name, const char *owner, struct arena *arena);
/* What follows "OWNER_" at the start of the name; or else all of it. */
const char *metric_without_owner(const char *name, const char *owner);
/* A path in which each long hexadecimal id is cut to its start, as container tools do. */
const char *path_label(const char *path, struct arena *arena);
