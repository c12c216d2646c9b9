/* The options and the commands, as data. */
#pragma once

#include "cli/options/options.h"

enum option_type {
    OPTION_FLAG,   /* bool */
    OPTION_TEXT,   /* const char * */
    OPTION_WORDS,  /* the same, of pipetop's own words: in lower case, and without spaces */
    OPTION_TEXTS,  /* text_list */
    OPTION_NUMBER, /* double, from `least` to `most` */
    OPTION_COUNT,  /* the same, but whole */
    OPTION_TIME,   /* struct time_spec */
    OPTION_PIDS,
    OPTION_EXPECTATION,
    OPTION_FORMAT,
};

struct option_spec {
    const char *name;
    char letter;
    const char *argument; /* its name in the help; NULL for a flag */
    unsigned commands;    /* a bit for each that takes it */
    enum option_type type;
    size_t offset; /* in struct options */
    const char *help;
    double least, most;
};

enum {
    OPTION_LIMIT = 128,
    FILE_OPERAND_LIMIT = 4096,
    FIELD_OPERAND_LIMIT = 1024
};

struct command_spec {
    const char *name; /* empty for COMMAND_WATCH */
    const char *usage;
    const char *help;
    size_t fewest_operands, most_operands;
    unsigned formats; /* a bit for each that it writes */
};

struct format_spec {
    const char *name;
    const char *extensions[3];
};

/* The sources' own, and then the rest. It ends with a NULL name. */
const struct option_spec *option_specs(void);
extern const struct command_spec command_specs[COMMAND_COUNT];
extern const struct format_spec format_specs[FORMAT_COUNT];

/* Whether the command draws frames on the terminal, as opposed to printing anything. */
bool options_want_screen(const struct options *options);
/* The extension is given without its dot, in any case. */
bool format_has_extension(enum format format, const char *extension);

/* Fills in defaults and what follows from the options, and checks them against one another. */
bool options_complete(struct options *options, struct error *error);
