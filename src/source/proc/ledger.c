#include "source/proc/ledger.h"

#include <dirent.h>
#include <unistd.h>

#include "wire/proc/proc_scan.h"

enum {
    CHILD_LIMIT = 32,     /* with more groups at the top, their totals cost as much as the clocks */
    FORKS_TO_WRAP = 16384 /* half of the usual range of pids */
};

void ledger_init(struct ledger *ledger)
{
    *ledger = (struct ledger){.ended = NAN, .opening = -1, .expected = -1};
}

static bool has_file(const struct hierarchy *hierarchy, const struct proc_context *context,
                     const char *name)
{
    struct stat status;

    return proc_stat_file(&context->files, &status, "%s/%s", hierarchy->point, name);
}

/* The root of a hierarchy has neither of these files, and the top of a container's view has. */
void ledger_locate(struct ledger *ledger, struct proc_context *context,
                   const struct hierarchy hierarchies[CONTROLLER_COUNT],
                   const struct membership *first)
{
    const struct hierarchy *usage = &hierarchies[CONTROLLER_ACCOUNT];
    const struct hierarchy *tasks = &hierarchies[CONTROLLER_TASKS];

    if (membership_group(first, CONTROLLER_ACCOUNT)) {
        ledger->usage = usage;
        ledger->is_of_children = usage->is_unified && !has_file(usage, context, "cgroup.events");
    }
    if (membership_group(first, CONTROLLER_TASKS) && has_file(tasks, context, "pids.current"))
        ledger->tasks = tasks;
}

static double read_number(struct proc_context *context, const char *folder, const char *name)
{
    return cgroup_limit_parse(proc_read_often(&context->files, "%s/%s", folder, name));
}

/* Each fork in a container takes one of its pids, or else chooses one and adds to its tasks. */
struct fork_mark ledger_own_mark(struct ledger *ledger, struct proc_context *context,
                                 struct fork_mark mark)
{
    if (!ledger->tasks)
        return mark;
    mark.tasks = read_number(context, ledger->tasks->point, "pids.current");

    const struct fork_mark before = ledger->host_mark;
    const double forks = mark.forks - before.forks, added = mark.tasks - before.tasks;

    if (before.last_pid > 0 && mark.last_pid >= before.last_pid && forks < FORKS_TO_WRAP &&
        !isnan(added))
        ledger->foreign_forks += forks - fmax(mark.last_pid - before.last_pid, added);
    ledger->host_mark = mark;
    mark.forks -= ledger->foreign_forks;
    return mark;
}

void ledger_count_ends(struct ledger *ledger, struct fork_mark mark)
{
    ledger->some_ended = mark.forks - mark.tasks != ledger->ended;
    ledger->ended = mark.forks - mark.tasks;
}

static double read_unified(struct proc_context *context, const char *folder, const char *child)
{
    return 1e3 * scan_value(proc_read_often(&context->files, "%s/%s/cpu.stat", folder, child),
                            "usage_usec ");
}

static double sum_children(struct ledger *ledger, struct proc_context *context)
{
    const int fd = proc_open_file(&context->files, "%s", ledger->usage->point);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    double sum = 0;

    ledger->children = 0;
    if (!folder) {
        if (fd >= 0)
            close(fd);
        return NAN;
    }
    for (const struct dirent *entry; !isnan(sum) && (entry = readdir(folder));)
        if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
            strcmp(entry->d_name, "..") != 0)
            sum += ++ledger->children <= CHILD_LIMIT
                       ? read_unified(context, ledger->usage->point, entry->d_name)
                       : NAN;
    closedir(folder);
    return sum;
}

static nanos read_total(struct ledger *ledger, struct proc_context *context)
{
    const double total = ledger->is_of_children ? sum_children(ledger, context)
                         : ledger->usage->is_unified
                             ? read_unified(context, ledger->usage->point, ".")
                             : read_number(context, ledger->usage->point, "cpuacct.usage");

    return total >= 0 && total < (double)NEVER ? (nanos)total : -1;
}

static bool list_members_of_root(const struct ledger *ledger, struct proc_context *context,
                                 id_list *pids)
{
    const char *text = proc_read(&context->files, "%s/cgroup.procs", ledger->usage->point);
    int pid;

    for (const char *line = text; line; line = scan_next_line(line))
        if (scan_id(&(const char *){line}, &pid))
            *array_push(pids) = pid;
    return text != NULL;
}

bool ledger_open(struct ledger *ledger, struct proc_context *context, id_list *uncovered)
{
    ledger->opening = ledger->usage ? read_total(ledger, context) : -1;
    return ledger->opening >= 0 && ledger->expected >= 0 && !ledger->some_ended &&
           (!ledger->is_of_children || list_members_of_root(ledger, context, uncovered));
}

/*
 * The total that starts a count is read before the clocks, and the one that ends it after them, so
 * what is used meanwhile can only make too much seem left. A total that was reset is too low.
 */
bool ledger_balances(struct ledger *ledger, struct proc_context *context, nanos shown, nanos slack)
{
    const nanos total = read_total(ledger, context);

    ledger->expected += shown;
    return total >= 0 && ledger->children == ledger->children_before &&
           llabs(total - ledger->expected) < slack;
}

void ledger_restart(struct ledger *ledger)
{
    ledger->expected = ledger->opening;
    ledger->children_before = ledger->children;
    ledger->opening = -1;
}
