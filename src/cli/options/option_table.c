#include "cli/options/option_table.h"

#include <strings.h>

#define ON(command) (1U << COMMAND_##command)
#define AS(format) (1U << FORMAT_##format)

#define LIVE (ON(WATCH) | ON(CAPTURE) | ON(WHY))
#define SCRAPED (LIVE | ON(MAP))
#define FRAMES (ON(WATCH) | ON(VIEW))
#define ANALYSED (LIVE | ON(VIEW))
#define MEASURED (ON(COMPARE) | ON(CHECK))
#define PROFILED (ON(VIEW) | ON(STATS) | ON(COMPARE))
#define EVERY ((1U << COMMAND_COUNT) - 1)
#define FRAME_FORMATS (AS(TEXT) | AS(JSON) | AS(CSV) | AS(PROMETHEUS) | AS(DOT))
#define REPORT_FORMATS (AS(TEXT) | AS(JSON) | AS(MARKDOWN))

#define SET(type, field) OPTION_##type, offsetof(struct options, field)
#define SOURCES(type, field) SET(type, session.monitor.sources.field)

// clang-format off
static const struct option_spec common_options[] = {
    {"log", 0, "FILE", ON(DUMP), SET(TEXTS, logs),
     "read an rlog, a qlog or a route; repeatable"},
    {"map", 0, "FILE", LIVE, SOURCES(TEXTS, maps),
     "what the metrics mean: a file or a built-in map"},
    {"stage-label", 0, "LABEL", SCRAPED, SOURCES(TEXT, stage_label),
     "the label that groups metrics into stages"},
    {"cacert", 0, "FILE", SCRAPED, SOURCES(TEXT, ca_file),
     "certificates to trust for https"},
    {"netrc-file", 0, "FILE", SCRAPED, SOURCES(TEXT, netrc_file),
     "logins and passwords for --metrics"},
    {"token-file", 0, "FILE", SCRAPED, SOURCES(TEXT, token_file),
     "a bearer token for --metrics"},
    {"proc-only", 0, NULL, LIVE, SET(FLAG, proc_only),
     "look for nothing but processes"},
    {"root", 0, "DIR", LIVE | ON(DUMP), SOURCES(TEXT, root),
     "read proc/ and sys/ under DIR instead of /"},
    {"pid", 'p', "PID|NAME", LIVE, SET(PIDS, session),
     "watch it and its pipeline; repeatable, or a list"},
    {"cycles", 0, "auto|on|off", LIVE, SET(WORDS, cycles),
     "trace watched threads; on: daemons' too"},
    {"field", 0, "NAME", ANALYSED | MEASURED, SET(TEXTS, fields),
     "follow SERVICE.FIELD as a figure; repeatable"},
    {"expect", 0, "NAME=HZ", ANALYSED, SET(EXPECTATION, session),
     "the rate of a service or a stage; repeatable"},
    {"budget", 0, "FILE", ANALYSED | ON(CHECK), SET(TEXT, budget),
     "the limits to hold the figures against"},
    {"baseline", 0, "CAPTURE", ANALYSED | ON(CHECK), SET(TEXT, baseline),
     "what a budget's relative limits refer to"},
    {"redact", 0, NULL, ANALYSED, SET(FLAG, session.monitor.redacted),
     "leave out command lines and log lines"},
    {"anonymous", 0, NULL, ANALYSED, SET(FLAG, session.capture.anonymous),
     "and the host, users, boot id and paths too"},

    {"delay", 'd', "SECONDS", ANALYSED, SET(NUMBER, delay),
     "time between frames (1)", 0.1, 86400},
    {"rate", 0, "HZ", ANALYSED | ON(DUMP), SET(NUMBER, rate),
     "polls a second (10; capture 20)", 1, 50},
    {"window", 0, "SECONDS", ANALYSED, SET(NUMBER, window),
     "span of the percentiles (10)", 0.1, 120},
    {"history", 0, "SECONDS", FRAMES, SET(NUMBER, history),
     "how far back the screen can rewind (120)", 0, 86400},
    {"duration", 0, "SECONDS", ON(DUMP) | ON(CAPTURE) | ON(WHY) | PROFILED, SET(NUMBER, duration),
     "how long to watch (capture 30; why, stats 10)", 0.1, 1e9},
    {"at", 0, "TIME", ON(VIEW) | ON(WHY), SET(TIME, session.landmark),
     "seconds or M:SS into a file, or HH:MM:SS"},
    {"skip", 0, "SECONDS", ON(VIEW) | ON(WHY) | ON(COMPARE) | ON(CHECK), SET(NUMBER, skip),
     "leave out the start of an openpilot log or route", 0, 1e6},
    {"follow", 0, NULL, ON(VIEW), SET(FLAG, follow),
     "keep reading a trace or a log as it grows"},

    {"batch", 'b', NULL, FRAMES, SET(FLAG, batch),
     "print frames instead of drawing them"},
    {"iterations", 'n', "COUNT", FRAMES | ON(DUMP), SET(COUNT, iterations),
     "stop after this many frames or messages", 1, 1e15},
    {"format", 0, "FORMAT", EVERY & ~ON(CAPTURE) & ~ON(CHECK) & ~ON(DUMP) & ~ON(MAP), SET(FORMAT, format),
     "one of"},
    {"output", 'o', "FILE", EVERY & ~ON(CHECK), SET(TEXT, output),
     "write to FILE; - is standard output"},
    {"sort", 0, "COLUMN", FRAMES | ON(STATS), SET(TEXT, sort),
     "sort by cpu, rss or any other column"},
    {"filter", 0, "TEXT", FRAMES | ON(STATS) | ON(COMPARE), SET(TEXT, filter),
     "keep only the rows that contain TEXT"},
    {"columns", 0, "LIST", FRAMES, SET(TEXT, processes.columns),
     "process columns to add; -NAME leaves one out"},
    {"user", 'u', "NAME", FRAMES, SET(TEXT, processes.user),
     "list only the processes of this user"},
    {"hide-kernel", 0, NULL, FRAMES, SET(FLAG, processes.hides_kernel),
     "leave out the kernel's threads"},
    {"tree", 0, NULL, FRAMES, SET(FLAG, processes.tree),
     "start the screen with processes as a tree"},
    {"threads", 0, NULL, FRAMES, SET(FLAG, processes.threads),
     "start the screen with their threads shown"},
    {"no-config", 0, NULL, FRAMES, SET(FLAG, no_config),
     "start the screen without the saved defaults"},
    {"tables", 0, "LIST", FRAMES, SET(WORDS, tables),
     "the tables to print as text or CSV"},
    {"busiest", 0, "COUNT", FRAMES, SET(COUNT, busiest),
     "print only watched and this many busy processes", 0, 1e9},
    {"by", 0, "name|path", ON(STATS) | ON(COMPARE) | ON(VIEW), SET(WORDS, by),
     "group a trace's scopes by name or by path"},
    {"all", 0, NULL, ON(COMPARE), SET(FLAG, all),
     "show every figure, not just the main changes"},
    {"trace", 0, "FILE", ON(CAPTURE) | ON(STATS), SET(TEXT, trace),
     "also write a Chrome trace; .gz is gzipped"},
    {"source-root", 0, "DIR", EVERY & ~ON(STATS) & ~ON(MAP), SET(TEXT, session.capture.source_root),
     "the openpilot checkout (/data/openpilot)"},

    {"dir", 0, "DIR", FRAMES, SET(TEXT, session.dir),
     "where to save, and what to browse (.)"},
    {"record-on", 0, "KINDS", ON(WATCH), SET(WORDS, record_on),
     "record around these findings or events, or any"},
    {"record-cooldown", 0, "SECONDS", ON(WATCH), SET(NUMBER, record_cooldown),
     "the least time between recordings (60)", 0, 1e7},
    {"record-limit", 0, "MIB", ON(WATCH), SET(NUMBER, record_limit_mib),
     "the most that recordings may take (256)", 0, 1e9},

    {"help", 'h', NULL, EVERY, SET(FLAG, help), "show this help"},
    {"version", 'V', NULL, EVERY, SET(FLAG, version), "show the version"},
    {NULL},
};

