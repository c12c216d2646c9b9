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

static bool allows_lost_sources(const struct budget *budget)
{
    char *name = xformat(FINDINGS_SUBJECT ".%s.count", finding_kind_name(FINDING_SOURCE_LOST));
    bool has_rule = false;

    for (size_t i = 0; i < budget->rules.count; i++)
        has_rule |= budget_pattern_matches(budget->rules.items[i].pattern, name);
    free(name);
    return has_rule;
}

/* Figures from before a source was lost say nothing of the time after. Returns the losses. */
static size_t write_losses(const struct budget *budget, const struct measurement *measurement,
                           struct strbuf *out)
{
    const struct frame *frame = allows_lost_sources(budget) ? NULL : measurement->frame;
    size_t count = 0;

    for (size_t i = 0; frame && i < frame->findings.count; i++) {
        const struct finding_row *row = &frame->findings.items[i];

        if (row->kind == FINDING_SOURCE_LOST && (row->is_own || !row->until)) {
            char *line = xformat("%s: %s", measurement->path, row->text ? row->text : row->subject);

            text_add_safe(out, line);
            strbuf_add_char(out, '\n');
            free(line);
            count++;
        }
    }
    return count;
}

/* A kept budget says nothing of what the capture could not see, so that is listed. */
static void report_gaps(const struct frame *frame)
{
    struct strbuf text = {0};

    for (size_t i = 0; frame && i < frame->unchecked.count; i++) {
        if (!frame->unchecked.items[i].is_essential)
            continue;
        strbuf_clear(&text);
        coverage_describe(&frame->unchecked.items[i], &text);
        report("not checked: %s", text.data);
    }
    strbuf_free(&text);
}

static int check(const struct budget *budget, const struct measurement *measurement,
                 const char *path)
{
    breach_list breaches = {0};
    struct strbuf text = {0};

    budget_check(budget, &measurement->figures, &breaches);
    write_breaches(&breaches, path, &text);

    const bool is_kept = breaches.count + write_losses(budget, measurement, &text) == 0;
    if (is_kept) {
        strbuf_format(&text, "The budget is kept: %zu rule%s.\n", budget->rules.count,
                      plural(budget->rules.count));
        report_gaps(measurement->frame);
    }

    const int delivery = deliver(NULL, &text);
    const int status = delivery == EXIT_DONE && !is_kept ? EXIT_BUDGET_BROKEN : delivery;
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
        status = check(&file.budget, &measurement, options->budget);
        budget_file_free(&file);
    } else {
        status = report_failure(&error);
    }
    measurement_free(&measurement);
    return status;
}
