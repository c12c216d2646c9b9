#include "output/columns/columns.h"

#define ROW struct coverage_row
static const struct column columns[] = {
    {COLUMN("subject", "SUBJECT", PATH, subject, 12, 0, "a source, a process or a given name"),
     .widest = 32, .identity = true},
    {COLUMN("what", "WHAT", TEXT, what, 12, 2, "what of it"), .widest = 32, .identity = true},
    {COLUMN("reason", "REASON", TEXT, reason, 20, 0, "why it was not checked, or what was seen"),
     .widest = 255},
    {COLUMN("remedy", "REMEDY", TEXT, remedy, 12, 3, "what would help"), .widest = 255},
    {DATA_COLUMN("pid", INT, pid, "the process that was named"), .identity = true},
    {DATA_COLUMN("essential", FLAG, is_essential,
                 "it is the measure of progress, which All well needs")},
    {DATA_COLUMN("early", FLAG, is_early, "a few more readings may be all that is missing")},
};

const struct table checked_table = {TABLE("checked", "Checked", columns)};
const struct table unchecked_table = {TABLE("unchecked", "Not checked", columns)};