const struct command_spec command_specs[COMMAND_COUNT] = {
    [COMMAND_WATCH] = {"", "[--batch] [OPTIONS]",
        "show which stage of a pipeline is late, and why", 0, 0, FRAME_FORMATS},
    [COMMAND_CAPTURE] = {"capture", "--output FILE [OPTIONS] [-- COMMAND ...]",
        "measure for a while and save the figures", 0, 0, 0},
    [COMMAND_COMPARE] = {"compare", "BEFORE AFTER [OPTIONS]",
        "show what changed between captures, routes or traces", 2, 2, REPORT_FORMATS},
    [COMMAND_CHECK] = {"check", "CAPTURE --budget FILE [--baseline CAPTURE]",
        "hold a capture or a route against a budget", 1, 1, 0},
    [COMMAND_STATS] = {"stats", "[TRACE|DIR|puffin://HOST|tracy://HOST] [OPTIONS]",
        "give statistics for each scope of a trace", 0, 1, REPORT_FORMATS | AS(CSV)},
    [COMMAND_VIEW] = {"view", "[FILE ...|DIR|-|puffin://HOST|tracy://HOST] [OPTIONS]",
        "look at a log, route, dump, capture, trace or folder", 0, FILE_OPERAND_LIMIT, FRAME_FORMATS},
    [COMMAND_WHY] = {"why", "[FILE ...|DIR|NAME] [OPTIONS] [-- COMMAND ...]",
        "name the likeliest cause, in one screen", 0, FILE_OPERAND_LIMIT, REPORT_FORMATS},
    [COMMAND_DUMP] = {"dump", "SERVICE[.FIELD] ... [--bus DIR|--log FILE] [OPTIONS]",
        "print openpilot's messages as JSON Lines, with no reader slot", 1, FIELD_OPERAND_LIMIT, 0},
    [COMMAND_MAP] = {"map", "URL|NAME [--output FILE] [OPTIONS]",
        "print the map for an endpoint's metrics, or a draft of one", 1, 1, 0},
};

