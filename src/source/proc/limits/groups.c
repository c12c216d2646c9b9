#include "source/proc/limits/groups.h"

#include "base/text.h"
#include "source/proc/tasks.h"
#include "wire/proc/proc_scan.h"

enum {
    GROUP_LIMIT = 4096,
    MEMBERSHIP_TEXT_LIMIT = 16384,
    PLACED_PER_FRAME = 1024, /* processes that are not looked at closely */
    BUSY_PERCENT = 1,
    IDLE_READ_EVERY = 10, /* frames */
};

#define MEMBERSHIP_GOOD_FOR (2 * SECOND)
#define IDLE_MEMBERSHIP_GOOD_FOR (300 * SECOND)
#define SETTING_GOOD_FOR (5 * SECOND)

struct membership_notes {
    struct membership membership;
    char *text, *unit;
    bool is_held, is_wanted; /* by a process; by one whose groups are to be read */
    bool is_active;
};

static struct cgroup *add_group(struct map *groups, const char *name, struct cgroup *parent)
{
    struct group_notes *notes = xcalloc(1, sizeof *notes);
    char unit[UNIT_SIZE];

    notes->group = (struct cgroup){xstrdup(name), .parent = parent};
    text_replace(&notes->group.unit, cgroup_unit(name, unit));
    group_files_forget(notes);
    map_put_text(groups, notes->group.name, notes);
    return &notes->group;
}

/* Adds it, after its parents, unless there are too many. */
static struct cgroup *find_group(struct map *groups, const char *path)
{
    const size_t length = strlen(path);
    struct cgroup *group = NULL;
    char name[GROUP_PATH_SIZE];

    for (size_t end = 1; end <= length; end++) {
        if (end > 1 && end < length && path[end] != '/')
            continue;
        memcpy(name, path, end);
        name[end] = '\0';
        struct cgroup *known = map_get_text(groups, name);

        if (!known && groups->count >= GROUP_LIMIT)
            return NULL;
        group = known ? known : add_group(groups, name, group);
    }
    return group;
}

static void take_line(const struct group_reader *reader, struct map *groups,
                      const struct cgroup_line *line, struct membership *membership)
{
    for (size_t i = 0; i < CONTROLLER_COUNT; i++) {
        const struct hierarchy *hierarchy = &reader->hierarchies[i];

        if (line->controllers[0] ? !comma_list_has(line->controllers, controller_names[i])
                                 : hierarchy->point && !hierarchy->is_unified)
            continue;
        if (hierarchy_has(hierarchy, line->path))
            membership->groups[i] = find_group(groups, line->path);
        membership->is_hidden |= !membership->groups[i] && i <= CONTROLLER_MEMORY;
    }
}

static struct membership *add_membership(struct group_reader *reader, struct map *groups,
                                         const char *text)
{
    struct membership_notes *notes = xcalloc(1, sizeof *notes);
    struct membership *membership = &notes->membership;
    struct cgroup_line parsed;
    char unit[UNIT_SIZE];

    notes->text = xstrdup(text);
    for (const char *line = text; line; line = scan_next_line(line)) {
        if (!cgroup_line_parse(line, &parsed))
            continue;
        take_line(reader, groups, &parsed, membership);
        /* Version 1 lists systemd's own hierarchy last, and that has every unit. */
        if (cgroup_unit(parsed.path, unit))
            text_replace(&notes->unit, unit);
    }
    membership->unit = notes->unit;
    for (size_t i = CONTROLLER_COUNT; i-- > 0;)
        if (membership->groups[i] && membership->groups[i]->parent)
            membership->name = membership->groups[i]->name;
    map_put_text(&reader->memberships, notes->text, notes);
    return membership;
}

void groups_place(struct group_reader *reader, struct proc_context *context, struct task *task)
{
    struct process *process = &task->process;

    if (!reader->has_looked)
        hierarchies_find(reader->hierarchies, &context->files);
    reader->has_looked = true;
    task->placed_at = context->model->now;

    const char *text = proc_read(&context->files, "/proc/%d/cgroup", process->row.pid);
    if (!text || context->files.content.length > MEMBERSHIP_TEXT_LIMIT)
        return;
    process->membership = map_get_text(&reader->memberships, text);
    if (!process->membership)
        process->membership = add_membership(reader, &context->model->groups.by_name, text);
    process->row.group = process->membership->name;
    process->row.unit = process->membership->unit;
}

static bool is_spared(const struct proc_context *context, const struct task *task)
{
    return attention_allows_lag(&context->model->attention) &&
           context->model->processes.count > CROWD &&
           context->model->now - task->placed_at < IDLE_MEMBERSHIP_GOOD_FOR;
}

