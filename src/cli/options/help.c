/* --help, from the tables. */
#include "cli/options/option_table.h"

enum {
    HELP_COLUMN = 32
};

static void write_formats(unsigned formats, struct strbuf *out)
{
    const char *separator = " ";

    for (enum format format = FORMAT_TEXT; format < FORMAT_COUNT; format++) {
        if (formats >> format & 1) {
            strbuf_format(out, "%s%s", separator, format_specs[format].name);
            separator = ", ";
        }
    }
}

static void write_option(const struct option_spec *spec, enum command command, struct strbuf *out)
{
    const size_t start = out->length;

    if (spec->letter)
        strbuf_format(out, "  -%c, --%s", spec->letter, spec->name);
    else
        strbuf_format(out, "      --%s", spec->name);
    if (spec->argument)
        strbuf_format(out, " %s", spec->argument);

    const size_t used = out->length - start;
    strbuf_repeat(out, ' ', used < HELP_COLUMN ? HELP_COLUMN - used : 1);
    strbuf_add_text(out, spec->help);
    if (spec->type == OPTION_FORMAT)
        write_formats(command_specs[command].formats, out);
    strbuf_add_char(out, '\n');
}

void options_write_help(enum command command, struct strbuf *out)
{
    const struct command_spec *about = &command_specs[command];

    strbuf_format(out, "usage: pipetop %s%s%s\n       %s\n", about->name, *about->name ? " " : "",
                  about->usage, about->help);
    if (command == COMMAND_WATCH) {
        strbuf_add_text(out, "\nOther commands, each with its own --help:\n");
        for (enum command other = COMMAND_CAPTURE; other < COMMAND_COUNT; other++)
            strbuf_format(out, "  %-9s %s\n", command_specs[other].name, command_specs[other].help);
    }
    strbuf_add_text(out, "\nOptions:\n");
    for (const struct option_spec *spec = option_specs(); spec->name; spec++)
        if (spec->commands >> command & 1)
            write_option(spec, command, out);
    strbuf_add_text(out, "\nSee also: man pipetop\n");
}
