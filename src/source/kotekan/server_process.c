#include "source/kotekan/server_process.h"

#include "wire/proc/listener.h"

#define FIRST_INTERVAL (2 * SECOND)
#define LONGEST_INTERVAL (300 * SECOND)

enum {
    THREAD_NAME_LENGTH = 15
};

struct search {
    struct job job;
    struct server_process *server; /* only for the loop */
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

    search->server->searching = false;
    search->server->pid = search->pid;
}

static void release_search(struct job *job)
{
    proc_files_free(&((struct search *)job)->files);
    free(job);
}

static void start_search(struct server_process *server, nanos now, struct worker *worker)
{
    struct search *search = xmalloc(sizeof *search);

    *search = (struct search){
        .job = {run_search, finish_search, release_search},
        .server = server,
        .port = server->port,
    };
    proc_files_init(&search->files, server->root);
    server->searching = true;
    if (server->search_interval < LONGEST_INTERVAL)
        server->search_interval += FIRST_INTERVAL + 3 * server->search_interval;
    server->next_search = now + server->search_interval;
    worker_submit(worker, &search->job);
}

/* A thread bears the end of its stage's name. `shared` gets the ends that two stages have. */
static void index_by_thread_name(const struct pipeline *pipeline, struct map *stages,
                                 struct map *shared)
{
    for (size_t i = 0; i < pipeline->stages.count; i++) {
        struct stage *stage = map_at(&pipeline->stages, i);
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

static void read_threads(struct node *node, const struct process_detail *detail)
{
    struct map stages = {0}, shared = {0};

    index_by_thread_name(node->pipeline, &stages, &shared);
    for (size_t i = 0; i < detail->threads.count; i++) {
        const struct thread_row *thread = &detail->threads.items[i];
        struct stage *stage = thread->name ? map_get_text(&stages, thread->name) : NULL;

        if (!stage || map_get_text(&shared, thread->name))
            continue;
        stage->cpu.waiting = fmax(stage->cpu.waiting, thread->wait_percent);
        if (!node->has_cpu_monitor)
            stage_cpu_add(&stage->cpu, thread->user_percent, thread->system_percent);
    }
    map_free(&stages, NULL);
    map_free(&shared, NULL);
}

static void forget_figures(struct node *node)
{
    for (size_t i = 0; i < node->pipeline->stages.count; i++) {
        struct stage *stage = map_at(&node->pipeline->stages, i);

        stage->cpu.waiting = NAN;
        if (!node->has_cpu_monitor)
            stage->cpu = STAGE_CPU_UNKNOWN;
    }
}

void server_process_update(struct server_process *server, struct node *node, struct model *model,
                           struct worker *worker)
{
    const struct process *process = server->pid ? process_find(model, server->pid) : NULL;

    forget_figures(node);
    if (server->pid && !process) {
        watchlist_remove(&model->watchlist, WATCH_SERVER, server->pid);
        server->pid = 0;
    }
    node->pipeline->pid = server->pid;
    if (process)
        watchlist_add(&model->watchlist, WATCH_SERVER, server->pid);
    if (process && process->row.detail && !node->pipeline->stale)
        read_threads(node, process->row.detail);

    if (process || !node->running)
        server->next_search = server->search_interval = 0;
    else if (server->port && !server->searching && model->now >= server->next_search)
        start_search(server, model->now, worker);
}
