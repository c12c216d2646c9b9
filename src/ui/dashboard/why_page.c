#include "ui/dashboard/why_page.h"

#include "monitor/session/why.h"
#include "output/columns/columns.h"
#include "ui/widget/page.h"

/* Each line starts with a label, which may be empty, and at least two spaces. */
static void add_report(struct page *page, const struct why_report *report)
{
    struct strbuf text = {0};

    why_write_text(report, &text);
    for (char *rest = text.data; *rest;) {
        char *label = strsep(&rest, "\n"), *gap = strstr(label, "  ");
        const char *statement = gap + strspn(gap, " ");

        *gap = '\0';
        page_add_term(page, label, statement);
    }
    strbuf_free(&text);
}

void why_page_open(struct view *view, const struct table *table, const void *row)
{
    const struct player *player = view->player;
    const struct column *name = row ? table_column(table, "name") : NULL;
    const char *subject = name ? column_text(name, row) : NULL;
    const int pid = row && table == &process_table ? ((const struct process_row *)row)->pid : 0;
    struct why_report *report =
        session_why(player->session, player->index, subject, int_max(pid, 0));

    if (!report) {
        view_complain(view, "cannot say why: this moment is not in the history");
        return;
    }

    char *title = xformat("Why%s%s", subject ? ": " : "", subject ? subject : "");
    struct page *page = page_create(title);
    add_report(page, report);
    view_open(view, page_view(page));
    free(title);
    why_free(report);
}
