#include "ui/dashboard/player.h"

#include <stdio.h>

#include "output/frame/relevance.h"

#define THE_END (NEVER - 1) /* an offset that no frame has */
#define FIRST_INTERVAL (250 * MILLISECOND)
#define LONGEST_PAUSE (5 * SECOND) /* between frames; playing skips the rest of a longer gap */

static void note_finding(struct player *player)
{
    const struct frame *frame = player->frame;
    char time[TIME_TEXT_SIZE];

    if (player->mode != PLAYER_FOLLOWING || !frame_has_trouble(frame))
        return;

    const struct finding_row *finding = &frame->findings.items[0];
    snprintf(player->last_seen, sizeof player->last_seen, "%.8s, %s %s",
             time_format_local(time, finding->until ? finding->until : frame->time),
             finding_kind_name(finding->kind), finding->subject ? finding->subject : "");
}

/* A frame that cannot be had is passed over: the one before it stays on screen. */
static void load(struct player *player, size_t index)
{
    const struct session_state state = session_state(player->session);

    if (state.first == state.end)
        return;
    index = index < state.first ? state.first : index >= state.end ? state.end - 1 : index;
    if (player->frame && index == player->index)
        return;

    const struct frame *frame = session_frame(player->session, index);
    player->index = index;
    player->offset = session_moment(player->session, index).offset;
    if (frame) {
        frame_release(player->frame);
        player->frame = frame;
        player->revision++;
        note_finding(player);
    }
    history_move(&player->history, player->frame, index);
}

static void advance(struct player *player)
{
    const struct session_state state = session_state(player->session);

    if (state.first == state.end)
        return;
    if (player->typed.is_given)
        player->sought = session_offset_of(player->session, player->typed);
    player->typed.is_given = false;
    if (player->sought != NEVER) {
        const bool reached =
            !state.growing ||
            session_moment(player->session, state.end - 1).offset >= player->sought;

        if (reached || !player->frame)
            load(player, session_index_at(player->session, player->sought));
        if (reached)
            player->sought = NEVER;
    } else if (player->mode == PLAYER_PLAYING) {
        const nanos offset = clock_now(player->clock) - player->play_origin;
        const size_t before = player->index;

        load(player, session_index_at(player->session, offset));
        if (player->index == before && offset >= player->offset + LONGEST_PAUSE) {
            load(player, before + 1);
            player_play(player);
        }
        if (player->index + 1 == state.end && (state.follows || !state.growing))
            player_catch_up(player);
    } else if (player->mode == PLAYER_FOLLOWING || !player->frame) {
        load(player, player->mode == PLAYER_FOLLOWING ? state.end - 1 : state.first);
    }
}

void player_init(struct player *player, struct session *session, const struct clock *clock)
{
    *player = (struct player){
        session,
        clock,
        session_state(session).follows ? PLAYER_FOLLOWING : PLAYER_PAUSED,
        .sought = NEVER,
        .hurry_at = NEVER,
        .history = {session, clock},
    };
    if (session_state(session).opens_at_end)
        player_catch_up(player);
    advance(player);
    player_hurry(player);
}

void player_free(struct player *player)
{
    history_free(&player->history);
    frame_release(player->frame);
}

bool player_shows_time(const struct player *player)
{
    const struct session_state state = session_state(player->session);

    return state.growing ? player->mode != PLAYER_FOLLOWING : state.end - state.first > 1;
}

void player_wait(struct player *player, struct waitset *set)
{
    const struct session_state state = session_state(player->session);

    session_wait(player->session, set);
    waitset_wake_by(set, player->hurry_at);
    if (player->history.incomplete)
        waitset_wake_by(set, LONG_AGO);
    if (player->mode == PLAYER_PLAYING && player->index + 1 < state.end) {
        const size_t next = player->index < state.first ? state.first : player->index + 1;
        const nanos due = session_moment(player->session, next).offset;
        const nanos latest = player->offset + LONGEST_PAUSE;

        waitset_wake_by(set, player->play_origin + nanos_min(due, latest));
    }
}

bool player_wake(struct player *player, const struct waitset *set)
{
    const bool has_news = session_wake(player->session, set) || player->history.incomplete;
    const uint64_t revision = player->revision;
    const enum player_mode mode = player->mode;

    player->history.incomplete = false;
    player->history.spent = 0;
    if (clock_now(player->clock) >= player->hurry_at) {
        player->hurry_at = NEVER;
        if (!has_news)
            session_hurry(player->session);
    }
    advance(player);
    return has_news || player->revision != revision || player->mode != mode;
}

void player_show(struct player *player, size_t index)
{
    player->mode = PLAYER_PAUSED;
    player->sought = NEVER;
    load(player, index);
}

void player_go_to(struct player *player, struct time_spec time)
{
    player->typed = time;
    player->mode = PLAYER_PAUSED;
    player->sought = NEVER;
    advance(player);
}

void player_catch_up(struct player *player)
{
    const struct session_state state = session_state(player->session);

    player_show(player, SIZE_MAX);
    if (state.follows)
        player->mode = PLAYER_FOLLOWING;
    else if (state.growing)
        player->sought = THE_END;
}

void player_play(struct player *player)
{
    player->mode = PLAYER_PLAYING;
    player->sought = NEVER;
    player->play_origin = clock_now(player->clock) - player->offset;
}

void player_hurry(struct player *player)
{
    if (player->mode != PLAYER_FOLLOWING || !session_attention(player->session))
        return;
    session_hurry(player->session);
    player->hurry_at = clock_now(player->clock) + FIRST_INTERVAL;
    advance(player);
}
