#include "base/text.h"
#include "ui/dashboard/player.h"

static struct session_state state_of(const struct view *view)
{
    return session_state(view->player->session);
}

static bool is_live(struct view *view)
{
    return state_of(view).title == NULL;
}

static bool is_following(struct view *view)
{
    return view->player->mode == PLAYER_FOLLOWING;
}

static bool has_left_present(struct view *view)
{
    return !is_following(view) && state_of(view).follows;
}

static bool is_paused(struct view *view)
{
    return view->player->mode == PLAYER_PAUSED && player_shows_time(view->player);
}

static bool is_playing(struct view *view)
{
    return view->player->mode == PLAYER_PLAYING;
}

static bool shows_slider(struct view *view)
{
    return player_shows_time(view->player);
}

static void stop(struct view *view)
{
    view->player->mode = PLAYER_PAUSED;
}

static void catch_up(struct view *view)
{
    player_catch_up(view->player);
}

static void play(struct view *view)
{
    const struct session_state state = state_of(view);

    if (!state.growing && view->player->index + 1 >= state.end)
        player_show(view->player, 0);
    player_play(view->player);
}

static void step(struct view *view, int frames)
{
    const size_t index = view->player->index;

    player_show(view->player, frames > 0 ? index + 1 : index - (index > 0));
}

/* Always by at least one frame, however far apart they are. */
static void jump(struct view *view, int seconds)
{
    struct player *player = view->player;

    if (!player->frame)
        return;

    const size_t index = session_index_at(player->session, player->offset + seconds * SECOND);
    if (index == player->index)
        step(view, seconds);
    else
        player_show(player, index);
}

static void go_to_start(struct view *view)
{
    player_show(view->player, 0);
}

/* Seconds, M:SS or H:MM:SS. */
static void go_to_time(struct view *view, const char *text)
{
    struct session *session = view->player->session;
    struct time_spec time;
    struct error error;

    if (!time_spec_parse(&time, text, &error))
        view_complain(view, "%s", error.text);
    else if (!state_of(view).follows)
        player_go_to(view->player, time);
    else if (view->player->frame)
        player_show(view->player, session_index_at(session, session_offset_of(session, time)));
}

static void ask_for_time(struct view *view)
{
    view_ask(view, &(struct question){"Go to seconds, M:SS or HH:MM:SS", .answered = go_to_time});
}

static void find_finding(struct view *view, int direction)
{
    const struct session_state state = state_of(view);
    const size_t stride = (size_t)direction;
    size_t index = view->player->index + stride;

    if (direction > 0 && index < state.first)
        index = state.first;
    for (; index >= state.first && index < state.end; index += stride) {
        if (session_moment(view->player->session, index).has_new_finding) {
            player_show(view->player, index);
            return;
        }
    }
    view_notify(view, "no finding begins %s this moment", direction > 0 ? "after" : "before");
}

static void save(struct view *view)
{
    const struct player *player = view->player;

    if (!player->frame)
        view_complain(view, "cannot save a capture: there is no frame yet");
    else if (player->index < state_of(view).first)
        view_complain(view, "cannot save a capture: this moment has left the history");
    else
        session_save_capture(player->session, player->index);
}

static void record(struct view *view)
{
    session_toggle_trace(view->player->session);
}

static const struct binding bindings[] = {
    {{'z', 'Z', ' '}, "pause", "pause; sampling goes on", stop, .applies = is_following, 5},
    {{'z', 'Z'}, "live", "return to the present", catch_up, .applies = has_left_present, 1},
    {{' ', 'z', 'Z'}, "play", "play on from this moment", play, .applies = is_paused, 4},
    {{' ', 'z', 'Z'}, "stop", "stop playing", stop, .applies = is_playing, 2},
    {{',', K_LEFT}, NULL, "a frame, or 10 s, back or on", .act_with = step, -1},
    {{'.', K_RIGHT}, "step", .act_with = step, 1, shows_slider, 2},
    {{'['}, .act_with = jump, -10},
    {{']'}, "jump", .act_with = jump, 10, shows_slider, 5},
    {{'{'}, NULL, "the start, the end, a time", go_to_start},
    {{'}'}, .act = catch_up},
    {{'@'}, .act = ask_for_time},
    {{'n'}, "finding", "to where a finding begins", .act_with = find_finding, 1, shows_slider, 1},
    {{'N'}, .act_with = find_finding, -1},
    {{'s'}, "snapshot", "save up to the last 2 min", save, .priority = 1},
    {{'r'}, "record", "record a trace, or stop", record, .applies = is_live, 7},
};

const struct keymap player_keymap = KEYMAP("Time and saving", bindings);
