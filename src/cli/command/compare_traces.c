/* `pipetop compare` for two traces, run folders, profilers, or files that `stats` saved. */
#include "base/file.h"
#include "cli/command/commands.h"
#include "cli/trace_input.h"
#include "monitor/files/file_kind.h"

static bool read_saved(const struct options *options, const char *path, struct scope_report *result,
                       struct error *error)
{
    if (!scope_report_read(path, result, error))
        return false;
    return result->scopes.grouping == trace_grouping(options) ||
           failed(error, "cannot compare %s: its scopes need --by %s", path,
                  result->scopes.grouping == SCOPES_BY_PATH ? "path" : "name");
}

/* Only the figures are kept, so that two traces are never in memory together. */
static char *measure(const struct options *options, size_t operand, struct scope_report *result,
                     struct error *error)
{
    const char *named = options->operands.items[operand];
    struct file_identity identity;
    struct trace trace;

    if (file_identify(named, &identity, error) && identity.is_trace_figures)
        return read_saved(options, named, result, error) ? xstrdup(named) : NULL;
    trace_init(&trace, 0);

    char *path = trace_report_load(options, named, &trace, result, error);
    trace_free(&trace);
    return path;
}

static int print(const struct options *options, const struct scope_report *before,
                 const struct scope_report *after)
{
    const enum format format = options->format;
    struct strbuf text = {0};

    trace_report_warn(options, before);
    trace_report_warn(options, after);
    if (format == FORMAT_JSON)
        scope_comparison_write_json(before, after, &(struct json_writer){&text, .indented = true});
    else
        scope_comparison_write(before, after, options->all,
                               format == FORMAT_MARKDOWN ? PROSE_MARKDOWN : PROSE_TEXT, &text);

    const int status = deliver(options->output, &text);
    strbuf_free(&text);
    return status;
}

int command_compare_traces(const struct options *options)
{
    struct scope_report before = {0};
    struct scope_report after = {.filter = options->filter,
                                 .cells = delivery_cells(options->output)};
    struct error error;

    if (options->output && !file_prepare_new(options->output, &error))
        return report_failure(&error);

    char *before_path = measure(options, 0, &before, &error);
    char *after_path = before_path ? measure(options, 1, &after, &error) : NULL;
    const int status = after_path ? print(options, &before, &after) : report_failure(&error);

    scopes_free(&before.scopes);
    scopes_free(&after.scopes);
    free(before_path);
    free(after_path);
    return status;
}
