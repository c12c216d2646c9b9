/* The answer to "why?" for the moment on screen. */
#pragma once

#include "output/table/table.h"
#include "ui/dashboard/player.h"

/* About a row of one of the frame's lists; about everything if `row` is NULL or names nothing. */
void why_page_open(struct view *view, const struct table *table, const void *row);
