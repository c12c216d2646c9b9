/* What the rules about one service share. */
#pragma once

#include "model/model.h"

/* The longer of the two spans over which a rate is judged. */
#define LONG_MEAN (10 * SECOND)

struct check {
    const struct model *model;
    const struct service *service;
    double hz, seen_hz; /* expected: of all its messages, and of those that are seen */
    struct findings *findings;
};

void service_check_flow(const struct check *check);
void service_check_reports(const struct check *check);
void service_check_readers(const struct check *check);

/* Gives the claim its subject. The text goes after the service's name. */
PRINTF_LIKE(3)
void check_claim(const struct check *check, struct claim claim, const char *format, ...);
/* The same for a lack of messages, adding whether what the service waits for kept coming. */
PRINTF_LIKE(3)
void check_claim_lack(const struct check *check, struct claim claim, const char *format, ...);
/* A name that fits after "from". */
const char *check_publisher(const struct check *check);

static inline nanos check_period(const struct check *check)
{
    return from_seconds(1 / check->hz);
}
