/* A log file, plain or compressed: surveyed, sorted and played to its end; and its name. */
/* Seeds: ../shared/data/openpilot/streams/@(*.rlog|*.rlog.zst) tests/fuzz/seeds/rlog-name.txt */
#include "source/openpilot/log/rlog.h"
#include "source/openpilot/log/rlog_folder.h"
#include "support/fuzz.h"

/* Nothing lies below /dev/null, and the name has no slash, so no folder is searched. */
static void read_name(const char *bytes, size_t size)
{
    char *name = xstrndup(bytes, size_min(size, 64));
    char *path = xformat("/dev/null/%s", basename(name));
    struct found_logs logs = {0};

    rlog_find(&logs, (const char *[]){path}, 1, &(struct error){0});
    found_logs_free(&logs);
    free(path);
    free(name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_name((const char *)data, size);
    fuzz_play(&rlog_format, data, size);
    return 0;
}
