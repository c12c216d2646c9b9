#include "output/frame/why_report.h"

#include "analysis/live/ranking.h"
#include "base/number.h"
#include "base/text.h"
#include "output/frame/log_words.h"
#include "output/table/table_text.h"

enum {
    CHAIN_LINES = 4,
    ALERT_LINES = 3,
    EVENT_LINES = 2,
    OTHER_LINES = 3,
    NOTE_LINES = 2,
    GAP_LINES = 4,
    CHECKS_NAMED = 4,
    FEWEST_HEALTHY_FRAMES = 4, /* fewer may be only the time that it took to find the trouble */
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

static const char *const verdict_labels[] = {[WHY_ALL_WELL] = "All well",
                                             [WHY_CAUSE] = "Likely cause",
                                             [WHY_CANNOT_TELL] = "Cannot tell",
                                             [WHY_ELSEWHERE] = "Elsewhere"};

static const struct {
    const char *label, *unit;
    int decimals;
    const char *of_threads; /* follows the number of them, for a share of several threads */
} figures[WHY_FIGURE_COUNT] = {
    [WHY_RUNNING] = {"running ", "%", .of_threads = "threads running"},
    [WHY_WAITING] = {"waiting for a core ", "%", .of_threads = "threads waiting for a core"},
    [WHY_BLOCKED] = {"blocked ", "%", .of_threads = "threads blocked"},
    [WHY_STOPPED] = {"stopped ", "%"},
    [WHY_RATE] = {"", " a second", 1},
    [WHY_BYTES] = {"", "/s"},
    [WHY_STAGE_CPU] = {"cpu ", "%"},
    [WHY_CPU] = {"cpu ", "%"},
    [WHY_MEMORY] = {"memory ", "%"},
    [WHY_DISK_MS] = {"disk ", " ms", 1},
    [WHY_TEMPERATURE] = {"hottest ", " C"},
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
                  time_format_dated(from, report->from));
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

/* In a file, the offset is what --at takes. */
static void add_time(struct page *page, nanos wall)
{
    const nanos start = page->report->recorded_from;
    char time[TIME_TEXT_SIZE];

    strbuf_add_text(&page->line, time_format_local(time, wall));
    if (wall >= start)
        strbuf_format(&page->line, " (%d:%04.1f in)", (int)((wall - start) / (60 * SECOND)),
                      floor(10 * to_seconds((wall - start) % (60 * SECOND))) / 10);
}

static void add_period(struct page *page, const struct episode *episode)
{
    char span[TIME_TEXT_SIZE];

    time_format_span(span, episode->lead.to - episode->lead.from);
    strbuf_add_text(&page->line, episode->holds ? "since " : "at ");
    add_time(page, episode->lead.from);
    if (episode->lead.to - episode->lead.from >= MILLISECOND)
        strbuf_format(&page->line, episode->holds ? ", for %s so far" : ", for %s", span);
}

static void add_more(struct page *page, size_t count, const char *label)
{
    if (count == 0)
        return;
    strbuf_format(&page->line, "and %zu more", count);
    end_line(page, label);
}

static void write_slowest(struct page *page)
{
    const slow_item_list *slowest = &page->report->frame->slowest;

    if (slowest->count == 0)
        return;
    add_time(page, slowest->items[0].time);
    strbuf_add_text(&page->line, ": ");
    slow_item_describe(&slowest->items[0], &page->line);
    end_line(page, "Slowest");
}

static bool same_fault(const struct finding_row *a, const struct finding_row *b)
{
    return a->kind == b->kind && a->pid == b->pid && text_equal(a->subject, b->subject);
}

/* Each fault once, however many spells it had. The first `skipped` rows were told already. */
static void write_findings(struct page *page, const struct finding_row *rows, size_t skipped,
                           size_t count, size_t most, const char *label)
{
    size_t distinct = 0;

    for (size_t i = skipped; i < count; i++) {
        size_t first = 0;

        while (!same_fault(&rows[first], &rows[i]))
            first++;
        if (first == i && rows[i].kind != FINDING_ALERT && distinct++ < most) {
            strbuf_add_text(&page->line, rows[i].text);
            end_line(page, label);
        }
    }
    add_more(page, distinct - size_min(distinct, most), label);
}

static int by_onset(const void *left, const void *right)
{
    const struct finding_row *a = left, *b = right;

    return (a->since > b->since) - (a->since < b->since);
}

/* The last line goes to an alert at which the system gave up, as its share shows, or to the last.
 */
static void write_alerts(struct page *page, const struct finding_row *rows, size_t count)
{
    ARRAY(struct finding_row) alerts = {0};
    size_t lines = 0;

    for (size_t i = 0; i < count; i++)
        if (rows[i].kind == FINDING_ALERT)
            *array_push(&alerts) = rows[i];
    if (alerts.count > 0)
        qsort(alerts.items, alerts.count, sizeof *alerts.items, by_onset);
    for (size_t i = 0; i < alerts.count && lines < ALERT_LINES; i++) {
        if (lines == ALERT_LINES - 1 && i + 1 < alerts.count &&
            !(alerts.items[i].share_percent > 0))
            continue;
        add_time(page, alerts.items[i].since);
        strbuf_format(&page->line, ": %s", alerts.items[i].text);
        end_line(page, "Alert");
        lines++;
    }
    add_more(page, alerts.count - lines, "Alert");
    array_free(&alerts);
}

static void write_story(struct page *page, const struct answer *answer)
{
    const struct finding_row *rows = answer_findings(page->report, answer);
    const size_t length = story_length(page->report->frame, answer->episode.first);

    add_period(page, &answer->episode);
    end_line(page, "When");
    write_alerts(page, rows + 1, answer->episode.count - 1);
    write_findings(page, rows, 1, length, CHAIN_LINES, "In turn");
    write_findings(page, rows, length, answer->episode.count, OTHER_LINES, "Meanwhile");
}

static void add_figure(struct strbuf *line, enum why_figure figure, double value)
{
    char number[NUMBER_TEXT_SIZE];

    if (figure == WHY_BYTES)
        strbuf_format(line, "%s%s", number_bytes(number, value, 5), figures[figure].unit);
    else if (figures[figure].of_threads && value >= 105)
        strbuf_format(line, "%.1f %s", value / 100, figures[figure].of_threads);
    else
        strbuf_format(line, "%s%.*f%s", figures[figure].label, figures[figure].decimals,
                      figures[figure].of_threads ? fmin(value, 100) : value, figures[figure].unit);
}

struct figure_group {
    const char *label, *name;
    enum why_figure first, last;
};

static bool add_figures(struct strbuf *line, const struct means *means, struct figure_group group)
{
    const char *separator = "";

    for (enum why_figure figure = group.first; figure <= group.last; figure++) {
        if (means->counts[figure] == 0 || (figure == WHY_STOPPED && means->sums[figure] == 0))
            continue;
        strbuf_add_text(line, separator);
        add_figure(line, figure, means_of(means, figure));
        separator = ", ";
    }
    if (group.first == WHY_RUNNING && means_asleep(means) > 0)
        strbuf_format(line, ", asleep %.0f%%", means_asleep(means));
    return *separator;
}

static void write_figures(struct page *page, const struct answer *answer, struct figure_group group)
{
    const struct means *sets[] = {&answer->troubled, &answer->healthy};
    const char *name = group.name;

    for (size_t i = 0; name && i < COUNT_OF(sets); i++) {
        const char *when = !page->report->episodes ? "" : i == 0 ? "then" : "when healthy";

        strbuf_format(&page->line, "%s%s%s%s", name, *name && *when ? " " : "", when,
                      *name || *when ? ": " : "");
        if ((sets[i]->frames >= FEWEST_HEALTHY_FRAMES || i == 0 || !page->report->episodes) &&
            add_figures(&page->line, sets[i], group)) {
            end_line(page, group.label);
            name = "";
        }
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
    const struct event_row *shown[EVENT_LINES];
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
        add_time(page, event->time);
        strbuf_format(&page->line, ": %s%s%s", log_lines ? event->subject : "",
                      log_lines ? ": " : "",
                      log_line_in_words(event->text, &page->report->frame->arena));
        if (others > 0)
            strbuf_format(&page->line, " (and %ld more)", others);
        end_line(page, "Events");
        shown[count++] = event;
    }
    return count;
}

static size_t count_alike(const struct why_report *report, size_t index, size_t from, size_t to)
{
    const struct finding_row *head = answer_findings(report, &report->answers.items[index]);
    size_t count = 0;

    for (size_t i = from; i < to; i++)
        count += same_fault(answer_findings(report, &report->answers.items[i]), head);
    return count;
}

/* The worst of each fault's episodes stands for the rest. */
static void write_other_episodes(struct page *page)
{
    const struct why_report *report = page->report;
    size_t told = 1, lines = 0;

    for (size_t i = 1; i < report->episodes && lines < OTHER_LINES; i++) {
        const struct answer *answer = &report->answers.items[i];
        const size_t alike = count_alike(report, i, i, report->episodes);

        if (count_alike(report, i, 1, i) > 0)
            continue;
        add_period(page, &answer->episode);
        strbuf_format(&page->line, ": %s", answer->text);
        if (alike > 1)
            strbuf_format(&page->line, " (and %zu more like it)", alike - 1);
        end_line(page, "Other times");
        told += alike;
        lines++;
    }
    add_more(page, report->episodes - size_min(told, report->episodes), "Other times");
}

/* A source that was never reached is told among what was not checked. */
static void write_notes(struct page *page)
{
    const struct frame *frame = page->report->frame;
    ARRAY(struct finding_row) notes = {0};

    for (size_t i = page->report->first_note; i < frame->findings.count; i++)
        if (frame->findings.items[i].kind != FINDING_SOURCE_LOST)
            *array_push(&notes) = frame->findings.items[i];
    write_findings(page, notes.items, 0, notes.count, NOTE_LINES, "Note");
    array_free(&notes);
}

static void write_checked(struct page *page)
{
    const coverage_list *rows = &page->report->frame->checked;

    for (size_t i = 0; i < rows->count && i < CHECKS_NAMED; i++)
        strbuf_format(&page->line, "%s%s: %s", i ? "; " : "", rows->items[i].subject,
                      rows->items[i].reason);
    if (rows->count > CHECKS_NAMED)
        strbuf_format(&page->line, "; and %zu more", rows->count - CHECKS_NAMED);
    if (rows->count > 0)
        end_line(page, "Checked");
}

static void write_unchecked(struct page *page)
{
    const struct why_report *report = page->report;
    const coverage_list *rows = &report->frame->unchecked;
    const bool is_the_verdict =
        !report->episodes && report->answers.items[0].verdict == WHY_CANNOT_TELL;
    const struct coverage_row *told = is_the_verdict ? coverage_chief_gap(report->frame) : NULL;
    size_t count = 0;

    for (size_t i = 0; i < rows->count; i++) {
        if (&rows->items[i] == told || count++ >= GAP_LINES)
            continue;
        coverage_describe(&rows->items[i], &page->line);
        end_line(page, "Not checked");
    }
    add_more(page, count - size_min(count, GAP_LINES), "Not checked");
}

static void write_page(struct page page)
{
    const struct why_report *report = page.report;
    const struct answer *worst = &report->answers.items[0];

    strbuf_add_text(&page.line, worst->text);
    end_line(&page, verdict_labels[worst->verdict]);
    if (report->episodes)
        write_story(&page, worst);
    write_figures(&page, worst,
                  (struct figure_group){"Flow", worst->focus.name, WHY_RATE, WHY_STAGE_CPU});
    write_figures(&page, worst,
                  (struct figure_group){"Time", worst->process, WHY_RUNNING, WHY_STOPPED});
    write_figures(&page, worst, (struct figure_group){"Machine", "", WHY_CPU, WHY_TEMPERATURE});
    write_slowest(&page);
    /* Log lines come first, since no other line can hint at them. */
    write_events(&page, false, EVENT_LINES - write_events(&page, true, EVENT_LINES));
    if (worst->advice) {
        strbuf_add_text(&page.line, worst->advice);
        end_line(&page, "Try");
    }
    write_other_episodes(&page);
    write_notes(&page);
    write_checked(&page);
    write_unchecked(&page);
    write_scope(&page);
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
