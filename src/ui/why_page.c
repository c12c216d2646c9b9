#include "ui/why_page.h"

#include "monitor/why.h"
#include "output/columns/columns.h"
#include "ui/page.h"

void why_page_open(struct view *view, const struct table *table, const void *row)
{
    const struct player *player = view->player;
    const struct column *name = row ? table_column(table, "name") : NULL;
    const char *subject = name ? column_text(name, row) : NULL;
    const int pid = row && table == &process_table ? ((const struct process_row *)row)->pid : 0;
    struct why_report *report =
        session_why(player->session, player->index, subject, int_max(pid, 0));
    struct strbuf text = {0};

    if (!report) {
        view_complain(view, "cannot say why: this moment is not in the history");
        return;
    }
    strbuf_format(&text, "Why%s%s", subject ? ": " : "", subject ? subject : "");

    struct page *page = page_create(text.data);
    strbuf_clear(&text);
    why_write_text(report, &text);
    page_add_text(page, strbuf_text(&text));
    view_open(view, page_view(page));
    strbuf_free(&text);
    why_free(report);
}
