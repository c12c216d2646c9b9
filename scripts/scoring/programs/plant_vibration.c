/* An accelerometer sends 200 blocks a second over UDP to an analyser that uses a DSP.
 * Fault: a longer transform is selected, and the analyser no longer keeps up. */
#include "plant_common.h"
#include <arpa/inet.h>

struct block {
    long number;
    double taken;
    short samples[512];
};

int main(int argc, char **argv)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *to = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    struct block block = {0};
    int in = socket(AF_INET, SOCK_DGRAM, 0);
    if (bind(in, to, size) || getsockname(in, to, &size))
        return 1;
    double start = now();
    if (fork() == 0) {
        set_name("spectrum");
        while (recv(in, &block, sizeof block, 0) > 0) {
            int long_transform = is_faulty(argc, argv) && now() - start > 3000;
            compute(long_transform ? 1.5 : 0.4);
            usleep(long_transform ? 9000 : 1000);
            progress(block.number, block.taken);
        }
        return 0;
    }
    close(in);
    int out = socket(AF_INET, SOCK_DGRAM, 0);
    if (connect(out, to, size))
        return 1;
    for (;; block.number++) {
        block.taken = start + block.number * 5;
        sleep_until(block.taken);
        if (send(out, &block, sizeof block, 0) < 0)
            return 1;
    }
}
