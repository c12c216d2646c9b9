// Two threads share a half-duplex bus. Fault: a meter is unplugged, and its polls time out.
#include "plant_common.h"
#include <mutex>
#include <poll.h>
#include <sys/socket.h>
#include <thread>

enum Unit : char {
    VALVE,
    METER
};
static std::mutex bus;
static int wire[2];

static bool transact(char unit)
{
    std::lock_guard<std::mutex> hold(bus);
    pollfd reply{wire[0], POLLIN, 0};
    return write(wire[0], &unit, 1) == 1 && poll(&reply, 1, 500) == 1 &&
           read(wire[0], &unit, 1) == 1;
}

static void devices(bool faulty)
{
    set_name("bus-devices");
    double unplugged = now() + 3300;
    for (char unit; read(wire[1], &unit, 1) == 1;) {
        if (faulty && unit == METER && now() > unplugged)
            continue;
        usleep(3000);
        if (write(wire[1], &unit, 1) != 1)
            return;
    }
}

int main(int argc, char **argv)
{
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, wire))
        return 1;
    if (fork() == 0) {
        close(wire[0]);
        devices(is_faulty(argc, argv));
        return 0;
    }
    std::thread meter([] {
        set_name("meter-poll");
        for (;;) {
            transact(METER);
            usleep(400000);
        }
    });
    std::thread valve([] {
        set_name("valve-ctl");
        double start = now();
        for (long cycle = 0;; cycle++) {
            double due = start + cycle * 25;
            sleep_until(due);
            compute(0.3);
            transact(VALVE);
            progress(cycle, due);
        }
    });
    valve.join();
    meter.join();
}
