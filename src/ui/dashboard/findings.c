#include "ui/dashboard/findings.h"

#include "base/text.h"

enum {
    INDENT = 3,
    NARROW = 60, /* cells below which there is room for the words alone */
};

static void add_period(const struct finding_row *finding, struct strbuf *out)
{
    char since[TIME_TEXT_SIZE], until[TIME_TEXT_SIZE];

    time_format_local(since, finding->since);
    if (!finding->until)
        strbuf_format(out, "since %s: ", since);
    else if (finding->until / SECOND == finding->since / SECOND)
        strbuf_format(out, "at %s: ", since);
    else
        strbuf_format(out, "%s to %s: ", since, time_format_local(until, finding->until));
}

static void add_finding(const struct finding_row *finding, struct area area, struct strbuf *out)
{
    if (finding->since && area.width >= NARROW)
        add_period(finding, out);
    strbuf_add_text(out, finding->text ? finding->text : finding_kind_name(finding->kind));
}

/* The last line is cut rather than wrapped, and leaves room for the tail. */
static int draw_finding(const struct finding_row *finding, const char *tail, struct area area)
{
    const enum style style = finding->until || finding->cause ? STYLE_WARNING : STYLE_BAD;
    struct strbuf text = {0};

    add_finding(finding, area, &text);
    draw_char(area_take_left(&area, INDENT), 1, 0, style, '!');

    const char *rest = strbuf_text(&text);
    const int last_width = area.width - (*tail ? cells_of(tail) + 3 : 0);
    int y = 0;
    for (; y + 1 < area.height && cells_of(rest) > last_width; y++)
        rest = draw_line_of(area, y, style, rest);

    const int x = draw_text(area_part(area, 0, y, last_width, 1), 0, 0, style, rest);
    draw_text(area, x ? x + 2 : 0, y, STYLE_PLAIN, tail);
    strbuf_free(&text);
    return int_min(y + 1, area.height);
}

/* A cause's victims follow it. */
static size_t next_cause(const struct frame *frame, size_t index)
{
    while (++index < frame->findings.count && frame->findings.items[index].cause)
        continue;
    return index;
}

static void draw_victims(const struct frame *frame, size_t first, size_t end, struct area line)
{
    int x = draw_text(line, INDENT, 0, STYLE_DIM, "└ in turn: ");

    for (size_t i = first; i < end && x < line.width; i++) {
        const struct finding_row *victim = &frame->findings.items[i];

        x = draw_format(line, x, 0, STYLE_WARNING, "%s %s%s",
                        victim->subject ? victim->subject : "", finding_kind_name(victim->kind),
                        i + 1 < end ? ", " : "");
    }
}

static int lines_needed(const struct finding_row *finding, struct area area)
{
    struct strbuf text = {0};

    add_finding(finding, area, &text);
    const int lines =
        draw_wrapped(area_part(area, INDENT, 0, area.width, 0), 0, STYLE_PLAIN, strbuf_text(&text));
    strbuf_free(&text);
    return lines;
}

/* Draws one cause and its victims. Whatever will find no room after it is counted in its tail. */
static int draw_group(const struct frame *frame, size_t index, struct area area)
{
    const struct finding_row *cause = &frame->findings.items[index];
    const size_t end = next_cause(frame, index);
    const size_t victims = end - index - 1, others = frame->findings.count - end;
    const int spare = area.height - lines_needed(cause, area);
    const bool lists_victims = victims > 0 && spare > (others > 0);
    struct strbuf tail = {0};

    if (victims > 0 && !lists_victims)
        strbuf_format(&tail, "+%zu victim%s", victims, victims > 1 ? "s" : "");
    if (others > 0 && spare <= 0)
        strbuf_format(&tail, "%s+%zu more", tail.length ? ", " : "", others);

    const int room = area.height - (spare > 0 && others > 0);
    int lines = draw_finding(cause, area.width < NARROW ? "" : strbuf_text(&tail),
                             area_part(area, 0, 0, area.width, room));
    if (lists_victims)
        draw_victims(frame, index + 1, end, area_line(area, lines++));
    strbuf_free(&tail);
    return lines;
}

/* Green is a claim, so it needs a measure of progress. Returns the lines that it took. */
static int draw_coverage(const struct player *player, struct area area)
{
    const struct frame *frame = player->frame;
    const struct coverage_row *gap = coverage_chief_gap(frame);
    struct strbuf text = {0};
    enum style style = STYLE_PLAIN;

    if (coverage_is_whole(frame)) {
        style = STYLE_GOOD;
        strbuf_add_text(&text, "All well: nothing is late in ");
        coverage_add_subjects(frame, &text);
    } else if (gap) {
        style = gap->is_early ? STYLE_PLAIN : STYLE_WARNING;
        strbuf_add_text(&text, gap->is_early ? "Cannot tell yet: " : "Cannot tell: ");
        coverage_describe(gap, &text);
    } else {
        strbuf_add_text(&text, frame->checked.count ? "No findings, but nothing is watched"
                                                    : "No findings");
    }
    strbuf_add_char(&text, '.');

    area_take_left(&area, 1);

    const int lines = gap && area.height > 1 ? draw_wrapped(area, 0, style, text.data) : 1;
    const int x = lines > 1 ? area.width : draw_text(area, 0, 0, style, text.data);

    if (player->mode == PLAYER_FOLLOWING && *player->last_seen)
        draw_format(area, x + 1, 0, STYLE_DIM, "The last was seen at %s.", player->last_seen);
    else if (style == STYLE_PLAIN && !gap && session_watchlist(player->session))
        draw_text(area, x + 1, 0, STYLE_DIM, "To ask about a process, press w on it.");
    strbuf_free(&text);
    return int_min(lines, area.height);
}

int findings_draw_summary(const struct player *player, struct area area)
{
    const struct frame *frame = player->frame;
    const int height = area.height;

    if (frame->findings.count == 0)
        return draw_coverage(player, area);
    for (size_t i = 0; i < frame->findings.count && area.height > 0; i = next_cause(frame, i))
        area_take_top(&area, draw_group(frame, i, area));
    return height - area.height;
}

int findings_draw_about(const struct frame *frame, const char *subject, int pid, struct area area)
{
    const int height = area.height;

    /* The first is in the header already. */
    for (size_t i = 1; i < frame->findings.count && area.height > 0; i++) {
        const struct finding_row *finding = &frame->findings.items[i];

        if (text_equal(finding->subject, subject) || (pid > 0 && finding->pid == pid))
            area_take_top(&area, draw_finding(finding, "", area));
    }
    return height - area.height;
}
