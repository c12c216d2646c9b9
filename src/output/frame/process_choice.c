#include "output/frame/process_choice.h"

#include "base/text.h"
#include "output/columns/columns.h"

enum {
    WORD_SIZE = 64
};

struct item {
    char name[WORD_SIZE];
    enum column_choice choice;
};

static bool take_item(const char **list, struct item *item)
{
    const char *word = *list ? *list + strspn(*list, ", ") : "";
    const size_t length = strcspn(word, ", "), sign = *word == '-' || *word == '+';

    item->choice = *word == '-' ? CHOICE_HIDDEN : CHOICE_SHOWN;
    text_copy(item->name, size_min(WORD_SIZE, length - sign + 1), word + sign);
    *list = word + length;
    return length > 0;
}

static bool refuse(const char *name, struct error *error)
{
    struct strbuf known = {0};

    for (size_t i = 0; i < process_table.column_count; i++)
        if (process_table.columns[i].title)
            strbuf_format(&known, " %s", process_table.columns[i].title);
    error_set(error, "processes have no column '%s'; they have%s", name, strbuf_text(&known));
    strbuf_free(&known);
    return false;
}

bool process_choice_check(const struct process_choice *choice, struct error *error)
{
    struct item item;

    for (const char *list = choice->columns; take_item(&list, &item);)
        if (!table_guess_column(&process_table, item.name))
            return refuse(item.name, error);
    return true;
}

static bool admits(const struct process_choice *choice, const struct process_row *row)
{
    return !(choice->hides_kernel && row->is_kernel_thread) &&
           (!choice->user || row->awaited || text_equal(choice->user, row->user));
}

void process_choice_narrow(const struct process_choice *choice, struct listing *processes)
{
    size_t kept = 0;

    for (size_t i = 0; i < processes->rows.count; i++)
        if (admits(choice, processes->rows.items[i]))
            processes->rows.items[kept++] = processes->rows.items[i];
    processes->rows.count = kept;
}

enum column_choice process_choice_of(const struct process_choice *choice,
                                     const struct column *column)
{
    enum column_choice last = CHOICE_USUAL;
    struct item item;

    for (const char *list = choice->columns; take_item(&list, &item);)
        if (table_guess_column(&process_table, item.name) == column)
            last = item.choice;
    return last;
}

bool process_column_is_disk_rate(const struct column *column)
{
    return column && (column->offset == offsetof(struct process_row, read_bytes_per_second) ||
                      column->offset == offsetof(struct process_row, write_bytes_per_second));
}
