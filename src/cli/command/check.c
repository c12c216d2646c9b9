/* `pipetop check`. */
#include "base/text.h"
#include "cli/command/commands.h"
#include "cli/progress.h"
#include "cli/session_input.h"
#include "monitor/files/budget_file.h"
#include "output/capture/comparison.h"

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

/* What a recording was, and what of it is not counted, is part of the result. */
static void report_coverage(const struct measurement *measurement)
{
    const struct comparand side = measurement_comparand(measurement);
    const struct origin_row *origin = side.frame ? side.frame->origin : NULL;
    struct strbuf text = {0};

    if (capture_omitted_seconds(side.document) > 0 ||
        (origin && (origin->segments || origin->version || origin->flaw))) {
        comparand_describe(&side, &text);
        report("%s: %s", side.path, text.data);
    }
    strbuf_free(&text);
}

int command_check(const struct options *options)
{
    const struct reading reading = input_reading(options);
    struct measurement measurement;
    struct budget_file file;
    struct error error;
    int status;

    if (!input_load_measurement(options, &measurement, options->operands.items[0], &error))
        return report_failure(&error);

    const bool loaded = budget_file_load(&file, options->budget, options->baseline, &reading,
                                         &measurement.figures, true, &error);
    progress_clear();
    if (loaded) {
        if (options->baseline)
            input_report_unskipped(options, options->baseline, file.baseline.has_skipped);
        report_coverage(&measurement);
        report_coverage(&file.baseline);
        status = check(&file.budget, &measurement.figures, options->budget);
        budget_file_free(&file);
    } else {
        status = report_failure(&error);
    }
    measurement_free(&measurement);
    return status;
}
