#include "ui/dashboard/detail/detail_kinds.h"

#include "base/number.h"
#include "base/text.h"
#include "output/columns/columns.h"
#include "ui/widget/chart.h"

enum {
    NEIGHBOURS_SHOWN = 3,
    BUFFERS_SHOWN = 8,
    SENSORS_SHOWN = 24,
    FILL_BAR_WIDTH = 4,
};

struct trail inner_trail(const struct inner_grid *inner, const void *row)
{
    struct trail trail = inner->trail;
    size_t step = 1;

    if (inner->grid.table == &thread_table)
        trail.steps[step++].table = &process_detail_table;
    trail.steps[step].table = inner->grid.table;
    trail.steps[step].row = row;
    return trail;
}

static void draw_inner_history(const struct grid *grid, struct area cell, const void *row)
{
    draw_trail(grid->context, cell, inner_trail((const struct inner_grid *)grid, row));
}

static void draw_core_history(const struct grid *grid, struct area cell, const void *row)
{
    draw_trail_level(grid->context, cell, inner_trail((const struct inner_grid *)grid, row), 100);
}

/* Of all processes where that has been looked into, and otherwise of the watched ones. */
static void describe_writer(struct facts *facts, const struct frame *frame)
{
    const char *name = frame->system->top_writer;
    const bool is_of_all = name != NULL;
    double rate = is_of_all ? frame->system->top_writer_bytes_per_second : 0;
    char text[NUMBER_TEXT_SIZE];

    for (size_t i = 0; i < frame->processes.count && !is_of_all; i++) {
        const struct process_row *process = &frame->processes.items[i];

        if (process->detail && process->detail->write_bytes_per_second > rate) {
            name = process->name;
            rate = process->detail->write_bytes_per_second;
        }
    }
    if (name)
        facts_add(facts, is_of_all ? "top writer" : "top watched writer", STYLE_PLAIN, "%s %s/s",
                  name, number_bytes(text, rate, 5));
    else
        facts_add(facts, "top writer", STYLE_PLAIN, "-");
}

static void describe_disk(struct facts *facts, const struct frame *frame)
{
    facts_begin(facts, "Disk");
    facts_add_number(facts, "latency", frame->system->disk_latency_ms, 1, " ms");
    facts_add_mib(facts, "dirty", frame->system->dirty_mib);
    describe_writer(facts, frame);
}

/* Whom it waits behind: the busiest of those that last ran on its core. */
static void describe_neighbours(struct facts *facts, const struct frame *frame,
                                const struct process_row *process)
{
    struct listing rivals = {&process_table};

    for (size_t i = 0; i < frame->processes.count && process->core >= 0; i++) {
        const struct process_row *other = &frame->processes.items[i];

        if (other->core == process->core && other->pid != process->pid && other->cpu_percent >= 1)
            *array_push(&rivals.rows) = other;
    }
    listing_sort(&rivals, (struct ordering){0});
    facts_begin(facts, "Core");
    facts_add_number(facts, "last on", process->core < 0 ? NAN : (double)process->core, 0, "");
    for (size_t i = 0; i < rivals.rows.count && i < NEIGHBOURS_SHOWN; i++) {
        const struct process_row *rival = rivals.rows.items[i];

        facts_add(facts, i ? "" : "shared with", STYLE_PLAIN, "%s %.0f%%",
                  rival->name ? rival->name : "", rival->cpu_percent);
    }
    listing_free(&rivals);
}

