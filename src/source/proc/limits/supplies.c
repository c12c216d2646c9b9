#include "source/proc/limits/supplies.h"

#include "base/text.h"
#include "source/proc/limits/holdings.h"
#include "source/proc/network/connections.h"

enum {
    PROCESSES_A_JOB = 64
};

/* Surveys grow rarer while a process keeps what it has, and nothing is wrong. */
#define FIRST_SURVEY_GAP SECOND
#define TROUBLED_SURVEY_GAP (4 * SECOND)
#define LONGEST_SURVEY_GAP (64 * SECOND)
#define CHANGING_READ_GAP (400 * MILLISECOND)
#define CALM_READ_GAP (4 * SECOND)
#define NOTABLE_CHANGE 0.002 /* of the whole filesystem */

struct supply_job {
    struct job job;
    struct proc_context *context; /* only for the loop */
    struct holdings_reader reader;
    ARRAY(struct holdings) holdings;
};

static void run(struct job *job)
{
    struct supply_job *supply = (struct supply_job *)job;

    for (size_t i = 0; i < supply->holdings.count; i++)
        holdings_read(&supply->reader, &supply->holdings.items[i]);
    socket_diag_close(&supply->reader.diag);
}

/* The last few blocks are often too scattered, or too few, for what is asked. */
static bool is_full(const struct volume_reading *reading)
{
    return reading->left_mib < fmin(1, (reading->used_mib + reading->left_mib) / 100);
}

/* Returns whether it is changing fast enough to be read again soon. */
static bool take_volume(struct volume *volume, const struct volume_reading *reading, nanos now)
{
    const double size_mib = reading->used_mib + reading->left_mib;
    const double files = reading->used_files + reading->left_files;
    const bool is_changing =
        fabs(reading->used_mib - volume->space.used) > NOTABLE_CHANGE * size_mib ||
        fabs(reading->used_files - volume->files.used) > NOTABLE_CHANGE * files;

    volume->use = reading->use;
    if (!reading->device)
        return false;
    volume->device = reading->device;
    allowance_report(&volume->space, now, reading->used_mib, size_mib, is_full(reading));
    allowance_report(&volume->files, now, reading->used_files, files, reading->left_files == 0);
    return is_changing || volume->space.full_since || volume->files.full_since;
}

/* A job is given the known volumes in their order, and adds new ones after them. */
static void take_holdings(struct proc_context *context, struct process *process,
                          const struct holdings *holdings)
{
    struct surroundings *around = &process->inspection->around;
    struct storage *storage = &around->storage;
    struct supply_notes *notes = &task_notes(process)->supplies;
    const nanos now = context->model->now;
    bool is_changing = false;

    for (size_t i = 0; i < holdings->volume_count; i++) {
        if (i == storage->volumes.count) {
            *array_push(&storage->volumes) = (struct volume){0};
            memcpy(storage->volumes.items[i].point, holdings->volumes[i].point, PLACE_SIZE);
        }
        is_changing |= take_volume(&storage->volumes.items[i], &holdings->volumes[i], now);
    }
    storage->is_writing = notes->has_read && holdings->write_calls > notes->write_calls;
    storage->writes_nothing =
        storage->is_writing && holdings->written_bytes == notes->written_bytes;
    notes->write_calls = holdings->write_calls;
    notes->written_bytes = holdings->written_bytes;
    notes->has_read = true;
    notes->calm_reads = is_changing ? 0 : notes->calm_reads + 1;
    notes->next_read = now + (notes->calm_reads < 3 ? CHANGING_READ_GAP : CALM_READ_GAP);
    if (!holdings->wants_survey)
        return;
    around->blind_spots = (around->blind_spots & BLIND_DESCRIPTORS) | holdings->blind_spots;
    connections_adopt(process, &holdings->connections);
}

static void done(struct job *job)
{
    struct supply_job *supply = (struct supply_job *)job;

    for (size_t i = 0; i < supply->holdings.count; i++) {
        const struct holdings *holdings = &supply->holdings.items[i];
        struct process *process = process_find(supply->context->model, holdings->pid);

        if (process && process->start_ticks == holdings->start_ticks && task_notes(process) &&
            task_notes(process)->supplies.surveyed_at && !task_has_ended((struct task *)process))
            take_holdings(supply->context, process, holdings);
    }
}

static void release(struct job *job)
{
    struct supply_job *supply = (struct supply_job *)job;

    for (size_t i = 0; i < supply->holdings.count; i++) {
        free(supply->holdings.items[i].command);
        array_free(&supply->holdings.items[i].connections);
    }
    array_free(&supply->holdings);
    array_free(&supply->reader.tcp);
    proc_files_free(&supply->reader.files);
    free(supply);
}

