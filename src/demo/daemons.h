/* The chain from camera to CAN. Each is a process's whole life, and is up once it has published. */
#pragma once

#include "demo/demo.h"

void camerad_run(struct demo *demo);
void modeld_run(struct demo *demo);
void plannerd_run(struct demo *demo);
void controlsd_run(struct demo *demo);
void card_run(struct demo *demo);
