#include "output/columns/columns.h"

#define ROW struct origin_row
static const struct column columns[] = {
    {DATA_COLUMN("version", TEXT, version, "of the software that made the recording")},
    {DATA_COLUMN("commit", TEXT, commit, "its commit")},
    {DATA_COLUMN("branch", TEXT, branch, "its branch")},
    {DATA_COLUMN("dirty", FLAG, dirty, "its checkout had changes")},
    {DATA_COLUMN("thinned", FLAG, thinned, "most messages were left out, as in a qlog")},
    {DATA_COLUMN("segment", INT, segment, "the segment that the frame is in")},
    {DATA_COLUMN("segments", TEXT, segments, "all that are read, as 0-2,7")},
    {DATA_COLUMN("skippedSeconds", FIXED, skipped_seconds, "left out at the start")},
    {DATA_COLUMN("flaw", TEXT, flaw, "the first thing that could not be read")},
};

const struct table origin_table = {TABLE("recording", "Recording", columns)};
