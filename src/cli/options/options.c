/*
 * Reads the command line by the table. Unlike getopt_long it takes no abbreviations, since a later
 * option could make a script's abbreviation ambiguous.
 */
#include "cli/options/options.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/nearest.h"
#include "base/quantity.h"
#include "base/text.h"
#include "cli/options/config_file.h"
#include "cli/options/option_table.h"
#include "monitor/files/file_kind.h"

struct parser {
    struct options *options;
    char **next; /* the arguments not yet read */
    bool given[OPTION_LIMIT];
    bool has_command;
    struct error *error;
};

static enum dimension dimension_of(const struct option_spec *spec)
{
    static const char *const arguments[] = {[DIMENSION_NONE] = "",
                                            [DIMENSION_SECONDS] = "SECONDS",
                                            [DIMENSION_HZ] = "HZ",
                                            [DIMENSION_MIB] = "MIB",
                                            NULL};
    const int index = text_index(arguments, spec->argument);

    return index < 0 ? DIMENSION_NONE : (enum dimension)index;
}

static bool set_number(const struct option_spec *spec, const char *text, double *field,
                       struct error *error)
{
    static const char *const examples[] = {[DIMENSION_NONE] = "",
                                           [DIMENSION_SECONDS] =
                                               " of seconds, or such as 500ms or 1.5m",
                                           [DIMENSION_HZ] = " of Hz",
                                           [DIMENSION_MIB] = " of MiB, or such as 1G"};
    const bool whole = spec->type == OPTION_COUNT;

    if (!quantity_parse(text, dimension_of(spec), field) || (whole && *field != floor(*field)))
        return failed(error, "'%s' is not a %snumber%s", text, whole ? "whole " : "",
                      examples[dimension_of(spec)]);
    if (*field < spec->least || *field > spec->most)
        return failed(error, "%s is not between %g and %.0f", text, spec->least, spec->most);
    return true;
}

static bool is_named(const struct monitor_config *config, const char *word, double pid)
{
    for (size_t i = 0; i < config->pids.count; i++)
        if (config->pids.items[i] == pid)
            return true;
    for (size_t i = 0; i < config->process_names.count; i++)
        if (strcmp(config->process_names.items[i], word) == 0)
            return true;
    return false;
}

static bool add_process(struct monitor_config *config, const char *word, struct error *error)
{
    double pid = NAN;
    const bool is_number = word[strspn(word, "+-.0123456789")] == '\0';

    if (is_number && (!text_to_number(word, &pid) || pid < 1 || pid > INT_MAX || pid != floor(pid)))
        return failed(error, "'%s' is not a process id", word);
    if (is_named(config, word, pid))
        return true;
    if (config->pids.count + config->process_names.count == TARGETS_PER_POLL_LIMIT)
        return failed(error, "at most %d processes can be named", TARGETS_PER_POLL_LIMIT);
    if (is_number)
        *array_push(&config->pids) = (int)pid;
    else
        *array_push(&config->process_names) = xstrdup(word);
    return true;
}

/* White space separates them too, as in what pgrep and pidof print. */
static bool add_processes(struct monitor_config *config, const char *text, struct error *error)
{
    static const char separators[] = ", \t\r\n";
    char *words = xstrdup(text), *rest;
    bool good = text[strspn(text, separators)] || failed(error, "it names no process");

    for (char *word = strtok_r(words, separators, &rest); good && word;
         word = strtok_r(NULL, separators, &rest))
        good = add_process(config, word, error);
    free(words);
    return good;
}

static bool add_expectation(struct monitor_config *config, const char *text, struct error *error)
{
    const char *equals = strrchr(text, '=');
    double hz;

    if (!equals || equals == text || !quantity_parse(equals + 1, DIMENSION_HZ, &hz) || hz < 0 ||
        hz > 1e9 || (hz > 0 && hz < 1e-6))
        return failed(error, "'%s' is not a name and a rate, such as modelV2=20", text);
    *array_push(&config->expectations) =
        (struct expectation){xstrndup(text, (size_t)(equals - text)), hz};
    return true;
}

static bool set_format(enum format *field, const char *text, struct error *error)
{
    for (enum format format = FORMAT_TEXT; format < FORMAT_COUNT; format++) {
        if (strcasecmp(format_specs[format].name, text) == 0 ||
            format_has_extension(format, text + (*text == '.'))) {
            *field = format;
            return true;
        }
    }
    return failed(error, "there is no format '%s'", text);
}

