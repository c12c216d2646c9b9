#include "source/proc/machine/interrupts.h"

#include "base/text.h"
#include "wire/proc/proc_machine.h"
#include "wire/proc/proc_scan.h"

enum {
    INTERRUPT_LIMIT = 512,
    CHECKS_PER_FRAME = 16
};

#define LIST_EVERY (60 * SECOND)

static const char *read_affinity(struct proc_context *context, int irq)
{
    return proc_read_line(&context->files, "/proc/irq/%d/smp_affinity_list", irq);
}

static bool is_listed(const struct system_row *system, int irq)
{
    for (size_t i = 0; i < system->interrupts.count; i++)
        if (system->interrupts.items[i].irq == irq)
            return true;
    return false;
}

static void add_those_that_fired(struct proc_context *context)
{
    struct system_row *system = &context->model->machine.row;
    const size_t known = system->interrupts.count;

    for (const char *line = proc_read(&context->files, "/proc/interrupts");
         line && system->interrupts.count < INTERRUPT_LIMIT; line = scan_next_line(line)) {
        struct interrupt_line interrupt;

        if (interrupt_line_parse(line, &interrupt) && interrupt.fired &&
            !is_listed(system, interrupt.irq))
            *array_push(&system->interrupts) =
                (struct interrupt_row){interrupt.irq, xstrdup(interrupt.name)};
    }
    for (size_t i = known; i < system->interrupts.count; i++) {
        struct interrupt_row *row = &system->interrupts.items[i];

        text_replace((char **)&row->affinity, read_affinity(context, row->irq));
    }
}

/* Moving interrupts about is what a balancer is for. */
static bool balancer_runs(const struct model *model)
{
    for (size_t i = 0; i < model->processes.count; i++)
        if (strstr(((const struct process *)map_at(&model->processes, i))->comm, "irqbalance"))
            return true;
    return false;
}

static void check(struct proc_context *context, struct interrupt_row *row)
{
    struct model *model = context->model;
    const char *affinity = read_affinity(context, row->irq);

    if (affinity && row->affinity && !text_equal(affinity, row->affinity) &&
        !placement_change_is_recent(&model->machine.core_change, model->now) &&
        !balancer_runs(model))
        placement_change_set(&model->machine.interrupt_change, model->now,
                             "interrupt %d (%s) moved from cores %s to %s", row->irq, row->name,
                             row->affinity, affinity);
    text_replace((char **)&row->affinity, affinity);
}

void interrupts_follow(struct interrupts *interrupts, struct proc_context *context, bool wanted)
{
    struct model *model = context->model;
    struct system_row *system = &model->machine.row;

    if (!wanted) {
        machine_clear_interrupts(&model->machine);
        interrupts->listed_at = 0;
        return;
    }
    for (size_t i = 0; i < CHECKS_PER_FRAME && i < system->interrupts.count; i++)
        check(context, &system->interrupts.items[interrupts->turn++ % system->interrupts.count]);
    if (!interrupts->listed_at || model->now - interrupts->listed_at >= LIST_EVERY) {
        add_those_that_fired(context);
        interrupts->listed_at = model->now;
    }
}
