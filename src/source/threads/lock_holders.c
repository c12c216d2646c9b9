#include "source/threads/lock_holders.h"

#include <fcntl.h>
#include <unistd.h>

#define WORTH_ASKING_AFTER (900 * MILLISECOND)

struct mutex_head {
    uint32_t lock, recursions;
    int32_t owner;
};

struct question {
    struct job job;
    struct thread_logs *threads; /* only for the loop */
    int tid;
    char *path;
    uint64_t address;
    struct mutex_head answer;
};

static uint64_t awaited_mutex(const struct thread_log *log)
{
    const struct glance *newest = ring_newest(&log->glances);

    return newest && newest->posture == POSTURE_MUTEX_WAIT ? newest->address : 0;
}

static void read_mutex(struct job *job)
{
    struct question *question = (struct question *)job;
    const int memory = open(question->path, O_RDONLY | O_CLOEXEC);

    if (memory < 0)
        return;
    if (pread(memory, &question->answer, sizeof question->answer, (off_t)question->address) !=
        sizeof question->answer)
        question->answer = (struct mutex_head){0};
    close(memory);
}

/* Other libraries wait in the same way on other things, which name no watched thread there. */
static void take_answer(struct job *job)
{
    const struct question *question = (const struct question *)job;
    struct thread_log *log = thread_log_find(question->threads, question->tid);
    const bool is_held =
        question->answer.lock && thread_log_find(question->threads, question->answer.owner);

    if (log && awaited_mutex(log) == question->address)
        log->lock_holder = is_held ? question->answer.owner : 0;
}

static void release(struct job *job)
{
    free(((struct question *)job)->path);
    free(job);
}

void lock_holders_ask(struct model *model, const char *root, struct worker *worker)
{
    const bool is_free = worker_backlog(worker) == 0;

    for (size_t i = 0; i < model->threads.logs.count; i++) {
        struct thread_log *log = thread_log_at(&model->threads, i);

        if (!awaited_mutex(log) || model->now - log->habit.moved_at < WORTH_ASKING_AFTER) {
            log->lock_holder = 0;
        } else if (is_free) {
            struct question *question = xmalloc(sizeof *question);

            *question =
                (struct question){{read_mutex, take_answer, release},
                                  &model->threads,
                                  log->tid,
                                  xformat("%s/proc/%d/task/%d/mem", root, log->pid, log->tid),
                                  awaited_mutex(log)};
            worker_submit(worker, &question->job);
        }
    }
}
