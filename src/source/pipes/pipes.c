#include "source/pipes/pipes.h"

#include <unistd.h>

#include "base/jitter.h"
#include "source/pipes/levels.h"
#include "source/pipes/publish.h"
#include "source/pipes/sampler.h"
#include "source/pipes/seeds.h"
#include "source/pipes/traffic.h"
#include "wire/proc/proc_scan.h"

/* Shares of one core, which together stay under 0.5%. */
#define LOOK_BUDGET 0.003
#define SURVEY_BUDGET 0.001
#define WAKE_COST (45 * MICROSECOND)   /* of the loop, around a look */
#define THREAD_COST (15 * MICROSECOND) /* at most, in a look */
#define SURVEY_CREDIT (30 * SECOND)    /* so the first few surveys need not wait for their budget */

#define LOOKS_SPAN (2 * SECOND)
#define LOST_MEMORY (60 * SECOND)

enum {
    FEWEST_LOOKS_JUDGED = 24,
    LOOKS_A_READING = 8,
};

/* What is watched is followed closely, and what was only found at leisure. */
static const struct pace {
    nanos look_period, survey_period;
} paces[] = {{125 * MILLISECOND, 4 * SECOND}, {31 * MILLISECOND, SECOND}};

struct pipes {
    struct source source;
    struct model *model;
    const struct clock *clock;
    struct pipeline *pipeline;
    struct roster roster;
    struct sampler sampler;
    struct worker *worker;
    int self_pid;
    bool is_native; /* the pids and sockets under the root are those of our own system calls */

    nanos next_look, look_period, look_cost;
    unsigned looks;
    uint32_t jitter;

    bool is_surveying;
    bool awaits_young; /* so the next survey does not wait for a frame */
    nanos next_survey, surveys_paid_until;
    inode_list lost;
    nanos lost_since;
};

struct own_survey {
    struct survey survey;
    struct pipes *pipes; /* only for the loop */
};

static bool has_shown_member(const struct roster *roster)
{
    for (size_t i = 0; i < roster->members.count; i++)
        if (member_is_shown(roster, map_at(&roster->members, i)))
            return true;
    return false;
}

static void take_reading(struct pipes *pipes)
{
    const nanos in_span = LOOKS_SPAN / nanos_max(pipes->look_period, 1);

    roster_bury(&pipes->roster, pipes->model);
    sampler_read(&pipes->sampler, &pipes->roster, pipes->model);
    traffic_judge(&pipes->roster, (unsigned)nanos_min(nanos_max(in_span, FEWEST_LOOKS_JUDGED), 64));
    levels_judge(&pipes->roster);
    roster_publish(&pipes->roster, pipes->pipeline, pipes->model);
    if (pipes->looks % (8 * LOOKS_A_READING) == 0)
        proc_files_tidy(&pipes->sampler.files);
}

static bool has_young_candidate(const struct survey *survey)
{
    for (size_t i = 0; survey->is_thorough && i < survey->candidates.count; i++)
        if (survey->candidates.items[i].is_young)
            return true;
    return false;
}

static void finish_survey(struct job *job)
{
    struct survey *survey = (struct survey *)job;
    struct pipes *pipes = ((struct own_survey *)job)->pipes;
    const nanos now = pipes->model->now;
    const bool is_partial = has_young_candidate(survey);
    const nanos period = paces[survey->is_thorough].survey_period / (is_partial ? 3 : 1);

    roster_merge(&pipes->roster, survey, pipes->model);
    if (pipes->is_native)
        socket_diag_enter(&pipes->sampler.diag, survey->first_pid);
    array_free(&pipes->lost);
    pipes->lost = survey->still_lost;
    survey->still_lost = (inode_list){0};
    pipes->is_surveying = false;
    pipes->awaits_young = is_partial;
    pipes->surveys_paid_until = nanos_max(pipes->surveys_paid_until, now - SURVEY_CREDIT) +
                                (nanos)((double)survey->cost / SURVEY_BUDGET);
    pipes->next_survey = nanos_max(now + period - 50 * MILLISECOND, pipes->surveys_paid_until);
    if (pipes->next_look == NEVER && has_shown_member(&pipes->roster))
        pipes->next_look = now;
}

/* An outsider is followed only where it waits: for room, or for what the pipeline waits for. */
static void list_pressing(const struct member *member, inode_list *pressing)
{
    bool is_awaited = false;

    for (size_t i = 0; i < member->ends.count; i++)
        is_awaited |= member->ends.items[i]->writes &&
                      member->ends.items[i]->channel->has_carried &&
                      channel_wait_share(member->ends.items[i]->channel, false) >= 0.5;
    for (size_t i = 0; i < member->ends.count; i++) {
        const struct end *end = member->ends.items[i];

        if (end->has_waited && (end->writes || is_awaited))
            *array_push(pressing) = end->writes && end->channel->sender_inode
                                        ? end->channel->sender_inode
                                        : end->channel->key.inode;
    }
}

static void start_survey(struct pipes *pipes)
{
    const struct model *model = pipes->model;
    struct survey *survey = survey_create(pipes->sampler.files.root, sizeof(struct own_survey));

    ((struct own_survey *)survey)->pipes = pipes;
    survey->job.done = finish_survey;
    survey->sees_sockets = pipes->is_native;
    seeds_fill(survey, model, pipes->self_pid);
    for (size_t i = 0; i < survey->candidates.count; i++) {
        struct candidate *candidate = &survey->candidates.items[i];
        const struct member *member = map_get(&pipes->roster.members, &candidate->pid, sizeof(int));

        candidate->was_member = member != NULL;
        if (member && member->role == ROLE_OUTSIDER)
            list_pressing(member, &survey->pressing);
    }
    if (model->now - pipes->lost_since < LOST_MEMORY &&
        survey->is_thorough == pipes->roster.is_watched) {
        survey->lost = pipes->lost;
        pipes->lost = (inode_list){0};
    } else {
        pipes->lost_since = model->now;
    }
    pipes->is_surveying = true;
    worker_submit(pipes->worker, &survey->job);
}

