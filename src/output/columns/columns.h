/* The tables of a frame and of everything in it. */
#pragma once

#include "model/frame.h"
#include "output/table/table.h"

extern const struct table frame_table;
extern const struct table system_table, core_table, disk_table;
extern const struct table source_table;
extern const struct table process_table, process_detail_table, thread_table, group_table;
extern const struct table service_table, subscriber_table, field_table;
extern const struct table stage_table, tracker_table, buffer_table, backlog_table;
extern const struct table late_cycle_table, stint_table;
extern const struct table latency_table, hop_table, slow_item_table;
extern const struct table origin_table;
extern const struct table finding_table, event_table;
extern const struct table checked_table, unchecked_table;

/* What tells a finding from the others, frame after frame, as text. The caller frees it. */
char *finding_row_key(const struct finding_row *row);
/* The frame's list of that table's rows; empty if the frame has no such list. */
struct rows frame_rows(const struct frame *frame, const struct table *table);
