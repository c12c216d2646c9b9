#include "base/worker.h"

#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    STACK_BYTES = 512 * 1024
};

struct job_queue {
    struct job *first, *last;
};

struct worker {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct job_queue waiting, finished;
    bool running; /* a job is between the two queues */
    bool closing;
    bool abandoned; /* the thread frees the worker */

    /* The loop's alone. */
    pthread_t thread;
    bool started;
    size_t backlog;
    int wake_fd;
};

static void enqueue(struct job_queue *queue, struct job *job)
{
    job->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = job;
    queue->last = job;
}

static struct job *dequeue(struct job_queue *queue)
{
    struct job *job = queue->first;

    if (job)
        queue->first = job->next;
    return job;
}

static void free_worker(struct worker *worker)
{
    for (struct job *job; (job = dequeue(&worker->finished)) || (job = dequeue(&worker->waiting));)
        job->release(job);
    if (worker->wake_fd >= 0)
        close(worker->wake_fd);
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
    free(worker);
}

/* Called, and returns, with the lock held. */
static void run_next(struct worker *worker)
{
    struct job *job = dequeue(&worker->waiting);

    worker->running = true;
    pthread_mutex_unlock(&worker->lock);
    job->run(job);
    pthread_mutex_lock(&worker->lock);
    worker->running = false;
    enqueue(&worker->finished, job);
    eventfd_write(worker->wake_fd, 1);
    pthread_cond_broadcast(&worker->changed);
}

static void *serve(void *argument)
{
    struct worker *worker = argument;

    pthread_mutex_lock(&worker->lock);
    while (!worker->closing) {
        if (worker->waiting.first)
            run_next(worker);
        else
            pthread_cond_wait(&worker->changed, &worker->lock);
    }
    const bool abandoned = worker->abandoned;
    pthread_mutex_unlock(&worker->lock);
    if (abandoned)
        free_worker(worker);
    return NULL;
}

/* Signals belong to the loop, so the thread is born with all of them blocked. */
static bool start(struct worker *worker)
{
    pthread_attr_t attributes;
    sigset_t all, before;

    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = pthread_create(&worker->thread, &attributes, serve, worker) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

struct worker *worker_create(void)
{
    struct worker *worker = xcalloc(1, sizeof *worker);

    pthread_mutex_init(&worker->lock, NULL);
    pthread_cond_init(&worker->changed, NULL);
    worker->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return worker;
}

void worker_submit(struct worker *worker, struct job *job)
{
    if (!worker->started)
        worker->started = start(worker);
    worker->backlog++;
    pthread_mutex_lock(&worker->lock);
    enqueue(&worker->waiting, job);
    if (!worker->started)
        run_next(worker);
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

size_t worker_backlog(const struct worker *worker)
{
    return worker->backlog;
}

void worker_wait(const struct worker *worker, struct waitset *set)
{
    if (worker->backlog > 0)
        waitset_add(set, worker->wake_fd, POLLIN);
}

void worker_collect(struct worker *worker)
{
    eventfd_t ignored;

    if (worker->backlog == 0)
        return;
    pthread_mutex_lock(&worker->lock);
    struct job_queue finished = worker->finished;
    worker->finished.first = NULL;
    if (finished.first)
        eventfd_read(worker->wake_fd, &ignored);
    pthread_mutex_unlock(&worker->lock);

    for (struct job *job; (job = dequeue(&finished));) {
        worker->backlog--;
        if (job->done)
            job->done(job);
        job->release(job);
    }
}

void worker_drain(struct worker *worker)
{
    while (worker->backlog > 0) {
        pthread_mutex_lock(&worker->lock);
        while (!worker->finished.first)
            pthread_cond_wait(&worker->changed, &worker->lock);
        pthread_mutex_unlock(&worker->lock);
        worker_collect(worker);
    }
}

void worker_destroy(struct worker *worker)
{
    if (!worker)
        return;
    pthread_mutex_lock(&worker->lock);
    const pthread_t thread = worker->thread;
    const bool busy = worker->running;
    worker->closing = true;
    worker->abandoned = busy;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);

    if (busy) {
        pthread_detach(thread);
        return;
    }
    if (worker->started)
        pthread_join(thread, NULL);
    free_worker(worker);
}
