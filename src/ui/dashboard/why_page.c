#include "ui/dashboard/why_page.h"

#include "monitor/session/why.h"
#include "output/columns/columns.h"
#include "ui/dashboard/watching.h"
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

struct asking {
    const struct player *player;
    uint64_t revision; /* of the frame that the answer is for */
    int pid;
    bool has_subject;
    char subject[];
};

/* The answer is given anew at each frame, as the evidence comes. */
static void refresh(struct page *page, void *context)
{
    struct asking *asking = context;
    const struct player *player = asking->player;

    if (asking->revision == player->revision)
        return;
    asking->revision = player->revision;

    struct why_report *report = session_why(
        player->session, player->index, asking->has_subject ? asking->subject : NULL, asking->pid);
    page_clear(page);
    if (!report) {
        page_add_text(page, "Cannot say: this moment is not in the history.");
        return;
    }
    add_report(page, report);
    why_free(report);
}

void why_page_open(struct view *view, const struct table *table, const void *row)
{
    const char *subject = table_text(table, row, "name");
    const int pid = row && table == &process_table ? ((const struct process_row *)row)->pid : 0;
    const size_t size = subject ? strlen(subject) + 1 : 0;

    if (!view->player->frame) {
        view_complain(view, "cannot say why: there is no frame yet");
        return;
    }

    struct asking *asking = xmalloc(sizeof *asking + size);
    char *title = xformat("Why%s%s", subject ? ": " : "", subject ? subject : "");
    struct page *page = page_create(title);

    *asking = (struct asking){view->player, .pid = int_max(pid, 0), subject != NULL};
    if (subject)
        memcpy(asking->subject, subject, size);
    page_follow(page, refresh, asking);
    view_open(view, page_view(page));
    free(title);
    watching_begin(view, (struct pick){table, row}); /* last, since it brings a new frame */
}