static const char *plain_words(struct arena *arena, const char *text)
{
    char *words = arena_alloc(arena, strlen(text) + 1), *end = words;

    for (; *text; text++)
        if (*text != ' ')
            *end++ = (char)tolower((unsigned char)*text);
    return words;
}

static bool set_value(struct options *options, const struct option_spec *spec, const char *text,
                      struct error *error)
{
    void *field = (char *)options + spec->offset;

    switch (spec->type) {
    case OPTION_FLAG:
        *(bool *)field = true;
        return true;
    case OPTION_TEXT:
        *(const char **)field = text;
        return *text || field == &options->filter || failed(error, "it is empty");
    case OPTION_WORDS:
        *(const char **)field = plain_words(&options->words, text);
        return *text || failed(error, "it is empty");
    case OPTION_TEXTS:
        *array_push((text_list *)field) = text;
        return true;
    case OPTION_TIME:
        return time_spec_parse(field, text, error);
    case OPTION_PIDS:
        return add_processes(&options->session.monitor, text, error);
    case OPTION_EXPECTATION:
        return add_expectation(&options->session.monitor, text, error);
    case OPTION_FORMAT:
        return set_format(field, text, error);
    default:
        return set_number(spec, text, field, error);
    }
}

/* `attached` is what followed the option in the same argument, or NULL. */
static bool take_option(struct parser *parser, const struct option_spec *spec, const char *attached)
{
    const char *value = attached;

    if (!spec->argument && attached)
        return failed(parser->error, "bad --%s: it takes no value", spec->name);
    if (spec->argument && !attached && *parser->next)
        value = *parser->next++;
    if (spec->argument && !value)
        return failed(parser->error, "bad --%s: %s is missing", spec->name, spec->argument);
    parser->given[spec - option_specs()] = true;
    return set_value(parser->options, spec, value ? value : "", parser->error) ||
           failed_within(parser->error, "bad --%s", spec->name);
}

static const struct option_spec *find_long(const char *word, size_t length)
{
    for (const struct option_spec *spec = option_specs(); spec->name; spec++)
        if (strncmp(spec->name, word, length) == 0 && !spec->name[length])
            return spec;
    return NULL;
}

static bool refuse_option(const char *word, size_t length, struct error *error)
{
    char *name = xstrndup(word, length);
    struct nearest nearest = nearest_to(name, length / 3);

    for (const struct option_spec *spec = option_specs(); spec->name; spec++)
        nearest_consider(&nearest, spec->name);
    error_set(error, "bad usage: there is no option --%s%s%s", name,
              nearest.name ? "; the nearest is --" : "", nearest.name ? nearest.name : "");
    free(name);
    return false;
}

static bool take_long(struct parser *parser, const char *word)
{
    const size_t length = strcspn(word, "=");
    const struct option_spec *spec = find_long(word, length);

    if (spec)
        return take_option(parser, spec, word[length] ? word + length + 1 : NULL);
    return refuse_option(word, length, parser->error);
}

static bool take_letters(struct parser *parser, const char *letters)
{
    for (; *letters; letters++) {
        const struct option_spec *spec = option_specs();

        while (spec->name && spec->letter != *letters)
            spec++;
        if (!spec->name)
            return failed(parser->error, "bad usage: there is no option -%c", *letters);
        if (spec->argument)
            return take_option(parser, spec, letters[1] ? letters + 1 : NULL);
        if (!take_option(parser, spec, NULL))
            return false;
    }
    return true;
}

static bool take_word(struct parser *parser, const char *word)
{
    if (parser->has_command) {
        *array_push(&parser->options->operands) = word;
        return true;
    }
    for (enum command command = COMMAND_CAPTURE; command < COMMAND_COUNT; command++) {
        if (strcmp(command_specs[command].name, word) == 0) {
            parser->options->command = command;
            parser->has_command = true;
            return true;
        }
    }
    if (strcmp(word, "help") == 0 || strcmp(word, "version") == 0)
        return take_long(parser, word);
    if (access(word, F_OK) == 0)
        return failed(parser->error,
                      "bad usage: '%s' is a file, and no command; `pipetop view` opens it", word);

    struct nearest nearest = nearest_to(word, strlen(word) / 3);
    for (enum command command = COMMAND_CAPTURE; command < COMMAND_COUNT; command++)
        nearest_consider(&nearest, command_specs[command].name);
    return failed(parser->error, "bad usage: there is no command '%s'%s%s", word,
                  nearest.name ? "; the nearest is " : "", nearest.name ? nearest.name : "");
}

