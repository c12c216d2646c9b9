/* The manual, held against the tables of options and kinds. */
#include "../support/support.h"

#include "analysis/why/why.h"
#include "base/text.h"
#include "cli/options/option_table.h"

#define MANUAL "pipetop.1"
#define FINDINGS "pipetop-findings.7"
#define ITEM ".It "

static struct arena texts;

/* Without the escapes that keys need, and with a space before and after every word. */
static const char *load_page(const char *name)
{
    struct strbuf source = load_file(fixture_path("../../man/%s", name)), plain = {0};

    for (const char *byte = source.data; *byte; byte++) {
        if (*byte == '\\' && byte[1] && strchr("&-e", byte[1]))
            strbuf_add_text(&plain, *++byte == '&' ? "" : *byte == '-' ? "-" : "\\");
        else if (*byte == '\n')
            strbuf_add_text(&plain, " \n");
        else
            strbuf_add_char(&plain, *byte);
    }

    const char *page = arena_strdup(&texts, plain.data);
    strbuf_free(&source);
    strbuf_free(&plain);
    return page;
}

/* From the heading to the next one that has the same macro. */
static const char *part_of(const char *text, const char *macro, const char *title)
{
    const char *start = strstr(text, arena_format(&texts, "\n%s %s \n", macro, title));

    if (!start) {
        fail_msg("the manual has no heading '%s %s'", macro, title);
        return "";
    }

    const char *end = strstr(start + 1, arena_format(&texts, "\n%s ", macro));
    return end ? arena_format(&texts, "%.*s", (int)(end - start), start) : start;
}

static const char *section(const char *page, const char *title)
{
    return part_of(load_page(page), ".Sh", title);
}

/* Returns the first line that has the prefix and the words, and all that follows it. */
static const char *expect_line(const char *text, const char *prefix, const char *words)
{
    const char *spaced = arena_format(&texts, " %s ", words);

    for (const char *found = text; (found = strstr(found, spaced)); found++) {
        const char *line = found;

        while (line > text && line[-1] != '\n')
            line--;
        if (text_starts_with(line, prefix))
            return line;
    }
    fail_msg("'%s' is missing under '%.*s'", words, (int)strcspn(text + 1, "\n"), text + 1);
    return "";
}

static void check_option(const char *options, const struct option_spec *spec)
{
    const char *head = spec->letter
                           ? arena_format(&texts, ".It Fl %c , Fl -%s", spec->letter, spec->name)
                           : arena_format(&texts, ".It Fl -%s", spec->name);
    const char *item = expect_line(options, head, arena_format(&texts, "Fl -%s", spec->name));
    const char *body = arena_format(&texts, "%.*s", (int)(strstr(item, "\n" ITEM) - item), item);

    /* A greater bound only keeps the arithmetic safe. */
    if (spec->most > 0 && spec->most < 1e6)
        assert_contains(body, arena_format(&texts, "%g to %g;", spec->least, spec->most));
}

static void describes_every_option_with_its_letter_and_range(void **state)
{
    const char *options = arena_format(&texts, "%s\n" ITEM, section(MANUAL, "OPTIONS"));

    (void)state;
    for (const struct option_spec *spec = option_specs(); spec->name; spec++)
        check_option(options, spec);
}

static bool is_option(const char *word)
{
    for (const struct option_spec *spec = option_specs(); spec->name; spec++)
        if (word[0] == '-' ? text_equal(word + 1, spec->name) : word[0] == spec->letter && !word[1])
            return true;
    return text_equal(word, "-"); /* the end of the options */
}

static void mentions_no_option_that_does_not_exist(void **state)
{
    static const char *const pages[] = {MANUAL,
                                        FINDINGS,
                                        "pipetop-traces.7",
                                        "pipetop-sources.7",
                                        "pipetop-openpilot.7",
                                        "pipetop-columns.7",
                                        "pipetop-threads.7",
                                        "pipetop-maps.5",
                                        "pipetop-capture.5"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        for (const char *flag = load_page(pages[i]); (flag = strstr(flag, "Fl "));) {
            flag += strlen("Fl ");

            const char *word = arena_format(&texts, "%.*s", (int)strcspn(flag, " "), flag);
            if (!is_option(word))
                fail_msg("%s mentions -%s, which does not exist", pages[i], word);
        }
    }
}

static void describes_every_command(void **state)
{
    const char *synopsis = section(MANUAL, "SYNOPSIS"), *commands = section(MANUAL, "COMMANDS");

    (void)state;
    for (enum command command = COMMAND_WATCH + 1; command < COMMAND_COUNT; command++) {
        expect_line(synopsis, ".Cm ", command_specs[command].name);
        expect_line(commands, ITEM "Cm ", command_specs[command].name);
    }
}

static void lists_every_format_with_its_extensions(void **state)
{
    const char *options = section(MANUAL, "OPTIONS");

    (void)state;
    for (enum format format = FORMAT_TEXT; format < FORMAT_COUNT; format++) {
        const struct format_spec *spec = &format_specs[format];
        const char *head = arena_format(&texts, ITEM "Cm %s ", spec->name);

        for (size_t i = 0; i < COUNT_OF(spec->extensions) && spec->extensions[i]; i++)
            expect_line(options, head, spec->extensions[i]);
    }
}

static void gives_the_rule_and_the_rank_of_every_finding(void **state)
{
    const char *rules = section(FINDINGS, "FINDINGS"), *causes = section(FINDINGS, "CAUSES");

    (void)state;
    for (const struct finding_type *type = finding_types; type->name; type++) {
        expect_line(rules, ITEM "Cm ", type->name);
        assert_contains(causes, type->name);
    }
}

static void describes_every_event_and_verdict(void **state)
{
    const char *events = section(FINDINGS, "EVENTS"), *why = section(FINDINGS, "WHY AS JSON");

    (void)state;
    for (const char *const *kind = event_kind_names; *kind; kind++)
        expect_line(events, ITEM "Cm ", *kind);
    for (const char *const *verdict = why_verdict_names; *verdict; verdict++)
        expect_line(why, ".Li ", *verdict);
}

static int free_texts(void **state)
{
    (void)state;
    arena_free(&texts);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(describes_every_option_with_its_letter_and_range),
        cmocka_unit_test(mentions_no_option_that_does_not_exist),
        cmocka_unit_test(describes_every_command),
        cmocka_unit_test(lists_every_format_with_its_extensions),
        cmocka_unit_test(gives_the_rule_and_the_rank_of_every_finding),
        cmocka_unit_test(describes_every_event_and_verdict),
    };

    return cmocka_run_group_tests(tests, NULL, free_texts);
}
