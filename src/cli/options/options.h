/* The command line. One table drives parsing and --help, and tests hold the manual against it. */
#pragma once

#include "base/arena.h"
#include "monitor/session/session.h"
#include "output/frame/process_choice.h"

enum command {
    COMMAND_WATCH, /* no command word: the screen, or --batch */
    COMMAND_CAPTURE,
    COMMAND_COMPARE,
    COMMAND_CHECK,
    COMMAND_STATS,
    COMMAND_VIEW,
    COMMAND_WHY,
    COMMAND_DUMP,
    COMMAND_MAP,
    COMMAND_COUNT,
};

enum format {
    FORMAT_DEFAULT, /* neither --format nor the output's extension said */
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_MARKDOWN,
    FORMAT_PROMETHEUS,
    FORMAT_DOT,
    FORMAT_COUNT,
};

enum {
    WATCHING_LIMIT = 120 /* seconds: as far back as the model reaches */
};

/* A number that was not given is NaN unless it has a default; text is NULL. */
struct options {
    enum command command;
    text_list operands;
    text_list names;   /* the operands of `why` that are no files, and so must be processes */
    char **child_argv; /* what follows `--` in `capture` or `why`, NULL-terminated; or NULL */

    struct session_config session; /* sources, schedule and folders, ready for use */
    double delay, rate, window, history;
    bool proc_only;
    text_list fields, logs;

    bool help, version, batch, follow, all;
    enum format format; /* one that the command can write */
    const char *output;
    double iterations, busiest;
    const char *sort, *filter, *tables;
    struct process_choice processes;
    bool no_config;
    struct strbuf config; /* the file of defaults, from which text may be borrowed */
    struct arena words;   /* of the options that are not kept as they were typed */
    uint32_t sheets;      /* `tables`, parsed */
    double duration, skip;
    const char *trace, *by, *cycles;
    const char *budget, *baseline;
    const char *record_on;
    double record_cooldown, record_limit_mib;
};

/* Borrows the arguments, which end with NULL. Free the options whether or not it succeeds. */
bool options_parse(struct options *options, char **arguments, struct error *error);
void options_free(struct options *options);
/* Whether --sort names a column of a frame. A trace has other columns. */
bool options_check_sort(const struct options *options, struct error *error);
void options_write_help(enum command command, struct strbuf *out);
