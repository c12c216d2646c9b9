/* What the commands that read frames share. These tell the user of any long wait. */
#pragma once

#include "cli/options/options.h"
#include "monitor/files/measurement.h"

/* The files that the operands name. NULL on failure. */
struct session *input_open_session(const struct options *options, struct error *error);
bool input_load_measurement(const struct options *options, struct measurement *measurement,
                            const char *path, struct error *error);
/* For reading a recording some other way, after which the caller clears the progress. */
struct reading input_reading(const struct options *options);
/* Says so if --skip was given, and does not apply to that file. */
void input_report_unskipped(const struct options *options, const char *path, bool has_skipped);

/* How far a file has been read, if the session is of one and that is taking a while. */
void input_show_progress(const struct session *session);
void input_report_notices(struct session *session);