/* Version 1 shows a process that is ending in the root, from when its memory has gone. */
static bool is_due(const struct proc_context *context, const struct task *task)
{
    const struct process_row *row = &task->process.row;

    if (task->kernel_thread || task_has_ended(task) || (task->placed_at && row->rss_mib == 0))
        return false;
    if (row->detail)
        return !task->placed_at || context->model->now - task->placed_at >= MEMBERSHIP_GOOD_FOR;
    if (task->visible || row->cpu_percent >= BUSY_PERCENT)
        return !task->placed_at || task_is_swept(context, task);
    /* A group's figures do not depend on which of its members are known, if they are idle. */
    return context->model->attention.all_groups &&
           (!task->placed_at || (task_is_swept(context, task) && !is_spared(context, task)));
}

static void place_processes(struct group_reader *reader, struct proc_context *context)
{
    const struct model *model = context->model;
    size_t placed = 0;

    for (size_t i = 0; i < model->processes.count; i++) {
        struct task *task = map_at(&model->processes, i);
        const bool is_close = task->process.row.detail;

        if (is_due(context, task) && (is_close || placed++ < PLACED_PER_FRAME))
            groups_place(reader, context, task);

        struct membership_notes *notes = (struct membership_notes *)task->process.membership;
        if (notes) {
            notes->is_held = true;
            notes->is_active |= is_close || task->ran;
            notes->is_wanted |= is_close || model->attention.all_groups;
        }
    }
}

static void free_membership(void *value)
{
    struct membership_notes *notes = value;

    free(notes->text);
    free(notes->unit);
    free(notes);
}

/* Passes its marks on to its groups, or is freed if no process has it. */
static bool settle_membership(void *value, void *context)
{
    struct membership_notes *notes = value;

    (void)context;
    if (!notes->is_held) {
        free_membership(notes);
        return true;
    }
    for (size_t i = 0; i < CONTROLLER_COUNT; i++) {
        const unsigned bit = (unsigned)notes->is_wanted << i;

        if (notes->membership.groups[i])
            notes->membership.groups[i]->membered |= bit;
        for (struct cgroup *group = notes->membership.groups[i]; group; group = group->parent) {
            ((struct group_notes *)group)->is_held = true;
            ((struct group_notes *)group)->is_active |= notes->is_active;
            group->controllers |= bit;
        }
    }
    notes->is_held = notes->is_wanted = notes->is_active = false;
    return false;
}

static void free_group(void *value)
{
    struct cgroup *group = value;

    free(group->name);
    free(group->unit);
    free(group);
}

static bool free_unless_held(void *value, void *context)
{
    const bool is_held = ((struct group_notes *)value)->is_held;

    (void)context;
    if (!is_held)
        free_group(value);
    return !is_held;
}

static void read_real_time_quota(struct group_reader *reader, struct proc_context *context)
{
    struct proc_files *files = &context->files;
    struct model *model = context->model;

    if (model->watchlist.inspected.count == 0 ||
        (reader->real_time_read_at && model->now - reader->real_time_read_at < SETTING_GOOD_FOR))
        return;
    const double allowed =
        cgroup_limit_parse(proc_read(files, "/proc/sys/kernel/sched_rt_runtime_us"));

    model->groups.real_time_quota = quota_of_microseconds(
        allowed, cgroup_limit_parse(proc_read(files, "/proc/sys/kernel/sched_rt_period_us")));
    reader->real_time_read_at = model->now;
}

/* Most units of a machine sleep, and their figures then stand still. */
static bool is_worth_reading(const struct proc_context *context, const struct group_notes *notes,
                             size_t index)
{
    return notes->is_active || notes->group.cpu_percent != 0 ||
           (index + context->frame_number) % IDLE_READ_EVERY == 0;
}

void groups_follow(struct group_reader *reader, struct proc_context *context)
{
    struct map *groups = &context->model->groups.by_name;

    place_processes(reader, context);
    for (size_t i = 0; i < groups->count; i++) {
        struct group_notes *notes = map_at(groups, i);

        notes->is_held = notes->is_active = false;
        notes->group.controllers = notes->group.membered = 0;
    }
    map_remove_if(&reader->memberships, settle_membership, NULL);
    map_remove_if(groups, free_unless_held, NULL);
    for (size_t i = 0; i < groups->count; i++) {
        struct group_notes *notes = map_at(groups, i);

        if (notes->group.controllers && is_worth_reading(context, notes, i))
            group_files_read(reader->hierarchies, context, notes);
        else if (!notes->group.controllers && notes->read_at)
            group_files_forget(notes);
    }
    read_real_time_quota(reader, context);
}

void groups_free(struct group_reader *reader, struct model *model)
{
    for (size_t i = 0; i < model->processes.count; i++) {
        struct process *process = map_at(&model->processes, i);

        process->membership = NULL;
        process->row.group = process->row.unit = NULL;
    }
    map_free(&reader->memberships, free_membership);
    map_free(&model->groups.by_name, free_group);
    hierarchies_free(reader->hierarchies);
}
