/* Samples a meter at 100 Hz and sends the total to a statistics socket from the same loop.
 * Faulty: nothing is bound to that socket, so each send is tried again with pauses. */
#include "backend_common.h"
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static const struct sockaddr_un stats = {AF_UNIX, "stats.sock"};

static void publish(int out, long total)
{
    for (int attempt = 0; attempt < 3; attempt++) {
        if (sendto(out, &total, sizeof total, 0, (struct sockaddr *)&stats, sizeof stats) > 0)
            return;
        usleep(15000 << attempt);
    }
}

int main(int argc, char **argv)
{
    int out = socket(AF_UNIX, SOCK_DGRAM, 0);
    if (argc < 2)
        return 2;
    if (strcmp(argv[1], "faulty") != 0 && fork() == 0) {
        int in = socket(AF_UNIX, SOCK_DGRAM, 0);
        long total;
        if (bind(in, (struct sockaddr *)&stats, sizeof stats) != 0)
            return 1;
        while (read(in, &total, sizeof total) > 0)
            continue;
        return 0;
    }
    double due = now_ms();
    for (long sample = 1, total = 0;; sample++) {
        sleep_until(due += 10);
        report(sample, due);
        if (now_ms() - due > 10)
            due = now_ms();
        total += sample % 7;
        if (sample % 130 == 0)
            publish(out, total);
    }
}
