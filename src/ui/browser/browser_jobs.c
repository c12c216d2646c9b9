#include "ui/browser/browser.h"

#include <unistd.h>

#include "monitor/files/folder_report.h"
#include "monitor/files/folder_unzip.h"
#include "ui/trace/trace_view.h"
#include "ui/widget/page.h"

struct chore {
    struct job job;
    struct browser *browser; /* not for the worker to touch */
    enum chore_kind kind;
    const struct session_config *config;
    struct folder_row file, other;
    struct arena arena;

    bool succeeded;
    struct error error;
    struct session *session;
    struct trace_watch *trace;
    struct strbuf text;
    struct folder_list made;
    bool was_cut;
};

static bool open_session(struct chore *chore)
{
    chore->session = session_open_files(chore->config, &chore->file.path, 1, &chore->error);
    return chore->session != NULL;
}

static void show_session(struct chore *chore)
{
    view_open(&chore->browser->view, dashboard_create(chore->session, &chore->browser->dashboard));
    chore->session = NULL;
}

static bool open_trace(struct chore *chore)
{
    static const struct trace_watch_config config = {.for_screen = true};

    chore->trace = trace_watch_open(chore->file.path, &config, &chore->error);
    return chore->trace != NULL;
}

static void show_trace(struct chore *chore)
{
    view_open(&chore->browser->view, trace_view_create(chore->trace, NAN));
    chore->trace = NULL;
}

static bool describe(struct chore *chore)
{
    return folder_describe(chore->config, &chore->file, &chore->text, &chore->error);
}

static bool compare(struct chore *chore)
{
    return folder_compare(&chore->file, &chore->other, &chore->text, &chore->error);
}

static void show_text(struct chore *chore)
{
    const char *title = chore->kind == CHORE_COMPARE ? "Comparison" : chore->file.name;

    view_open(&chore->browser->view, page_of_tables(title, strbuf_text(&chore->text)));
}

static bool unzip(struct chore *chore)
{
    char *path = folder_unzipped_path(&chore->file);
    const bool written = folder_unzip(chore->file.path, path, &chore->was_cut, &chore->error);

    if (written)
        folder_list_add(&chore->made, path);
    strbuf_add_text(&chore->text, path);
    free(path);
    return written;
}

static void show_unzipped(struct chore *chore)
{
    struct browser *browser = chore->browser;

    folder_list_remove(&browser->list, chore->text.data); /* a scan may have found it already */
    folder_list_merge(&browser->list, &chore->made);
    browser_list_changed(browser);
    view_notify(&browser->view, "wrote %s%s", chore->text.data,
                chore->was_cut ? ", as far as the original goes: it was cut short" : "");
}

static bool remove_file(struct chore *chore)
{
    return unlink(chore->file.path) == 0 ||
           failed_errno(&chore->error, "cannot remove %s", chore->file.path);
}

static void show_removed(struct chore *chore)
{
    folder_list_remove(&chore->browser->list, chore->file.path);
    browser_list_changed(chore->browser);
    view_notify(&chore->browser->view, "removed %s", chore->file.name);
}

static const struct {
    const char *activity;
    bool (*work)(struct chore *chore);
    void (*show)(struct chore *chore);
} kinds[] = {
    [CHORE_OPEN_SESSION] = {"opening", open_session, show_session},
    [CHORE_OPEN_TRACE] = {"opening", open_trace, show_trace},
    [CHORE_DESCRIBE] = {"reading", describe, show_text},
    [CHORE_COMPARE] = {"comparing", compare, show_text},
    [CHORE_UNZIP] = {"unzipping", unzip, show_unzipped},
    [CHORE_REMOVE] = {"removing", remove_file, show_removed},
};

static void run(struct job *job)
{
    struct chore *chore = (struct chore *)job;

    chore->succeeded = kinds[chore->kind].work(chore);
}

static void done(struct job *job)
{
    struct chore *chore = (struct chore *)job;

    chore->browser->activity = NULL;
    if (chore->succeeded)
        kinds[chore->kind].show(chore);
    else
        view_complain(&chore->browser->view, "%s", chore->error.text);
}

static void release(struct job *job)
{
    struct chore *chore = (struct chore *)job;

    if (chore->session)
        session_close(chore->session);
    if (chore->trace)
        trace_watch_close(chore->trace);
    folder_list_free(&chore->made);
    strbuf_free(&chore->text);
    arena_free(&chore->arena);
    free(chore);
}

void browser_start_chore(struct browser *browser, enum chore_kind kind,
                         const struct folder_row *file, const struct folder_row *other)
{
    if (browser->activity) {
        view_complain(&browser->view, "still %s; one thing at a time", browser->activity);
        return;
    }
    struct chore *chore = xmalloc(sizeof *chore);
    *chore = (struct chore){{run, done, release}, browser, kind,
                            browser->config,      *file,   other ? *other : *file};
    table_own_row(&folder_table, &chore->file, &chore->arena);
    table_own_row(&folder_table, &chore->other, &chore->arena);
    browser->activity = kinds[kind].activity;
    worker_submit(browser->labourer, &chore->job);
}
