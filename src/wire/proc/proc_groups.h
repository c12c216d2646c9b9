/* The files that say where cgroups and other filesystems are, and which groups a process is in. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    GROUP_PATH_SIZE = 512, /* a line with a longer path is refused */
    UNIT_SIZE = 128,
};

/* A line of `mountinfo`. */
struct mount_line {
    int id;
    char root[GROUP_PATH_SIZE], point[GROUP_PATH_SIZE];
    char type[32], source[64], options[160];
    bool is_writable;
};

/* A line of a process's `cgroup`. */
struct cgroup_line {
    char controllers[160]; /* with commas between; empty for cgroup v2 */
    char path[GROUP_PATH_SIZE];
};

bool mount_line_parse(const char *line, struct mount_line *mount);
bool cgroup_line_parse(const char *line, struct cgroup_line *cgroup);
bool comma_list_has(const char *list, const char *word);
/* What follows the folder in the path: "" or from a slash on. NULL if it is not under it. */
const char *path_below(const char *path, const char *folder);
/* The container or else the systemd unit that a group's path names; NULL if it names neither. */
const char *cgroup_unit(const char *path, char out[UNIT_SIZE]);
/* The number that a limit's file begins with: infinite for none, and NaN for NULL or nonsense. */
double cgroup_limit_parse(const char *text);
