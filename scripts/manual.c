/*
 * Copies a manual page from standard input to standard output. In place of a line such as
 * ".Bq make lists the keys here" it writes that list, from the tables that pipetop itself works by.
 */
#include <stdio.h>

#include "base/text.h"
#include "monitor/files/folder.h"
#include "output/columns/columns.h"
#include "output/trace/scope_columns.h"
#include "ui/dashboard/detail/message_rows.h"
#include "ui/keymaps.h"
#include "ui/trace/trace_view.h"

#define MARK ".Bq make lists "

enum {
    KEY_CELLS = 22,
    TITLE_CELLS = 9
};

/* The empty escape in front keeps a text that begins with a dot from being a macro. */
static void put_text(const char *text)
{
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '\\' || *text == '-')
            fputs(*text == '-' ? "\\-" : "\\e", stdout);
        else
            putchar(*text);
    }
}

/* Its first key, and those that do the same in parentheses. */
static void add_keys(const struct binding *binding, struct strbuf *out)
{
    struct strbuf names = {0};

    binding_add_names(binding, &names);

    const int first = (int)strcspn(names.data, " ");
    strbuf_format(out, "%s%.*s", out->length ? " " : "", first, names.data);
    if (names.data[first])
        strbuf_format(out, " (%s)", names.data + first + 1);
    strbuf_free(&names);
}

static void put_keymap(const struct keymap *keymap)
{
    struct strbuf keys = {0};

    printf(".Ss %s\n.Bl -tag -width %dn -compact\n", keymap->title, KEY_CELLS);
    for (size_t i = 0; i < keymap->count;) {
        const char *help = keymap->bindings[i].help;

        strbuf_clear(&keys);
        do
            add_keys(&keymap->bindings[i++], &keys);
        while (i < keymap->count && !keymap->bindings[i].help);
        fputs(".It Ic \"", stdout);
        put_text(keys.data);
        puts("\"");
        put_text(help);
        putchar('\n');
    }
    puts(".El");
    strbuf_free(&keys);
}

static void put_keymaps(bool of_traces)
{
    for (const struct keymap *const *keymap = all_keymaps; *keymap; keymap++)
        if (of_traces == (*keymap == &trace_keymap || *keymap == &frame_keymap))
            put_keymap(*keymap);
}

static void put_keys(void)
{
    put_keymaps(false);
}

static void put_trace_keys(void)
{
    put_keymaps(true);
}

static bool help_names_values(const struct column *column)
{
    return strstr(column->help, column_enum_name(column, 0)) != NULL;
}

static void put_column(const struct column *column)
{
    printf(".It Cm \"%-*s\" Sy \"", KEY_CELLS, column->key);
    put_text(column->title ? column->title : "");
    puts("\"");
    put_text(column->help);
    if (column->type == COLUMN_ENUM && !help_names_values(column))
        for (size_t i = 0; column_enum_name(column, i); i++)
            printf("%s%s", i ? ",\n" : ": ", column_enum_name(column, i));
    puts(column->optional ? " (optional)" : "");
}

static void put_table(const struct table *table)
{
    printf(".Bl -tag -width %dn -compact\n", KEY_CELLS + 1 + TITLE_CELLS);
    for (size_t i = 0; i < table->column_count; i++)
        put_column(&table->columns[i]);
    puts(".El");
}

/* Each is headed by its path in the JSON, below `path`. */
static void put_tables_within(const struct table *table, const char *path)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];

        if (!column->table)
            continue;

        char *below = xformat("%s%s%s%s", path, *path ? "." : "", column->key,
                              column->type == COLUMN_LIST ? "[]" : "");
        printf(".Ss %s: %s\n", column->table->title, below);
        put_table(column->table);
        put_tables_within(column->table, below);
        free(below);
    }
}

static void put_frame(void)
{
    put_table(&frame_table);
    put_tables_within(&frame_table, "");
}

static void put_other_tables(void)
{
    const struct table *const tables[] = {scope_table(SCOPES_BY_NAME),
                                          scope_change_table(SCOPES_BY_NAME), &folder_table,
                                          &message_table};

    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        printf(".Ss %s\n", tables[i]->title);
        put_table(tables[i]);
    }
}

static const struct {
    const char *line;
    void (*put)(void);
} lists[] = {
    {MARK "the keys here\n", put_keys},
    {MARK "the keys of traces here\n", put_trace_keys},
    {MARK "the columns of a frame here\n", put_frame},
    {MARK "the other columns here\n", put_other_tables},
};

static void put_line(const char *line)
{
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (text_equal(line, lists[i].line)) {
            lists[i].put();
            return;
        }
    }
    fputs(line, stdout);
}

int main(void)
{
    char *line = NULL;
    size_t size = 0;

    while (getline(&line, &size, stdin) > 0)
        put_line(line);
    free(line);
    return ferror(stdin) || fflush(stdout) != 0 || ferror(stdout);
}
