/* A log file, plain or compressed: surveyed, sorted and played to its end. */
/* Seeds: ../shared/data/openpilot/streams/@(*.rlog|*.rlog.zst) */
#include "source/openpilot/log/rlog.h"
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_play(&rlog_format, data, size);
    return 0;
}
