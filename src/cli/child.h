/* The command that `capture` or `why` starts, watches and, if need be, ends. */
#pragma once

#include "output/capture/capture.h"

/* All zero stands for no command, which never ends and needs no stopping. */
struct child {
    struct command_outcome outcome;
    bool ended;
};

/* Puts it on the watchlist. Descendants that it leaves behind become pipetop's own children. */
bool child_start(struct child *child, char *const *argv, struct watchlist *watchlist,
                 struct error *error);
/* Collects whatever has exited. Never blocks. */
bool child_has_ended(struct child *child);
/* If it is still running: asks it and its watched descendants to end, and in the end insists. */
void child_stop(struct child *child, const struct watchlist *watchlist);
/* Says on stderr how it ended, unless with status 0. `seconds` is how long it was watched. */
void child_report_ending(const struct child *child, const char *name, double seconds);
