#include "source/kotekan/server_process.h"

#include "source/kotekan/stage_threads.h"
#include "wire/proc/listener.h"

#define FIRST_INTERVAL (2 * SECOND)
#define LONGEST_INTERVAL (300 * SECOND)

struct search {
    struct job job;
    struct server_process *local; /* only for the loop */
    struct proc_files files;
    int port, pid;
    bool found_another; /* which will hold the port for as long as the server answers */
};

static void run_search(struct job *job)
{
    struct search *search = (struct search *)job;
    const struct listener listener = listener_find(&search->files, search->port, "kotekan");

    /* What listens may be a tunnel to another machine. */
    if (listener.is_named || listener_has_thread(&search->files, listener.pid, "rest_server"))
        search->pid = listener.pid;
    search->found_another = listener.pid && !search->pid;
}

static void finish_search(struct job *job)
{
    const struct search *search = (struct search *)job;

    search->local->searching = false;
    search->local->pid = search->pid;
    if (search->found_another)
        search->local->next_search += LONGEST_INTERVAL;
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
    if (process) {
        watchlist_add(&model->watchlist, WATCH_SERVER, local->pid);
        server->state->pid = local->pid;
    }
    if (process && process->row.detail && !server->pipeline->stale)
        stage_threads_find(server->pipeline, process->row.detail, server->has_cpu_monitor);

    if (process || !server->running)
        local->next_search = local->search_interval = 0;
    else if (local->port && !local->searching && model->now >= local->next_search)
        start_search(local, model->now, worker);
}
