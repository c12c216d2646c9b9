/* A view of text with tables in it, whose lines therefore scroll sideways and never wrap. */
#pragma once

#include "ui/view.h"

extern const struct keymap browser_report_keymap;

/* Copies both. */
struct view *browser_report_create(const char *title, const char *text);