static void describe_process(struct facts *facts, const struct frame *frame, const void *row)
{
    const struct process_row *process = row;
    struct process_detail unknown;
    const struct process_detail *detail = process->detail ? process->detail : &unknown;
    char text[NUMBER_TEXT_SIZE];

    table_clear_row(&process_detail_table, &unknown);
    facts_add_text(facts, "Command", process->command, 2);
    facts_begin(facts, "Process");
    facts_add_number(facts, "pid", process->pid < 0 ? NAN : (double)process->pid, 0, "");
    facts_add(facts, "user", STYLE_PLAIN, "%s", process->user ? process->user : "-");
    facts_add(facts, "state", STYLE_PLAIN, "%s", process->state ? process->state : "-");
    facts_add_number(facts, "running", process->cpu_percent, 1, "%");
    facts_add_number(facts, "waiting", process->wait_percent, 1, "%");
    facts_begin(facts, "Memory");
    facts_add_mib(facts, "resident", process->rss_mib);
    facts_add_mib(facts, "anonymous", detail->anonymous_mib);
    facts_add_mib(facts, "file", detail->file_mib);
    facts_add_mib(facts, "shared", detail->shared_mib);
    if (!isnan(detail->growth_mib_per_minute))
        facts_add_number(facts, "growth", detail->growth_mib_per_minute, 2, " MiB/min");
    facts_begin(facts, "I/O");
    facts_add_number(facts, "blocked", detail->blocked_percent, 1, "%");
    facts_add_number(facts, "major faults", detail->major_faults_per_second, 0, "/s");
    facts_add(facts, "writes", STYLE_PLAIN, "%s%s",
              number_bytes(text, detail->write_bytes_per_second, 5),
              isnan(detail->write_bytes_per_second) ? "" : "/s");
    facts_add_number(facts, "UDP drops", detail->udp_drops, 0, "");
    describe_disk(facts, frame);
    describe_neighbours(facts, frame, process);
}

/* Running, waiting for a core, blocked and asleep, each by its own letter. */
static void draw_time_split(const struct grid *grid, struct area cell, const void *row)
{
    const struct thread_row *thread = row;
    const struct bar_part parts[] = {{thread->cpu_percent, STYLE_GOOD, U'█'},
                                     {thread->wait_percent, STYLE_WARNING, 'w'},
                                     {thread->blocked_percent, STYLE_BAD, 'b'}};

    (void)grid;
    if (!isnan(thread->cpu_percent))
        draw_parts(cell, parts, COUNT_OF(parts));
}

static const struct grid_ops thread_ops = {
    .extras = {{"RUN/WAIT/BLK", "blockedPercent", 12, 24, 5, draw_time_split},
               HISTORY_EXTRA("SPIKES", "blockedPercent", 6, draw_inner_history)},
    .draw_cell = cells_draw,
    .when_empty = "Its threads were not read at this moment.",
};

static void describe_service(struct facts *facts, const struct frame *frame, const void *row)
{
    const struct service_row *service = row;
    char text[NUMBER_TEXT_SIZE];

    (void)frame;
    facts_begin(facts, "Service");
    facts_add_row(facts, &service_table, row, NULL);
    if (service->readings.count > 0)
        facts_begin(facts, "Reports");
    for (size_t i = 0; i < service->readings.count; i++) {
        const struct reading_row *reading = &service->readings.items[i];

        facts_add(facts, reading->name ? reading->name : "", STYLE_PLAIN, "%s",
                  reading->label ? reading->label : number_any(text, reading->value, 7));
    }
}

static const struct grid_ops subscriber_ops = {.draw_cell = cells_draw,
                                               .when_empty = "None is known."};

/* By its fill, or else its level, or else its rate. */
static void describe_buffer(struct facts *facts, const struct buffer_row *buffer)
{
    char text[FILL_TEXT_SIZE];

    if (format_fill(text, buffer->full_frames, buffer->frames)) {
        struct area cell = facts_add_cell(facts, buffer->name, FILL_BAR_WIDTH + 1 + cells_of(text));

        draw_fill_bar(area_take_left(&cell, FILL_BAR_WIDTH), buffer->full_frames, buffer->frames);
        draw_text(cell, 1, 0, STYLE_PLAIN, text);
    } else if (buffer->state) {
        facts_add(facts, buffer->name, STYLE_PLAIN, "%s", buffer->state);
    } else {
        facts_add_number(facts, buffer->name, buffer->rate_hz, 1, " Hz");
    }
}

