#include "source/proc/machine/interfaces.h"

#include "wire/proc/proc_scan.h"

enum {
    INTERFACE_LIMIT = 1024
};

static const struct interface *find(const struct interfaces *interfaces, const char *name,
                                    size_t hint)
{
    for (size_t step = 0; step < interfaces->all.count; step++) {
        const struct interface *known =
            &interfaces->all.items[(hint + step) % interfaces->all.count];

        if (strcmp(known->line.name, name) == 0)
            return known;
    }
    return NULL;
}

static void measure(struct proc_context *context, const struct interface *before,
                    struct interface *after)
{
    after->drops = before->drops + fmax(0, after->line.drops - before->line.drops);
    if (after->drops > 0)
        *array_push(&context->model->machine.row.interfaces) = (struct interface_row){
            .name = xstrdup(after->line.name),
            .drops = after->drops,
            .drops_per_second = proc_rate(context, before->line.drops, after->line.drops),
            .packets_per_second = proc_rate(context, before->line.packets, after->line.packets),
        };
}

void interfaces_follow(struct interfaces *interfaces, struct proc_context *context, bool wanted)
{
    struct interfaces next = {0};

    machine_clear_interfaces(&context->model->machine);
    for (const char *line = wanted ? proc_read_often(&context->files, "/proc/net/dev") : NULL;
         line && next.all.count < INTERFACE_LIMIT; line = scan_next_line(line)) {
        struct interface after = {0};

        if (!interface_line_parse(line, &after.line))
            continue;
        const struct interface *before = find(interfaces, after.line.name, next.all.count);

        if (before)
            measure(context, before, &after);
        *array_push(&next.all) = after;
    }
    interfaces_free(interfaces);
    *interfaces = next;
}

void interfaces_free(struct interfaces *interfaces)
{
    array_free(&interfaces->all);
}
