/* `pipetop compare`, for captures and recordings. */
#include "base/file.h"
#include "cli/command/commands.h"
#include "cli/profiler_input.h"
#include "cli/session_input.h"
#include "monitor/files/file_kind.h"
#include "output/capture/comparison.h"
#include "source/trace/profiler/profiler.h"

/* A file that cannot be read is left for the reader of captures to explain. */
static bool is_trace(const char *path)
{
    struct file_identity identity;
    struct error ignored;

    return profiler_is_address(path) ||
           (file_identify(path, &identity, &ignored) &&
            (identity.kind == FILE_TRACE || identity.is_trace_figures));
}

static int write_comparison(const struct options *options, const struct measurement sides[2])
{
    const struct comparand before = measurement_comparand(&sides[0]);
    const struct comparand after = measurement_comparand(&sides[1]);
    const struct comparison_style style = {options->format == FORMAT_MARKDOWN, options->all,
                                           options->filter};
    struct comparison comparison;
    struct strbuf text = {0};

    comparison_make(&comparison, &before, &after);
    if (options->format == FORMAT_JSON)
        comparison_write_json(&comparison, &text);
    else
        comparison_write_report(&comparison, &style, &text);
    comparison_free(&comparison);

    const int status = deliver_announced(options->output, COMPARISON_KIND, &text);
    strbuf_free(&text);
    return status;
}

static bool load_sides(const struct options *options, const bool traces[2],
                       struct measurement sides[2], struct error *error)
{
    const char *const *paths = options->operands.items;

    if (options->output && !file_prepare_new(options->output, error))
        return false;
    for (size_t i = 0; i < 2; i++)
        if (!traces[i] && !input_load_measurement(options, &sides[i], paths[i], error))
            return false;
    if (traces[0] || traces[1])
        return failed(error, "cannot compare %s with %s: %s is a trace, and the other is not",
                      paths[0], paths[1], paths[traces[1]]);
    return true;
}

int command_compare(const struct options *options)
{
    const bool traces[2] = {is_trace(options->operands.items[0]),
                            is_trace(options->operands.items[1])};
    struct measurement sides[2] = {0};
    struct error error;

    if (!profiler_check_usage(options))
        return EXIT_USAGE;
    if (traces[0] && traces[1])
        return command_compare_traces(options);

    const int status = load_sides(options, traces, sides, &error) ? write_comparison(options, sides)
                                                                  : report_failure(&error);
    measurement_free(&sides[0]);
    measurement_free(&sides[1]);
    return status;
}
