/* Watches every process that has one of the names that the user gave, as they come and go. */
#pragma once

#include "model/model.h"

/* After the ends of watched processes have been noted. */
void named_watches_follow(struct model *model, int self_pid);
