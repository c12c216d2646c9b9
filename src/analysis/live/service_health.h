/* What is wrong with one service, judged on its own. Private to analysis/service_*.c. */
#pragma once

#include "model/model.h"

/* A claim that is held back until it is known which service failed first. */
struct fault {
    const struct service *service;
    enum finding_kind kind;
    nanos since;
    double severity; /* as in a claim */
    const struct fault *cause;
    char text[FINDING_TEXT_LIMIT];
};

typedef ARRAY(struct fault) fault_list;

/* Adds at most one fault of each kind. */
void service_check_health(const struct model *model, const struct service *service,
                          fault_list *faults);