static void describe_buffers(struct facts *facts, const struct frame *frame,
                             const struct stage_row *stage, bool inputs)
{
    size_t count = 0;

    for (size_t i = 0; i < frame->buffers.count; i++) {
        const struct buffer_row *buffer = &frame->buffers.items[i];

        if (!buffer->name || !stage_is_at(stage, buffer, inputs))
            continue;
        if (count == 0)
            facts_begin(facts, inputs ? "Reads" : "Writes");
        if (count++ < BUFFERS_SHOWN)
            describe_buffer(facts, buffer);
    }
    if (count > BUFFERS_SHOWN)
        facts_add(facts, "", STYLE_PLAIN, "and %zu more", count - BUFFERS_SHOWN);
}

static void describe_stage(struct facts *facts, const struct frame *frame, const void *row)
{
    const struct stage_row *stage = row;

    facts_begin(facts, "Stage");
    facts_add_row(facts, &stage_table, row, NULL);
    describe_buffers(facts, frame, stage, true);
    describe_buffers(facts, frame, stage, false);
    if (fills_are_a_snapshot(frame))
        facts_add(facts, "", STYLE_WARNING, "(%s)", SNAPSHOT_NOTE);
}

static const struct grid_ops backlog_ops = {
    .extras = {HISTORY_EXTRA("SPIKES", NULL, 6, draw_inner_history)}, .draw_cell = cells_draw};

static void draw_tracker(const struct grid *grid, struct grid_cell cell)
{
    draw_tracker_cell(grid->context, cell, cell.column, cell.row);
}

static const struct grid_ops tracker_ops = {
    .extras = {HISTORY_EXTRA("SPIKES", NULL, 6, draw_inner_history)},
    .draw_cell = draw_tracker,
    .hides_blank = true,
    .is_limited = true};

static void describe_source(struct facts *facts, const struct frame *frame, const void *row)
{
    const struct source_row *source = row;

    (void)frame;
    facts_begin(facts, "Source");
    facts_add_row(facts, &source_table, row, (const char *const[]){"detail", "worstFinding", NULL});
    facts_add_text(facts, "Detail", source->detail, 4);
    facts_add_text(facts, "Finding", source->worst_finding, 4);
}

static void describe_interfaces(struct facts *facts, const struct system_row *system)
{
    if (system->interfaces.count > 0)
        facts_begin(facts, "Drops");
    for (size_t i = 0; i < system->interfaces.count; i++) {
        const struct interface_row *interface = &system->interfaces.items[i];

        facts_add_number(facts, interface->name ? interface->name : "", interface->drops_per_second,
                         0, "/s");
        facts_add_number(facts, "in all", interface->drops, 0, "");
    }
}

static void describe_machine(struct facts *facts, const struct frame *frame, const void *row)
{
    const struct system_row *system = row;

    facts_begin(facts, "Load");
    facts_add_number(facts, "1 min", system->load1, 2, "");
    facts_add_number(facts, "5 min", system->load5, 2, "");
    facts_add_number(facts, "15 min", system->load15, 2, "");
    facts_begin(facts, "Pressure");
    facts_add_number(facts, "cpu", system->cpu_pressure, 1, "%");
    facts_add_number(facts, "memory", system->memory_pressure, 1, "%");
    facts_add_number(facts, "io", system->io_pressure, 1, "%");
    facts_begin(facts, "Memory");
    facts_add_mib(facts, "total", system->memory_total_mib);
    facts_add_mib(facts, "available", system->memory_available_mib);
    facts_add_mib(facts, "swap used", system->swap_used_mib);
    facts_add_mib(facts, "of", system->swap_total_mib);
    describe_disk(facts, frame);
    describe_interfaces(facts, system);
    facts_begin(facts, "pipetop");
    facts_add_number(facts, "woke late by", system->wake_delay_ms, 1, " ms");
    facts_add_number(facts, "polls missed", system->missed_polls, 0, "");
    facts_begin(facts, "Heat");
    for (size_t i = 0; i < system->temperatures.count && i < SENSORS_SHOWN; i++) {
        const struct temperature_row *sensor = &system->temperatures.items[i];

        facts_add_number(facts, sensor->name ? sensor->name : "", sensor->celsius, 0, "C");
    }
    if (system->temperatures.count == 0)
        facts_add(facts, "", STYLE_DIM, "no sensors");
}

