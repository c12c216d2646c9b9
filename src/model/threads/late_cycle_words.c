#include "model/threads/late_cycle_words.h"

#include "model/model.h"

#define WORST_CYCLES_SPAN (60 * SECOND)

enum {
    WORST_CYCLES_SHOWN = 5
};

const char *const delay_kind_names[] = {
    [DELAY_COMPUTING] = "computing", [DELAY_CORE] = "core",     [DELAY_LOCK] = "lock",
    [DELAY_STAGE] = "stage",         [DELAY_IO] = "io",         [DELAY_SLEEP] = "sleep",
    [DELAY_STOPPED] = "stopped",     [DELAY_KIND_COUNT] = NULL,
};

static const struct {
    const char *deed, *part;
} words[DELAY_KIND_COUNT] = {
    [DELAY_COMPUTING] = {"computed", "computing"},
    [DELAY_CORE] = {"waited for a core", "waiting for a core"},
    [DELAY_LOCK] = {"waited for a lock", "waiting for a lock"},
    [DELAY_STAGE] = {"waited for another stage", "waiting for a stage"},
    [DELAY_IO] = {"waited for I/O", "in I/O"},
    [DELAY_SLEEP] = {"slept", "asleep"},
    [DELAY_STOPPED] = {"was stopped", "stopped"},
};

/* What a stint was, with no subject: "waited for core 2 behind kworker/2:1". */
static void stint_add_deed(const struct thread_logs *threads, const struct stint *stint,
                           struct strbuf *text)
{
    const char *other = thread_name(threads, stint->other);

    if (stint->kind == DELAY_CORE && stint->core >= 0)
        strbuf_format(text, "waited for core %d", stint->core);
    else if (stint->kind == DELAY_STAGE && other)
        strbuf_format(text, "waited for %s", other);
    else
        strbuf_add_text(text, words[stint->kind].deed);
    if (stint->kind == DELAY_CORE && other)
        strbuf_format(text, " behind %s", other);
    if (stint->kind == DELAY_CORE && stint->other == IDLE_THREAD)
        strbuf_add_text(text, " to wake from idle");
    if (stint->other == HYPERVISOR)
        strbuf_add_text(text, " behind the hypervisor or interrupts");
    if (stint->kind == DELAY_LOCK && other)
        strbuf_format(text, " that %s held", other);
}

void late_cycle_add_cause(const struct thread_logs *threads, const struct late_cycle *cycle,
                          struct strbuf *text)
{
    const struct stint *cause = &cycle->cause, *holder = &cycle->holder;
    const char *name = thread_name(threads, cause->tid);
    const char *behind_holder = thread_name(threads, holder->tid);

    strbuf_format(text, "%s ", name ? name : "a thread");
    stint_add_deed(threads, cause, text);
    if (behind_holder) {
        strbuf_format(text, " while %s ", holder->tid == cause->other ? "it" : behind_holder);
        stint_add_deed(threads, holder, text);
    }
    if (cause->kind == DELAY_LOCK && cause->other && cycle->vantage != VANTAGE_WAKES)
        strbuf_add_text(text, " (a guess from timing)");
}

static void add_ms(struct strbuf *text, nanos time)
{
    strbuf_format(text, "%.*f ms", time < MILLISECOND ? 2 : time < 20 * MILLISECOND, to_ms(time));
}

void late_cycle_add_account(const struct thread_logs *threads, const struct thread_log *log,
                            const struct late_cycle *cycle, struct strbuf *text)
{
    const char *separator = "; ";

    strbuf_format(text, "%s %s ", log->label,
                  cycle->vantage == VANTAGE_SAMPLES ? "stalled for about" : "was late by");
    add_ms(text, cycle->delay);
    strbuf_add_text(text, ": ");
    late_cycle_add_cause(threads, cycle, text);
    for (enum delay_kind kind = 0; kind < DELAY_KIND_COUNT; kind++) {
        /* A part that is all of the delay, or hardly any, would say nothing. */
        if (50 * cycle->parts[kind] < cycle->delay || 50 * cycle->parts[kind] > 49 * cycle->delay)
            continue;
        strbuf_add_text(text, separator);
        add_ms(text, cycle->parts[kind]);
        strbuf_format(text, " %s", words[kind].part);
        separator = ", ";
    }
}

static struct late_cycle_row row_of(const struct model *model, const struct late_cycle *cycle,
                                    struct arena *arena)
{
    const struct thread_logs *threads = &model->threads;
    struct strbuf text = {0};

    late_cycle_add_cause(threads, cycle, &text);

    struct late_cycle_row row = {
        .time = model_wall_time(model, cycle->start),
        .delay_ms = to_ms(cycle->delay),
        .period_ms = cycle->vantage == VANTAGE_SAMPLES ? NAN : to_ms(cycle->period),
        .cause = cycle->cause.kind,
        .culprit = thread_name(threads, cycle->cause.tid),
        .text = arena_strdup(arena, strbuf_text(&text)),
        .estimate = cycle->vantage == VANTAGE_SAMPLES,
    };
    for (enum delay_kind kind = 0; kind < DELAY_KIND_COUNT; kind++)
        row.part_ms[kind] = to_ms(cycle->parts[kind]);
    for (const struct stint *stint = cycle->stints; stint < cycle->stints + cycle->stint_count;
         stint++)
        *arena_push(arena, &row.stints) = (struct stint_row){
            thread_name(threads, stint->tid), stint->kind, thread_name(threads, stint->other),
            to_ms(stint->start - cycle->start), to_ms(stint->length)};
    strbuf_free(&text);
    return row;
}

static int worst_first(const void *left, const void *right)
{
    const struct late_cycle *a = *(const struct late_cycle *const *)left;
    const struct late_cycle *b = *(const struct late_cycle *const *)right;

    return (a->delay < b->delay) - (a->delay > b->delay);
}

void late_cycles_snapshot(const struct model *model, const struct source_state *source, nanos until,
                          struct frame *frame, struct stage_row *stage)
{
    const struct thread_log *log =
        thread_log_find(&model->threads, stage->tid > 0 ? stage->tid : stage->pid);
    ARRAY(const struct late_cycle *) cycles = {0};

    if (!log || log->source != source || strcmp(log->label, stage->name) != 0)
        return;

    const struct index_range range =
        timed_ring_range(&log->late_cycles, (struct period){until - WORST_CYCLES_SPAN, until});
    for (size_t i = range.first; i < range.end; i++)
        *array_push(&cycles) = late_cycle_at(log, i);
    if (cycles.count > 1)
        qsort(cycles.items, cycles.count, sizeof *cycles.items, worst_first);
    for (size_t i = 0; i < cycles.count && i < WORST_CYCLES_SHOWN; i++) {
        const struct late_cycle_row row = row_of(model, cycles.items[i], &frame->arena);

        *arena_push(&frame->arena, &stage->late_cycles) = row;
    }
    array_free(&cycles);
}
