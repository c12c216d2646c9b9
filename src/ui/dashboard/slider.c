#include "ui/dashboard/slider.h"

#include <stdio.h>

enum {
    NARROWEST_TRACK = 8
};

/* As M:SS.s, or H:MM:SS from an hour on. */
static char *format_offset(char out[TIME_TEXT_SIZE], nanos offset)
{
    const long long tenths = (offset > 0 ? offset + SECOND / 20 : 0) / (SECOND / 10);
    const long long seconds = tenths / 10;

    if (seconds >= 3600)
        snprintf(out, TIME_TEXT_SIZE, "%lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60,
                 seconds % 60);
    else
        snprintf(out, TIME_TEXT_SIZE, "%lld:%02lld.%lld", seconds / 60, seconds % 60, tenths % 10);
    return out;
}

static int place_of(struct area track, struct period span, nanos offset)
{
    if (offset <= span.from || offset >= span.to)
        return offset <= span.from ? 0 : track.width - 1;
    return (int)((double)(offset - span.from) / (double)(span.to - span.from) * (track.width - 1) +
                 0.5);
}

/* A frame's findings cover the time since the frame before it. They hide events. */
static void draw_marks(const struct player *player, struct area track, struct period span)
{
    const struct session_state state = session_state(player->session);
    int previous = -1, marked = -1;

    for (size_t i = state.first; i < state.end; i++) {
        const struct moment moment = session_moment(player->session, i);
        const int x = place_of(track, span, moment.offset);

        if (moment.has_finding) {
            for (int at = int_max(int_min(previous + 1, x), marked + 1); at <= x; at++)
                draw_char(track, at, 0, STYLE_BAD, '!');
            marked = x;
        } else if (moment.has_event && x > marked) {
            draw_char(track, x, 0, STYLE_WARNING, U'◇');
        }
        previous = x;
    }
}

void slider_draw(const struct player *player, struct area line)
{
    const struct session_state state = session_state(player->session);
    char now[TIME_TEXT_SIZE], end[TIME_TEXT_SIZE];

    if (state.first == state.end)
        return;

    const struct period span = {session_moment(player->session, state.first).offset,
                                session_moment(player->session, state.end - 1).offset};
    format_offset(end, span.to);
    int x = draw_format(line, 1, 0, STYLE_BOLD, "%*s", (int)strlen(end),
                        format_offset(now, player->offset));
    x = draw_format(line, x, 0, STYLE_PLAIN, " of %s ", end);
    if (state.growing && isfinite(state.progress))
        x = draw_format(line, x, 0, STYLE_WARNING, "reading %2.0f%% ", floor(state.progress * 100));

    const struct area track = area_part(line, x, 0, line.width - x - 1, 1);
    if (track.width < NARROWEST_TRACK)
        return;
    draw_fill(track, STYLE_DIM, U'─');
    draw_marks(player, track, span);
    draw_char(track, place_of(track, span, player->offset), 0, STYLE_ACCENT, U'█');
}
