#include "ui/browser/browser.h"

#define SLICE (100 * MILLISECOND) /* between two updates of the list */

/* One slice of a scan, which hands the open folder on to the next. */
struct scan_job {
    struct job job;
    struct browser *browser; /* not for the worker to touch */
    char *dir;
    struct folder_scan *scan;
    struct folder_list found;
    bool has_more;
    struct error error;
};

static void submit(struct browser *browser, struct folder_scan *scan);

static void run(struct job *base)
{
    struct scan_job *job = (struct scan_job *)base;
    const nanos end = clock_now(&system_clock) + SLICE;

    if (!job->scan)
        job->scan = folder_scan_open(job->dir, &job->error);
    do
        job->has_more = job->scan && folder_scan_step(job->scan, &job->found);
    while (job->has_more && clock_now(&system_clock) < end);
}

static void done(struct job *base)
{
    struct scan_job *job = (struct scan_job *)base;

    job->browser->scan_failure = job->error;
    folder_list_merge(&job->browser->list, &job->found);
    browser_list_changed(job->browser);
    if (job->has_more) {
        submit(job->browser, job->scan);
        job->scan = NULL;
    }
}

static void release(struct job *base)
{
    struct scan_job *job = (struct scan_job *)base;

    folder_scan_close(job->scan);
    folder_list_free(&job->found);
    free(job->dir);
    free(job);
}

static void submit(struct browser *browser, struct folder_scan *scan)
{
    struct scan_job *job = xmalloc(sizeof *job);

    *job = (struct scan_job){{run, done, release}, browser, xstrdup(browser->dir), scan};
    worker_submit(browser->scanner, &job->job);
}

void browser_scan(struct browser *browser)
{
    worker_destroy(browser->scanner);
    browser->scanner = worker_create();
    folder_list_free(&browser->list);
    browser_list_changed(browser);
    submit(browser, NULL);
}

void browser_list_changed(struct browser *browser)
{
    folder_list_sort(&browser->list);
    grid_set_rows(&browser->grid, ROWS_OF(browser->list.rows));
}
