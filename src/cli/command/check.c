/* `pipetop check`. */
#include "base/text.h"
#include "cli/command/commands.h"
#include "cli/session_input.h"
#include "monitor/files/budget_file.h"

/* Each line begins as a compiler's would, so that editors and CI can lead to the rule. */
static void write_breaches(const breach_list *breaches, const char *path, struct strbuf *out)
{
    struct strbuf line = {0};

    for (size_t i = 0; i < breaches->count; i++) {
        strbuf_clear(&line);
        strbuf_format(&line, "%s:%zu: ", path, breaches->items[i].rule->line);
        breach_describe(&breaches->items[i], &line);
        text_add_safe(out, line.data);
        strbuf_add_char(out, '\n');
    }
    strbuf_free(&line);
}

static int check(const struct budget *budget, const struct figures *figures, const char *path)
{
    breach_list breaches = {0};
    struct strbuf text = {0};

    budget_check(budget, figures, &breaches);
    write_breaches(&breaches, path, &text);
    if (breaches.count == 0)
        strbuf_format(&text, "The budget is kept: %zu %s.\n", budget->rules.count,
                      budget->rules.count == 1 ? "rule" : "rules");

    const int delivery = deliver(NULL, &text);
    const int status = delivery == EXIT_DONE && breaches.count > 0 ? EXIT_BUDGET_BROKEN : delivery;
    array_free(&breaches);
    strbuf_free(&text);
    return status;
}

static void warn_if_partly_counted(const struct measurement *measurement)
{
    const double omitted = capture_omitted_seconds(measurement->file.document);

    if (omitted > 0)
        report("%s: the recording's first %.1f s are not counted; a capture holds at most %g s",
               measurement->path, omitted, to_seconds(SERIES_AGE_LIMIT));
}

/* A budget must not pass on a log that was mostly not read. */
static bool is_whole(const struct measurement *measurement, struct error *error)
{
    return !measurement->is_cut ||
           failed(error, "cannot check %s: it is over the limit of %g s; check each segment alone",
                  measurement->path, to_seconds(SERIES_AGE_LIMIT));
}

int command_check(const struct options *options)
{
    struct measurement measurement;
    struct budget_file file;
    struct error error;
    int status;

    if (!input_load_measurement(&measurement, options->operands.items[0], options, &error))
        return report_failure(&error);
    if (is_whole(&measurement, &error) &&
        budget_file_load(&file, options->budget, options->baseline, measurement.schema,
                         &measurement.figures, true, &error)) {
        warn_if_partly_counted(&measurement);
        warn_if_partly_counted(&file.baseline);
        status = check(&file.budget, &measurement.figures, options->budget);
        budget_file_free(&file);
    } else {
        status = report_failure(&error);
    }
    measurement_free(&measurement);
    return status;
}
