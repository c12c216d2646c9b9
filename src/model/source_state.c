#include "model/source_state.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "model/model.h"

const char *const source_status_names[] = {"available", "unavailable", "error", NULL};

struct source_state *source_state_add(struct model *model, const char *type, const char *name)
{
    struct source_state *state = xmalloc(sizeof *state);

    *state = (struct source_state){
        .name = xstrdup(name),
        .type = type,
        .status = SOURCE_UNAVAILABLE,
        .detail = "not read yet",
        .round_trip_ms = NAN,
    };
    *array_push(&model->sources) = state;
    return state;
}

void source_state_set(struct source_state *state, enum source_status status, const char *format,
                      ...)
{
    va_list args;

    state->status = status;
    state->has_tried = true;
    va_start(args, format);
    vsnprintf(state->detail, sizeof state->detail, format, args);
    va_end(args);
}

const struct source_state *source_state_find(const struct model *model, const char *type)
{
    for (size_t i = 0; i < model->sources.count; i++)
        if (text_equal(model->sources.items[i]->type, type))
            return model->sources.items[i];
    return NULL;
}

void source_states_follow(struct model *model)
{
    for (size_t i = 0; i < model->sources.count; i++)
        if (model->sources.items[i]->status == SOURCE_AVAILABLE)
            model->sources.items[i]->available_at = model->now;
}

void source_states_snapshot(const struct model *model, struct frame *frame)
{
    for (size_t i = 0; i < model->sources.count; i++) {
        const struct source_state *state = model->sources.items[i];

        *frame_push(frame, sources) = (struct source_row){
            .name = state->name,
            .type = state->type,
            .status = state->status,
            .detail = state->detail,
            .round_trip_ms = state->round_trip_ms,
        };
    }
}

void source_states_free(struct model *model)
{
    for (size_t i = 0; i < model->sources.count; i++) {
        free(model->sources.items[i]->name);
        free(model->sources.items[i]);
    }
    array_free(&model->sources);
}

bool source_is_machine(const char *source)
{
    return text_equal(source, SOURCE_PROC) || text_equal(source, SOURCE_THREADS);
}
