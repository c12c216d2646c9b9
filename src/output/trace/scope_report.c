#include "output/trace/scope_report.h"

#include <limits.h>

#include "analysis/trace/scope_changes.h"
#include "base/text.h"
#include "output/table/table_json.h"
#include "output/table/table_text.h"
#include "output/trace/frame_report.h"
#include "output/trace/scope_columns.h"

enum {
    SCHEMA_VERSION = 1
};

static const char *const grouping_names[] = {[SCOPES_BY_NAME] = "name", [SCOPES_BY_PATH] = "path"};

static const struct dialect {
    const char *title, *heading, *after_heading, *item, *warning;
    void (*add_text)(struct strbuf *out, const char *text);
    void (*add_table)(const struct listing *listing, unsigned priority, struct strbuf *out);
} dialects[] = {
    [PROSE_TEXT] = {NULL, "\n", "\n", "", "! ", text_add_safe, listing_write_text},
    [PROSE_MARKDOWN] = {"# ", "\n## ", "\n\n", "- ", "  - ", markdown_add_text,
                        listing_write_markdown},
};

static void add_title(const struct dialect *dialect, const char *title, struct strbuf *out)
{
    if (dialect->title)
        strbuf_format(out, "%s%s\n\n", dialect->title, title);
}

static void add_summary(const struct dialect *dialect, const char *label,
                        const struct trace_summary *summary, struct strbuf *out)
{
    strbuf_format(out, "%s%s", dialect->item, label);
    dialect->add_text(out, summary->path);
    strbuf_add_text(out, ": ");
    trace_summary_add_facts(summary, out);
    strbuf_add_char(out, '\n');
    trace_summary_add_warnings(summary, dialect->warning, out);
}

/* To the microsecond, unless that would show a scope as taking no time. */
static uint8_t decimals_for(const struct listing *listing)
{
    const struct column *mean = table_guess_column(listing->table, "mean");

    for (size_t i = 0; i < listing->rows.count; i++) {
        const double ms = column_number(mean, listing->rows.items[i]);

        if (ms > 0 && ms < 0.001)
            return 6;
    }
    return 3;
}

static void add_fitted(const struct listing *listing, unsigned priority, size_t cells,
                       struct strbuf *out)
{
    const size_t hidden = listing_write_fitted(listing, priority, cells, out);

    if (hidden > 0)
        strbuf_format(out, "(%zu more column%s in a wider terminal, a pipe or a file)\n", hidden,
                      plural(hidden));
}

/* A report has room for the same decimals throughout, which lines the figures up. */
static void add_aligned(const struct dialect *dialect, const struct scope_report *report,
                        struct listing listing, unsigned priority, struct strbuf *out)
{
    const uint8_t decimals = decimals_for(&listing);
    struct table table = *listing.table;
    struct column *columns = xcalloc(table.column_count, sizeof *columns);

    for (size_t i = 0; i < table.column_count; i++) {
        columns[i] = table.columns[i];
        if (&table.columns[i] == report->sort)
            columns[i].priority = 0;
        if (columns[i].type == COLUMN_NUMBER) {
            columns[i].type = COLUMN_FIXED;
            columns[i].decimals = decimals;
        }
    }
    table.columns = columns;
    listing.table = &table;
    if (dialect == &dialects[PROSE_TEXT] && report->cells > 0)
        add_fitted(&listing, priority, report->cells, out);
    else
        dialect->add_table(&listing, priority, out);
    free(columns);
}

/* Frees the listing. Returns whether it had rows. */
static bool add_section(const struct dialect *dialect, const struct scope_report *report,
                        const char *heading, struct listing listing, unsigned priority,
                        struct strbuf *out)
{
    const bool has_rows = listing.rows.count > 0;

    if (has_rows) {
        strbuf_format(out, "%s%s, in ms%s", dialect->heading, heading, dialect->after_heading);
        add_aligned(dialect, report, listing, priority, out);
    }
    listing_free(&listing);
    return has_rows;
}

static void write_listing(struct listing listing, const char *key, struct json_writer *writer)
{
    json_open_array(writer, key);
    for (size_t i = 0; i < listing.rows.count; i++)
        table_write_row(listing.table, listing.rows.items[i], NULL, writer);
    json_close_array(writer);
    listing_free(&listing);
}

