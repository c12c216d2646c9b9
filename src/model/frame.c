#include "model/frame.h"

#include "base/text.h"

struct frame *frame_create(void)
{
    struct frame *frame = xcalloc(1, sizeof *frame);

    frame->holders = 1;
    return frame;
}

const struct frame *frame_hold(const struct frame *frame)
{
    if (frame)
        ((struct frame *)frame)->holders++;
    return frame;
}

void frame_release(const struct frame *frame)
{
    struct frame *held = (struct frame *)frame;

    if (!held || --held->holders > 0)
        return;
    for (size_t i = 0; i < held->lenders.count; i++)
        frame_release(held->lenders.items[i]);
    arena_free(&held->arena);
    free(held);
}

void frame_add_lender(struct frame *frame, const struct frame *lender)
{
    *frame_push(frame, lenders) = frame_hold(lender);
}

const struct process_row *frame_find_process(const struct frame *frame, int pid)
{
    for (size_t i = 0; i < frame->processes.count; i++)
        if (frame->processes.items[i].pid == pid)
            return &frame->processes.items[i];
    return NULL;
}

bool frame_has_stages(const struct frame *frame, const char *source)
{
    for (size_t i = 0; i < frame->stages.count; i++)
        if (text_equal(frame->stages.items[i].source, source))
            return true;
    return false;
}

const struct service_row *frame_find_service(const struct frame *frame, const char *name)
{
    for (size_t i = 0; i < frame->services.count; i++)
        if (text_equal(frame->services.items[i].name, name))
            return &frame->services.items[i];
    return NULL;
}
