/* A capture of all of a recording, however long, in bounded memory. */
#pragma once

#include "monitor/monitor.h"

/* `title` names it for `progress`, which may be NULL. */
struct capture *replay_whole(const struct monitor_config *config, const struct recording *recording,
                             progress_report *progress, const char *title);
