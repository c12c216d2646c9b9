/* A 100 Hz axis controller logs to a 115200 baud console. Fault: tracing is switched on. */
#include "plant_common.h"
#include <pty.h>

static void console(int line)
{
    char fifo[128];
    ssize_t n;
    set_name("uart-console");
    while ((n = read(line, fifo, sizeof fifo)) > 0)
        usleep(n * 87);
}

int main(int argc, char **argv)
{
    int line, tty;
    if (openpty(&line, &tty, NULL, NULL, NULL))
        return 1;
    if (fork() == 0) {
        close(tty);
        console(line);
        return 0;
    }
    close(line);
    double start = now();
    for (long cycle = 0;; cycle++) {
        double due = start + cycle * 10;
        sleep_until(due);
        compute(0.5);
        if (cycle % 10 == 0)
            dprintf(tty, "cycle %ld: in position\n", cycle);
        if (is_faulty(argc, argv) && cycle > 300)
            for (int axis = 0; axis < 6; axis++)
                dprintf(tty, "TRACE axis %d demand=%f actual=%f integral=%f\n", axis, due, now(),
                        start);
        progress(cycle, due);
    }
}
