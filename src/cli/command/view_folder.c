/* `pipetop view DIR`: the browser, or without a terminal the list that it would show. */
#include <limits.h>

#include "cli/command/commands.h"
#include "cli/screen.h"
#include "monitor/files/folder.h"
#include "output/table/table_json.h"
#include "output/table/table_text.h"
#include "ui/browser/browser_view.h"
#include "ui/widget/grid.h"

/* One file a line, as a log has one frame a line. */
static void write_json_lines(const struct listing *listing, struct strbuf *out)
{
    for (size_t i = 0; i < listing->rows.count; i++) {
        struct json_writer writer = {.out = out};

        json_open_object(&writer, NULL);
        table_write_members(&folder_table, listing->rows.items[i], &writer);
        json_close_object(&writer);
        strbuf_add_char(out, '\n');
    }
}

static int print_list(const struct options *options, const struct folder_list *list,
                      const struct column *order)
{
    struct listing listing = {0};
    struct strbuf out = {0};

    listing_fill(&listing, &folder_table, ROWS_OF(list->rows), options->filter);
    listing_sort(&listing, (struct ordering){order});
    if (options->format == FORMAT_JSON)
        write_json_lines(&listing, &out);
    else if (options->format == FORMAT_CSV)
        listing_write_csv(&listing, &out);
    else
        listing_write_text(&listing, UINT_MAX, &out);

    const int status = deliver(options->output, &out);
    strbuf_free(&out);
    listing_free(&listing);
    return status;
}

static int list_folder(const struct options *options, struct folder_scan *scan,
                       const struct column *order)
{
    struct folder_list list = {0};

    while (folder_scan_step(scan, &list))
        continue;
    folder_list_sort(&list);
    if (list.unreadable > 0)
        report("%zu of the files could not be read", list.unreadable);
    if (list.truncated)
        report("only the first %d entries were looked at", FOLDER_ENTRY_LIMIT);

    const int status = print_list(options, &list, order);
    folder_list_free(&list);
    return status;
}

int command_view_folder(const struct options *options, const char *dir)
{
    const struct column *order =
        options->sort ? table_guess_column(&folder_table, options->sort) : NULL;
    struct error error;

    if (options->format == FORMAT_PROMETHEUS || options->format == FORMAT_DOT) {
        report("bad --format: a folder is listed as text, json or csv");
        return EXIT_USAGE;
    }
    if (options->sort && !order) {
        report("bad --sort: there is no column '%s'; try time, kind, size or name", options->sort);
        return EXIT_USAGE;
    }
    struct folder_scan *scan = folder_scan_open(dir, &error);
    if (!scan)
        return report_failure(&error);
    if (options->batch) {
        const int status = list_folder(options, scan, order);

        folder_scan_close(scan);
        return status;
    }
    folder_scan_close(scan);

    struct view *browser = browser_view_create(&options->session, dir);
    grid_set_filter(browser->ops->grid(browser), options->filter);
    grid_sort_by(browser->ops->grid(browser), order);
    return screen_run(browser);
}
