#include "analysis/why/means.h"

#include "base/text.h"

static void add(struct means *means, enum why_figure figure, double value)
{
    if (isfinite(value)) {
        means->sums[figure] += value;
        means->counts[figure]++;
    }
}

/* It is an estimate, so it may take only what the two measured shares leave. */
static double blocked_percent(const struct process_row *process)
{
    const double left = 100.0 * process->thread_count - process->cpu_percent -
                        process->wait_percent -
                        (process->detail ? fmax(process->detail->stopped_percent, 0) : 0);
    const double estimate = process->detail ? process->detail->blocked_percent : NAN;

    return process->thread_count > 0 && estimate > left ? fmax(left, 0) : estimate;
}

static bool is_in_focus(const char *name, const char *source, struct focus focus)
{
    return text_equal(name, focus.name) &&
           (!source || !focus.source || text_equal(source, focus.source));
}

static void add_flow(struct means *means, const struct frame *frame, struct focus focus)
{
    for (size_t i = 0; i < frame->stages.count; i++) {
        const struct stage_row *stage = &frame->stages.items[i];

        if (!is_in_focus(stage->name, stage->source, focus))
            continue;
        add(means, WHY_RATE, stage->rate_hz);
        add(means, WHY_BYTES, stage->bytes_per_second);
        if (stage->tid > 0 || !text_equal(stage->source, SOURCE_PROC))
            add(means, WHY_STAGE_CPU, stage->cpu_user_percent + stage->cpu_system_percent);
    }
}

void means_add(struct means *means, const struct frame *frame, struct focus focus)
{
    const struct process_row *process = focus.pid > 0 ? frame_find_process(frame, focus.pid) : NULL;

    means->frames++;
    add(means, WHY_CPU, frame->system->cpu_percent);
    add(means, WHY_MEMORY, frame->system->memory_percent);
    add(means, WHY_DISK_MS, frame->system->disk_latency_ms);
    add(means, WHY_TEMPERATURE, frame->system->temperature_c);
    if (focus.name)
        add_flow(means, frame, focus);
    if (!process)
        return;
    add(means, WHY_RUNNING, process->cpu_percent);
    add(means, WHY_WAITING, process->wait_percent);
    add(means, WHY_BLOCKED, blocked_percent(process));
    add(means, WHY_STOPPED, process->detail ? process->detail->stopped_percent : NAN);
}

double means_of(const struct means *means, enum why_figure figure)
{
    return means->counts[figure] ? means->sums[figure] / (double)means->counts[figure] : NAN;
}

double means_asleep(const struct means *means)
{
    const double awake = means_of(means, WHY_RUNNING) + means_of(means, WHY_WAITING) +
                         means_of(means, WHY_BLOCKED) + fmax(means_of(means, WHY_STOPPED), 0);

    return awake > 100 ? 0 : 100 - awake;
}
