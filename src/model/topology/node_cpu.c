#include "model/topology/node_cpu.h"

#include "base/text.h"
#include "model/system/inspection.h"

#define SAMPLE_PERIOD (480 * MILLISECOND) /* at the least */

static void take_cpu(struct node *node, const struct process_detail *detail)
{
    struct node_cpu cpu = NODE_CPU_UNKNOWN;

    for (size_t i = 0; i < detail->threads.count; i++) {
        const struct thread_row *thread = &detail->threads.items[i];

        if (node_has_thread(node, thread->tid)) {
            node_cpu_add(&cpu, thread->user_percent, thread->system_percent);
            cpu.waiting = fmax(cpu.waiting, thread->wait_percent);
        }
    }
    if (!isnan(cpu.user))
        node->cpu = cpu;
}

/* The kernel keeps only 15 characters of a stage's name, which findings must not be left with. */
static void restore_names(const struct node *node, struct inspection *inspection)
{
    struct rival *rival = &inspection->contention.rivals.largest;

    if (node_has_thread(node, inspection->contention.tid))
        text_copy(inspection->contention.thread, THREAD_NAME_SIZE, node->name);
    if (node_has_thread(node, inspection->blockage.tid))
        text_copy(inspection->blockage.thread, THREAD_NAME_SIZE, node->name);
    for (size_t i = 0; rival->kind == RIVAL_OWN_THREAD && i < inspection->detail.threads.count;
         i++) {
        const struct thread_row *thread = &inspection->detail.threads.items[i];

        if (node_has_thread(node, thread->tid) && thread->tid != inspection->contention.tid &&
            text_equal(thread->name, rival->name) && thread->cpu_percent >= rival->busiest_percent)
            text_copy(rival->name, THREAD_NAME_SIZE, node->name);
    }
}

static void keep_sample(struct node *node, nanos now)
{
    const struct cpu_sample *last = ring_newest(&node->cpu_samples);

    if (!isnan(node->cpu.user) && (!last || now - last->time >= SAMPLE_PERIOD))
        *(struct cpu_sample *)timed_ring_push(&node->cpu_samples, now) =
            (struct cpu_sample){now, (float)node->cpu.user, (float)node->cpu.system};
}

void nodes_take_cpu(struct model *model)
{
    for (size_t i = 0; i < model->pipelines.count; i++) {
        const struct pipeline *pipeline = model->pipelines.items[i];

        for (size_t j = 0; !pipeline->stale && j < pipeline->nodes.count; j++) {
            struct node *node = map_at(&pipeline->nodes, j);
            const struct process *process =
                node->is_process || node->tids.count > 0 ? process_find(model, node->pid) : NULL;

            if (process && process->inspection) {
                take_cpu(node, &process->inspection->detail);
                if (node->profile.class_name && !node->is_process)
                    restore_names(node, process->inspection);
            }
            keep_sample(node, model->now);
        }
    }
}