static bool is_data_file(const char *path)
{
    struct stat status;

    return strcmp(path, "-") == 0 ||
           (stat(path, &status) == 0 && !(S_ISREG(status.st_mode) && (status.st_mode & 0111)) &&
            (!S_ISDIR(status.st_mode) || path[0] == '-' || strchr(path, '/')));
}

static bool take_rest(struct parser *parser)
{
    /* `why -- FILE` is how release 1.0.0 takes a file whose name begins with a dash. */
    if (parser->options->command == COMMAND_CAPTURE ||
        (parser->options->command == COMMAND_WHY && parser->options->operands.count == 0 &&
         *parser->next && !is_data_file(*parser->next))) {
        parser->options->child_argv = parser->next;
        return *parser->next || failed(parser->error, "bad usage: no command follows --");
    }
    while (*parser->next)
        if (!take_word(parser, *parser->next++))
            return false;
    return true;
}

static bool take_arguments(struct parser *parser)
{
    for (bool good = true; good;) {
        const char *word = *parser->next;

        if (!word)
            return true;
        parser->next++;
        if (strcmp(word, "--") == 0)
            return take_rest(parser);
        if (word[0] != '-' || !word[1])
            good = take_word(parser, word);
        else
            good = word[1] == '-' ? take_long(parser, word + 2) : take_letters(parser, word + 1);
    }
    return false;
}

static bool check_fit(const struct parser *parser)
{
    const struct options *options = parser->options;
    const struct command_spec *command = &command_specs[options->command];
    const char *name = *command->name ? command->name : "the monitor";

    for (const struct option_spec *spec = option_specs(); spec->name; spec++)
        if (parser->given[spec - option_specs()] && !(spec->commands >> options->command & 1))
            return failed(parser->error, "bad usage: %s does not take --%s", name, spec->name);
    if (options->format != FORMAT_DEFAULT && !(command->formats >> options->format & 1))
        return failed(parser->error, "bad --format: %s does not write %s", name,
                      format_specs[options->format].name);
    if (options->operands.count > FILE_OPERAND_LIMIT &&
        command->most_operands == FILE_OPERAND_LIMIT)
        return failed(parser->error, "bad usage: %zu files are over the limit of %d",
                      options->operands.count, FILE_OPERAND_LIMIT);
    if (options->operands.count > command->most_operands)
        return failed(parser->error, "bad usage: %s does not take '%s'", name,
                      options->operands.items[command->most_operands]);
    if (options->operands.count < command->fewest_operands)
        return failed(parser->error, "bad usage: it is pipetop %s %s", name, command->usage);
    return true;
}

static bool is_no_file(const char *word)
{
    struct file_identity identity;
    struct error ignored;
    struct stat status;

    return *word && strcmp(word, "-") != 0 && !strchr(word, '/') && lstat(word, &status) != 0 &&
           !file_identify_gathering(word, &identity, &ignored);
}

/* `why NAME` is `why -p NAME`, where no file has that name. */
static bool take_names(struct options *options, struct error *error)
{
    if (options->command != COMMAND_WHY || options->session.landmark.is_given || options->skip > 0)
        return true;
    for (size_t i = 0; i < options->operands.count; i++)
        if (!is_no_file(options->operands.items[i]))
            return true;
    options->names = options->operands;
    options->operands = (text_list){0};
    for (size_t i = 0; i < options->names.count; i++)
        if (!add_process(&options->session.monitor, options->names.items[i], error))
            return failed_within(error, "bad usage");
    return true;
}

static bool chooses_sources(const struct option_spec *spec)
{
    const size_t addresses = offsetof(struct options, session.monitor.addresses);

    return spec->offset == offsetof(struct options, proc_only) ||
           (spec->offset >= addresses &&
            spec->offset < addresses + SOURCE_TYPE_LIMIT * sizeof(text_list));
}

