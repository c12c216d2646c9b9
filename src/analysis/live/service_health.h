/* What is wrong with one service, judged on its own. */
#pragma once

#include "model/model.h"

void service_check_health(const struct model *model, const struct service *service,
                          struct findings *findings);
