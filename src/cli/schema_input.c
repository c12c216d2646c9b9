#include "cli/schema_input.h"

#include "cli/report.h"

/* To the screen and to `capture`, --source-root also names a checkout to describe. */
static bool is_needed(const struct options *options)
{
    const bool describes = options->command == COMMAND_WATCH || options->command == COMMAND_CAPTURE;

    return options->fields.count > 0 || options->command == COMMAND_DUMP ||
           (options->session.capture.source_root && !describes);
}

/* The screen has a use for it. So has whatever may open a log, where it names forks' services. */
static bool is_useful(const struct options *options)
{
    return options->operands.count > 0 || options->command == COMMAND_VIEW ||
           (options->command == COMMAND_WATCH && !options->batch && !options->proc_only);
}

int input_load_schema(struct options *options, struct message_schema *schema)
{
    const char *named = options->session.capture.source_root;
    struct error error;

    *schema = (struct message_schema){0};
    if (!is_needed(options) && !is_useful(options))
        return EXIT_DONE;

    char *checkout = named ? xstrdup(named)
                           : xformat("%s" DEVICE_CHECKOUT, options->session.monitor.sources.root);
    const bool loaded = message_schema_load(schema, checkout);
    free(checkout);
    if (!loaded && is_needed(options))
        return report_failure(&schema->problem);
    for (size_t i = 0; i < options->fields.count; i++) {
        if (!message_schema_follow(schema, options->fields.items[i], &error)) {
            report("bad --field %.200s: %s", options->fields.items[i], error.text);
            return EXIT_USAGE;
        }
    }
    options->session.monitor.schema = schema;
    return EXIT_DONE;
}
