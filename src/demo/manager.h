/* Starts the daemons, restarts any that dies, and publishes managerState and deviceState. */
#pragma once

#include "demo/demo.h"

/* Returns, with the daemons and the folder gone, on SIGTERM or when its parent has ended. */
void manager_run(struct demo *demo);
