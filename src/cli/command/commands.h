/* One function, in a file of its own, for each command. Each returns the exit status. */
#pragma once

#include "cli/options/options.h"
#include "cli/report.h"

int command_watch(const struct options *options);
int command_capture(const struct options *options);
int command_compare(const struct options *options);
int command_check(const struct options *options);
int command_stats(const struct options *options);
int command_view(const struct options *options);
int command_why(const struct options *options);
int command_dump(const struct options *options);
int command_map(const struct options *options);

/* `compare`, when both operands are traces or run folders. */
int command_compare_traces(const struct options *options);
/* `view`, when the operand is a trace or a run folder. */
int command_view_trace(const struct options *options);
/* `view`, when the operand is a folder to browse. */
int command_view_folder(const struct options *options, const char *dir);

/* The two ways to show a session. Neither closes it. */
int show_on_screen(const struct options *options, struct session *session);
int show_in_batch(const struct options *options, struct session *session);
/* Whichever of the two the options call for. Closes the session. */
int show_session(const struct options *options, struct session *session);
