#include "output/capture/comparison.h"

#include "analysis/capture/comparison_highlights.h"
#include "base/number.h"
#include "base/text.h"
#include "output/table/table_text.h"
#include "source/saved/capture_file.h"

enum {
    DIFFERENCES_SHOWN = 8,
    SUBJECTS_SHOWN = 8,
    CHANGE_CELLS = 7,
};

struct report {
    const struct comparison *comparison;
    const struct comparison_style *style;
    struct strbuf *out;
    struct arena arena;
};

struct line {
    const char *name, *unit, *change, *note;
    double before, after, noise;
};

#define ROW struct line
static const struct column line_columns[] = {
    {COLUMN("name", "FIGURE", PATH, name, 0, 0, "")},
    {COLUMN("before", "BEFORE", NUMBER, before, 0, 0, "")},
    {COLUMN("after", "AFTER", NUMBER, after, 0, 0, "")},
    {COLUMN("noise", "NOISE", NUMBER, noise, 0, 0, "")},
    {COLUMN("unit", "UNIT", TEXT, unit, 0, 0, "")},
    {COLUMN("change", " CHANGE", TEXT, change, 0, 0, "")},
    {COLUMN("note", "VERDICT", TEXT, note, 0, 0, "")},
};

static const struct table line_table = {TABLE("figures", "Figures", line_columns)};
#undef ROW

/* For text from outside. */
static void add_text(struct report *report, const char *text)
{
    (report->style->markdown ? markdown_add_text : text_add_safe)(report->out, text);
}

static void begin_item(struct report *report)
{
    strbuf_add_text(report->out, report->style->markdown ? "- " : "  ");
}

static void add_heading(struct report *report, const char *heading)
{
    strbuf_format(report->out, report->style->markdown ? "\n**%s**\n\n" : "\n%s:\n", heading);
}

static void describe_schedule(const cJSON *document, struct strbuf *out)
{
    const cJSON *schedule = json_member(document, "capture");
    const double rate = json_number(schedule, "requestedSampleRateHz");
    const double missed = json_number(schedule, "missedScheduledPolls");
    const double holes = json_number(schedule, "missingSeconds");
    const double omitted = capture_omitted_seconds(document);
    char seconds[NUMBER_TEXT_SIZE];

    strbuf_format(out, "%s s",
                  number_fixed(seconds, json_number(schedule, "actualDurationSeconds"), 1, 8));
    if (!isnan(rate))
        strbuf_format(out, " at %g Hz", rate);
    if (omitted > 0)
        strbuf_format(out, ", not counting the recording's first %s s",
                      number_fixed(seconds, omitted, 1, 8));
    if (holes > 0)
        strbuf_format(out, ", with another %s s missing", number_fixed(seconds, holes, 1, 8));
    if (cJSON_IsTrue(json_member(schedule, "cutShort")))
        strbuf_add_text(out, ", cut short");
    if (missed > 0)
        strbuf_format(out, ", missed polls: %g", missed);
}

void comparand_describe(const struct comparand *side, struct strbuf *out)
{
    const cJSON *environment = json_member(side->document, "environment");
    const struct origin_row *logged = side->frame ? side->frame->origin : NULL;
    struct origin_row origin = logged ? *logged : (struct origin_row){0};

    origin.commit = json_text(environment, "gitHead");
    origin.dirty = cJSON_IsTrue(json_member(environment, "gitDirty"));
    describe_schedule(side->document, out);
    origin_describe(&origin, out);
    if (origin.flaw)
        strbuf_format(out, "; %s", origin.flaw);
}

static void describe_side(struct report *report, const char *label, const struct comparand *side)
{
    struct strbuf text = {0};

    strbuf_format(report->out, report->style->markdown ? "- **%s** " : "%-7s ", label);
    strbuf_format(&text, "%s: ", side->path);
    comparand_describe(side, &text);
    add_text(report, text.data);
    strbuf_add_char(report->out, '\n');
    strbuf_free(&text);
}

