#include "source/proc/limits/hierarchy.h"

#include <stdio.h>

#include "base/text.h"
#include "wire/proc/proc_scan.h"

#define USUAL_PLACE "/sys/fs/cgroup"

const char *const controller_names[CONTROLLER_COUNT] = {
    [CONTROLLER_CPU] = "cpu",         [CONTROLLER_MEMORY] = "memory",   [CONTROLLER_TASKS] = "pids",
    [CONTROLLER_FREEZER] = "freezer", [CONTROLLER_ACCOUNT] = "cpuacct",
};

static void set_place(struct hierarchy *hierarchy, const char *point, const char *root,
                      bool is_unified)
{
    text_replace(&hierarchy->point, point);
    text_replace(&hierarchy->root, root);
    hierarchy->is_unified = is_unified;
}

/* Version 2 has the controllers that version 1 has left. Of two mounts, the wider shows more. */
static void take_mount(struct hierarchy *hierarchy, const char *name,
                       const struct mount_line *mount)
{
    const bool is_unified = text_equal(mount->type, "cgroup2");

    if (!is_unified && !(text_equal(mount->type, "cgroup") && comma_list_has(mount->options, name)))
        return;
    if (!hierarchy->point || hierarchy->is_unified > is_unified ||
        (hierarchy->is_unified == is_unified && strlen(mount->root) < strlen(hierarchy->root)))
        set_place(hierarchy, mount->point, mount->root, is_unified);
}

/* A copy of a machine's files under another root need not have its table of mounts. */
static void assume_usual_place(struct hierarchy *hierarchy, const char *name,
                               const struct proc_files *files)
{
    char point[sizeof USUAL_PLACE + 16];
    struct stat status;

    snprintf(point, sizeof point, USUAL_PLACE "/%s", name);
    if (proc_stat_file(files, &status, "%s", point))
        set_place(hierarchy, point, "/", false);
    else
        set_place(hierarchy, USUAL_PLACE, "/", true);
}

void hierarchies_find(struct hierarchy hierarchies[CONTROLLER_COUNT], struct proc_files *files)
{
    const char *table = proc_read(files, "/proc/self/mountinfo");
    struct mount_line mount;

    for (const char *line = table; line; line = scan_next_line(line))
        if (mount_line_parse(line, &mount))
            for (size_t i = 0; i < CONTROLLER_COUNT; i++)
                take_mount(&hierarchies[i], controller_names[i], &mount);
    for (size_t i = 0; !table && i < CONTROLLER_COUNT; i++)
        assume_usual_place(&hierarchies[i], controller_names[i], files);
}

void hierarchies_free(struct hierarchy hierarchies[CONTROLLER_COUNT])
{
    for (size_t i = 0; i < CONTROLLER_COUNT; i++)
        set_place(&hierarchies[i], NULL, NULL, false);
}

/* A group outside the reader's cgroup namespace is spelled with "..". */
bool hierarchy_has(const struct hierarchy *hierarchy, const char *group)
{
    const char *below = hierarchy->point ? path_below(group, hierarchy->root) : NULL;

    return below && !strstr(below, "/../") && !text_ends_with(below, "/..");
}

const char *hierarchy_read(const struct hierarchy *hierarchy, struct proc_files *files,
                           const char *group, const char *first, const char *second)
{
    const char *name = hierarchy->is_unified ? second : first;

    if (!name || !hierarchy_has(hierarchy, group))
        return NULL;
    return proc_read_often(files, "%s%s/%s", hierarchy->point, path_below(group, hierarchy->root),
                           name);
}
