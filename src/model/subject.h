/* What a finding is about. With the finding's kind, this is its identity. */
#pragma once

#include "model/source_state.h"

enum subject_kind {
    SUBJECT_OTHER, /* the machine, an interface, a figure: known by its name alone */
    SUBJECT_SOURCE,
    SUBJECT_PROCESS, /* known by its pid and tid, since names are shared */
    SUBJECT_ROLE,    /* a process that is known by its name, since a restart changes the pid */
    SUBJECT_NODE,    /* these two have a name that is unique within their source */
    SUBJECT_LINK,
};

struct subject {
    enum subject_kind kind;
    const char *name;
    const struct source_state *source; /* NULL for the machine and its processes */
    int pid, tid;                      /* of the process and the thread behind it; 0 if unknown */
};

static inline struct subject subject_named(const char *name)
{
    return (struct subject){SUBJECT_OTHER, name};
}

static inline struct subject subject_of_process(const char *name, int pid)
{
    return (struct subject){SUBJECT_PROCESS, name, .pid = pid};
}

static inline bool subject_is_process(const struct subject *subject)
{
    return subject->kind == SUBJECT_PROCESS || subject->kind == SUBJECT_ROLE;
}