static void draw_core_load(const struct grid *grid, struct area cell, const void *row)
{
    const struct core_row *core = row;

    (void)grid;
    if (core->online)
        draw_bar(cell, style_of_load(core->busy_percent / 100), core->busy_percent / 100);
    else
        draw_text(cell, 0, 0, STYLE_WARNING, "offline");
}

static const struct grid_ops core_ops = {
    .extras = {{"", "busyPercent", 10, 30, 1, draw_core_load},
               HISTORY_EXTRA("BUSY", NULL, 3, draw_core_history)},
    .draw_cell = cells_draw,
};

static void describe_slowest(struct facts *facts, const struct frame *frame)
{
    struct strbuf text = {0};

    for (size_t i = 0; i < frame->slowest.count; i++) {
        strbuf_clear(&text);
        slow_item_describe(&frame->slowest.items[i], &text);
        facts_add_text(facts, i == 0 ? "Slowest" : "", text.data, 2);
    }
    strbuf_free(&text);
}

static void describe_hop(struct facts *facts, const struct frame *frame, const void *row)
{
    facts_begin(facts, "Hop");
    facts_add_row(facts, &hop_table, row, NULL);
    describe_slowest(facts, frame);
}

static void describe_latency(struct facts *facts, const struct frame *frame, const void *row)
{
    const char *name = ((const struct latency_row *)row)->name;

    facts_begin(facts, "Latency");
    facts_add_row(facts, &latency_table, row, NULL);
    if (name && text_starts_with(name, HOP_PREFIX))
        describe_slowest(facts, frame);
}

static const struct detail_kind kinds[] = {
    {&system_table,
     "Machine",
     describe_machine,
     {{"CPU %", "cpuPercent", 100},
      {"Memory %", "memoryPercent", 100},
      {"CPU pressure %", "cpuPressurePercent", 10}},
     &core_table,

     &core_ops},
    {&process_table,
     "Process",
     describe_process,
     {{"CPU %", "cpuPercent", 10}, {"RSS MiB", "rssMiB"}, {"Waiting %", "waitPercent", 10}},
     &thread_table,

     &thread_ops},
    {&service_table,
     "Service",
     describe_service,
     {{"Rate, Hz", "rateHz"}, {"Longest gap, ms", "intervalMaxMs"}, {"Age, ms", "ageMs"}},
     &subscriber_table,

     &subscriber_ops},
    {&stage_table,
     "Stage",
     describe_stage,
     {{"User CPU %", "cpuUserPercent", 100}, {"Input, frames", "inputFull"}},
     &tracker_table,

     &tracker_ops},
    {&buffer_table,
     "Buffer",
     NULL,
     {{"Full frames", "fullFrames"}, {"Frames in, a second", "rateHz"}, {"Age, ms", "ageMs"}},
     &backlog_table,

     &backlog_ops},
    {&latency_table,
     "Latency",
     describe_latency,
     {{"p50, ms", "p50Ms"}, {"p99, ms", "p99Ms"}, {"Max, ms", "maxMs"}}},
    {&hop_table,
     "Hop",
     describe_hop,
     {{"Mean, ms", "meanMs"}, {"Total, ms", "totalMeanMs"}, {"p99, ms", "p99Ms"}}},
    {&source_table, "Source", describe_source, {{"Round trip, ms", "roundTripMs"}}},
};

const struct detail_kind *detail_kind_of(const struct table *table, struct arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].table == table)
            return &kinds[i];

    const struct column *spark = table_spark_column(table);
    struct detail_kind *plain = arena_alloc(arena, sizeof *plain);
    *plain = (struct detail_kind){table, table->title};
    if (spark)
        plain->plots[0] = (struct detail_plot){spark->title, spark->key};
    return plain;
}
