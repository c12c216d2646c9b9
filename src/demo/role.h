/* The demo's processes, none of which outlives its parent. */
#pragma once

#include "demo/demo.h"

typedef void role_player(struct demo *demo);

const char *role_name(enum role role);
/* Forks a process that plays the role, and notes its pid. */
void role_start(struct demo *demo, enum role role, role_player *play);
/* Waits until it says that it is up. False if it ended first. */
bool role_await(const struct demo *demo, enum role role);
/* Ends it with that signal, even if it is stopped, and reaps it. */
void role_stop(struct demo *demo, enum role role, int signal_number);

/* Forks. The child gets `death_signal` when its parent ends. */
pid_t demo_fork(int death_signal);
/* Prints the message with the text of errno, and ends this process. */
PRINTF_LIKE(1) _Noreturn void demo_fail(const char *format, ...);
