/* Decodes fixed-size records from its input. The fault meets a type that it has no handler for. */
#include "other_cycle.h"

enum {
    RECORD_BYTES = 4096,
    ODD_RECORD = 110
};

static void decode_audio(void)
{
    compute_ms(2);
}

static void (*volatile handlers[2])(void) = {decode_audio, NULL};

static void *decode(void *unused)
{
    static char record[RECORD_BYTES];

    while (fread(record, sizeof record, 1, stdin) == 1) {
        handlers[faulty && cycles_done == ODD_RECORD]();
        fwrite(record, sizeof record, 1, stdout);
        fflush(stdout);
        cycles_done++;
    }
    return unused;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    spawn("decoder", decode);
    return report_at_end();
}
