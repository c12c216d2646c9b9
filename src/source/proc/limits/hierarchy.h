/* Where the cgroup controllers are mounted, and the files of one group. */
#pragma once

#include "source/proc/context.h"
#include "wire/proc/proc_groups.h"

struct hierarchy {
    char *point; /* NULL if the controller is not mounted */
    char *root;  /* the group that is mounted there */
    bool is_unified;
};

extern const char *const controller_names[CONTROLLER_COUNT]; /* as version 1 has them */

void hierarchies_find(struct hierarchy hierarchies[CONTROLLER_COUNT], struct proc_files *files);
void hierarchies_free(struct hierarchy hierarchies[CONTROLLER_COUNT]);
/* Whether the group's files can be reached. */
bool hierarchy_has(const struct hierarchy *hierarchy, const char *group);
/* The file by its name in version 1 or 2, of which either may be NULL. As proc_read_often. */
const char *hierarchy_read(const struct hierarchy *hierarchy, struct proc_files *files,
                           const char *group, const char *first, const char *second);
