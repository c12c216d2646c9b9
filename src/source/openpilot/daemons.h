/* Who depends on what, from openpilot's source. A log does not say, and a queue only who reads. */
#pragma once

#include "model/system/watchlist.h"

/* Named for the daemon that had last been split off. A set of them is a set of bits. */
enum era {
    ERA_CONTROLSD = 1, /* to 0.9.6 */
    ERA_CARD = 2,      /* 0.9.7 */
    ERA_SELFDRIVED = 4,
};

struct daemon_type {
    const char *name; /* in the newest release */
    unsigned eras;
    const char *const *pacers; /* the services that set its pace; both lists end with NULL */
    /* Those whose faults it passes on as invalid, or raises alerts for. */
    const char *const *checked;
};

/* By the manager's list, since forks keep a release's number long after they have left it. */
enum era era_of(const struct watchlist *list);
/* Ends with a NULL name. */
extern const struct daemon_type daemon_types[];
/* The daemon that does that one's work in the era; NULL if the table has none. */
const struct daemon_type *daemon_type_of(const char *name, enum era era);
/* The manager's entry for it, under whatever name the release or the fork has; or NULL. */
const struct watch *daemon_find(const struct watchlist *list, const char *name);
