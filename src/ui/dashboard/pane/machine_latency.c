#include "ui/dashboard/pane/machine_latency.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "output/frame/relevance.h"

enum {
    BUSIEST = 6,     /* processes whose waits are shown */
    CANDIDATES = 16, /* the busiest of this frame, of which those of the window are chosen */
    DISK_LIMIT = 8,
    FRAME_LIMIT = 120,
};

struct survey {
    struct player *player;
    latency_lines *lines;
    struct arena *names;
    size_t frames; /* in the window */
};

/* Of the figure in each frame of the window. */
static struct distribution measure(const struct survey *job, const struct trail *trail)
{
    double values[FRAME_LIMIT];
    struct tally tally = {0};

    history_read(&job->player->history, trail, values, job->frames);
    for (size_t i = 0; i < job->frames; i++)
        if (isfinite(values[i]))
            tally_add(&tally, values[i]);
    return tally_finish(&tally);
}

/* The kernel gives only totals, so each sample is one frame's mean, and the row an estimate. */
static void add_machine_row(const struct survey *job, struct latency_line line)
{
    const struct distribution seen = measure(job, &line.trail);

    line.row = latency_row_of(line.row.name, line.row.source, &seen);
    line.row.age_ms = NAN;
    line.row.estimate = true;
    if (seen.count > 0)
        *array_push(job->lines) = line;
}

struct candidate {
    const struct process_row *process;
    double load;
};

/* Keeps the list in order, the heaviest first. */
static void nominate(struct candidate list[CANDIDATES], struct candidate candidate)
{
    size_t at = CANDIDATES;

    for (; at > 0 && list[at - 1].load < candidate.load; at--)
        if (at < CANDIDATES)
            list[at] = list[at - 1];
    if (at < CANDIDATES)
        list[at] = candidate;
}

static const char *name_of_wait(const struct candidate *list, const struct process_row *process,
                                struct arena *arena)
{
    const char *name = process->name ? process->name : "?";

    for (size_t i = 0; i < BUSIEST && list[i].process; i++)
        if (list[i].process != process && text_equal(list[i].process->name, process->name))
            return arena_format(arena, "core wait: %s %d", name, process->pid);
    return arena_format(arena, "core wait: %s", name);
}

static bool is_a_stage(const struct frame *frame, int pid)
{
    for (size_t i = 0; i < frame->stages.count; i++)
        if (frame->stages.items[i].pid == pid)
            return true;
    return false;
}

/* Beside a watched pipeline, only its own processes count. */
static void add_waits(const struct survey *job, const struct frame *frame)
{
    const double watched_bonus = 1e6;
    const bool has_subject = frame_has_subject(frame);
    struct candidate now[CANDIDATES] = {0}, lately[CANDIDATES] = {0};

    for (size_t i = 0; i < frame->processes.count; i++) {
        const struct process_row *process = &frame->processes.items[i];

        if (process->watched ||
            (process->cpu_percent > 0 && (!has_subject || is_a_stage(frame, process->pid))))
            nominate(now, (struct candidate){process, fmax(process->cpu_percent, 0) +
                                                          watched_bonus * process->watched});
    }
    for (size_t i = 0; i < CANDIDATES && now[i].process; i++) {
        const struct trail cpu = {{{&process_table, now[i].process}},
                                  table_spark_column(&process_table)};
        const struct distribution seen = measure(job, &cpu);

        nominate(lately,
                 (struct candidate){now[i].process, fmax(seen.mean * (double)seen.count, 0) +
                                                        watched_bonus * now[i].process->watched});
    }
    for (size_t i = 0; i < BUSIEST && lately[i].process; i++) {
        const struct process_row *process = lately[i].process;
        const struct latency_line line = {
            {name_of_wait(lately, process, job->names),
             arena_format(job->names, "pid %d", process->pid)},
            process->watched ? RANK_WATCHED : RANK_MACHINE,
            {{{&process_table, process}}, table_column(&process_table, "waitPerRunMs")}};

        add_machine_row(job, line);
    }
}

static void add_disks(const struct survey *job, const struct system_row *system)
{
    for (size_t i = 0; i < system->disks.count && i < DISK_LIMIT; i++) {
        const struct disk_row *disk = &system->disks.items[i];
        const struct latency_line line = {
            {arena_format(job->names, "disk request: %s", disk->name ? disk->name : "?"),
             SOURCE_PROC},
            RANK_MACHINE,
            {{{&system_table}, {&disk_table, disk}}, table_column(&disk_table, "latencyMs")}};

        add_machine_row(job, line);
    }
}

static size_t frames_in_window(const struct history *history, double seconds)
{
    size_t frames = 1;

    while (frames < FRAME_LIMIT && frames <= history->index &&
           history_span(history, frames + 1) < seconds)
        frames++;
    return frames;
}

void machine_latency_add(struct player *player, latency_lines *lines, struct arena *names)
{
    const struct survey job = {player, lines, names,
                               frames_in_window(&player->history, player->frame->window_seconds)};

    add_waits(&job, player->frame);
    add_disks(&job, player->frame->system);
}
