/* A view of text that scrolls, wrapped to the screen, in columns where there is room. */
#pragma once

#include "ui/widget/view.h"

extern const struct keymap page_keymap;

/* These copy their text. */
struct page *page_create(const char *title);
void page_add_heading(struct page *page, const char *text);
void page_add_term(struct page *page, const char *term, const char *meaning);
/* A paragraph for each line. */
void page_add_text(struct page *page, const char *text);

struct view *page_view(struct page *page);

/* A finished page for text with tables in it, whose lines scroll sideways and never wrap. */
struct view *page_of_tables(const char *title, const char *text);

bool page_has_title(const struct view *view, const char *title);
