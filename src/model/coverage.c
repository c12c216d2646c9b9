#include "model/coverage.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "model/frame.h"

enum {
    SUBJECTS_NAMED = 3
};

void coverage_add(struct frame *frame, coverage_list *list, struct coverage_row row,
                  const char *format, ...)
{
    char reason[FINDING_TEXT_LIMIT];
    va_list args;

    if (list->count >= (row.is_essential ? COVERAGE_LIMIT : COVERAGE_LIMIT / 2))
        return;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    row.reason = arena_strdup(&frame->arena, reason);
    row.pid = row.pid > 0 ? row.pid : -1;
    *arena_push(&frame->arena, list) = row;
}

static const struct coverage_row *first_essential(const coverage_list *list)
{
    const struct coverage_row *early = NULL;

    for (size_t i = 0; i < list->count; i++) {
        const struct coverage_row *row = &list->items[i];

        if (row->is_essential && !row->is_early)
            return row;
        if (row->is_essential && !early)
            early = row;
    }
    return early;
}

bool coverage_is_whole(const struct frame *frame)
{
    return first_essential(&frame->checked) && !first_essential(&frame->unchecked);
}

const struct coverage_row *coverage_chief_gap(const struct frame *frame)
{
    return first_essential(&frame->unchecked);
}

void coverage_add_name(const struct coverage_row *row, struct strbuf *out)
{
    const char *subject = row->subject ? row->subject : "";

    strbuf_add_text(out, subject);
    if (row->pid > 0 && !strchr(subject, '[') && !text_starts_with(subject, "pid "))
        strbuf_format(out, " (pid %d)", row->pid);
}

void coverage_describe(const struct coverage_row *gap, struct strbuf *out)
{
    coverage_add_name(gap, out);
    if (gap->what && !gap->is_essential)
        strbuf_format(out, ", %s", gap->what);
    if (gap->reason)
        strbuf_format(out, ": %s", gap->reason);
    if (gap->remedy)
        strbuf_format(out, "; %s", gap->remedy);
}

void coverage_add_subjects(const struct frame *frame, struct strbuf *out)
{
    size_t count = 0, named = 0;

    for (size_t i = 0; i < frame->checked.count; i++)
        count += frame->checked.items[i].is_essential;
    for (size_t i = 0; i < frame->checked.count && named < SUBJECTS_NAMED; i++) {
        const struct coverage_row *row = &frame->checked.items[i];

        if (!row->is_essential)
            continue;
        named++;
        strbuf_add_text(out, named == 1 ? "" : named == count ? " and " : ", ");
        coverage_add_name(row, out);
    }
    if (count > named)
        strbuf_format(out, " and %zu more", count - named);
}
