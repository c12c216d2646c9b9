/* Findings in words. */
#pragma once

#include "ui/dashboard/player.h"

/* A note is never red, nor is what has ended or has a cause elsewhere. */
enum style finding_style(const struct finding_row *finding);

/* The most lines that the summary should get on a screen of that height. */
int findings_lines_for(const struct frame *frame, int height);

/* These return the lines that they took, which is at most the area's height. */

/* The causes, the likeliest first, with their victims folded under them; or that all is well. */
int findings_draw_summary(const struct player *player, struct area area);
/* Those that name the subject, or its process if `pid` is above 0. */
int findings_draw_about(const struct frame *frame, const char *subject, int pid, struct area area);
