#include "source/kotekan/server_process.h"

#include "base/text.h"
#include "wire/proc/listener.h"

#define FIRST_INTERVAL (2 * SECOND)
#define LONGEST_INTERVAL (300 * SECOND)

enum {
    THREAD_NAME_LENGTH = 15
};

struct search {
    struct job job;
    struct server_process *local; /* only for the loop */
    struct proc_files files;
    int port, pid;
};

static void run_search(struct job *job)
{
    struct search *search = (struct search *)job;
    const struct listener listener = listener_find(&search->files, search->port, "kotekan");

    /* What listens may be a tunnel to another machine. */
    if (listener.is_named || listener_has_thread(&search->files, listener.pid, "rest_server"))
        search->pid = listener.pid;
}

static void finish_search(struct job *job)
{
    const struct search *search = (struct search *)job;

    search->local->searching = false;
    search->local->pid = search->pid;
}

static void release_search(struct job *job)
{
    proc_files_free(&((struct search *)job)->files);
    free(job);
}

static void start_search(struct server_process *local, nanos now, struct worker *worker)
{
    struct search *search = xmalloc(sizeof *search);

    *search = (struct search){
        .job = {run_search, finish_search, release_search},
        .local = local,
        .port = local->port,
    };
    proc_files_init(&search->files, local->root);
    local->searching = true;
    if (local->search_interval < LONGEST_INTERVAL)
        local->search_interval += FIRST_INTERVAL + 3 * local->search_interval;
    local->next_search = now + local->search_interval;
    worker_submit(worker, &search->job);
}

/* A thread bears the end of its stage's name. `shared` gets the ends that two stages have. */
static void index_by_thread_name(const struct pipeline *pipeline, struct map *stages,
                                 struct map *shared)
{
    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        struct node *stage = map_at(&pipeline->nodes, i);
        const size_t length = strlen(stage->name);
        const char *name =
            stage->name + (length > THREAD_NAME_LENGTH ? length - THREAD_NAME_LENGTH : 0);

        if (stage->retired)
            continue;
        if (!map_get_text(stages, name))
            map_put_text(stages, name, stage);
        else if (!map_get_text(shared, name))
            map_put_text(shared, name, stage);
    }
}

/* bufferRecv names its workers so that nothing of its own name is left. NULL if there are two. */
static struct node *sole_receiver(const struct pipeline *pipeline)
{
    struct node *receiver = NULL;

    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        struct node *stage = map_at(&pipeline->nodes, i);

        if (stage->retired || !text_equal(stage->profile.class_name, "bufferRecv"))
            continue;
        if (receiver)
            return NULL;
        receiver = stage;
    }
    return receiver;
}

static void find_threads(struct pipeline *pipeline, const struct process_detail *detail)
{
    struct map stages = {0}, shared = {0};
    struct node *receiver = sole_receiver(pipeline);

    index_by_thread_name(pipeline, &stages, &shared);
    for (size_t i = 0; i < detail->threads.count; i++) {
        const struct thread_row *thread = &detail->threads.items[i];
        struct node *stage = thread->name ? map_get_text(&stages, thread->name) : NULL;

        if (!stage && thread->name && strstr(thread->name, "ker_thread/"))
            stage = receiver;
        if (stage && !map_get_text(&shared, thread->name))
            *array_push(&stage->tids) = thread->tid;
    }
    map_free(&stages, NULL);
    map_free(&shared, NULL);
}

static void forget_threads(const struct server *server, int pid)
{
    for (size_t i = 0; i < server->pipeline->nodes.count; i++) {
        struct node *stage = map_at(&server->pipeline->nodes, i);

        stage->pid = pid;
        stage->tids.count = 0;
        stage->cpu.waiting = NAN;
        if (!server->has_cpu_monitor)
            stage->cpu = NODE_CPU_UNKNOWN;
    }
}

void server_process_update(struct server_process *local, struct server *server, struct model *model,
                           struct worker *worker)
{
    const struct process *process = local->pid ? process_find(model, local->pid) : NULL;

    if (local->pid && !process) {
        watchlist_remove(&model->watchlist, WATCH_SERVER, local->pid);
        local->pid = 0;
    }
    forget_threads(server, local->pid);
    if (process)
        watchlist_add(&model->watchlist, WATCH_SERVER, local->pid);
    if (process && process->row.detail && !server->pipeline->stale)
        find_threads(server->pipeline, process->row.detail);

    if (process || !server->running)
        local->next_search = local->search_interval = 0;
    else if (local->port && !local->searching && model->now >= local->next_search)
        start_search(local, model->now, worker);
}