/* The command line wins. `view` takes only how processes are listed: a file may be a trace. */
static bool gives_way(const struct parser *parser, const struct option_spec *spec)
{
    const enum command command = parser->options->command;

    for (const struct option_spec *other = option_specs(); other->name; other++)
        if (parser->given[other - option_specs()] &&
            (other == spec || (chooses_sources(other) && chooses_sources(spec))))
            return true;
    return !(spec->commands >> command & 1) ||
           (command == COMMAND_VIEW &&
            (spec->offset < offsetof(struct options, processes) ||
             spec->offset >= offsetof(struct options, processes) + sizeof(struct process_choice)));
}

static bool take_setting(struct parser *parser, struct setting setting)
{
    static const char *const not_for_the_screen[] = {"batch",     "output",  "format", "iterations",
                                                     "tables",    "busiest", "help",   "version",
                                                     "no-config", NULL};
    static const char *const yes[] = {"yes", "true", "on", "1", NULL};
    static const char *const no[] = {"no", "false", "off", "0", NULL};
    const struct option_spec *spec =
        find_long(plain_words(&parser->options->words, setting.name), strlen(setting.name));

    if (!spec)
        return failed(parser->error, "there is no option '%s'", setting.name);
    if (!(spec->commands >> COMMAND_WATCH & 1) || text_index(not_for_the_screen, spec->name) >= 0)
        return failed(parser->error, "%s is no option of the live screen", spec->name);
    if (spec->argument && !setting.value)
        return failed(parser->error, "bad %s: %s is missing", spec->name, spec->argument);

    const char *answer =
        plain_words(&parser->options->words, setting.value ? setting.value : "yes");
    if (!spec->argument && text_index(yes, answer) < 0)
        return text_index(no, answer) >= 0 ||
               failed(parser->error, "bad %s: '%s' is neither yes nor no", spec->name,
                      setting.value);
    if (gives_way(parser, spec))
        return true;

    const bool good =
        set_value(parser->options, spec, setting.value ? setting.value : "", parser->error) &&
        (!text_equal(spec->name, "columns") ||
         process_choice_check(&parser->options->processes, parser->error));
    if (!good)
        return failed_within(parser->error, "bad %s", spec->name);
    return !text_equal(spec->name, "sort") || options_check_sort(parser->options, parser->error);
}

static bool take_config(struct parser *parser)
{
    struct options *options = parser->options;
    char *path = options_want_screen(options) && !options->no_config ? config_file_path() : NULL;
    bool good = !path || config_file_read(path, &options->config, parser->error);
    struct setting setting;
    int line = 1;

    for (char *rest = options->config.data; good && rest; line++)
        good = !config_file_take_line(&rest, &setting) || take_setting(parser, setting) ||
               failed_within(parser->error, "bad line %d of %s", line, path);
    free(path);
    return good;
}

bool options_parse(struct options *options, char **arguments, struct error *error)
{
    struct parser parser = {.options = options, .next = arguments, .error = error};

    *options = (struct options){0};
    for (const struct option_spec *spec = option_specs(); spec->name; spec++)
        if (spec->type == OPTION_NUMBER || spec->type == OPTION_COUNT)
            *(double *)(void *)((char *)options + spec->offset) = NAN;
    if (!take_arguments(&parser))
        return false;
    return options->help || options->version ||
           (check_fit(&parser) && take_config(&parser) && take_names(options, error) &&
            options_complete(options, error));
}

void options_free(struct options *options)
{
    struct monitor_config *monitor = &options->session.monitor;

    for (size_t i = 0; i < monitor->expectations.count; i++)
        free((char *)monitor->expectations.items[i].name);
    array_free(&monitor->expectations);
    array_free(&monitor->pids);
    for (size_t i = 0; i < monitor->process_names.count; i++)
        free(monitor->process_names.items[i]);
    array_free(&monitor->process_names);
    for (size_t i = 0; i < SOURCE_TYPE_LIMIT; i++)
        array_free(&monitor->addresses[i]);
    array_free(&monitor->sources.maps);
    array_free(&options->fields);
    array_free(&options->logs);
    array_free(&options->operands);
    array_free(&options->names);
    strbuf_free(&options->config);
    arena_free(&options->words);
}
