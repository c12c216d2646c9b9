#include "ui/browser/browser.h"

#include <unistd.h>

#include "monitor/files/folder_report.h"
#include "monitor/files/folder_unzip.h"
#include "ui/trace/trace_view.h"
#include "ui/widget/page.h"

struct file_job {
    struct job base;
    struct browser *browser; /* not for the worker to touch */
    enum file_job_kind kind;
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

static bool open_session(struct file_job *job)
{
    job->session = session_open_files(job->config, &job->file.path, 1, NULL, &job->error);
    return job->session != NULL;
}

static void show_session(struct file_job *job)
{
    view_open(&job->browser->view, dashboard_create(job->session, &job->browser->dashboard));
    job->session = NULL;
}

static bool open_trace(struct file_job *job)
{
    static const struct trace_watch_config config = {.for_screen = true};

    job->trace = trace_watch_open(job->file.path, &config, &job->error);
    return job->trace != NULL;
}

static void show_trace(struct file_job *job)
{
    view_open(&job->browser->view, trace_view_create(job->trace, NAN));
    job->trace = NULL;
}

static bool describe(struct file_job *job)
{
    return folder_describe(job->config, &job->file, &job->text, &job->error);
}

static bool compare(struct file_job *job)
{
    return folder_compare(&job->file, &job->other, &job->text, &job->error);
}

static void show_text(struct file_job *job)
{
    const char *title = job->kind == FILE_JOB_COMPARE ? "Comparison" : job->file.name;

    view_open(&job->browser->view, page_of_tables(title, strbuf_text(&job->text)));
}

static bool unzip(struct file_job *job)
{
    char *path = folder_unzipped_path(&job->file);
    const bool written = folder_unzip(job->file.path, path, &job->was_cut, &job->error);

    if (written)
        folder_list_add(&job->made, path);
    strbuf_add_text(&job->text, path);
    free(path);
    return written;
}

static void show_unzipped(struct file_job *job)
{
    struct browser *browser = job->browser;

    folder_list_remove(&browser->list, job->text.data); /* a scan may have found it already */
    folder_list_merge(&browser->list, &job->made);
    browser_list_changed(browser);
    view_notify(&browser->view, "wrote %s%s", job->text.data,
                job->was_cut ? ", as far as the original goes: it was cut short" : "");
}

static bool remove_file(struct file_job *job)
{
    return unlink(job->file.path) == 0 ||
           failed_errno(&job->error, "cannot remove %s", job->file.path);
}

static void show_removed(struct file_job *job)
{
    folder_list_remove(&job->browser->list, job->file.path);
    browser_list_changed(job->browser);
    view_notify(&job->browser->view, "removed %s", job->file.name);
}

static const struct {
    const char *activity;
    bool (*work)(struct file_job *job);
    void (*show)(struct file_job *job);
} kinds[] = {
    [FILE_JOB_OPEN_SESSION] = {"opening", open_session, show_session},
    [FILE_JOB_OPEN_TRACE] = {"opening", open_trace, show_trace},
    [FILE_JOB_DESCRIBE] = {"reading", describe, show_text},
    [FILE_JOB_COMPARE] = {"comparing", compare, show_text},
    [FILE_JOB_UNZIP] = {"unzipping", unzip, show_unzipped},
    [FILE_JOB_REMOVE] = {"removing", remove_file, show_removed},
};

static void run(struct job *base)
{
    struct file_job *job = (struct file_job *)base;

    job->succeeded = kinds[job->kind].work(job);
}

static void done(struct job *base)
{
    struct file_job *job = (struct file_job *)base;

    job->browser->activity = NULL;
    if (job->succeeded)
        kinds[job->kind].show(job);
    else
        view_complain(&job->browser->view, "%s", job->error.text);
}

static void release(struct job *base)
{
    struct file_job *job = (struct file_job *)base;

    if (job->session)
        session_close(job->session);
    if (job->trace)
        trace_watch_close(job->trace);
    folder_list_free(&job->made);
    strbuf_free(&job->text);
    arena_free(&job->arena);
    free(job);
}

void browser_start_job(struct browser *browser, enum file_job_kind kind,
                       const struct folder_row *file, const struct folder_row *other)
{
    if (browser->activity) {
        view_complain(&browser->view, "still %s; one thing at a time", browser->activity);
        return;
    }
    struct file_job *job = xmalloc(sizeof *job);
    *job = (struct file_job){{run, done, release}, browser, kind,
                             browser->config,      *file,   other ? *other : *file};
    table_own_row(&folder_table, &job->file, &job->arena);
    table_own_row(&folder_table, &job->other, &job->arena);
    browser->activity = kinds[kind].activity;
    worker_submit(browser->file_worker, &job->base);
}
