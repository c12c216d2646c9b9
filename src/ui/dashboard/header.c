#include "ui/dashboard/header.h"

#include "base/number.h"
#include "base/text.h"
#include "output/frame/relevance.h"
#include "ui/dashboard/findings.h"
#include "ui/dashboard/meters.h"
#include "ui/dashboard/slider.h"
#include "ui/dashboard/source_strip.h"

enum {
    TALL = 30,            /* lines from which the sources get one of their own */
    METERED = 20,         /* lines from which a machine without a named source gets its meters */
    LINES_PER_METER = 11, /* of the screen, for each line that they may take */
    SHORT = 6,            /* lines below which the header is a single one */
    CORES_SHOWN = 32,
    FIGURE_CELLS = 6,
    HOST_CELLS = 24,
    STATE_CELLS = 16,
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
    strip_add(strip, 3, "", STYLE_GOOD, "%s", text.data);
    strbuf_free(&text);
}

static void add_memory(struct strip *strip, const struct system_row *system)
{
    const enum style style = warn_above(system->memory_percent, 80, 90);
    const double used = system->memory_total_mib - system->memory_available_mib;
    char text[MEMORY_TEXT_SIZE];

    if (isnan(used))
        add_figure(strip, 2, "mem", style, system->memory_percent, 0, "%");
    else
        strip_add(strip, 2, "mem", style, "%s",
                  meters_format_memory(text, used, system->memory_total_mib));
    if (system->swap_used_mib > 0)
        strip_add(strip, 6, "swap", STYLE_PLAIN, "%s",
                  number_bytes(text, system->swap_used_mib * (1 << 20), 5));
}

static void add_machine(struct strip *strip, const struct system_row *system, bool has_meters)
{
    add_uptime(strip, system->uptime_seconds);
    if (!isnan(system->cpu_percent) || !isnan(system->memory_percent)) {
        add_figure(strip, 1, "cpu", warn_above(system->cpu_percent, 90, NAN), system->cpu_percent,
                   0, "%");
        if (!has_meters)
            add_cores(strip, system);
        if (!has_meters || isnan(system->memory_total_mib))
            add_memory(strip, system);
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
    if (!isnan(system->self_rss_mib))
        strip_add(strip, 4, "pipetop", STYLE_PLAIN, "%s%s %s",
                  number_fixed(cpu, system->self_cpu_percent, 1, 4),
                  isnan(system->self_cpu_percent) ? "" : "%",
                  number_bytes(memory, system->self_rss_mib * (1 << 20), 5));
}

/* The service that says whether the system is engaged, and what alert it shows; or NULL. */
static const struct service_row *spokesman_of(const struct frame *frame)
{
    for (size_t i = 0; i < frame->services.count; i++)
        if (frame->services.items[i].engagement || frame->services.items[i].alert)
            return &frame->services.items[i];
    return NULL;
}

static void add_engagement(struct strip *strip, const struct frame *frame)
{
    const struct service_row *spokesman = spokesman_of(frame);
    const char *state = spokesman ? spokesman->engagement : NULL;

    if (state)
        strip_add_cut(strip, 0, "", text_equal(state, "engaged") ? STYLE_GOOD : STYLE_BOLD, state,
                      STATE_CELLS);
}

/* It is red while a finding says that the alert is about lateness. */
static void draw_alert(const struct frame *frame, struct area *area)
{
    const struct service_row *spokesman = spokesman_of(frame);
    enum style style = STYLE_WARNING;

    if (!spokesman || !spokesman->alert || !*spokesman->alert)
        return;
    for (size_t i = 0; i < frame->findings.count; i++)
        if (frame->findings.items[i].kind == FINDING_ALERT && !frame->findings.items[i].until)
            style = STYLE_BAD;
    draw_format(area_take_top(area, 1), 0, 0, style | STYLE_REVERSED, " Alert: %s ",
                spokesman->alert);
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
    const int height = area->height;
    const bool has_source_line = height >= TALL && source_strip_has_any(frame);
    const bool has_meters =
        frame->system->cores.count > 0 && height >= (frame_has_subject(frame) ? TALL : METERED);
    struct area line = area_take_top(area, 1);
    struct strip strip = {0};
    char time[TIME_TEXT_SIZE];

    draw_badges(player, &line);
    add_engagement(&strip, frame);
    if (state.title)
        strip_add_cut(&strip, frame->origin && frame->origin->segment >= 0 ? 5 : 2, "", STYLE_BOLD,
                      basename(state.title), (size_t)line.width / 3);
    if (frame->origin)
        add_origin(&strip, frame->origin);
    if (frame->host && *frame->host)
        strip_add_cut(&strip, 5, "", STYLE_BOLD, frame->host, HOST_CELLS);
    add_machine(&strip, frame->system, has_meters);
    if (!has_source_line)
        source_strip_add(&strip, frame, 0);
    if (!state.title || state.follows)
        add_self(&strip, frame->system);
    strip.right = true;
    if (state.trace_path)
        strip_add(&strip, 8, "recording", STYLE_PLAIN, "%s", state.trace_path);
    if (frame->time)
        strip_add(&strip, player->mode == PLAYER_FOLLOWING && !state.title ? 7 : 0, "", STYLE_PLAIN,
                  "%s", time_format_local(time, frame->time));
    strip_draw(&strip, line);
    if (has_meters)
        area_take_top(area,
                      meters_draw(frame->system, area_part(*area, 0, 0, area->width,
                                                           int_max(1, height / LINES_PER_METER))));
    if (!has_source_line)
        return;
    strip = (struct strip){0};
    source_strip_add(&strip, frame, area->width);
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

    if (area->width != player->finding_width)
        player->finding_lines = 0;
    player->finding_width = area->width;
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
    if (height >= SHORT)
        draw_alert(player->frame, &area);
    if (height >= SHORT || player->frame->findings.count > 0)
        draw_findings(player, &area, findings_lines_for(player->frame, height));
    if (height >= SHORT && player_shows_time(player))
        slider_draw(player, area_take_bottom(&area, 1));
    return area;
}