static void open_document(const char *kind, enum scope_grouping grouping,
                          struct json_writer *writer)
{
    json_open_object(writer, NULL);
    json_put_integer(writer, "schemaVersion", SCHEMA_VERSION);
    json_put_text(writer, "kind", kind);
    json_put_text(writer, "by", grouping_names[grouping]);
}

static void close_document(struct json_writer *writer)
{
    json_close_object(writer);
    strbuf_add_char(writer->out, '\n');
}

enum scope_kinds {
    OF_THREADS = 1,
    OF_ASYNC = 2,
};

static struct listing list_scopes(const struct scope_report *report, const struct scopes *scopes,
                                  unsigned kinds)
{
    struct listing listing = {scope_table(scopes->grouping)};

    for (size_t i = 0; i < scopes->rows.count; i++) {
        const struct scope_row *row = &scopes->rows.items[i];

        if ((kinds & (row->async ? OF_ASYNC : OF_THREADS)) &&
            row_matches(listing.table, row, report->filter))
            *array_push(&listing.rows) = row;
    }
    listing_sort(&listing, (struct ordering){report->sort});
    return listing;
}

void scope_report_take_frames(struct scope_report *report, const struct trace *trace, bool in_full)
{
    const struct trace_frame *slowest = in_full ? frames_slowest(trace) : NULL;

    report->frames = frames_measure(trace);
    report->has_slowest = slowest;
    if (slowest)
        slow_frame_explain(trace, slowest, &report->slowest);
}

static void add_frames(const struct dialect *dialect, const struct scope_report *report,
                       struct strbuf *out)
{
    struct strbuf verdict = {0};

    if (report->frames.count == 0)
        return;
    strbuf_format(out, "%sFrames: ", dialect->item);
    frame_figures_describe(&report->frames, out);
    strbuf_add_char(out, '\n');
    if (!report->has_slowest || !frame_is_slow(&report->slowest.frame, report->slowest.usual))
        return;
    slow_frame_describe(&report->slowest, &verdict);
    strbuf_add_text(out, dialect->item);
    dialect->add_text(out, verdict.data);
    strbuf_add_char(out, '\n');
    strbuf_free(&verdict);
}

void scope_report_write(const struct scope_report *report, enum prose prose, struct strbuf *out)
{
    const struct dialect *dialect = &dialects[prose];
    const struct scopes *scopes = &report->scopes;

    add_title(dialect, "Trace statistics", out);
    add_summary(dialect, "", &report->summary, out);
    add_frames(dialect, report, out);

    bool shown = add_section(dialect, report, "Scopes", list_scopes(report, scopes, OF_THREADS),
                             UINT_MAX, out);
    shown |= add_section(dialect, report, "Async scopes", list_scopes(report, scopes, OF_ASYNC),
                         UINT_MAX, out);
    if (report->recent) {
        char *heading = xformat("Latency, last %g s", to_seconds(report->window));

        add_section(dialect, report, heading,
                    list_scopes(report, report->recent, OF_THREADS | OF_ASYNC),
                    SCOPE_BRIEF_PRIORITY + 1, out);
        free(heading);
    }
    if (!shown)
        strbuf_format(out, "\n%s\n",
                      scopes->rows.count ? "no scope matches the filter"
                                         : trace_summary_excuse(&report->summary));
}

void scope_report_write_json(const struct scope_report *report, struct json_writer *writer)
{
    open_document(SCOPE_REPORT_KIND, report->scopes.grouping, writer);
    trace_summary_write_json(&report->summary, writer);
    write_listing(list_scopes(report, &report->scopes, OF_THREADS), "scopes", writer);
    write_listing(list_scopes(report, &report->scopes, OF_ASYNC), "asyncScopes", writer);
    if (report->frames.count > 0)
        frames_write_json(&report->frames, report->has_slowest ? &report->slowest : NULL, writer);
    if (report->recent) {
        json_put_number(writer, "windowSeconds", to_seconds(report->window));
        write_listing(list_scopes(report, report->recent, OF_THREADS | OF_ASYNC), "latencies",
                      writer);
    }
    close_document(writer);
}

void scope_report_write_csv(const struct scope_report *report, struct strbuf *out)
{
    struct listing listing = list_scopes(report, &report->scopes, OF_THREADS | OF_ASYNC);

    listing_write_csv(&listing, out);
    listing_free(&listing);
}

static bool is_in_both(const struct scope_change *change)
{
    return change->before && change->after;
}

