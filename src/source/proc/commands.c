#include "source/proc/commands.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "wire/http/url.h"

enum {
    BATCH_SIZE = 128,
    STUCK_LIMIT = 64 /* threads left behind; at this many, reading waits for one to return */
};

#define PATIENCE (200 * MILLISECOND)

struct command_request {
    int pid;
    uint64_t start_ticks;
    char *command; /* NULL if it could not be read */
};

/* Shared by the loop and the worker; whichever lets go last frees it. */
struct command_batch {
    struct job job;
    atomic_int holders;
    atomic_size_t finished; /* the requests before this one are the loop's to read */
    atomic_bool abandoned;
    char *root;
    size_t count;
    struct command_request requests[BATCH_SIZE];
};

static char *read_command(const char *root, int pid)
{
    char path[PATH_MAX], bytes[COMMAND_LIMIT + 1];

    snprintf(path, sizeof path, "%s/proc/%d/cmdline", root, pid);
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

    if (fd < 0)
        return NULL;
    const ssize_t length = read(fd, bytes, COMMAND_LIMIT);

    close(fd);
    if (length <= 0)
        return NULL;
    task_cmdline_join(bytes, (size_t)length);
    url_hide_credentials(bytes);
    return xstrdup(bytes);
}

static void read_batch(struct job *job)
{
    struct command_batch *batch = (struct command_batch *)job;

    for (size_t i = 0; i < batch->count && !batch->abandoned; i++) {
        batch->requests[i].command = read_command(batch->root, batch->requests[i].pid);
        batch->finished = i + 1;
    }
}

static void release_batch(struct job *job)
{
    struct command_batch *batch = (struct command_batch *)job;

    if (--batch->holders > 0)
        return;
    for (size_t i = 0; i < batch->count; i++)
        free(batch->requests[i].command);
    free(batch->root);
    free(batch);
}

void commands_ask(struct commands *commands, struct task *task)
{
    if (task->command_asked || task->command_stuck || task->kernel_thread)
        return;
    task->command_asked = true;
    task->command_aged = false;
    *array_push(&commands->asked) = task->process.row.pid;
}

static struct task *task_of(const struct model *model, const struct command_request *request)
{
    struct task *task = task_find(model, request->pid);

    return task && task->process.start_ticks == request->start_ticks ? task : NULL;
}

static void deliver(const struct model *model, const struct command_request *request)
{
    struct task *task = task_of(model, request);

    if (!task)
        return;
    task->command_stuck = false;
    /* If it has been asked for again, this one may be from before an exec. */
    if (request->command && !task->command_asked)
        process_set_command(model, &task->process, request->command);
}

static void submit(struct commands *commands, const struct proc_context *context)
{
    struct command_batch *batch = xcalloc(1, sizeof *batch);

    batch->job = (struct job){.run = read_batch, .release = release_batch};
    batch->holders = 2;
    batch->root = xstrdup(context->files.root);
    while (commands->next < commands->asked.count && batch->count < BATCH_SIZE) {
        struct task *task = task_find(context->model, commands->asked.items[commands->next++]);

        if (task && task->command_asked) {
            task->command_asked = false;
            if (!task->command_stuck)
                batch->requests[batch->count++] =
                    (struct command_request){task->process.row.pid, task->process.start_ticks};
        }
    }
    if (commands->next == commands->asked.count) {
        array_free(&commands->asked);
        commands->next = 0;
    }
    if (!commands->worker)
        commands->worker = worker_create();
    commands->batch = batch;
    commands->progress = 0;
    commands->progress_at = context->model->now;
    worker_submit(commands->worker, &batch->job);
}

/* Leaves the worker to the read that it is stuck in, and asks again for those behind it. */
static void abandon(struct commands *commands, const struct model *model, size_t stuck_at)
{
    struct command_batch *batch = commands->batch;

    batch->abandoned = true;
    for (size_t i = stuck_at; i < batch->count; i++) {
        struct task *task = task_of(model, &batch->requests[i]);

        if (task && i == stuck_at)
            task->command_stuck = true;
        else if (task)
            commands_ask(commands, task);
    }
    worker_destroy(commands->worker);
    commands->worker = NULL;
    *array_push(&commands->stuck) = (struct stuck_read){batch, stuck_at};
    commands->batch = NULL;
}

static void follow_batch(struct commands *commands, const struct model *model)
{
    struct command_batch *batch = commands->batch;

    worker_collect(commands->worker);
    const size_t finished = batch->finished;

    if (finished > commands->progress)
        commands->progress_at = model->now;
    for (; commands->progress < finished; commands->progress++)
        deliver(model, &batch->requests[commands->progress]);
    if (worker_backlog(commands->worker) == 0) {
        release_batch(&batch->job);
        commands->batch = NULL;
    } else if (model->now - commands->progress_at >= PATIENCE) {
        abandon(commands, model, finished);
    }
}

/* A worker that was only slow gives its answer late, or none if it had not begun. */
static void collect_stuck(struct commands *commands, const struct model *model)
{
    for (size_t i = commands->stuck.count; i-- > 0;) {
        const struct stuck_read stuck = commands->stuck.items[i];

        if (stuck.batch->holders > 1)
            continue;
        if (stuck.index < stuck.batch->count) {
            struct task *task = task_of(model, &stuck.batch->requests[stuck.index]);

            deliver(model, &stuck.batch->requests[stuck.index]);
            if (task && stuck.index >= stuck.batch->finished)
                commands_ask(commands, task);
        }
        release_batch(&stuck.batch->job);
        commands->stuck.items[i] = commands->stuck.items[--commands->stuck.count];
    }
}

/* While no worker can start, the processes that were asked about come and go. */
static void drop_departed(struct commands *commands, const struct model *model)
{
    size_t kept = 0;

    for (size_t i = commands->next; i < commands->asked.count; i++)
        if (process_find(model, commands->asked.items[i]))
            commands->asked.items[kept++] = commands->asked.items[i];
    commands->asked.count = kept;
    commands->next = 0;
}

void commands_advance(struct commands *commands, struct proc_context *context)
{
    if (commands->batch)
        follow_batch(commands, context->model);
    collect_stuck(commands, context->model);
    if (commands->asked.count > 2 * context->model->processes.count)
        drop_departed(commands, context->model);
    if (!commands->batch && commands->asked.count > 0 && commands->stuck.count < STUCK_LIMIT)
        submit(commands, context);
}

void commands_wait(const struct commands *commands, struct waitset *set)
{
    if (!commands->batch)
        return;
    worker_wait(commands->worker, set);
    waitset_wake_by(set, commands->progress_at + PATIENCE);
}

void commands_free(struct commands *commands)
{
    if (commands->batch) {
        commands->batch->abandoned = true;
        release_batch(&commands->batch->job);
    }
    worker_destroy(commands->worker);
    for (size_t i = 0; i < commands->stuck.count; i++)
        release_batch(&commands->stuck.items[i].batch->job);
    array_free(&commands->stuck);
    array_free(&commands->asked);
}
