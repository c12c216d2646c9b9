/* `pipetop stats`: the statistics of each scope of a trace. */
#include "base/file.h"
#include "base/text.h"
#include "cli/command/commands.h"
#include "cli/profiler_input.h"
#include "cli/trace_input.h"
#include "output/trace/trace_export.h"
#include "source/trace/profiler/profiler.h"

enum {
    PROFILED_DETAIL_BYTES = 256 << 20 /* of texts, plots and messages */
};

/* Before the reading, which may be long. */
static bool check_outputs(const struct options *options, struct error *error)
{
    if (options->trace && text_equal(options->trace, options->output))
        return failed(error, "cannot write %s: both --trace and --output name it", options->trace);
    return (!options->output || file_prepare_new(options->output, error)) &&
           (!options->trace || file_prepare_new(options->trace, error));
}

static int print(const struct options *options, const struct scope_report *result)
{
    struct strbuf text = {0};

    trace_report_warn(options, result);
    trace_report_render(options, result, false, &text);

    const int status = deliver(options->output, &text);
    strbuf_free(&text);
    return status;
}

int command_stats(const struct options *options)
{
    const char *operand = options->operands.count ? options->operands.items[0] : NULL;
    struct scope_report result;
    struct trace trace;
    struct error error;

    if (!profiler_check_usage(options) || !trace_report_prepare(options, &result))
        return EXIT_USAGE;
    if (!check_outputs(options, &error))
        return report_failure(&error);

    const size_t details = profiler_is_address(operand) ? PROFILED_DETAIL_BYTES : SIZE_MAX;
    trace_init(&trace, options->trace ? details : 0);

    char *path = trace_report_load(options, operand, &trace, &result, &error);
    const bool done = path && (!options->trace || trace_export(&trace, options->trace, &error));
    trace_free(&trace);

    const int status = done ? print(options, &result) : report_failure(&error);
    scopes_free(&result.scopes);
    free(path);
    return status;
}
