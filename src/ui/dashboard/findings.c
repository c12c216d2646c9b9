#include "ui/dashboard/findings.h"

#include "base/text.h"
#include "output/frame/relevance.h"

enum {
    INDENT = 3,
    LINES_PER_FINDING = 10, /* of the screen, for each line that findings may take */
    NARROW = 60,            /* cells below which there is room for the words alone */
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

enum style finding_style(const struct finding_row *finding)
{
    return finding->until || finding->cause || finding->is_background ? STYLE_WARNING : STYLE_BAD;
}

/* The bytes of the first clause, which says what is wrong and where; the evidence follows. */
static size_t headline_length(const char *text)
{
    size_t length = 0;

    while (text[length] && !(strchr(":;", text[length]) && text[length + 1] == ' '))
        length++;
    return length;
}

/* A finding's words, of which only the headline stands out. */
struct wording {
    struct strbuf text;
    size_t headline_from, headline_to;
};

static struct wording wording_of(const struct finding_row *finding, struct area area)
{
    struct wording wording = {0};

    if (finding->since && area.width >= NARROW)
        add_period(finding, &wording.text);
    wording.headline_from = wording.text.length;
    strbuf_add_text(&wording.text,
                    finding->text ? finding->text : finding_kind_name(finding->kind));
    wording.headline_to =
        wording.headline_from + headline_length(strbuf_text(&wording.text) + wording.headline_from);
    return wording;
}

/* Restyles what the line has of the bytes up to `end`, given that it starts at the byte `start`. */
static void restyle_until(struct area line, const char *start, const char *end, enum style style)
{
    if (end <= start)
        return;

    char *part = xformat("%.*s", (int)(end - start), start);
    draw_restyle(area_part(line, 0, 0, cells_of(part), 1), style);
    free(part);
}

/* The last line is cut rather than wrapped, and leaves room for the tail. */
static int draw_finding(const struct finding_row *finding, const char *tail, struct area area)
{
    struct wording wording = wording_of(finding, area);
    const char *text = strbuf_text(&wording.text), *rest = text;
    int y = 0;

    draw_char(area_take_left(&area, INDENT), 1, 0, finding_style(finding), '!');

    const int last_width = area.width - (*tail ? cells_of(tail) + 3 : 0);
    for (bool is_last = false; !is_last; y++) {
        const char *start = rest;

        is_last = y + 1 >= area.height || cells_of(rest) <= last_width;

        const struct area line = area_part(area, 0, y, is_last ? last_width : area.width, 1);
        if (is_last) {
            const int x = draw_text(line, 0, 0, STYLE_PLAIN, rest);

            draw_text(area, x ? x + 2 : 0, y, STYLE_WARNING, tail);
        } else {
            rest = draw_line_of(line, 0, STYLE_PLAIN, rest);
        }
        restyle_until(line, start, text + wording.headline_to, finding_style(finding));
        restyle_until(line, start, text + wording.headline_from, STYLE_PLAIN);
    }
    strbuf_free(&wording.text);
    return int_min(y, area.height);
}

/* A cause's victims follow it. */
static size_t next_cause(const struct frame *frame, size_t index)
{
    while (++index < frame->findings.count && frame->findings.items[index].cause)
        continue;
    return index;
}

static size_t count_causes(const struct frame *frame, size_t from)
{
    size_t count = 0;

    for (size_t i = from; i < frame->findings.count; i = next_cause(frame, i))
        count++;
    return count;
}

/* As many as fit whole, and then how many more there are. */
static void draw_victims(const struct frame *frame, size_t first, size_t end, struct area line)
{
    int x = draw_text(line, INDENT, 0, STYLE_DIM, "└ in turn: ");

    for (size_t i = first; i < end; i++) {
        const struct finding_row *victim = &frame->findings.items[i];
        const char *subject = victim->subject ? victim->subject : "";
        const char *kind = finding_kind_name(victim->kind);
        const int after = i + 1 < end ? cells_of(", and 99 more") : 0;

        if (i > first && x + cells_of(subject) + 1 + cells_of(kind) + after > line.width) {
            draw_format(line, x, 0, STYLE_PLAIN, "and %zu more", end - i);
            return;
        }
        x = draw_text(line, x, 0, STYLE_WARNING, subject);
        x = draw_format(line, x, 0, STYLE_PLAIN, " %s%s", kind, i + 1 < end ? ", " : "");
    }
}

static int lines_needed(const struct finding_row *finding, struct area area)
{
    struct wording wording = wording_of(finding, area);
    const int lines = draw_wrapped(area_part(area, INDENT, 0, area.width, 0), 0, STYLE_PLAIN,
                                   strbuf_text(&wording.text));

    strbuf_free(&wording.text);
    return lines;
}

/*
 * Draws one cause and its victims, and leaves a line for each later cause as far as it can, since
 * where else something is wrong matters more than the evidence. What finds no room is counted.
 */
static int draw_group(const struct frame *frame, size_t index, struct area area)
{
    const struct finding_row *cause = &frame->findings.items[index];
    const size_t end = next_cause(frame, index);
    const size_t victims = end - index - 1, others = count_causes(frame, end);
    const int room = area.height - (int)size_min(others, (size_t)area.height - 1);
    const bool lists_victims = victims > 0 && lines_needed(cause, area) < room;
    struct strbuf tail = {0};

    if (victims > 0 && !lists_victims)
        strbuf_format(&tail, "+%zu victim%s", victims, plural(victims));
    if (others > 0 && area.height == 1)
        strbuf_format(&tail, "%s+%zu more", tail.length ? ", " : "", others);

    int lines = draw_finding(cause, area.width < NARROW ? "" : strbuf_text(&tail),
                             area_part(area, 0, 0, area.width, room));
    if (lists_victims)
        draw_victims(frame, index + 1, end, area_line(area, lines++));
    strbuf_free(&tail);
    return lines;
}

/* What was seen of the only thing that is watched; NULL if there are more. */
static const char *sole_evidence(const struct frame *frame)
{
    const struct coverage_row *sole = NULL;

    for (size_t i = 0; i < frame->checked.count; i++) {
        if (frame->checked.items[i].is_essential && sole)
            return NULL;
        sole = frame->checked.items[i].is_essential ? &frame->checked.items[i] : sole;
    }
    return sole ? sole->reason : NULL;
}

/* It follows the verdict, if all of it fits. */
static void draw_afterword(const struct player *player, enum style verdict, struct area line)
{
    const struct frame *frame = player->frame;
    const char *evidence = verdict == STYLE_GOOD ? sole_evidence(frame) : NULL;
    struct strbuf text = {0};

    if (player->mode == PLAYER_FOLLOWING && *player->last_seen)
        strbuf_format(&text, "Last trouble: %s.", player->last_seen);
    else if (evidence)
        strbuf_format(&text, "Checked: %s.", evidence);
    else if (verdict == STYLE_PLAIN && !coverage_chief_gap(frame) &&
             session_watchlist(player->session))
        strbuf_add_text(&text, "To ask about a process, press w on it.");
    if (cells_of(strbuf_text(&text)) <= line.width || *player->last_seen)
        draw_text(line, 0, 0, STYLE_DIM, strbuf_text(&text));
    strbuf_free(&text);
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
        strbuf_add_text(&text, frame->findings.count  ? "Nothing is known to be late"
                               : frame->checked.count ? "No findings, but nothing is watched"
                                                      : "No findings");
    }
    strbuf_add_char(&text, '.');

    area_take_left(&area, 1);

    const int lines = gap && area.height > 1 ? draw_wrapped(area, 0, style, text.data) : 1;
    const int x = lines > 1 ? area.width : draw_text(area, 0, 0, style, text.data);

    draw_afterword(player, style, area_part(area, x + 1, 0, area.width, 1));
    strbuf_free(&text);
    return int_min(lines, area.height);
}

int findings_lines_for(const struct frame *frame, int height)
{
    const int usual = int_max(1, height / LINES_PER_FINDING);

    return usual + (usual > 1 && count_causes(frame, 0) > 1);
}

int findings_draw_summary(const struct player *player, struct area area)
{
    const struct frame *frame = player->frame;
    const int height = area.height;

    if (frame->findings.count == 0)
        return draw_coverage(player, area);
    if (!frame_has_trouble(frame) && height > 1) /* what follows is only notes */
        area_take_top(&area, draw_coverage(player, area_line(area, 0)));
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