static void write_slowest_of(struct report *report, const char *label, const struct frame *frame)
{
    const size_t most = report->style->all ? SLOWEST_LIMIT : 1;

    for (size_t i = 0; i < size_min(frame->slowest.count, most); i++) {
        const struct slow_item_row *item = &frame->slowest.items[i];
        struct strbuf text = {0};

        strbuf_format(&text, "%s, ", label);
        slow_item_describe(item, &text);
        begin_item(report);
        add_text(report, text.data);
        strbuf_add_char(report->out, '\n');
        strbuf_free(&text);
    }
}

static void write_slowest(struct report *report)
{
    const struct frame *before = report->comparison->before.frame;
    const struct frame *after = report->comparison->after.frame;

    if (report->style->filter || !before || !after || !before->slowest.count ||
        !after->slowest.count)
        return;
    add_heading(report, "Slowest frames");
    write_slowest_of(report, "before", before);
    write_slowest_of(report, "after", after);
}

static void write_differences(struct report *report, const char *heading,
                              const difference_list *list, size_t most)
{
    if (list->count > 0)
        add_heading(report, heading);
    for (size_t i = 0; i < list->count; i++) {
        const struct difference *difference = &list->items[i];

        begin_item(report);
        if (i == most && !report->style->all) {
            strbuf_format(report->out, "and %zu more\n", list->count - i);
            return;
        }
        add_text(report, arena_format(&report->arena, "%s: %s before, %s after", difference->field,
                                      difference->before, difference->after));
        strbuf_add_char(report->out, '\n');
    }
}

static const char *change_of(struct report *report, const struct comparison_row *row)
{
    char size[NUMBER_TEXT_SIZE];
    const char *change = isnan(row->delta) ? "-" : row->delta == 0 ? "0%" : "from 0";

    if (!isnan(row->percent) && row->delta != 0)
        change = arena_format(
            &report->arena, "%c%s%%", row->delta > 0 ? '+' : '-',
            number_fixed(size, fabs(row->percent), fabs(row->percent) < 100, CHANGE_CELLS - 2));
    return arena_format(&report->arena, "%*s", report->style->markdown ? 0 : CHANGE_CELLS, change);
}

static const char *note_on(const struct comparison *comparison, const struct comparison_row *row)
{
    if (row->significance == CHANGE_NO_DATA)
        return "no data on one side";
    if (row->significance != CHANGE_UNJUDGED)
        return comparison_row_verdict(row);
    if ((row->flags & FIGURE_COUNT) && !comparison_has_equal_lengths(comparison))
        return "lengths differ";
    return row->flags & FIGURE_OBSERVER ? "observer's" : NULL;
}

/* Two digits say all that is known of a noise. */
static double to_digits(double value, int digits)
{
    const double scale = pow(10, digits - 1 - floor(log10(fabs(value))));

    return isfinite(scale) && scale > 0 ? round(value * scale) / scale : value;
}

static void write_table(struct report *report, const struct highlights *highlights)
{
    struct listing listing = {.table = &line_table};

    for (size_t i = 0; i < highlights->rows.count; i++) {
        const struct comparison_row *row = highlights->rows.items[i];
        struct line *line = arena_alloc(&report->arena, sizeof *line);

        *line = (struct line){row->figure->name,
                              row->figure->unit,
                              change_of(report, row),
                              note_on(report->comparison, row),
                              row->before,
                              row->after,
                              to_digits(row->noise, 2)};
        *array_push(&listing.rows) = line;
    }
    strbuf_add_char(report->out, '\n');
    (report->style->markdown ? listing_write_markdown : listing_write_text)(&listing, 0,
                                                                            report->out);
    listing_free(&listing);
}

