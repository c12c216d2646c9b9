/* A frame as flat tables, for the formats that cannot nest: text and CSV. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"
#include "model/frame.h"

/* A bit for each sheet. */
#define ALL_SHEETS UINT32_MAX

/* `names` is a list such as "services,latencies". */
bool sheets_parse(const char *names, uint32_t *sheets, struct error *error);

/* A line about the machine, then each sheet that has rows. */
void sheets_write_text(const struct frame *frame, uint32_t sheets, struct strbuf *out);

/* One header serves all the sheets: time, table, and then every key that any of them has. */
void sheets_write_csv_header(uint32_t sheets, struct strbuf *out);
void sheets_write_csv(const struct frame *frame, uint32_t sheets, struct strbuf *out);
