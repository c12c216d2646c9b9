/*
 * Where and how things run, by name, since pids and thread ids do not outlive a restart. What has
 * one name and several values, such as the threads of a pool, is compared as a set.
 */
#include "analysis/capture/comparison.h"

#include "base/strbuf.h"
#include "base/text.h"

struct fact {
    const char *field, *value;
};

struct facts {
    ARRAY(struct fact) list;
    struct arena *arena;
};

static void note(struct facts *facts, const char *subject, const char *aspect, const char *value)
{
    if (value)
        *array_push(&facts->list) =
            (struct fact){arena_format(facts->arena, "%s %s", subject, aspect), value};
}

static void note_thread(struct facts *facts, const char *process, const struct thread_row *thread,
                        bool is_main)
{
    const char *subject = is_main || !thread->name
                              ? arena_format(facts->arena, "%.128s", process)
                              : arena_format(facts->arena, "%.128s/%s", process, thread->name);

    note(facts, subject, "affinity", thread->affinity);
    note(facts, subject, "policy", thread->policy);
    if (!isnan(thread->priority))
        note(facts, subject, "priority", arena_format(facts->arena, "%g", thread->priority));
}

static void note_processes(struct facts *facts, const struct frame *frame)
{
    for (size_t i = 0; i < frame->processes.count; i++) {
        const struct process_row *process = &frame->processes.items[i];

        for (size_t k = 0; process->name && process->detail && k < process->detail->threads.count;
             k++) {
            const struct thread_row *thread = &process->detail->threads.items[k];

            note_thread(facts, process->name, thread, thread->tid == process->pid);
        }
    }
}

/* Numbers are handed out anew at each boot, so they name only what has no other name. */
static void note_interrupts(struct facts *facts, const struct system_row *system)
{
    for (size_t i = 0; i < system->interrupts.count; i++) {
        const struct interrupt_row *row = &system->interrupts.items[i];
        const char *subject = row->name && *row->name
                                  ? arena_format(facts->arena, "interrupt %s", row->name)
                                  : arena_format(facts->arena, "interrupt %d", row->irq);

        note(facts, subject, "affinity", row->affinity);
    }
}

static bool is_online(const struct system_row *system, size_t index, long id)
{
    return index < system->cores.count && system->cores.items[index].online &&
           system->cores.items[index].id == id;
}

/* As the kernel lists cores: "0-2,7". */
static void note_cores(struct facts *facts, const struct system_row *system)
{
    struct strbuf list = {0};

    for (size_t i = 0; i < system->cores.count; i++) {
        const long first = system->cores.items[i].id;
        long last = first;

        if (!system->cores.items[i].online)
            continue;
        while (is_online(system, i + 1, last + 1))
            i++, last++;
        strbuf_format(&list, "%s%ld", list.length > 0 ? "," : "", first);
        if (last > first)
            strbuf_format(&list, "-%ld", last);
    }
    note(facts, "online", "cores", arena_strdup(facts->arena, list.data));
    strbuf_free(&list);
}

static int by_field_and_value(const void *left, const void *right)
{
    const struct fact *a = left, *b = right;
    const int order = strcmp(a->field, b->field);

    return order ? order : strcmp(a->value, b->value);
}

/* Leaves one fact for each field, in order. */
static void merge(struct facts *facts)
{
    struct fact *list = facts->list.items;
    struct strbuf values = {0};
    size_t kept = 0;

    if (facts->list.count > 0)
        qsort(list, facts->list.count, sizeof *list, by_field_and_value);
    for (size_t i = 0; i < facts->list.count; i++) {
        const struct fact fact = list[i], *next = i + 1 < facts->list.count ? &list[i + 1] : NULL;

        if (next && by_field_and_value(&fact, next) == 0)
            continue;
        strbuf_format(&values, "%s%s", values.length > 0 ? " and " : "", fact.value);
        if (!next || !text_equal(fact.field, next->field)) {
            list[kept++] = (struct fact){fact.field, arena_strdup(facts->arena, values.data)};
            strbuf_clear(&values);
        }
    }
    facts->list.count = kept;
    strbuf_free(&values);
}

static struct facts facts_of(const struct frame *frame, struct arena *arena)
{
    struct facts facts = {.arena = arena};

    if (!frame)
        return facts;
    note_processes(&facts, frame);
    note_cores(&facts, frame->system);
    note_interrupts(&facts, frame->system);
    merge(&facts);
    return facts;
}

void comparison_find_placement(struct comparison *comparison)
{
    struct facts before = facts_of(comparison->before.frame, &comparison->arena);
    struct facts after = facts_of(comparison->after.frame, &comparison->arena);

    for (size_t b = 0, a = 0; b < before.list.count && a < after.list.count;) {
        const struct fact *old = &before.list.items[b], *new = &after.list.items[a];
        const int order = strcmp(old->field, new->field);

        if (order == 0 && !text_equal(old->value, new->value))
            *arena_push(&comparison->arena, &comparison->placement) =
                (struct difference){old->field, old->value, new->value};
        b += order <= 0;
        a += order >= 0;
    }
    array_free(&before.list);
    array_free(&after.list);
}
