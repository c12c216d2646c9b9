#include "output/frame/why_report.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "output/table/table_json.h"
#include "output/table/table_text.h"

enum {
    LATE_LINES = 3,
    ALSO_LINES = 4,
    LABEL_CELLS = 14, /* the longest label, and the two spaces by which the screen knows one */
};

struct page {
    const struct why_report *report;
    struct strbuf *out;
    bool markdown;
    size_t cells; /* of a line of text */
    const char *last_label;
    struct strbuf line;
};

static const struct {
    const char *key, *label, *unit;
    int decimals;
} figures[WHY_FIGURE_COUNT] = {
    [WHY_RUNNING] = {"runningPercent", "running", "%"},
    [WHY_WAITING] = {"waitingPercent", "waiting for a core", "%"},
    [WHY_BLOCKED] = {"blockedPercent", "blocked", "%"},
    [WHY_CPU] = {"machineCpuPercent", "cpu", "%"},
    [WHY_MEMORY] = {"memoryPercent", "memory", "%"},
    [WHY_DISK_MS] = {"diskLatencyMs", "disk", " ms", 1},
    [WHY_TEMPERATURE] = {"temperatureC", "hottest", " C"},
};

/* Uses up the line. A word that is too long for any line stays whole. */
static void add_wrapped(struct page *page)
{
    size_t used = LABEL_CELLS;

    for (char *rest = page->line.data, *word; (word = strsep(&rest, " "));) {
        const bool is_first = word == page->line.data;
        const size_t width = text_width(word);

        if (!is_first && used + 1 + width > page->cells) {
            strbuf_format(page->out, "\n%*s", LABEL_CELLS, "");
            used = LABEL_CELLS;
        } else if (!is_first) {
            strbuf_add_char(page->out, ' ');
            used++;
        }
        text_add_safe(page->out, word);
        used += width;
    }
}

static void end_line(struct page *page, const char *label)
{
    if (page->markdown) {
        strbuf_format(page->out, "- **%s:** ", label);
        markdown_add_text(page->out, strbuf_text(&page->line));
    } else {
        strbuf_format(page->out, "%-*s", LABEL_CELLS,
                      text_equal(label, page->last_label) ? "" : label);
        add_wrapped(page);
    }
    strbuf_add_char(page->out, '\n');
    strbuf_clear(&page->line);
    page->last_label = label;
}

static void add_count(struct strbuf *line, size_t count, const char *one, const char *many)
{
    if (count > 0)
        strbuf_format(line, ", %zu %s", count, count == 1 ? one : many);
}

static void write_scope(struct page *page)
{
    const struct why_report *report = page->report;
    const struct origin_row *origin = report->frame->origin;
    char from[TIME_TEXT_SIZE], span[TIME_TEXT_SIZE];

    if (report->frame->host)
        strbuf_format(&page->line, "%s, ", report->frame->host);
    strbuf_format(&page->line, "%s from %s", time_format_span(span, report->to - report->from),
                  time_format_iso(from, report->from));
    add_count(&page->line, report->services, "service", "services");
    add_count(&page->line, report->stages, "stage", "stages");
    add_count(&page->line, report->watched, "process", "processes");
    origin_describe(origin, &page->line);
    if (origin && origin->skipped_seconds > 0)
        strbuf_format(&page->line, ", after skipping %g s", origin->skipped_seconds);
    if (origin && origin->flaw)
        strbuf_format(&page->line, "; %s", origin->flaw);
    end_line(page, "Watched");
}

/* Times count from the start, which reads the same in every time zone. */
static void add_offset(struct page *page, nanos wall)
{
    if (wall < page->report->from)
        strbuf_add_text(&page->line, "from before");
    else
        strbuf_format(&page->line, "at +%.1f s", to_seconds(wall - page->report->from));
}

static void write_finding(struct page *page, const struct finding_row *row, const char *label)
{
    char span[TIME_TEXT_SIZE];

    add_offset(page, row->since);
    if (!row->until)
        strbuf_add_text(&page->line, ", to the end");
    else if (row->until > row->since)
        strbuf_format(&page->line, ", for %s", time_format_span(span, row->until - row->since));
    strbuf_format(&page->line, ": %s", row->text);
    end_line(page, label);
}