static bool has_moved(const struct scope_change *change)
{
    return is_in_both(change) &&
           (change->fate != SCOPE_SAME || change->count_before != change->count_after ||
            change->p50_delta_ms != 0 || change->p95_delta_ms != 0 ||
            (!change->async && change->self_delta_ms != 0));
}

static bool stood_still(const struct scope_change *change)
{
    return is_in_both(change) && !has_moved(change);
}

/* A NULL `wanted` takes them all. */
static struct listing list_changes(const struct scope_report *after, const scope_changes *changes,
                                   bool (*wanted)(const struct scope_change *change))
{
    const enum scope_grouping grouping = after->scopes.grouping;
    struct listing listing = {scope_change_table(grouping)};

    for (size_t i = 0; i < changes->count; i++) {
        const struct scope_change *change = &changes->items[i];

        if ((!wanted || wanted(change)) &&
            row_matches(scope_table(grouping), change->after ? change->after : change->before,
                        after->filter))
            *array_push(&listing.rows) = change;
    }
    listing_sort(&listing, (struct ordering){0});
    return listing;
}

/* The scopes that only one of the traces has. */
static struct listing list_loners(const struct scope_report *after, const scope_changes *changes,
                                  enum scope_fate fate)
{
    struct listing listing = {scope_table(after->scopes.grouping)};

    for (size_t i = 0; i < changes->count; i++) {
        const struct scope_change *change = &changes->items[i];
        const struct scope_row *row = fate == SCOPE_NEW ? change->after : change->before;

        if (change->fate == fate && row_matches(listing.table, row, after->filter))
            *array_push(&listing.rows) = row;
    }
    listing_sort(&listing, (struct ordering){0});
    return listing;
}

void scope_comparison_write(const struct scope_report *before, const struct scope_report *after,
                            bool all, enum prose prose, struct strbuf *out)
{
    const struct dialect *dialect = &dialects[prose];
    scope_changes changes = scopes_compare(&before->scopes, &after->scopes);
    struct listing still = list_changes(after, &changes, stood_still);

    add_title(dialect, "Trace comparison", out);
    add_summary(dialect, "before: ", &before->summary, out);
    add_summary(dialect, "after:  ", &after->summary, out);

    bool shown =
        add_section(dialect, after, "Changes, the weightiest first",
                    list_changes(after, &changes, all ? is_in_both : has_moved), UINT_MAX, out);
    shown |= add_section(dialect, after, "New scopes", list_loners(after, &changes, SCOPE_NEW),
                         SCOPE_BRIEF_PRIORITY, out);
    shown |= add_section(dialect, after, "Vanished scopes",
                         list_loners(after, &changes, SCOPE_VANISHED), SCOPE_BRIEF_PRIORITY, out);
    if (!all && still.rows.count > 0)
        strbuf_format(out, "\n%zu scope%s did not change; --all shows %s\n", still.rows.count,
                      plural(still.rows.count), still.rows.count == 1 ? "it" : "them");
    else if (!shown)
        strbuf_format(out, "\n%s\n",
                      changes.count ? "no scope matches the filter" : "both traces are empty");
    listing_free(&still);
    array_free(&changes);
}

static void write_names(struct listing listing, const char *key, struct json_writer *writer)
{
    json_open_array(writer, key);
    for (size_t i = 0; i < listing.rows.count; i++)
        json_put_text(writer, NULL, ((const struct scope_row *)listing.rows.items[i])->name);
    json_close_array(writer);
    listing_free(&listing);
}

static void write_side(const struct scope_report *side, const char *key, struct json_writer *writer)
{
    json_open_object(writer, key);
    trace_summary_write_json(&side->summary, writer);
    json_close_object(writer);
}

void scope_comparison_write_json(const struct scope_report *before,
                                 const struct scope_report *after, struct json_writer *writer)
{
    scope_changes changes = scopes_compare(&before->scopes, &after->scopes);

    open_document("pipetop-stats-comparison", after->scopes.grouping, writer);
    write_side(before, "before", writer);
    write_side(after, "after", writer);
    write_names(list_loners(after, &changes, SCOPE_NEW), "newScopes", writer);
    write_names(list_loners(after, &changes, SCOPE_VANISHED), "vanishedScopes", writer);
    write_listing(list_changes(after, &changes, NULL), "scopes", writer);
    close_document(writer);
    array_free(&changes);
}
