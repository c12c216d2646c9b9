#include "ui/dashboard/header.h"

#include "base/number.h"
#include "base/text.h"
#include "ui/dashboard/findings.h"
#include "ui/dashboard/slider.h"
#include "ui/widget/strip.h"

enum {
    TALL = 30,         /* lines from which the sources get one of their own */
    SHORT = 6,         /* lines below which the header is a single one */
    NAMED_SOURCES = 4, /* more are only counted */
    CORES_SHOWN = 32,
    FIGURE_CELLS = 6,
    HOST_CELLS = 24,
    SOURCE_CELLS = 16,
};

static enum style warn_above(double value, double warning, double bad)
{
    return value >= bad ? STYLE_BAD : value >= warning ? STYLE_WARNING : STYLE_PLAIN;
}

static void add_figure(struct strip *strip, int priority, const char *label, enum style style,
                       double value, int decimals, const char *unit)
{
    char text[NUMBER_TEXT_SIZE];

    strip_add(strip, priority, label, style, "%2s%s",
              number_fixed(text, value, decimals, FIGURE_CELLS), isnan(value) ? " " : unit);
}

static void add_uptime(struct strip *strip, double seconds)
{
    const long long minutes = from_seconds(seconds) / (60 * SECOND);

    if (minutes >= 24 * 60)
        strip_add(strip, 6, "up", STYLE_PLAIN, "%lldd %lldh", minutes / (24 * 60),
                  minutes / 60 % 24);
    else if (seconds >= 0)
        strip_add(strip, 6, "up", STYLE_PLAIN, "%lld:%02lld", minutes / 60, minutes % 60);
}

/* A block for each core, as tall as it is busy. */
static void add_cores(struct strip *strip, const struct system_row *system)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇"};
    const size_t tallest = COUNT_OF(blocks) - 1;
    struct strbuf text = {0};

    if (system->cores.count < 2 || system->cores.count > CORES_SHOWN)
        return;
    for (size_t i = 0; i < system->cores.count; i++) {
        const struct core_row *core = &system->cores.items[i];
        const double level = fmin(fmax(core->busy_percent / 100, 0), 1) * (double)tallest;

        strbuf_add_text(&text, !core->online               ? "×"
                               : isnan(core->busy_percent) ? " "
                                                           : blocks[lround(level)]);
    }
    strip_add(strip, 8, "cores", STYLE_GOOD, "%s", text.data);
    strbuf_free(&text);
}

static void add_machine(struct strip *strip, const struct system_row *system)
{
    add_uptime(strip, system->uptime_seconds);
    if (!isnan(system->cpu_percent) || !isnan(system->memory_percent)) {
        add_figure(strip, 1, "cpu", warn_above(system->cpu_percent, 80, 95), system->cpu_percent, 0,
                   "%");
        add_cores(strip, system);
        add_figure(strip, 2, "mem", warn_above(system->memory_percent, 80, 90),
                   system->memory_percent, 0, "%");
    }
    if (!isnan(system->temperature_c))
        add_figure(strip, 4, "", warn_above(system->temperature_c, 80, 90), system->temperature_c,
                   0, "C");
    if (!isnan(system->load1))
        add_figure(strip, 7, "load", STYLE_PLAIN, system->load1, 2, "");
    if (!isnan(system->cpu_pressure + system->memory_pressure + system->io_pressure))
        strip_add(strip, 9, "pressure", STYLE_PLAIN, "cpu %.0f%% mem %.0f%% io %.0f%%",
                  system->cpu_pressure, system->memory_pressure, system->io_pressure);
    if (!isnan(system->end_to_end_ms))
        add_figure(strip, 1, "e2e", system->end_to_end_ms > 1000 ? STYLE_BAD : STYLE_BOLD,
                   system->end_to_end_ms, 0, " ms");
}

/* With `room` on a line of their own, sources are named in full and say what they found. */
static void add_source(struct strip *strip, const struct source_row *source, int room)
{
    static const struct {
        const char *word;
        enum style style;
        int priority;
    } looks[] = {
        [SOURCE_AVAILABLE] = {"ok", STYLE_GOOD, 3},
        [SOURCE_UNAVAILABLE] = {"unavailable", STYLE_WARNING, 5},
        [SOURCE_ERROR] = {"error", STYLE_BAD, 1},
    };
    const bool has_room = room > 0;
    const char *name = has_room || !source->type ? source->name : source->type;
    const bool is_well = source->status == SOURCE_AVAILABLE;
    const bool goes_without_saying =
        text_equal(source->type, SOURCE_PROC) || text_equal(source->type, SOURCE_FILE);
    struct strbuf text = {0};
    char number[NUMBER_TEXT_SIZE];

    if (is_well && goes_without_saying && !has_room)
        return;
    strbuf_add_text(&text, looks[source->status].word);
    if (is_well && !isnan(source->round_trip_ms))
        strbuf_format(&text, " %3s ms", /* of one width, so that the line stands still */
                      number_fixed(number, source->round_trip_ms, source->round_trip_ms < 9.95, 5));
    if (has_room && source->status != SOURCE_UNAVAILABLE && source->detail && *source->detail)
        strbuf_format(&text, ", %s", source->detail);
    strip_add_cut(strip, is_well && goes_without_saying ? 6 : looks[source->status].priority, name,
                  looks[source->status].style, text.data,
                  (size_t)int_max(SOURCE_CELLS, room - cells_of(name)));
    strbuf_free(&text);
}

