#include "cli/trace_input.h"

#include "base/number.h"
#include "base/text.h"
#include "cli/profiler_input.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "output/trace/scope_columns.h"
#include "source/trace/detect.h"
#include "source/trace/profiler/profiler.h"
#include "source/trace/reader.h"

enum scope_grouping trace_grouping(const struct options *options)
{
    return text_equal(options->by, "path") ? SCOPES_BY_PATH : SCOPES_BY_NAME;
}

bool trace_report_prepare(const struct options *options, struct scope_report *result)
{
    *result =
        (struct scope_report){.filter = options->filter, .cells = delivery_cells(options->output)};
    if (!options->sort)
        return true;
    result->sort = scope_column_named(trace_grouping(options), options->sort);
    if (!result->sort)
        report(
            "bad --sort: there is no column '%s'; try total, self, count, mean, p95, max or name",
            options->sort);
    return result->sort;
}

void trace_progress_show(const char *path, const struct trace *trace, double fraction)
{
    char events[NUMBER_TEXT_SIZE];

    if (!progress_is_due(clock_now(&system_clock)))
        return;
    number_fixed(events, (double)trace->events, 0, 5);
    if (isnan(fraction))
        progress_show("Reading %s: %s events", basename(path), events);
    else
        progress_show("Reading %s: %.0f%%, %s events", basename(path), fraction * 100, events);
}

static void show_progress(const struct trace *trace, double fraction, void *path)
{
    trace_progress_show(path, trace, fraction);
}

char *trace_report_load(const struct options *options, const char *operand, struct trace *trace,
                        struct scope_report *result, struct error *error)
{
    const enum scope_grouping grouping = trace_grouping(options);
    const bool is_live = profiler_is_address(operand);
    char *path =
        is_live ? xstrdup(operand) : trace_locate(operand, grouping == SCOPES_BY_PATH, error);
    const bool loaded =
        path &&
        (is_live ? profiler_listen(options, path, trace, error)
                 : trace_read(path, trace, show_progress, path, error)) &&
        (scopes_measure(trace, (struct scope_request){grouping}, &result->scopes, error) ||
         failed_within(error, "cannot measure %s", path));

    progress_clear();
    if (!loaded) {
        free(path);
        return NULL;
    }
    result->summary = (is_live ? trace_summarise_growing : trace_summarise)(trace, path);
    scope_report_take_frames(result, trace, true);
    return path;
}

void trace_report_render(const struct options *options, const struct scope_report *result,
                         bool in_series, struct strbuf *out)
{
    if (options->format == FORMAT_JSON)
        scope_report_write_json(result, &(struct json_writer){out, .indented = !in_series});
    else if (options->format == FORMAT_CSV)
        scope_report_write_csv(result, out);
    else
        scope_report_write(result, options->format == FORMAT_MARKDOWN ? PROSE_MARKDOWN : PROSE_TEXT,
                           out);
}

void trace_report_warn(const struct options *options, const struct scope_report *result)
{
    const struct trace_summary *summary = &result->summary;
    struct strbuf lines = {0};

    if (!options->output && options->format != FORMAT_JSON && options->format != FORMAT_CSV)
        return;
    trace_summary_add_warnings(summary, "", &lines);
    for (char *rest = lines.data; rest && *rest;)
        report("%s: %s", summary->path, strsep(&rest, "\n"));
    if (result->scopes.rows.count == 0)
        report("%s: %s", summary->path, trace_summary_excuse(summary));
    strbuf_free(&lines);
}