/* pipetop's own figures, and a process's second name, are no news beside the collector's file. */
static const char *lone_subject(const struct comparison *comparison,
                                const struct comparison_row *row, bool in_after)
{
    const bool alike = comparison->before.frame && comparison->after.frame;
    const bool alone = (row->flags & FIGURE_PRESENCE) && !(row->flags & FIGURE_ALIAS) &&
                       (alike || (row->flags & FIGURE_VERSION_1)) && isnan(row->delta) &&
                       !isnan(in_after ? row->after : row->before);

    return alone ? row->figure->name : NULL;
}

/* By rate, and only if the count agrees: one finding in each of two lengths is no change. */
static const char *commoner_finding(const struct comparison *comparison,
                                    const struct comparison_row *row, bool in_after)
{
    const double sign = in_after ? 1 : -1;
    const double lengths = comparison->after.figures->seconds / comparison->before.figures->seconds;
    const bool by_rate = !((row->after - row->before * lengths) * sign <= 0);

    return row->delta * sign > 0 && by_rate ? figure_finding_kind(row->figure) : NULL;
}

/* A line of the names that `pick` gives, each without its last part. */
static const struct remark {
    const char *title;
    const char *(*pick)(const struct comparison *comparison, const struct comparison_row *row,
                        bool in_after);
    bool in_after;
} remarks[] = {
    {"More findings", commoner_finding, true},
    {"Fewer findings", commoner_finding, false},
    {"Only before", lone_subject, false},
    {"Only after", lone_subject, true},
};

static void write_remark(struct report *report, const struct remark *remark)
{
    const struct comparison *comparison = report->comparison;
    size_t count = 0;

    for (size_t i = 0; i < comparison->rows.count; i++) {
        const char *name = remark->pick(comparison, &comparison->rows.items[i], remark->in_after);
        const char *end = name ? strrchr(name, '.') : NULL;

        if (!end || count++ >= SUBJECTS_SHOWN)
            continue;
        if (count == 1)
            strbuf_format(report->out, "\n%s: ", remark->title);
        else
            strbuf_add_text(report->out, ", ");
        add_text(report, arena_strndup(&report->arena, name, (size_t)(end - name)));
    }
    if (count > SUBJECTS_SHOWN)
        strbuf_format(report->out, " and %zu more", count - SUBJECTS_SHOWN);
    if (count > 0)
        strbuf_add_char(report->out, '\n');
}

static void write_tally(struct report *report, const struct highlights *highlights)
{
    if (highlights->judged == 0) {
        if (highlights->rows.count == 0)
            strbuf_add_text(report->out, "\nNo figure has data on both sides.\n");
        return;
    }
    if (highlights->clear == 0)
        strbuf_format(report->out, "\nNo clear change in %zu figure%s", highlights->judged,
                      plural(highlights->judged));
    else
        strbuf_format(report->out, "\n%zu of %zu figures changed clearly", highlights->clear,
                      highlights->judged);
    if (highlights->clear_but_omitted > 0)
        strbuf_format(report->out, "; --all shows %zu more", highlights->clear_but_omitted);
    if (highlights->noise_unknown > 0)
        strbuf_format(report->out, "; the noise of %zu is unknown", highlights->noise_unknown);
    strbuf_add_text(report->out, ".\n");
}

void comparison_write_report(const struct comparison *comparison,
                             const struct comparison_style *style, struct strbuf *out)
{
    struct report report = {.comparison = comparison, .style = style, .out = out};
    struct highlights highlights;

    highlights_choose(&highlights, comparison, style->all, style->filter);
    describe_side(&report, "Before", &comparison->before);
    describe_side(&report, "After", &comparison->after);
    write_differences(&report, "Not taken alike", &comparison->circumstances, SIZE_MAX);
    write_differences(&report, "Placed differently", &comparison->placement, DIFFERENCES_SHOWN);
    write_tally(&report, &highlights);
    if (highlights.rows.count > 0)
        write_table(&report, &highlights);
    for (size_t i = 0; i < COUNT_OF(remarks); i++)
        write_remark(&report, &remarks[i]);
    write_slowest(&report);
    highlights_free(&highlights);
    arena_free(&report.arena);
}
