/* Processes that have run out of something, or are about to. */
#include "analysis/live/process_claims.h"
#include "analysis/live/rules.h"

enum {
    NOTABLE_FAULTS_PER_SECOND = 10,
    NOTABLY_BLOCKED_PERCENT = 10,
};

/* A forecast is only a note, until this little time and room are left. */
#define IMMINENT_SECONDS 5
#define IMMINENT_SHARE 0.75

/* Of one process's claims, the most severe stands. */
enum severity {
    SEVERITY_NEAR = 0, /* plus the share that is used */
    SEVERITY_FORECAST = 2,
    SEVERITY_SUFFERED = 4,
    SEVERITY_FATAL = 8,
};

static const struct allowance_type {
    const char *what, *unit;
    double near_share;
    const char *when_full;
    const char *advice;
} types[] = {
    [ALLOWANCE_MEMORY] = {"memory", " MiB", 0.9, "the kernel makes it wait for each new page",
                          "raise the limit (MemoryMax=, docker --memory), or bound what grows"},
    [ALLOWANCE_TASKS] = {"tasks", "", 0.9, "new threads and processes are refused",
                         "raise the limit (TasksMax=, docker --pids-limit), or end old threads"},
    [ALLOWANCE_DESCRIPTORS] = {"descriptors", "", 0.9, "it can open no more",
                               "close what it leaks (ls -l /proc/PID/fd), or raise ulimit -n"},
    [ALLOWANCE_SPACE] = {"space", " MiB", 0.97, "writes there fail",
                         "delete files there, or enlarge it (for /dev/shm, docker --shm-size)"},
    [ALLOWANCE_FILES] = {"inodes", "", 0.97, "no file can be created there",
                         "delete small files there (df -i shows the count)"},
};

/* One allowance, as it bears on one process. */
struct limit {
    enum allowance_kind kind;
    const struct allowance *allowance;
    const struct cgroup *group; /* that sets it; or NULL */
    const char *point;          /* of the filesystem; or NULL */
    bool may_not_matter;        /* nothing shows that the process wants more of it */
};

static void add_limit(struct strbuf *text, const struct limit *limit)
{
    strbuf_add_text(text, types[limit->kind].what);
    if (limit->group) {
        strbuf_add_text(text, " in ");
        add_group(text, limit->group);
    }
    if (limit->point)
        strbuf_format(text, " in %s", limit->point);
}

static void add_use(struct strbuf *text, const struct limit *limit)
{
    strbuf_format(text, ": %.0f of %.0f%s", limit->allowance->used, limit->allowance->limit,
                  types[limit->kind].unit);
}

static void add_forecast(struct strbuf *text, const struct limit *limit)
{
    const double rate = limit->allowance->per_second;
    char span[TIME_TEXT_SIZE];

    strbuf_format(text, ", growing by %.*f%s a %s, so the limit is reached in about %s",
                  rate >= 1 && rate < 10, rate < 1 ? 60 * rate : rate, types[limit->kind].unit,
                  rate < 1 ? "minute" : "second",
                  time_format_span(span, from_seconds(allowance_lasts(limit->allowance))));
}

static bool is_tight(const struct limit *limit)
{
    return limit->allowance->full_since || limit->allowance->per_second > 0 ||
           allowance_share(limit->allowance) >= types[limit->kind].near_share;
}

static void judge_limit(const struct process *process, const struct limit *limit,
                        struct findings *findings)
{
    const struct allowance *allowance = limit->allowance;
    const double share = allowance_share(allowance);
    const bool is_full = allowance->full_since, is_growing = !is_full && allowance->per_second > 0;
    struct claim claim = claim_on(process, FINDING_AT_LIMIT,
                                  is_growing ? allowance->growing_since : allowance->full_since);
    struct strbuf text = {0};

