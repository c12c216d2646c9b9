/* The event loop of the full-screen commands. */
#pragma once

#include "ui/widget/view.h"

/* Shows the view until the user quits, and destroys it. Returns the exit status. */
int screen_run(struct view *view);
