#include "analysis/live/service/service_check.h"

#include <stdarg.h>
#include <stdio.h>

void check_claim(const struct check *check, struct claim claim, const char *format, ...)
{
    char text[FINDING_TEXT_LIMIT];
    va_list args;

    claim.subject = subject_of_service(check->service);
    /* Heat and memory are the machine's, whoever reports them, and slots are the readers'. */
    if (!finding_is_symptom(claim.kind))
        claim.subject.pid = 0;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    findings_claim(check->findings, &claim, "%.256s %s", check->service->name, text);
}

const char *check_publisher(const struct check *check)
{
    const port_list *writers = &check->service->link->writers;

    return writers->count ? writers->items[0].node->name : "its publisher";
}
