/* Which frame of a session is on screen, and how that moves: with the present, or by the keys. */
#pragma once

#include "ui/dashboard/history.h"
#include "ui/widget/view.h"

enum player_mode {
    PLAYER_FOLLOWING, /* keeps to the newest frame */
    PLAYER_PAUSED,
    PLAYER_PLAYING, /* at the speed of real time */
};

struct player {
    struct session *session;
    const struct clock *clock;
    enum player_mode mode;
    const struct frame *frame; /* NULL before the first */
    size_t index;
    nanos offset;           /* of the frame, from the start of the session */
    nanos sought;           /* an offset that the session has not reached yet; or NEVER */
    struct time_spec typed; /* becomes `sought` at the first frame, which tells the time of day */
    nanos play_origin;      /* the clock's reading at offset 0, while playing */
    nanos hurry_at;         /* when to ask for a frame out of turn; or NEVER */
    uint64_t revision;      /* rises whenever the frame changes */
    char last_seen[96];     /* the latest finding to have been followed, in a few words */
    int finding_lines;      /* that the header has taken since the trouble began */
    int finding_width;      /* of the screen on which it took them */
    struct history history;
};

/* For any view that has a player: time, snapshots and traces. */
extern const struct keymap player_keymap;

/* Borrows the session. */
void player_init(struct player *player, struct session *session, const struct clock *clock);
void player_free(struct player *player);

/* Whether there is a choice of moments, and the one on screen is not simply the present. */
bool player_shows_time(const struct player *player);

void player_wait(struct player *player, struct waitset *set);
/* Returns whether the screen should be drawn again. */
bool player_wake(struct player *player, const struct waitset *set);

/* These pause at the nearest frame that there is; player_go_to once the session gets there. */
void player_show(struct player *player, size_t index);
void player_go_to(struct player *player, struct time_spec time);
/* Returns to the present, or goes to the end of a file. */
void player_catch_up(struct player *player);
void player_play(struct player *player);
/*
 * Asks a live session for a frame at once, if it would be shown, and for another soon after, since
 * it takes two to have rates.
 */
void player_hurry(struct player *player);
