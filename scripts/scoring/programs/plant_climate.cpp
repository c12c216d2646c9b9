// Healthy: a climate chamber's 20 Hz loop, and a thread that refits its model every 6 s.
#include "plant_common.h"
#include <atomic>
#include <thread>

int main()
{
    static std::atomic<double> gain{1};
    std::thread([] {
        set_name("model-fit");
        for (double due = now() + 3500;; due += 6000) {
            sleep_until(due);
            compute(1100);
            gain = gain * 0.99;
        }
    }).detach();
    double start = now();
    for (long cycle = 0;; cycle++) {
        double due = start + cycle * 50;
        sleep_until(due);
        compute(1);
        progress(cycle, due);
    }
}
