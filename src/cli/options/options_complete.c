/* Defaults, and the checks that concern more than one option. */
#include <unistd.h>

#include "base/gzip.h"
#include "base/text.h"
#include "cli/options/option_table.h"
#include "monitor/recorder/flight_recorder.h"
#include "output/columns/columns.h"
#include "output/frame/frame_select.h"
#include "output/frame/sheets.h"
#include "source/prometheus/prometheus.h"

enum {
    ENDPOINT_LIMIT = 256
};

static void default_to(double *value, double fallback)
{
    if (isnan(*value))
        *value = fallback;
}

static void fill_defaults(struct options *options)
{
    const bool capturing = options->command == COMMAND_CAPTURE;
    const bool asking_why = options->command == COMMAND_WHY;

    default_to(&options->delay, asking_why ? 0.25 : 1);
    default_to(&options->rate, capturing ? 20 : 10);
    default_to(&options->window, 10);
    if (capturing)
        default_to(&options->duration, 30);
    default_to(&options->skip, 0);
    default_to(&options->history, 120);
    default_to(&options->record_cooldown, 60);
    default_to(&options->record_limit_mib, 256);
    if (!options->session.dir)
        options->session.dir = ".";
    if (!options->session.monitor.sources.root)
        options->session.monitor.sources.root = "";
}

static enum format format_by_extension(const char *path)
{
    char *name = xstrndup(path, strlen(path) - (gzip_is_named(path) ? strlen(".gz") : 0));
    const char *dot = strrchr(name, '.');
    enum format found = FORMAT_DEFAULT;

    for (enum format format = FORMAT_TEXT; dot && format < FORMAT_COUNT; format++)
        if (format_has_extension(format, dot + 1))
            found = format;
    free(name);
    return found;
}

static bool check_packing(const char *path, const char *option, struct error *error)
{
    static const char *const others[] = {".zst", ".xz", ".bz2", ".lz4",
                                         ".zip", ".7z", ".tgz", ".zstd"};

    for (size_t i = 0; path && i < COUNT_OF(others); i++)
        if (text_has_extension(path, others[i]))
            return failed(error, "bad --%s: pipetop does not write %s files, only .gz", option,
                          others[i]);
    return true;
}

/* For what is always JSON, which is a kind of text. */
static bool check_named_for_json(const char *path, const char *option, struct error *error)
{
    const enum format named = path ? format_by_extension(path) : FORMAT_DEFAULT;

    return named <= FORMAT_JSON ||
           failed(error, "bad --%s: its name says %s, but it would hold JSON", option,
                  format_specs[named].name);
}

/* Unless --format says otherwise, a file holds what its name promises. */
static bool complete_format(struct options *options, struct error *error)
{
    const struct command_spec *command = &command_specs[options->command];
    const enum format named =
        options->output && !options->format ? format_by_extension(options->output) : FORMAT_DEFAULT;

    if (command->formats >> named & 1)
        options->format = named;
    else if (options->command == COMMAND_COMPARE && options->output && !options->format)
        options->format = FORMAT_JSON;
    else if (named && command->formats)
        return failed(error, "bad --output: its name says %s, which %s does not write",
                      format_specs[named].name, *command->name ? command->name : "the monitor");
    if ((options->command == COMMAND_CAPTURE || options->command == COMMAND_DUMP) &&
        !check_named_for_json(options->output, "output", error))
        return false;
    return check_named_for_json(options->trace, "trace", error) &&
           check_packing(options->output, "output", error) &&
           check_packing(options->trace, "trace", error);
}

static bool check_addresses(const struct monitor_config *config, struct error *error)
{
    for (size_t i = 0; source_types[i]; i++)
        for (size_t j = 0; source_types[i]->option.check && j < config->addresses[i].count; j++)
            if (!source_types[i]->option.check(config->addresses[i].items[j], error))
                return false;
    return true;
}

/* `why` is there to explain, so by itself it traces daemons too. */
static bool complete_cycles(struct options *options, struct error *error)
{
    static const char *const names[] = {
        [CYCLES_AUTO] = "auto", [CYCLES_ON] = "on", [CYCLES_OFF] = "off", NULL};
    const int choice = options->cycles ? text_index(names, options->cycles) : CYCLES_AUTO;

    if (choice < 0)
        return failed(error, "bad usage: --cycles takes auto, on or off, not '%s'",
                      options->cycles);
    options->session.monitor.sources.cycles =
        choice == CYCLES_AUTO && options->command == COMMAND_WHY ? CYCLES_ON
                                                                 : (enum cycles_choice)choice;
    return true;
}

static bool complete_sources(struct options *options, struct error *error)
{
    struct source_config *sources = &options->session.monitor.sources;
    const char *named = NULL; /* an option that names a source */
    size_t endpoints = 0;

    for (size_t i = 0; source_types[i]; i++) {
        endpoints += options->session.monitor.addresses[i].count;
        if (options->session.monitor.addresses[i].count > 0)
            named = source_types[i]->option.name;
    }
    if (sources->maps.count > 0 &&
        monitor_source_config(&options->session.monitor, &prometheus_source).addresses.count == 0)
        return failed(error, "bad usage: --map needs --metrics URL");
    if (named && options->proc_only)
        return failed(error, "bad usage: --proc-only rules out --%s", named);
    if (options->command == COMMAND_DUMP && endpoints > 1)
        return failed(error, "bad usage: dump reads one bus at a time");
    if (options->logs.count > 0 && (named || !isnan(options->duration)))
        return failed(error, "bad usage: --log rules out --bus and --duration");
    if (options->command != COMMAND_DUMP && options->operands.count > 0 &&
        (named ||
         options->session.monitor.pids.count + options->session.monitor.process_names.count > 0))
        return failed(error, "bad usage: a file rules out --%s", named ? named : "pid");
    if (endpoints > ENDPOINT_LIMIT)
        return failed(error, "bad usage: %zu endpoints are over the limit of %d", endpoints,
                      ENDPOINT_LIMIT);
    sources->clock = &system_clock;
    sources->search = !named && !options->proc_only;
    sources->poll_period = from_seconds(1 / options->rate);
    sources->frame_period = from_seconds(options->delay);
    sources->capturing = options->command == COMMAND_CAPTURE;
    options->session.monitor.window = from_seconds(options->window);
    return check_addresses(&options->session.monitor, error);
}

