#include "model/system/inspection.h"

#include "base/text.h"
#include "model/model.h"

static const struct process_detail unknown_detail = {
    .anonymous_mib = NAN,
    .file_mib = NAN,
    .shared_mib = NAN,
    .blocked_percent = NAN,
    .stopped_percent = NAN,
    .descriptors = NAN,
    .descriptor_limit = NAN,
    .major_faults_per_second = NAN,
    .write_bytes_per_second = NAN,
    .udp_drops = NAN,
    .growth_mib_per_minute = NAN,
};

void inspections_clear_reasons(struct model *model)
{
    for (size_t i = 0; i < model->watchlist.inspected.count; i++)
        model->watchlist.inspected.items[i]->inspection->reasons = 0;
}

struct inspection *inspection_require(struct model *model, struct process *process,
                                      enum inspection_reason reason)
{
    if (!process->inspection) {
        process->inspection = xmalloc(sizeof *process->inspection);
        *process->inspection = (struct inspection){
            .began = model->now,
            .detail = unknown_detail,
            .placement.time = LONG_AGO,
        };
        trend_init(&process->inspection->memory);
        *array_push(&model->watchlist.inspected) = process;
    }
    process->inspection->reasons |= reason;
    return process->inspection;
}

/* A manager may list only a wrapper, as openpilot's does for pandad, whose child does the work. */
static void follow_wrapped_publishers(struct model *model, const struct bus *bus)
{
    for (size_t i = 0; i < bus->services.count; i++) {
        struct process *process =
            process_find(model, service_publisher_pid(bus->services.items[i]));

        if (!process || (process->inspection && process->inspection->reasons & INSPECT_WATCHED))
            continue;
        if (process_is_managed(model, process->row.pid))
            inspection_require(model, process, INSPECT_WATCHED);
    }
}

void inspections_follow_watchlist(struct model *model)
{
    for (size_t i = 0; i < model->watchlist.watches.count; i++) {
        const struct watch *watch = &model->watchlist.watches.items[i];
        struct process *process = watch->running ? process_find(model, watch->pid) : NULL;

        if (!process)
            continue;
        const bool first = !process->inspection || !process->inspection->reasons;
        struct inspection *inspection = inspection_require(model, process, INSPECT_WATCHED);

        if (watch->name || first)
            text_replace(&inspection->given_name, watch->name);
        process_rename(process);
    }
    for (size_t i = 0; i < model->buses.count; i++)
        follow_wrapped_publishers(model, model->buses.items[i]);
}

static void note_feeder(struct inspection *inspection, const struct node *node)
{
    for (size_t i = 0; i < node->inputs.count; i++) {
        const struct link *input = node->inputs.items[i];
        const int writer = input->writers.count > 0 ? input->writers.items[0].node->pid : 0;

        if (input->arrived > inspection->fed_at && writer > 0 && writer != node->pid) {
            inspection->fed_at = input->arrived;
            inspection->feeder_pid = writer;
        }
    }
}

void inspections_follow_pipelines(struct model *model)
{
    for (size_t i = 0; i < model->pipelines.count; i++) {
        const struct map *nodes = &model->pipelines.items[i]->nodes;

        for (size_t j = 0; j < nodes->count; j++) {
            const struct node *node = map_at(nodes, j);
            struct process *process = node->is_process ? process_find(model, node->pid) : NULL;

            if (process)
                note_feeder(inspection_require(model, process,
                                               node->unwatched ? INSPECT_FOUND : INSPECT_STAGE),
                            node);
        }
    }
}

static void show(struct process *process)
{
    struct inspection *inspection = process->inspection;
    const bool wanted =
        inspection && inspection->reasons & (INSPECT_WATCHED | INSPECT_SHOWN | INSPECT_STAGE);

    process->row.watched = inspection && inspection->reasons & INSPECT_WATCHED;
    process->row.detail = wanted ? &inspection->detail : NULL;
    if (inspection && !process->row.watched)
        text_replace(&inspection->given_name, NULL);
    process_rename(process);
}

static void detach(struct process *process)
{
    inspection_free(process->inspection);
    process->inspection = NULL;
}

void inspections_settle(struct model *model)
{
    struct watchlist *list = &model->watchlist;
    size_t kept = 0;

    for (size_t i = 0; i < list->inspected.count; i++) {
        struct process *process = list->inspected.items[i];

        if (process->inspection->reasons)
            list->inspected.items[kept++] = process;
        else
            detach(process);
        show(process);
    }
    list->inspected.count = kept;
}

void inspection_end(struct model *model, struct process *process)
{
    struct watchlist *list = &model->watchlist;

    if (!process->inspection)
        return;
    for (size_t i = 0; i < list->inspected.count; i++)
        if (list->inspected.items[i] == process)
            list->inspected.items[i] = list->inspected.items[--list->inspected.count];
    detach(process);
    show(process);
}

void inspection_free(struct inspection *inspection)
{
    if (!inspection)
        return;
    if (inspection->notes)
        inspection->free_notes(inspection->notes);
    trend_free(&inspection->memory);
    array_free(&inspection->around.storage.volumes);
    array_free(&inspection->detail.threads);
    free(inspection->given_name);
    free(inspection);
}