static void survey_if_due(struct pipes *pipes)
{
    const bool is_newly_named = !pipes->roster.is_watched && seeds_are_named(pipes->model);

    if (pipes->is_surveying || (pipes->model->now < pipes->next_survey && !is_newly_named))
        return;
    pipes->awaits_young = false;
    if (seeds_exist(pipes->model, pipes->pipeline, pipes->self_pid))
        start_survey(pipes);
    else if (pipes->roster.members.count > 0)
        roster_merge(&pipes->roster, &(struct survey){0}, pipes->model);
    if (!pipes->is_surveying)
        socket_diag_close(&pipes->sampler.diag); /* it would keep another's namespace alive */
}

/*
 * A look can be cut into by the scheduler, so its cost is followed from below, unless the number of
 * threads accounts for a leap.
 */
static void schedule_look(struct pipes *pipes, nanos cost, size_t threads)
{
    const nanos accounted = nanos_min(cost, (nanos)threads * THREAD_COST);

    if (accounted > 2 * (pipes->look_cost + WAKE_COST))
        pipes->look_cost = accounted;
    pipes->look_cost += (nanos_min(cost, 8 * pipes->look_cost + WAKE_COST) - pipes->look_cost) / 16;
    pipes->look_period = nanos_max(paces[pipes->roster.is_watched].look_period,
                                   (nanos)((double)(pipes->look_cost + WAKE_COST) / LOOK_BUDGET));
    if (pipes->look_period > LOOKS_SPAN) /* too slow for a verdict in any case */
        pipes->look_period *= 3;
    pipes->next_look = pipes->model->now + jitter_next(&pipes->jitter, pipes->look_period);
}

static void look(struct pipes *pipes)
{
    const nanos started = clock_now(pipes->clock);
    const struct roster *roster = &pipes->roster;
    const bool goes_on = has_shown_member(roster);
    size_t threads = 0;

    for (size_t i = 0; i < roster->members.count; i++) {
        struct member *member = map_at(&roster->members, i);

        if (member_is_shown(roster, member)) {
            sampler_look(&pipes->sampler, member, pipes->model);
            threads += member->threads.count;
        }
    }
    if (pipes->looks++ % LOOKS_A_READING == 0 || !goes_on)
        take_reading(pipes);
    schedule_look(pipes, clock_now(pipes->clock) - started, threads);
    if (!goes_on)
        pipes->next_look = NEVER;
}

static void pipes_frame(struct source *source, struct model *model)
{
    struct pipes *pipes = (struct pipes *)source;

    sampler_follow_threads(&pipes->roster, model);
    survey_if_due(pipes);
}

static void pipes_wait(struct source *source, struct waitset *set)
{
    const struct pipes *pipes = (const struct pipes *)source;

    worker_wait(pipes->worker, set);
    waitset_wake_by(set, pipes->next_look);
    if (pipes->awaits_young)
        waitset_wake_by(set, pipes->next_survey);
}

static void pipes_wake(struct source *source, struct model *model, const struct waitset *set)
{
    struct pipes *pipes = (struct pipes *)source;

    (void)set;
    if (pipes->is_surveying)
        worker_collect(pipes->worker);
    if (pipes->awaits_young)
        survey_if_due(pipes);
    if (model->now >= pipes->next_look)
        look(pipes);
}

static void pipes_close(struct source *source)
{
    struct pipes *pipes = (struct pipes *)source;

    worker_destroy(pipes->worker);
    roster_free(&pipes->roster);
    socket_diag_close(&pipes->sampler.diag);
    proc_files_free(&pipes->sampler.files);
    array_free(&pipes->lost);
    free(pipes);
}

static bool pipes_open(const struct source_config *config, struct model *model,
                       struct source **source, struct error *error)
{
    static const struct source_ops ops = {
        .frame = pipes_frame, .wait = pipes_wait, .wake = pipes_wake, .close = pipes_close};
    struct pipes *pipes = xmalloc(sizeof *pipes);

    (void)error;
    *pipes = (struct pipes){
        .source = {&ops},
        .model = model,
        .clock = config->clock,
        .pipeline = pipeline_add(model, source_state_find(model, SOURCE_PROC)),
        .worker = worker_create(),
        .next_look = NEVER,
        .next_survey = LONG_AGO,
        .surveys_paid_until = LONG_AGO,
        .lost_since = LONG_AGO,
    };
    proc_files_init(&pipes->sampler.files, config->root ? config->root : "");
    pipes->sampler.files.kept_limit /= 2; /* the other reader of /proc keeps its own */

    const char *self = proc_read(&pipes->sampler.files, "/proc/self/stat");
    if (self)
        scan_id(&self, &pipes->self_pid);
    pipes->is_native = !pipes->sampler.files.root[0] && pipes->self_pid == getpid();
    pipes->sampler.cpu_clock = config->cpu_clock  ? config->cpu_clock
                               : pipes->is_native ? &kernel_cpu_clock
                                                  : NULL;
    *source = &pipes->source;
    return true;
}

const struct source_type pipes_source = {pipes_open};
