#include "ui/header.h"

#include "base/number.h"
#include "ui/findings.h"
#include "ui/slider.h"
#include "ui/strip.h"

enum {
    TALL = 30,         /* lines from which the sources get one of their own */
    SHORT = 6,         /* lines below which the header is a single one */
    NAMED_SOURCES = 4, /* more are only counted */
    CORES_SHOWN = 32,
    FIGURE_CELLS = 6,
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

static void add_source(struct strip *strip, const struct source_row *source, bool has_room)
{
    const char *name = has_room && source->name ? source->name : source_kind_names[source->kind];
    const bool has_detail = has_room && source->detail && *source->detail;
    char text[NUMBER_TEXT_SIZE];

    if (source->status == SOURCE_ERROR)
        strip_add(strip, 1, name, STYLE_BAD, "error%s%.48s", has_detail ? ": " : "",
                  has_detail ? source->detail : "");
    else if (source->status == SOURCE_UNAVAILABLE)
        strip_add(strip, 5, name, STYLE_WARNING, "unavailable");
    else if (!isnan(source->round_trip_ms))
        strip_add(strip, 3, name, STYLE_GOOD, "ok %s ms",
                  number_fixed(text, source->round_trip_ms, source->round_trip_ms < 10, 5));
    else
        strip_add(strip, source->kind == SOURCE_PROC ? 10 : 3, name, STYLE_GOOD, "ok%s%.48s",
                  has_detail ? ", " : "", has_detail ? source->detail : "");
}

static void add_sources(struct strip *strip, const struct frame *frame, bool has_room)
{
    size_t available = 0;

    for (size_t i = 0; i < frame->sources.count; i++) {
        available += frame->sources.items[i].status == SOURCE_AVAILABLE;
        if (frame->sources.count <= NAMED_SOURCES)
            add_source(strip, &frame->sources.items[i], has_room);
    }
    if (frame->sources.count > NAMED_SOURCES)
        strip_add(strip, 1, "sources", available == frame->sources.count ? STYLE_GOOD : STYLE_BAD,
                  "%zu of %zu ok", available, frame->sources.count);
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
        strip_add(&strip, 2, "", STYLE_BOLD, "%.40s", basename(state.title));
    if (frame->host && *frame->host)
        strip_add(&strip, 5, "", STYLE_BOLD, "%.24s", frame->host);
    if (frame->system)
        add_machine(&strip, frame->system);
    if (!tall)
        add_sources(&strip, frame, false);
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
    add_sources(&strip, frame, true);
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

struct area header_draw(struct player *player, struct area area)
{
    const int height = area.height;

    if (!player->frame) {
        draw_waiting(player, area);
        return area_part(area, 0, 0, 0, 0);
    }
    draw_status(player, &area);
    if (height >= SHORT || player->frame->findings.count > 0)
        area_take_top(&area, findings_draw_summary(player, area_part(area, 0, 0, area.width,
                                                                     int_max(1, height / 10))));
    if (height >= SHORT && player_shows_time(player))
        slider_draw(player, area_take_bottom(&area, 1));
    return area;
}
