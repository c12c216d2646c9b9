/* A view of text that scrolls, wrapped to the screen, in columns where there is room. */
#pragma once

#include "ui/widget/view.h"

extern const struct keymap page_keymap;

/* These copy their text. */
struct page *page_create(const char *title);
void page_add_heading(struct page *page, const char *text);
void page_add_term(struct page *page, const char *term, const char *meaning);
/* A run of these is set in as many columns as fit. */
void page_add_key(struct page *page, const char *keys, const char *meaning);
/* A paragraph for each line. */
void page_add_text(struct page *page, const char *text);

/* For a page whose content changes: `refresh` runs before each picture, and may clear and fill it.
 * The page frees `context`. */
void page_follow(struct page *page, void (*refresh)(struct page *page, void *context),
                 void *context);
void page_clear(struct page *page);

struct view *page_view(struct page *page);

/* A finished page for text with tables in it, whose lines scroll sideways and never wrap. */
struct view *page_of_tables(const char *title, const char *text);

bool page_has_title(const struct view *view, const char *title);
