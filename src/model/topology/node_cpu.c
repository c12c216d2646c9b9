#include "model/topology/node_cpu.h"

#include "model/system/inspection.h"

static bool has_thread(const struct node *node, int tid)
{
    for (size_t i = 0; i < node->tids.count; i++)
        if (node->tids.items[i] == tid)
            return true;
    return node->is_process;
}

static void take_cpu(struct node *node, const struct process_detail *detail)
{
    struct node_cpu cpu = NODE_CPU_UNKNOWN;

    for (size_t i = 0; i < detail->threads.count; i++) {
        const struct thread_row *thread = &detail->threads.items[i];

        if (has_thread(node, thread->tid)) {
            node_cpu_add(&cpu, thread->user_percent, thread->system_percent);
            cpu.waiting = fmax(cpu.waiting, thread->wait_percent);
        }
    }
    if (!isnan(cpu.user))
        node->cpu = cpu;
}

void nodes_take_cpu(struct model *model)
{
    for (size_t i = 0; i < model->pipelines.count; i++) {
        const struct pipeline *pipeline = model->pipelines.items[i];

        for (size_t j = 0; !pipeline->stale && j < pipeline->nodes.count; j++) {
            struct node *node = map_at(&pipeline->nodes, j);
            const struct process *process =
                node->is_process || node->tids.count > 0 ? process_find(model, node->pid) : NULL;

            if (process && process->inspection)
                take_cpu(node, &process->inspection->detail);
        }
    }
}
