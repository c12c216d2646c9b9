/* A listing written out in full: as aligned text, as Markdown, or as CSV. */
#pragma once

#include "output/table/listing.h"

/* The columns that have a title, as wide as their content; those of `priority` or less. */
void listing_write_text(const struct listing *listing, unsigned priority, struct strbuf *out);
/* The same, in lines of `cells` if the columns of priority 0 fit. Returns how many it left out. */
size_t listing_write_fitted(const struct listing *listing, unsigned priority, size_t cells,
                            struct strbuf *out);
void listing_write_markdown(const struct listing *listing, unsigned priority, struct strbuf *out);
/* A header of keys, and every column that is not nested. */
void listing_write_csv(const struct listing *listing, struct strbuf *out);

bool column_fits_csv(const struct column *column);
/* One field, quoted if need be, that no spreadsheet will take for a formula. */
void csv_add_cell(struct strbuf *out, const struct column *column, const void *row);
/* Text that stays text in a line of Markdown or a cell of its tables. */
void markdown_add_text(struct strbuf *out, const char *text);
