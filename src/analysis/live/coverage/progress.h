/* Whether a thing shows progress that the rules would miss if it stopped. */
#pragma once

#include "model/model.h"

bool service_shows_progress(const struct model *model, const struct service *service);
bool link_shows_progress(const struct model *model, const struct link *link);
/* By its own rate, or at any of its links. */
bool node_shows_progress(const struct model *model, const struct node *node);
