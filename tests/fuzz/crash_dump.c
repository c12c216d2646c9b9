/* A crash dump, opened and played to its end. */
/* Seeds: ../shared/data/kotekan/f_crash_dump/dump/node* */
#include "source/kotekan/dump.h"
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_play(&dump_format, data, size);
    return 0;
}
