#include "analysis/why/coverage_tally.h"

#include "base/text.h"

/* A gap counts if it is there in one frame of this many. */
enum {
    GAP_RARITY = 3
};

struct entry {
    struct coverage_row checked, gap; /* the latest of each */
    size_t checks, gaps, gaps_since_checked;
    size_t last_gap; /* the number of that frame */
};

static struct coverage_row copy_row(struct coverage_row row, struct arena *arena)
{
    row.subject = arena_strdup(arena, row.subject ? row.subject : "");
    row.what = arena_strdup(arena, row.what ? row.what : "");
    row.reason = arena_strdup(arena, row.reason ? row.reason : "");
    row.remedy = arena_strdup(arena, row.remedy);
    return row;
}

static struct entry *entry_for(struct coverage_tally *tally, const struct coverage_row *row)
{
    char *key = xformat("%s\n%s", row->subject ? row->subject : "", row->what ? row->what : "");
    struct entry *entry = map_get_text(&tally->entries, key);

    if (!entry) {
        entry = arena_alloc(&tally->arena, sizeof *entry);
        map_put_text(&tally->entries, arena_strdup(&tally->arena, key), entry);
    }
    free(key);
    return entry;
}

static void add_check(struct coverage_tally *tally, const struct coverage_row *row)
{
    struct entry *entry = entry_for(tally, row);

    if (!entry->checks++ || !text_equal(entry->checked.reason, row->reason))
        entry->checked = copy_row(*row, &tally->arena);
}

static void add_gap(struct coverage_tally *tally, const struct coverage_row *row)
{
    struct entry *entry = entry_for(tally, row);

    if (!entry->last_gap || entry->gap.is_early ||
        (!row->is_early && !text_equal(entry->gap.reason, row->reason)))
        entry->gap = copy_row(*row, &tally->arena);
    if (!row->is_early && entry->last_gap != tally->frames) {
        entry->gaps++;
        entry->gaps_since_checked += entry->checks > 0;
    }
    entry->last_gap = tally->frames;
}

/* A frame of release 1.0.0 does not say what was checked, so its services' rates must. */
static void add_old_frame(struct coverage_tally *tally, const struct frame *frame)
{
    const struct coverage_row row = {"the file", "its progress", "the rates of its services",
                                     .pid = -1, .is_essential = true};
    bool has_rates = false, has_subjects = frame->services.count + frame->stages.count > 0;

    for (size_t i = 0; i < frame->services.count; i++)
        has_rates |= frame->services.items[i].status == SERVICE_OK &&
                     frame->services.items[i].rate_hz > frame->services.items[i].expected_hz / 2;
    for (size_t i = 0; i < frame->processes.count; i++)
        has_subjects |= frame->processes.items[i].watched;

    if (has_rates && frame->stages.count == 0)
        add_check(tally, &row);
    else if (has_subjects)
        add_gap(tally,
                &(struct coverage_row){row.subject, row.what, "it does not say what was checked",
                                       "record again with this release", -1, true});
}

void coverage_tally_add(struct coverage_tally *tally, const struct frame *frame)
{
    tally->frames++;
    for (size_t i = 0; i < frame->checked.count; i++)
        add_check(tally, &frame->checked.items[i]);
    for (size_t i = 0; i < frame->unchecked.count; i++)
        add_gap(tally, &frame->unchecked.items[i]);
    if (frame->checked.count + frame->unchecked.count == 0)
        add_old_frame(tally, frame);
}

/*
 * A gap before the first check is a start-up, unless it took most of the time. One at the end is
 * progress that was not kept.
 */
static bool gap_stands(const struct entry *entry, size_t frames)
{
    if (entry->checks == 0)
        return entry->last_gap == frames || GAP_RARITY * entry->gaps >= frames;
    return (entry->last_gap == frames && !entry->gap.is_early && entry->gaps_since_checked > 1) ||
           GAP_RARITY * entry->gaps_since_checked >= frames ||
           entry->gaps > (GAP_RARITY - 1) * entry->checks;
}

void coverage_tally_finish(struct coverage_tally *tally, struct frame *frame)
{
    for (int essential = 1; essential >= 0; essential--) {
        for (size_t i = 0; i < tally->entries.count; i++) {
            const struct entry *entry = map_at(&tally->entries, i);
            const bool is_gap = gap_stands(entry, tally->frames);
            const struct coverage_row *row = is_gap ? &entry->gap : &entry->checked;
            coverage_list *list = is_gap ? &frame->unchecked : &frame->checked;

            if ((is_gap || entry->checks > 0) && row->is_essential == essential)
                *arena_push(&frame->arena, list) = copy_row(*row, &frame->arena);
        }
    }
    map_free(&tally->entries, NULL);
    arena_free(&tally->arena);
}