static bool add_trigger(struct flight_config *flight, const char *name, struct error *error)
{
    const int finding = finding_kind_named(name);
    const int event = text_index(event_kind_names, name);

    if (strcmp(name, "any") == 0)
        flight->finding_kinds = KIND_BIT(FINDING_KIND_COUNT) - 1;
    else if (finding >= 0)
        flight->finding_kinds |= KIND_BIT(finding);
    else if (event >= 0)
        flight->event_kinds |= KIND_BIT(event);
    else
        return failed(error,
                      "bad --record-on: '%s' is no kind of finding or event; "
                      "try any, slow, silent, bottleneck or frame-skip",
                      name);
    return true;
}

static bool complete_flight(struct options *options, struct error *error)
{
    struct flight_config *flight = &options->session.flight;
    char *names = options->record_on ? xstrdup(options->record_on) : NULL;
    bool good = true;

    for (char *rest = names; good && rest;)
        good = add_trigger(flight, strsep(&rest, ","), error);
    free(names);
    flight->cooldown = from_seconds(options->record_cooldown);
    flight->disk_limit = (uint64_t)(options->record_limit_mib * (1 << 20));
    return good;
}

static bool shows_frames(const struct options *options)
{
    return options->command == COMMAND_WATCH || options->command == COMMAND_VIEW;
}

bool options_want_screen(const struct options *options)
{
    return shows_frames(options) && !options->batch && !options->output &&
           options->format == FORMAT_DEFAULT && isatty(STDOUT_FILENO);
}

static bool wants_disk_rates(const struct options *options)
{
    for (size_t i = 0; i < process_table.column_count; i++) {
        const struct column *column = &process_table.columns[i];

        if (process_column_is_disk_rate(column) &&
            (process_choice_of(&options->processes, column) == CHOICE_SHOWN ||
             (options->sort && table_guess_column(&process_table, options->sort) == column)))
            return true;
    }
    return false;
}

static bool complete_frames(struct options *options, struct error *error)
{
    struct session_config *session = &options->session;
    const bool is_watch = options->command == COMMAND_WATCH;

    if (shows_frames(options))
        options->batch = !options_want_screen(options);
    session->sequential = options->batch;
    session->monitor.sources.eager = is_watch && !options->batch;
    session->skip = from_seconds(options->skip);
    session->follow = options->follow;
    session->history = options->batch ? 0 : from_seconds(options->history);
    if (options->record_on && session->history < FLIGHT_BEFORE + FLIGHT_AFTER)
        session->history = FLIGHT_BEFORE + FLIGHT_AFTER;

    options->sheets = ALL_SHEETS;
    if (options->tables && !sheets_parse(options->tables, &options->sheets, error))
        return failed_within(error, "bad --tables");
    if (options->tables && options->format > FORMAT_TEXT && options->format != FORMAT_CSV)
        return failed(error, "bad --tables: it applies only to text and CSV");
    if (!process_choice_check(&options->processes, error))
        return failed_within(error, "bad --columns");
    session->monitor.every_thread = options->batch && sheets_have_threads(options->sheets);
    session->monitor.disk_rates = wants_disk_rates(options);
    return !is_watch || options_check_sort(options, error);
}

bool options_check_sort(const struct options *options, struct error *error)
{
    if (!options->sort || selection_can_sort_by(options->sort))
        return true;
    return failed(error, "bad --sort: there is no column '%s'; try cpu, rss, wait, name or p99",
                  options->sort);
}

static bool check_required(const struct options *options, struct error *error)
{
    const bool asks_of_file = options->command == COMMAND_WHY && options->operands.count > 0;

    if (options->command == COMMAND_CAPTURE && !options->output)
        return failed(error, "bad usage: capture needs --output FILE, which cannot be -");
    if (!options->budget && (options->command == COMMAND_CHECK || options->baseline))
        return failed(error, "bad usage: %s needs --budget FILE",
                      options->command == COMMAND_CHECK ? "check" : "--baseline");
    if (options->skip > 0 && options->operands.count == 0)
        return failed(error, "bad usage: --skip needs a log or a route");
    if (options->duration > WATCHING_LIMIT && !asks_of_file)
        return failed(error, "bad --duration: %g is not between 0.1 and %d", options->duration,
                      WATCHING_LIMIT);
    if (options->session.landmark.is_given && options->command == COMMAND_WHY && !asks_of_file)
        return failed(error, "bad usage: --at needs a file");
    if (options->by && strcmp(options->by, "name") != 0 && strcmp(options->by, "path") != 0)
        return failed(error, "bad --by: '%s' is neither name nor path", options->by);
    return true;
}

bool options_complete(struct options *options, struct error *error)
{
    fill_defaults(options);
    if (text_equal(options->output, "-")) {
        options->output = NULL;
        options->batch = shows_frames(options);
    }
    options->session.monitor.anonymous = options->session.capture.anonymous;
    options->session.monitor.redacted |= options->session.capture.anonymous;
    return complete_format(options, error) && check_required(options, error) &&
           complete_sources(options, error) && complete_cycles(options, error) &&
           complete_flight(options, error) && complete_frames(options, error);
}
