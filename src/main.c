#include <locale.h>
#include <signal.h>

#include "base/heap.h"
#include "cli/command/commands.h"
#include "cli/options/option_table.h"
#include "cli/progress.h"
#include "cli/schema_input.h"
#include "cli/session_input.h"
#include "monitor/files/budget_file.h"

static int (*const commands[COMMAND_COUNT])(const struct options *options) = {
    [COMMAND_WATCH] = command_watch,     [COMMAND_CAPTURE] = command_capture,
    [COMMAND_COMPARE] = command_compare, [COMMAND_CHECK] = command_check,
    [COMMAND_STATS] = command_stats,     [COMMAND_VIEW] = command_view,
    [COMMAND_WHY] = command_why,         [COMMAND_DUMP] = command_dump,
    [COMMAND_MAP] = command_map,
};

static int describe(const struct options *options)
{
    struct strbuf text = {0};

    if (options->help)
        options_write_help(options->command, &text);
    else
        strbuf_add_text(&text, PACKAGE_STRING "\n");

    const int status = deliver(NULL, &text);
    strbuf_free(&text);
    return status;
}

static int refuse(enum command command, const struct error *error)
{
    const char *name = command_specs[command].name;

    report("%s (see pipetop %s%s--help)", error->text, name, *name ? " " : "");
    return EXIT_USAGE;
}

static int run_with_budget(struct options *options)
{
    struct budget_file file = {0};
    struct error error;

    if (options->budget && options->command != COMMAND_CHECK) {
        const struct reading reading = input_reading(options);
        const bool loaded =
            budget_file_load_live(&file, options->budget, options->baseline, &reading, &error);

        progress_clear();
        if (!loaded)
            return report_failure(&error);
        options->session.monitor.budget = &file.budget;
    }

    const int status = commands[options->command](options);
    budget_file_free(&file);
    return status;
}

static int run(struct options *options)
{
    struct message_schema schema;
    int status = input_load_schema(options, &schema);

    if (status == EXIT_DONE)
        status = run_with_budget(options);
    message_schema_free(&schema);
    return status;
}

int main(int argc, char **argv)
{
    struct options options;
    struct error error;
    int status;

    setlocale(LC_CTYPE, ""); /* only this, so that numbers never get a decimal comma */
    heap_prepare();
    alloc_on_failure(report_out_of_memory);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an error with a message */

    if (!options_parse(&options, argv + (argc > 0), &error))
        status = refuse(options.command, &error);
    else
        status = options.help || options.version ? describe(&options) : run(&options);
    options_free(&options);
    return status;
}
