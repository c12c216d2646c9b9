/* A frame as flat tables, for the formats that cannot nest: text and CSV. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"
#include "model/frame.h"
#include "output/frame/csv_header.h"
#include "output/frame/process_choice.h"

/* A bit for each sheet. This one leaves out the threads, which are written only when named. */
#define ALL_SHEETS UINT32_MAX

/* `names` is a list such as "services,latencies". */
bool sheets_parse(const char *names, uint32_t *sheets, struct error *error);
bool sheets_have_threads(uint32_t sheets);

/* A line about the machine, then each sheet that has rows. */
void sheets_write_text(const struct frame *frame, uint32_t sheets, struct strbuf *out);

struct text_look {
    size_t cells;     /* of a line; SIZE_MAX for no limit */
    const char *sort; /* that column is always shown; or NULL */
    struct process_choice processes;
};

void sheets_write_fitted(const struct frame *frame, uint32_t sheets, const struct text_look *look,
                         struct strbuf *out);

/* The start of the header below: time, table, and the columns that releases gave these sheets. */
struct csv_header sheets_released_header(uint32_t sheets);
/* One header serves all the sheets: it has every key that any of them has. */
struct csv_header sheets_csv_header(uint32_t sheets);
/* Writes the header's columns and no others. One that a sheet lacks stays empty. */
void sheets_write_csv(const struct frame *frame, uint32_t sheets, const struct csv_header *header,
                      struct strbuf *out);
