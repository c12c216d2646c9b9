#include "source/kotekan/cpu_monitor.h"

#include "base/text.h"

static int tid_in(const char *text)
{
    const long tid = strtol(text, NULL, 10);

    return tid > 0 && tid <= INT32_MAX ? (int)tid : 0;
}

bool cpu_monitor_split_name(const char *name, struct cpu_tracker_name *parts)
{
    const char *last = strrchr(name, '|');
    const char *first = last ? memrchr(name, '|', (size_t)(last - name)) : NULL;

    if (!first)
        return false;
    *parts = (struct cpu_tracker_name){(size_t)(first - name), tid_in(first + 1),
                                       text_equal(last, "|sys")};
    return parts->is_system || text_equal(last, "|usr");
}

static nanos last_sampled(const cJSON *entry)
{
    double newest = 0;

    for (const cJSON *item = first_item(entry, "samples"); item; item = item->next)
        newest = fmax(newest, json_number(item, "timestamp"));
    return document_stamp(newest / 1000);
}

static int compare_tids(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

void cpu_monitor_find_ended(const cJSON *trackers, tid_list *ended)
{
    const cJSON *monitor = json_member(trackers, CPU_MONITOR);
    struct cpu_tracker_name name;
    nanos newest = 0;

    for (const cJSON *entry = first_member(monitor); entry; entry = entry->next)
        newest = nanos_max(newest, last_sampled(entry));
    ended->count = 0;
    for (const cJSON *entry = first_member(monitor); entry; entry = entry->next) {
        if (!cpu_monitor_split_name(entry->string, &name) || name.is_system)
            continue;
        const nanos sampled = last_sampled(entry);

        if (sampled > 0 && newest - sampled > CPU_SAMPLE_LIFE)
            *array_push(ended) = name.tid;
    }
    if (ended->count > 1)
        qsort(ended->items, ended->count, sizeof *ended->items, compare_tids);
}

static bool has_ended(const tid_list *ended, int tid)
{
    return ended->count > 0 && bsearch(&tid, ended->items, ended->count, sizeof tid, compare_tids);
}

bool cpu_monitor_read(struct pipeline *pipeline, const cJSON *threads, const tid_list *ended)
{
    const bool is_on = cJSON_IsObject(threads) && !json_text(threads, "error");

    pipeline_unlist(pipeline, LISTED_BY_CPU);
    for (size_t i = 0; is_on && i < pipeline->nodes.count; i++) {
        struct node *stage = map_at(&pipeline->nodes, i);

        if (stage->tids.count == 0)
            stage->cpu = NODE_CPU_UNKNOWN;
    }
    for (const cJSON *owner = first_member(threads); owner; owner = owner->next) {
        if (!cJSON_IsObject(owner))
            continue;
        struct node *stage = document_stage(pipeline, owner->string, LISTED_BY_CPU);

        for (const cJSON *thread = first_member(owner); thread; thread = thread->next)
            if (stage->tids.count == 0 && !has_ended(ended, tid_in(thread->string)))
                node_cpu_add(&stage->cpu, json_number(thread, "usr_cpu_ult"),
                             json_number(thread, "sys_cpu_ult"));
    }
    pipeline_prune(pipeline);
    return is_on;
}