static void write_slowest(struct page *page)
{
    const slow_item_list *slowest = &page->report->frame->slowest;

    if (slowest->count == 0)
        return;
    add_offset(page, slowest->items[0].time);
    strbuf_format(&page->line, ": frame %.0f, %.1f ms: ", slowest->items[0].id,
                  slowest->items[0].total_ms);
    slow_item_describe_hops(&slowest->items[0], &page->line);
    end_line(page, "Slowest");
}

/* The first finding is then left for the last line. */
static bool names_its_own_cause(const struct why_report *report)
{
    return report->story_length > 0 && !finding_is_symptom(report->frame->findings.items[0].kind);
}

static void write_story(struct page *page)
{
    const struct finding_row *rows = page->report->frame->findings.items;
    const size_t length = page->report->story_length;
    const size_t first = names_its_own_cause(page->report);

    for (size_t i = first; i < length && i < first + LATE_LINES; i++)
        write_finding(page, &rows[i], finding_is_symptom(rows[i].kind) ? "Late" : "Found");
    if (length > first + LATE_LINES) {
        strbuf_format(&page->line, "and %zu more with the same cause", length - first - LATE_LINES);
        end_line(page, page->last_label);
    }
}

static bool add_figures(struct strbuf *line, const struct mean *means, enum why_figure first,
                        enum why_figure last)
{
    const char *separator = "";

    for (enum why_figure figure = first; figure <= last; figure++) {
        if (means[figure].count == 0)
            continue;
        strbuf_format(line, "%s%s %.*f%s", separator, figures[figure].label,
                      figures[figure].decimals, why_mean(means, figure), figures[figure].unit);
        separator = ", ";
    }
    if (first == WHY_RUNNING && !isnan(why_asleep(means)))
        strbuf_format(line, ", asleep %.0f%%", why_asleep(means));
    return *separator;
}

static void write_figures(struct page *page, const char *label, const char *name,
                          enum why_figure first, enum why_figure last)
{
    const struct why_report *report = page->report;
    const struct {
        const struct mean *means;
        const char *when;
    } sets[] = {
        {report->troubled, "then"},
        {report->healthy, report->story_length ? "when healthy" : "throughout"},
    };

    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        strbuf_format(&page->line, "%s%s%s: ", name, *name ? " " : "", sets[i].when);
        if (add_figures(&page->line, sets[i].means, first, last))
            end_line(page, label);
        strbuf_clear(&page->line);
    }
}

static bool same_sort(const struct event_row *a, const struct event_row *b)
{
    return a->kind == b->kind && strcmp(a->subject, b->subject) == 0;
}

/* The first event of each kind and subject stands for the rest. Returns the lines written. */
static size_t write_events(struct page *page, bool log_lines, size_t most)
{
    const struct frame *frame = page->report->frame;
    const struct event_row *shown[ALSO_LINES];
    size_t count = 0;

    for (size_t i = 0; i < frame->events.count && count < most; i++) {
        const struct event_row *event = &frame->events.items[i];
        bool wanted = (event->kind == EVENT_LOG || event->kind == EVENT_ALERT) == log_lines;
        long others = -1;

        for (size_t j = 0; j < count; j++)
            wanted &= !same_sort(shown[j], event);
        if (!wanted)
            continue;
        for (size_t j = i; j < frame->events.count; j++)
            if (same_sort(&frame->events.items[j], event))
                others += frame->events.items[j].count > 1 ? frame->events.items[j].count : 1;
        add_offset(page, event->time);
        strbuf_format(&page->line, ": %s%s%s", log_lines ? event->subject : "",
                      log_lines ? ": " : "", event->text);
        if (others > 0)
            strbuf_format(&page->line, " (and %ld more)", others);
        end_line(page, "Also");
        shown[count++] = event;
    }
    return count;
}

static bool is_a_repeat(const struct finding_row *rows, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (rows[i].kind == rows[index].kind && strcmp(rows[i].subject, rows[index].subject) == 0)
            return true;
    return false;
}

static int by_onset(const void *left, const void *right)
{
    const struct finding_row *a = left, *b = right;

    return (a->since > b->since) - (a->since < b->since);
}