    if (!is_tight(limit))
        return;
    claim.advice = types[limit->kind].advice;
    claim.is_warning = !is_full || limit->may_not_matter;
    claim.severity = fmin(share, 1) + (!claim.is_warning       ? SEVERITY_SUFFERED
                                       : is_growing || is_full ? SEVERITY_FORECAST
                                                               : SEVERITY_NEAR);
    claim.is_background |= claim.is_warning && (limit->may_not_matter || share < IMMINENT_SHARE ||
                                                allowance_lasts(allowance) > IMMINENT_SECONDS);
    strbuf_format(&text, "%s %s ", process->row.name,
                  is_full      ? "has run out of"
                  : is_growing ? "is running out of"
                               : "is near the limit of");
    add_limit(&text, limit);
    add_use(&text, limit);
    if (is_full)
        strbuf_format(&text, ", so %s", types[limit->kind].when_full);
    else if (is_growing)
        add_forecast(&text, limit);
    claim_text(findings, &claim, &text);
}

static double size_of(const struct process *process, enum controller controller)
{
    return controller == CONTROLLER_MEMORY ? process->row.rss_mib : process->row.thread_count;
}

static bool is_under(const struct process *process, enum controller controller,
                     const struct cgroup *wanted)
{
    const struct cgroup *group = membership_group(process->membership, controller);

    while (group && group != wanted)
        group = group->parent;
    return group != NULL;
}

/* A group's trouble is told once, of the process that has most to do with it. */
static bool is_largest_under(const struct model *model, const struct process *process,
                             enum controller controller, const struct cgroup *group)
{
    for (size_t i = 0; i < model->watchlist.inspected.count; i++) {
        const struct process *other = model->watchlist.inspected.items[i];
        const double excess = size_of(other, controller) - size_of(process, controller);

        if (process_is_judged(other) && other->row.watched >= process->row.watched &&
            (excess > 0 || other->row.watched > process->row.watched ||
             (excess == 0 && other->row.pid < process->row.pid)) &&
            is_under(other, controller, group))
            return false;
    }
    return true;
}

static void judge_groups(const struct model *model, const struct process *process,
                         enum controller controller, struct findings *findings)
{
    for (const struct cgroup *group = membership_group(process->membership, controller); group;
         group = group->parent) {
        const struct limit limit = controller == CONTROLLER_MEMORY
                                       ? (struct limit){ALLOWANCE_MEMORY, &group->memory, group}
                                       : (struct limit){ALLOWANCE_TASKS, &group->tasks, group};

        if (is_tight(&limit) && is_largest_under(model, process, controller, group))
            judge_limit(process, &limit, findings);
    }
}

/* A write that finds no room is counted as a call, but adds no bytes. */
static void judge_volume(const struct process *process, const struct volume *volume,
                         struct findings *findings)
{
    const struct storage *storage = &process->inspection->around.storage;
    const bool is_mapped = volume->use == VOLUME_MAPPED;
    const bool has_filled = volume->space.growing_since || volume->files.growing_since;
    const bool matters = volume->use == VOLUME_OPEN || storage->writes_nothing ||
                         (has_filled && (is_mapped || storage->is_writing));

    if (volume->use == VOLUME_NEARBY && !storage->is_writing && !has_filled)
        return;
    judge_limit(process,
                &(struct limit){ALLOWANCE_SPACE, &volume->space, NULL, volume->point, !matters},
                findings);
    judge_limit(process,
                &(struct limit){ALLOWANCE_FILES, &volume->files, NULL, volume->point, !matters},
                findings);
}

static void judge_swapping(const struct model *model, const struct process *process,
                           struct findings *findings)
{
    const struct inspection *inspection = process->inspection;
    const struct system_row *system = &model->machine.row;
    struct claim claim = claim_on(process, FINDING_AT_LIMIT, inspection->around.swapping_since);

    if (!inspection->around.swapping_since)
        return;
    claim.confirm = 700 * MILLISECOND;
    claim.severity = SEVERITY_SUFFERED;
    claim.advice = "free some memory, or keep it out of swap (mlockall, MemorySwapMax=0)";
    findings_claim(findings, &claim,
                   "%s is swapping: %.0f major faults a second, with %.0f MiB of it in swap; the "
                   "machine has %.0f of %.0f MiB left",
                   process->row.name, inspection->detail.major_faults_per_second,
                   inspection->around.swapped_mib, system->memory_available_mib,
                   system->memory_total_mib);
}

