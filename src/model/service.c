#include "model/service.h"

#include "model/model.h"

enum {
    MANAGER_REPORT_LIMIT = 4096
};

const char *const service_status_names[] = {"ok", "slow", "silent", "invalid", "idle", NULL};

void services_init(struct services *services)
{
    *services =
        (struct services){.manager_reports = RING_OF(struct manager_report, MANAGER_REPORT_LIMIT)};
}

void services_snapshot(const struct model *model, struct period window, struct frame *frame)
{
    (void)model, (void)window, (void)frame;
}

void services_free(struct services *services)
{
    array_free(&services->all);
    ring_free(&services->manager_reports);
}
