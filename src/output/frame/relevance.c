#include "output/frame/relevance.h"

#include "base/text.h"

enum {
    BLAMING_FINDINGS = 64 /* only the first this many are looked at, since this runs in sorting */
};

static size_t count_blaming(const struct frame *frame)
{
    return size_min(frame->findings.count, BLAMING_FINDINGS);
}

enum blame frame_blame_of(const struct frame *frame, const char *name, const char *source)
{
    enum blame blame = BLAME_NONE;

    for (size_t i = 0; name && i < count_blaming(frame); i++) {
        const struct finding_row *finding = &frame->findings.items[i];

        if (finding->until || !text_equal(finding->subject, name) ||
            (source && finding->source && !text_equal(finding->source, source)))
            continue;
        if (!finding->cause)
            return BLAME_CAUSE;
        blame = BLAME_VICTIM;
    }
    return blame;
}

bool frame_blames_process(const struct frame *frame, int pid)
{
    for (size_t i = 0; pid > 0 && i < count_blaming(frame); i++) {
        const struct finding_row *finding = &frame->findings.items[i];

        if (finding->pid == pid && !finding->cause && !finding->until)
            return true;
    }
    return false;
}

bool frame_has_trouble(const struct frame *frame)
{
    for (size_t i = 0; i < frame->findings.count; i++)
        if (!frame->findings.items[i].is_background)
            return true;
    return false;
}

const char *frame_source_type(const struct frame *frame, const char *source, size_t *hint)
{
    for (size_t tried = 0; tried < frame->sources.count; tried++) {
        const size_t index = (*hint + tried) % frame->sources.count;

        if (text_equal(frame->sources.items[index].name, source)) {
            *hint = index;
            return frame->sources.items[index].type;
        }
    }
    return NULL;
}

static bool has_server(const struct frame *frame)
{
    for (size_t i = 0; i < frame->stages.count; i++)
        if (!source_is_machine(frame->stages.items[i].source))
            return true;
    return false;
}

bool frame_is_about_machine(const struct frame *frame)
{
    return frame->services.count == 0 && !has_server(frame);
}

bool frame_has_watched_process(const struct frame *frame)
{
    for (size_t i = 0; i < frame->processes.count; i++)
        if (frame->processes.items[i].watched)
            return true;
    return false;
}

bool frame_stages_were_asked_for(const struct frame *frame)
{
    return has_server(frame) || (frame->services.count == 0 && frame_has_watched_process(frame));
}

bool frame_has_subject(const struct frame *frame)
{
    return frame->services.count > 0 ||
           (frame->stages.count > 0 && frame_stages_were_asked_for(frame));
}

bool frame_sets_machine_aside(const struct frame *frame)
{
    if (frame_is_about_machine(frame))
        return false;
    for (size_t i = 0; i < frame->stages.count; i++) {
        const struct stage_row *stage = &frame->stages.items[i];
        const struct process_row *process =
            source_is_machine(stage->source) ? frame_find_process(frame, stage->pid) : NULL;

        if (process && (process->watched || stage->state))
            return false;
    }
    return true;
}

static bool has_name(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(names[i], name))
            return true;
    return false;
}

bool stage_is_at(const struct stage_row *stage, const struct buffer_row *buffer, bool as_reader)
{
    return text_equal(buffer->source, stage->source) &&
           (as_reader ? has_name(buffer->consumers.items, buffer->consumers.count, stage->name)
                      : has_name(buffer->producers.items, buffer->producers.count, stage->name));
}

bool stage_repeats_its_threads(const struct frame *frame, const struct stage_row *stage)
{
    bool repeats = false;

    if (stage->state || stage->late_cycles.count > 0 || !text_equal(stage->source, SOURCE_PROC))
        return false;
    for (size_t i = 0; i < frame->stages.count && !repeats; i++)
        repeats = frame->stages.items[i].pid == stage->pid &&
                  text_equal(frame->stages.items[i].source, SOURCE_THREADS);
    for (size_t i = 0; i < frame->buffers.count && repeats; i++)
        repeats = !stage_is_at(stage, &frame->buffers.items[i], true) &&
                  !stage_is_at(stage, &frame->buffers.items[i], false);
    return repeats;
}
