/* Who reads what. A live queue's header says so itself; a log does not. */
#pragma once

struct daemon_type {
    const char *name;          /* as the manager lists it */
    const char *const *inputs; /* the services that it waits for or checks; ends with NULL */
};

extern const struct daemon_type daemon_types[]; /* ends with a NULL name */