static void judge_eviction(const struct process *process, struct findings *findings)
{
    const struct cgroup *group = membership_group(process->membership, CONTROLLER_MEMORY);
    const double faults = process->inspection->detail.major_faults_per_second;
    const double blocked = process->inspection->blockage.percent;
    struct strbuf text = {0};

    while (group && !group->evicting_since)
        group = group->parent;
    if (!group || !(faults >= NOTABLE_FAULTS_PER_SECOND || blocked >= NOTABLY_BLOCKED_PERCENT))
        return;
    struct claim claim = claim_on(process, FINDING_AT_LIMIT, group->evicting_since);

    claim.confirm = 700 * MILLISECOND;
    claim.severity = SEVERITY_SUFFERED + 1 + blocked / 100;
    claim.advice = "raise the limit (MemoryMax=, docker --memory) until its files fit in memory";
    strbuf_format(&text, "%s has its pages evicted by the memory limit of ", process->row.name);
    add_group(&text, group);
    strbuf_format(&text, " (%.0f MiB): %.1f MiB a second is read back", group->memory.limit,
                  group->refetched_mib_per_second);
    if (process->inspection->around.swapping_since)
        strbuf_add_text(&text, " from swap");
    if (faults >= 1)
        strbuf_format(&text, ", in %.0f major faults", faults);
    if (blocked >= 1)
        strbuf_format(&text, "; it is blocked %.0f%% of the time", blocked);
    claim_text(findings, &claim, &text);
}

/* Whether the death is recent, or a watch still misses the process. */
static bool death_is_current(const struct model *model, const struct death *death)
{
    for (size_t i = 0; i < model->watchlist.watches.count; i++)
        if (model->watchlist.watches.items[i].pid == death->pid &&
            model->watchlist.watches.items[i].down_since)
            return true;
    return model->now - death->time < END_SHOWN_FOR;
}

static void judge_death(const struct death *death, struct findings *findings)
{
    struct claim claim = {FINDING_AT_LIMIT,     subject_of_process(death->name, death->pid),
                          .since = death->time, .severity = SEVERITY_FATAL,
                          .share = 1,           .advice = types[death->lacked].advice};
    const char *doubt = death->is_inferred ? "probably " : "";
    struct strbuf text = {0};

    strbuf_format(&text, "%s (pid %d) ", death->name, death->pid);
    if (death->lacked == ALLOWANCE_SPACE) {
        strbuf_format(&text,
                      "was killed by SIGBUS, %sbecause %s is full at %.0f MiB: a page that it had "
                      "mapped found no space",
                      doubt, death->place, death->limit);
    } else if (death->place[0]) {
        strbuf_format(&text,
                      "was %skilled by the kernel's OOM killer: %s reached its memory limit of "
                      "%.0f MiB",
                      doubt, death->place, death->limit);
    } else {
        strbuf_format(
            &text, "was %skilled by the kernel's OOM killer: the machine ran out of memory", doubt);
        claim.advice = "sort the processes by RSS; the kernel's log lists them at that moment";
    }
    claim_text(findings, &claim, &text);
}

void limit_rules(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->watchlist.inspected.count; i++) {
        const struct process *process = model->watchlist.inspected.items[i];
        const struct surroundings *around = &process->inspection->around;

        if (!process_is_judged(process))
            continue;
        judge_groups(model, process, CONTROLLER_MEMORY, findings);
        judge_groups(model, process, CONTROLLER_TASKS, findings);
        judge_eviction(process, findings);
        judge_swapping(model, process, findings);
        judge_limit(process, &(struct limit){ALLOWANCE_DESCRIPTORS, &around->descriptors},
                    findings);
        for (size_t j = 0; j < around->storage.volumes.count; j++)
            judge_volume(process, &around->storage.volumes.items[j], findings);
    }
    for (size_t i = 0; i < model->deaths.count; i++) {
        const struct death *death = ring_at(&model->deaths, i);

        if (death->ran_out && death_is_current(model, death))
            judge_death(death, findings);
    }
}
