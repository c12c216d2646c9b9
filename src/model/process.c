#include "model/process.h"

#include "model/model.h"

struct process *process_find(const struct model *model, int pid)
{
    return map_get(&model->processes, &pid, sizeof pid);
}

void processes_snapshot(const struct model *model, struct frame *frame)
{
    arena_array_reserve(&frame->arena, &frame->processes, model->processes.count);
    for (size_t i = 0; i < model->processes.count; i++)
        *frame_push(frame, processes) = ((const struct process *)map_at(&model->processes, i))->row;
}

void processes_free(struct model *model)
{
    map_free(&model->processes, free);
}
