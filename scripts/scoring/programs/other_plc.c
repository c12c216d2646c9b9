/*
 * A field bus master that asks three devices in each 20 Hz scan, and so blocks four times a cycle.
 * In the fault a device sometimes gives a bad reply, and the scan sleeps before it asks again.
 */
#include "other_cycle.h"

enum {
    DEVICES = 3
};

static void ask_device(void)
{
    compute_ms(0.3);
    sleep_ms(4);
}

static void *scan(void *unused)
{
    unsigned seed = 7;
    int until_bad_reply = 25;

    for (struct pace pace = pace_at(20);; finish_cycle(&pace)) {
        for (int device = 0; device < DEVICES; device++) {
            ask_device();
            if (faulty && --until_bad_reply == 0) {
                sleep_ms(250);
                ask_device();
                until_bad_reply = 30 + rand_r(&seed) % 15;
            }
        }
        compute_ms(1.5);
        dprintf(STDOUT_FILENO, "scanned\n");
    }
    return unused;
}

static void *compress_history(void *unused)
{
    for (struct pace pace = pace_at(0.8);; await_tick(&pace))
        compute_ms(25);
    return unused;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    spawn("bus-scan", scan);
    spawn("historian", compress_history);
    return report_at_end();
}
