/* Adding processes to the model, and removing them with all that hangs on them. */
#include "model/model.h"
#include "model/system/activity.h"
#include "model/system/inspection.h"
#include "model/system/process.h"

static void clear(const struct model *model, struct process *process, int pid, size_t size)
{
    memset(process, 0, size);
    process->row = process_row_unknown(pid);
    process->first_seen = model->now;
    process->pss_mib = NAN;
    process->reading = (struct process_reading){.time = LONG_AGO, .cpu_time = -1};
}

struct process *process_add(struct model *model, int pid, size_t size)
{
    struct process *process = xmalloc(size);

    clear(model, process, pid, size);
    map_put(&model->processes, &process->row.pid, sizeof pid, process);
    return process;
}

static void free_text(struct process *process)
{
    free(process->comm);
    free(process->title);
    free(process->command);
}

static void release(struct model *model, struct process *process)
{
    activity_retire(model, process);
    inspection_end(model, process);
    free_text(process);
}

void process_reset(struct model *model, struct process *process, size_t size)
{
    release(model, process);
    clear(model, process, process->row.pid, size);
}

struct removal {
    struct model *model;
    bool (*gone)(struct process *process, void *context);
    void *context;
};

static bool remove_if_gone(void *process, void *context)
{
    const struct removal *removal = context;

    if (!removal->gone(process, removal->context))
        return false;
    release(removal->model, process);
    free(process);
    return true;
}

void processes_remove_if(struct model *model, bool (*gone)(struct process *process, void *context),
                         void *context)
{
    map_remove_if(&model->processes, remove_if_gone, &(struct removal){model, gone, context});
}

void processes_free(struct model *model)
{
    for (size_t i = 0; i < model->processes.count; i++) {
        struct process *process = map_at(&model->processes, i);

        activity_free(process->activity);
        inspection_free(process->inspection);
        free_text(process);
    }
    map_free(&model->processes, free);
}
