/* Healthy: a flow meter reports 100 times a second, and a totaliser drains the pipe every 750 ms.
 */
#include "plant_common.h"
#include <fcntl.h>

int main(void)
{
    int ends[2];
    if (pipe(ends))
        return 1;
    if (fork() == 0) {
        set_name("totaliser");
        close(ends[1]);
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        for (long item = 0;;) {
            double reading[8];
            ssize_t n;
            usleep(750000);
            while ((n = read(ends[0], reading, sizeof reading)) > 0)
                progress(item++, reading[0]);
            if (n == 0)
                return 0;
        }
    }
    close(ends[0]);
    for (double due = now();; due += 10) {
        double reading[8] = {due};
        sleep_until(due);
        if (write(ends[1], reading, sizeof reading) < 0)
            return 1;
    }
}
