#include "output/frame/frame_copy.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "output/table/listing.h"

struct frame *frame_borrow(const struct frame *frame)
{
    struct frame *copy = frame_create();

    *copy = *frame;
    copy->arena = (struct arena){0};
    copy->holders = 1;
    memset(&copy->lenders, 0, sizeof copy->lenders);
    if (frame->lenders.count > 0) { /* a usual first block would be a sixth of a small frame */
        arena_reserve(&copy->arena, frame->lenders.count * sizeof(const struct frame *));
        arena_array_reserve(&copy->arena, &copy->lenders, frame->lenders.count);
    }
    for (size_t i = 0; i < frame->lenders.count; i++)
        frame_add_lender(copy, frame->lenders.items[i]);
    return copy;
}

static bool has_lent_trackers(const struct frame *frame, size_t stage)
{
    return frame->lenders.count > 0 && frame->stages.items[stage].trackers.capacity == 0;
}

/* Lent trackers can be too many to copy at each frame, so the copy holds their lenders instead. */
static struct frame *clone_frame(const struct frame *frame, bool is_history)
{
    struct frame *copy = frame_borrow(frame);
    struct stage_row *stages = xcalloc(frame->stages.count, sizeof *stages);

    for (size_t i = 0; i < frame->stages.count; i++) {
        stages[i] = frame->stages.items[i];
        stages[i].trackers.count = has_lent_trackers(frame, i) ? 0 : stages[i].trackers.count;
    }
    copy->stages.items = stages;
    copy->arena.is_history = is_history;
    arena_reserve(&copy->arena, table_owned_bytes(&frame_table, copy));
    table_own_row(&frame_table, copy, &copy->arena);
    for (size_t i = 0; i < frame->stages.count; i++)
        if (has_lent_trackers(frame, i))
            copy->stages.items[i].trackers = frame->stages.items[i].trackers;
    free(stages);
    return copy;
}

struct frame *frame_clone(const struct frame *frame)
{
    return clone_frame(frame, false);
}

/* The processes are most of a frame, so their rows change hands and are not copied. */
struct frame *frame_make_lasting(struct frame *snapshot)
{
    struct frame rest = *snapshot;

    rest.processes.count = 0;

    struct frame *frame = frame_clone(&rest);
    frame->processes = snapshot->processes;
    table_own_rows(&process_table, frame->processes.items, frame->processes.count, &frame->arena);
    arena_move_block(&snapshot->arena, &frame->arena, frame->processes.items);
    frame_release(snapshot);
    return frame;
}

/* Sorting a thousand rows would cost more than copying the frame, so most are ruled out first. */
static void keep_busiest(struct listing *busy, size_t wanted)
{
    const size_t count = busy->rows.count;
    double *loads = xcalloc(count, sizeof *loads);

    for (size_t i = 0; i < count; i++)
        loads[i] = ((const struct process_row *)busy->rows.items[i])->cpu_percent;

    const double least = percentile_of(loads, count, 1 - (double)wanted / (double)count);

    busy->rows.count = 0;
    for (size_t i = 0; i < count; i++)
        if (((const struct process_row *)busy->rows.items[i])->cpu_percent >= least)
            busy->rows.items[busy->rows.count++] = busy->rows.items[i];
    if (busy->rows.count > wanted)
        listing_sort(busy, (struct ordering){0});
    free(loads);
}

/* `thinned` has process rows of its own, which lose their command lines. */
static struct frame *clone_sharing_commands(struct frame *thinned, struct command_shelf *shelf)
{
    const size_t count = thinned->processes.count;
    const char **commands = xcalloc(count, sizeof *commands);
    struct frame *borrowing = frame_borrow(thinned);

    frame_add_lender(borrowing, command_shelf_open(shelf));
    for (size_t i = 0; i < count; i++) {
        struct process_row *process = &thinned->processes.items[i];

        commands[i] = command_shelf_share(shelf, process->command, &borrowing->lent_bytes);
        process->command = NULL;
    }

    struct frame *copy = clone_frame(borrowing, true);
    for (size_t i = 0; i < count; i++)
        copy->processes.items[i].command = commands[i];
    frame_release(borrowing);
    free(commands);
    return copy;
}

struct frame *frame_clone_thinned(const struct frame *frame, size_t busiest,
                                  struct command_shelf *shelf)
{
    struct frame thinned = *frame;
    struct listing busy = {.table = &process_table};

    memset(&thinned.processes, 0, sizeof thinned.processes);
    for (size_t i = 0; i < frame->processes.count; i++) {
        const struct process_row *process = &frame->processes.items[i];

        if (process->watched || process->detail)
            *array_push(&thinned.processes) = *process;
        else if (process->cpu_percent > 0)
            *array_push(&busy.rows) = process;
    }
    if (busy.rows.count > busiest)
        keep_busiest(&busy, busiest);
    for (size_t i = 0; i < busy.rows.count && i < busiest; i++)
        *array_push(&thinned.processes) = *(const struct process_row *)busy.rows.items[i];
    thinned.omitted_processes = (frame->omitted_processes > 0 ? frame->omitted_processes : 0) +
                                (int)(frame->processes.count - thinned.processes.count);

    struct frame *copy =
        shelf ? clone_sharing_commands(&thinned, shelf) : clone_frame(&thinned, true);
    array_free(&thinned.processes);
    listing_free(&busy);
    return copy;
}

size_t frame_bytes(const struct frame *frame)
{
    return sizeof *frame + frame->arena.bytes + frame->lent_bytes;
}

/* Why an endpoint cannot be read may name what was asked for, or where a redirect leads. */
static void drop_paths_in_detail(struct frame *frame, const char *detail)
{
    struct strbuf kept = {0};

    for (const char *word = detail; *word;) {
        const size_t length = strcspn(word + 1, " ") + 1; /* with the space before it */

        if (memchr(word, '/', length))
            strbuf_add_text(&kept, *word == ' ' ? " ..." : "...");
        else
            strbuf_add(&kept, word, length);
        word += length;
    }
    table_replace_text(&frame_table, frame, detail, arena_strdup(&frame->arena, kept.data),
                       &frame->arena);
    strbuf_free(&kept);
}

/* An endpoint's path may be a secret. It is part of the source's name, and so of many texts. */
static void drop_paths(struct frame *frame)
{
    for (size_t i = 0; i < frame->sources.count; i++) {
        const struct source_row *source = &frame->sources.items[i];

        if (!text_equal(source->type, SOURCE_PROMETHEUS))
            continue;
        if (source->status != SOURCE_AVAILABLE && source->detail && strchr(source->detail, '/'))
            drop_paths_in_detail(frame, source->detail);

        const char *path = source->name ? strchr(source->name, '/') : NULL;

        if (path)
            table_replace_text(&frame_table, frame, source->name,
                               arena_format(&frame->arena, "%.*s#%zu", (int)(path - source->name),
                                            source->name, i),
                               &frame->arena);
    }
}

struct frame *frame_anonymize(struct frame *frame)
{
    frame->host = NULL;
    for (size_t i = 0; i < frame->processes.count; i++)
        frame->processes.items[i].user = NULL;
    return frame;
}

struct frame *frame_redact(struct frame *frame)
{
    size_t kept = 0;

    if (!frame)
        return NULL;
    for (size_t i = 0; i < frame->processes.count; i++)
        frame->processes.items[i].command = NULL;
    for (size_t i = 0; i < frame->events.count; i++)
        if (frame->events.items[i].kind != EVENT_LOG)
            frame->events.items[kept++] = frame->events.items[i];
    frame->events.count = kept;
    drop_paths(frame);
    return frame;
}
