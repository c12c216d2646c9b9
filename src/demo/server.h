/* Runs the stages, and serves their figures on a free loopback port. */
#pragma once

#include "demo/demo.h"

void server_run(struct demo *demo);