/* Log lines come first, since no other line can hint at them; then the likeliest other causes. */
static void write_others(struct page *page)
{
    const struct frame *frame = page->report->frame;
    const struct finding_row *rows = frame->findings.items;
    const size_t log_lines = write_events(page, true, ALSO_LINES / 2);
    struct finding_row shown[ALSO_LINES];
    size_t count = 0;

    for (size_t i = page->report->story_length;
         i < frame->findings.count && log_lines + count < ALSO_LINES; i++)
        if (!rows[i].cause && !is_a_repeat(rows, i))
            shown[count++] = rows[i];
    qsort(shown, count, sizeof *shown, by_onset);
    for (size_t i = 0; i < count; i++)
        write_finding(page, &shown[i], "Also");
    if (log_lines + count < ALSO_LINES / 2)
        write_events(page, false, ALSO_LINES / 2 - log_lines - count);

    const size_t unshown = frame->findings.count - page->report->story_length - count;
    if (unshown > 0) {
        strbuf_format(&page->line, "and %zu more finding%s", unshown, unshown > 1 ? "s" : "");
        end_line(page, "Also");
    }
}

static void write_page(struct page page)
{
    static const char *const verdicts[] = {[WHY_ALL_WELL] = "All well",
                                           [WHY_CAUSE] = "Likely cause",
                                           [WHY_CANNOT_TELL] = "Cannot tell",
                                           [WHY_ELSEWHERE] = "Elsewhere"};
    const struct why_report *report = page.report;

    write_scope(&page);
    write_story(&page);
    if (report->process)
        write_figures(&page, "Time", report->process, WHY_RUNNING, WHY_BLOCKED);
    write_figures(&page, "Machine", "", WHY_CPU, WHY_TEMPERATURE);
    write_slowest(&page);
    write_others(&page);
    if (names_its_own_cause(report)) {
        write_finding(&page, &report->frame->findings.items[0], verdicts[report->verdict]);
    } else {
        strbuf_add_text(&page.line, report->conclusion);
        end_line(&page, verdicts[report->verdict]);
    }
    strbuf_free(&page.line);
}

void why_write_text(const struct why_report *report, struct strbuf *out)
{
    why_write_wrapped(report, SIZE_MAX, out);
}

void why_write_wrapped(const struct why_report *report, size_t cells, struct strbuf *out)
{
    write_page((struct page){report, out, .cells = cells});
}

void why_write_markdown(const struct why_report *report, struct strbuf *out)
{
    write_page((struct page){report, out, .markdown = true});
}

static void put_figures(struct json_writer *writer, const char *key, const struct mean *means)
{
    json_open_object(writer, key);
    for (enum why_figure figure = 0; figure < WHY_FIGURE_COUNT; figure++)
        json_put_rounded(writer, figures[figure].key, why_mean(means, figure), 2);
    json_put_rounded(writer, "asleepPercent", why_asleep(means), 2);
    json_close_object(writer);
}

void why_write_json(const struct why_report *report, struct strbuf *out)
{
    struct json_writer writer = {.out = out, .indented = true};
    char time[TIME_TEXT_SIZE];

    json_open_object(&writer, NULL);
    json_put_integer(&writer, "schemaVersion", 1);
    json_put_text(&writer, "kind", "pipetop-why");
    json_put_text(&writer, "host", report->frame->host);
    json_put_text(&writer, "from", time_format_iso(time, report->from));
    json_put_text(&writer, "to", time_format_iso(time, report->to));
    json_put_text(&writer, "verdict", why_verdict_names[report->verdict]);
    json_put_text(&writer, "text", report->conclusion);
    json_put_number(&writer, "pid", report->pid > 0 ? (double)report->pid : NAN);
    json_put_text(&writer, "process", report->process);
    put_figures(&writer, "troubled", report->troubled);
    put_figures(&writer, "healthy", report->healthy);
    table_write_list(&finding_table, frame_rows(report->frame, &finding_table), "findings",
                     &writer);
    table_write_list(&event_table, frame_rows(report->frame, &event_table), "events", &writer);
    table_write_list(&slow_item_table, frame_rows(report->frame, &slow_item_table), "slowestFrames",
                     &writer);
    if (report->frame->origin)
        table_write_row(&origin_table, report->frame->origin, "recording", &writer);
    json_close_object(&writer);
    strbuf_add_char(out, '\n');
}