const struct format_spec format_specs[FORMAT_COUNT] = {
    [FORMAT_TEXT] = {"text", {".txt"}},
    [FORMAT_JSON] = {"json", {".json", ".jsonl", ".ndjson"}},
    [FORMAT_CSV] = {"csv", {".csv"}},
    [FORMAT_MARKDOWN] = {"markdown", {".md", ".markdown"}},
    [FORMAT_PROMETHEUS] = {"prometheus", {".prom"}},
    [FORMAT_DOT] = {"dot", {".dot", ".gv"}},
};
// clang-format on

const struct option_spec *option_specs(void)
{
    static struct option_spec specs[SOURCE_TYPE_LIMIT + COUNT_OF(common_options)];
    size_t count = 0;

    _Static_assert(COUNT_OF(specs) <= OPTION_LIMIT, "the parser has a flag for each");
    if (specs[0].name)
        return specs;
    for (size_t i = 0; source_types[i]; i++) {
        const struct source_option *option = &source_types[i]->option;
        const size_t offset =
            offsetof(struct options, session.monitor.addresses) + i * sizeof(text_list);

        if (option->name)
            specs[count++] =
                (struct option_spec){option->name,     option->letter,
                                     option->argument, LIVE | (option->has_messages ? ON(DUMP) : 0),
                                     OPTION_TEXTS,     offset,
                                     option->help};
    }
    memcpy(specs + count, common_options, sizeof common_options);
    return specs;
}

bool format_has_extension(enum format format, const char *extension)
{
    const struct format_spec *spec = &format_specs[format];

    for (size_t i = 0; i < COUNT_OF(spec->extensions) && spec->extensions[i]; i++)
        if (strcasecmp(spec->extensions[i] + 1, extension) == 0)
            return true;
    return false;
}