static bool is_survey_due(const struct model *model, const struct process *process)
{
    const struct supply_notes *notes = &task_notes(process)->supplies;
    const bool has_changed =
        fabs(process->inspection->detail.descriptors - notes->surveyed_descriptors) > 0;
    const nanos gap = has_changed || model->findings.open.count > 0
                          ? nanos_min(notes->survey_gap, TROUBLED_SURVEY_GAP)
                          : notes->survey_gap;

    return !notes->surveyed_at || model->now - notes->surveyed_at >= gap;
}

static struct holdings ask_about(const struct model *model, const struct process *process)
{
    const struct inspection *inspection = process->inspection;
    struct supply_notes *notes = &task_notes(process)->supplies;
    struct holdings holdings = {
        process->row.pid, process->start_ticks, is_survey_due(model, process),
        text_equal(process->row.user, "root"), inspection->detail.shared_mib > 0};

    for (size_t i = 0; i < inspection->around.storage.volumes.count; i++) {
        const struct volume *known = &inspection->around.storage.volumes.items[i];

        holdings.volumes[holdings.volume_count++].use = known->use;
        memcpy(holdings.volumes[i].point, known->point, PLACE_SIZE);
    }
    if (holdings.wants_survey) {
        text_replace(&holdings.command, process->command);
        notes->surveyed_at = model->now;
        notes->surveyed_descriptors = inspection->detail.descriptors;
        notes->survey_gap =
            nanos_min(nanos_max(2 * notes->survey_gap, FIRST_SURVEY_GAP), LONGEST_SURVEY_GAP);
    }
    return holdings;
}

/* A process that does not run neither opens nor writes anything. */
static bool is_due(const struct model *model, const struct process *process)
{
    const struct task *task = (const struct task *)process;
    const struct supply_notes *notes = &task_notes(process)->supplies;

    if (!process_is_judged(process) || task_has_ended(task))
        return false;
    if (!task->ran && notes->surveyed_at && model->now - notes->next_read < LONGEST_SURVEY_GAP &&
        notes->calm_reads > 0)
        return false;
    return model->now >= notes->next_read || is_survey_due(model, process);
}

static struct supply_job *create_job(struct proc_context *context)
{
    struct supply_job *supply = xmalloc(sizeof *supply);

    *supply = (struct supply_job){{run, done, release}, context, {.sees_sockets = context->native}};
    proc_files_init(&supply->reader.files, context->files.root);
    return supply;
}

void supplies_advance(struct supplies *supplies, struct proc_context *context)
{
    const struct model *model = context->model;
    const size_t count = model->watchlist.inspected.count;
    struct supply_job *supply = NULL;

    supplies_collect(supplies);
    if (supplies->worker && worker_backlog(supplies->worker) > 0)
        return;
    for (size_t i = 0; i < count && (!supply || supply->holdings.count < PROCESSES_A_JOB); i++) {
        const struct process *process =
            model->watchlist.inspected.items[(i + context->frame_number * PROCESSES_A_JOB) % count];

        if (!is_due(model, process))
            continue;
        supply = supply ? supply : create_job(context);
        *array_push(&supply->holdings) = ask_about(model, process);
    }
    if (supply && !supplies->worker)
        supplies->worker = worker_create();
    if (supply)
        worker_submit(supplies->worker, &supply->job);
}

void supplies_wait(const struct supplies *supplies, struct waitset *set)
{
    if (supplies->worker)
        worker_wait(supplies->worker, set);
}

void supplies_collect(struct supplies *supplies)
{
    if (supplies->worker && worker_backlog(supplies->worker) > 0)
        worker_collect(supplies->worker);
}

/* The process's own view has gone with it, but its parent's or ours may be the same. */
static bool is_full_now(struct proc_context *context, const struct process *process,
                        const struct volume *volume)
{
    const int viewers[] = {process->row.parent_pid, context->self_pid};
    struct volume_reading reading = {"/dev/shm"};

    for (size_t i = 0; text_equal(volume->point, reading.point) && i < COUNT_OF(viewers); i++)
        if (holdings_measure(&context->files, viewers[i], true, &reading) &&
            reading.device == volume->device)
            return is_full(&reading);
    return false;
}

/* Whoever cleans up after the death frees the space, so the last reading may be all there is. */
void supplies_explain_bus_error(struct proc_context *context, const struct process *process,
                                struct death *death)
{
    const struct storage *storage = &process->inspection->around.storage;

    for (size_t i = 0; i < storage->volumes.count; i++) {
        const struct volume *volume = &storage->volumes.items[i];
        const struct allowance *space = &volume->space;
        const bool is_certain = is_full_now(context, process, volume) ||
                                (space->full_since && volume->use > VOLUME_NEARBY);

        if (!is_certain &&
            allowance_lasts(space) > to_seconds(context->model->now - space->time) + 1)
            continue;
        death->ran_out = true;
        death->lacked = ALLOWANCE_SPACE;
        death->limit = space->limit;
        death->is_inferred = !is_certain;
        memcpy(death->place, volume->point, PLACE_SIZE);
        if (is_certain)
            return;
    }
}

void supplies_free(struct supplies *supplies)
{
    worker_destroy(supplies->worker);
}
