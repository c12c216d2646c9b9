#include "model/event.h"

#include <stdarg.h>
#include <stdio.h>

#include "model/model.h"

enum {
    FOLD_DISTANCE = 64,
    SUBJECT_LIMIT = 256
};

const char *const event_kind_names[] = {
    [EVENT_FRAME_SKIP] = "frame-skip",
    [EVENT_FRAME_REPEAT] = "frame-repeat",
    [EVENT_GAP] = "gap",
    [EVENT_INVALID_MESSAGE] = "invalid-message",
    [EVENT_READER_RESET] = "reader-reset",
    [EVENT_PUBLISHER_RESTART] = "publisher-restart",
    [EVENT_ALERT] = "alert",
    [EVENT_LOG] = "log",
    [EVENT_LATE_CYCLE] = "late-cycle",
    [EVENT_KIND_COUNT] = NULL,
};

static void drop_oldest(struct ring *events)
{
    const struct event *oldest = ring_at(events, 0);

    free(oldest->subject);
    free(oldest->text);
    ring_drop_oldest(events, 1);
}

static struct event *find_repeat(const struct model *model, enum event_kind kind,
                                 const char *subject, const char *text)
{
    const struct ring *events = &model->events;

    for (size_t back = 1; back <= events->count && back <= FOLD_DISTANCE; back++) {
        struct event *event = ring_at(events, events->count - back);

        if (event->noted <= model->last_frame)
            break;
        if (event->kind == kind && !strcmp(event->text, text) && !strcmp(event->subject, subject))
            return event;
    }
    return NULL;
}

void event_add(struct model *model, enum event_kind kind, nanos time, const char *subject,
               const char *format, ...)
{
    char text[EVENT_TEXT_LIMIT];
    va_list args;

    if (kind == EVENT_LOG && model->redacted)
        return;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);

    struct event *repeat = find_repeat(model, kind, subject, text);
    if (repeat) {
        repeat->count++;
        return;
    }
    if (model->events.count == EVENT_LIMIT)
        drop_oldest(&model->events);
    *(struct event *)ring_push(&model->events) = (struct event){
        .noted = nanos_max(model->now, model->last_frame + 1),
        .time = time,
        .kind = kind,
        .count = 1,
        .subject = xstrndup(subject, SUBJECT_LIMIT),
        .text = xstrdup(text),
    };
}

static int by_time(const void *left, const void *right)
{
    const struct event_row *a = left, *b = right;

    return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                              : strcmp(a->subject, b->subject);
}

void events_snapshot(const struct model *model, struct period period, struct frame *frame)
{
    const struct index_range range = timed_ring_range(&model->events, period);

    for (size_t i = range.first; i < range.end; i++) {
        const struct event *event = ring_at(&model->events, i);

        *frame_push(frame, events) = (struct event_row){
            .time = model_wall_time(model, event->time),
            .kind = event->kind,
            .subject = event->subject,
            .text = event->text,
            .count = event->count,
        };
    }
    if (frame->events.count > 1)
        qsort(frame->events.items, frame->events.count, sizeof *frame->events.items, by_time);
}

void events_free(struct model *model)
{
    while (model->events.count > 0)
        drop_oldest(&model->events);
    ring_free(&model->events);
}