static void add_sources(struct strip *strip, const struct frame *frame, int width)
{
    size_t available = 0;

    for (size_t i = 0; i < frame->sources.count; i++) {
        available += frame->sources.items[i].status == SOURCE_AVAILABLE;
        if (frame->sources.count <= NAMED_SOURCES)
            add_source(strip, &frame->sources.items[i], width / (int)frame->sources.count - 4);
    }
    if (frame->sources.count > NAMED_SOURCES)
        strip_add(strip, 1, "sources", available == frame->sources.count ? STYLE_GOOD : STYLE_BAD,
                  "%zu of %zu ok", available, frame->sources.count);
}

static void add_origin(struct strip *strip, const struct origin_row *origin)
{
    if (origin->segment >= 0)
        strip_add(strip, 1, "seg", origin->flaw ? STYLE_WARNING : STYLE_PLAIN, "%d",
                  origin->segment);
    if (origin->version || origin->commit) {
        char *software = xformat("%s%s%.7s%s", origin->version ? origin->version : "",
                                 origin->version && origin->commit ? " " : "",
                                 origin->commit ? origin->commit : "", origin->dirty ? "+" : "");

        strip_add_cut(strip, 2, "", STYLE_PLAIN, software, HOST_CELLS);
        free(software);
    }
}

static void add_self(struct strip *strip, const struct system_row *system)
{
    char cpu[NUMBER_TEXT_SIZE], memory[NUMBER_TEXT_SIZE];

    strip->right = true;
    if (system && !isnan(system->self_rss_mib))
        strip_add(strip, 4, "pipetop", STYLE_PLAIN, "%s%s %s",
                  number_fixed(cpu, system->self_cpu_percent, 1, 4),
                  isnan(system->self_cpu_percent) ? "" : "%",
                  number_bytes(memory, system->self_rss_mib * (1 << 20), 5));
}

/* Badges come first, so that they show at any width. */
static void draw_badges(const struct player *player, struct area *line)
{
    const struct session_state state = session_state(player->session);
    int x = 0;

    if (player->mode == PLAYER_PLAYING)
        x = draw_text(*line, x, 0, STYLE_GOOD | STYLE_REVERSED, " PLAYING ");
    else if (player->mode == PLAYER_PAUSED && state.follows)
        x = draw_text(*line, x, 0, STYLE_WARNING | STYLE_REVERSED, " PAUSED ");
    else if (state.title)
        x = draw_text(*line, x, 0, STYLE_ACCENT | STYLE_REVERSED,
                      !state.follows  ? " REPLAY "
                      : state.growing ? " STREAM "
                                      : " ENDED ");
    if (state.trace_path)
        x = draw_text(*line, x, 0, STYLE_BAD | STYLE_REVERSED, " ● REC ");
    if (player->frame->origin && player->frame->origin->thinned)
        x = draw_text(*line, x, 0, STYLE_WARNING | STYLE_REVERSED, " thinned ");
    area_take_left(line, x);
}

static void draw_status(const struct player *player, struct area *area)
{
    const struct session_state state = session_state(player->session);
    const struct frame *frame = player->frame;
    const bool tall = area->height >= TALL;
    struct area line = area_take_top(area, 1);
    struct strip strip = {0};
    char time[TIME_TEXT_SIZE];

    draw_badges(player, &line);
    if (state.title)
        strip_add_cut(&strip, frame->origin && frame->origin->segment >= 0 ? 5 : 2, "", STYLE_BOLD,
                      basename(state.title), (size_t)line.width / 3);
    if (frame->origin)
        add_origin(&strip, frame->origin);
    if (frame->host && *frame->host)
        strip_add_cut(&strip, 5, "", STYLE_BOLD, frame->host, HOST_CELLS);
    if (frame->system)
        add_machine(&strip, frame->system);
    if (!tall)
        add_sources(&strip, frame, 0);
    if (!state.title || state.follows)
        add_self(&strip, frame->system);
    strip.right = true;
    if (frame->time)
        strip_add(&strip, player->mode == PLAYER_FOLLOWING && !state.title ? 7 : 0, "", STYLE_PLAIN,
                  "%s", time_format_local(time, frame->time));
    strip_draw(&strip, line);
    if (!tall)
        return;
    strip = (struct strip){0};
    add_sources(&strip, frame, area->width);
    strip.right = true;
    if (state.trace_path)
        strip_add(&strip, 4, "recording", STYLE_PLAIN, "%s", state.trace_path);
    strip_draw(&strip, area_take_top(area, 1));
}

static void draw_waiting(const struct player *player, struct area area)
{
    const struct session_state state = session_state(player->session);

    if (!state.growing)
        draw_format(area, 1, 0, STYLE_WARNING, "%s holds no frames.", state.title);
    else if (isfinite(state.progress))
        draw_format(area, 1, 0, STYLE_PLAIN, "Reading %s: %.0f%%", state.title,
                    state.progress * 100);
    else
        draw_text(area, 1, 0, STYLE_PLAIN, "Waiting for the first frame…");
}

/* Lines once taken are kept while anything is wrong, so that the panes do not jump up and down. */
static void draw_findings(struct player *player, struct area *area, int most)
{
    const int lines = findings_draw_summary(player, area_part(*area, 0, 0, area->width, most));

    player->finding_lines =
        player->frame->findings.count > 0 ? int_clamp(player->finding_lines, lines, most) : lines;
    area_take_top(area, player->finding_lines);
}

struct area header_draw(struct player *player, struct area area)
{
    const int height = area.height;

    if (!player->frame) {
        draw_waiting(player, area);
        return area_part(area, 0, 0, 0, 0);
    }
    draw_status(player, &area);
    if (height >= SHORT || player->frame->findings.count > 0)
        draw_findings(player, &area, int_max(1, height / 10));
    if (height >= SHORT && player_shows_time(player))
        slider_draw(player, area_take_bottom(&area, 1));
    return area;
}
