// A 100 Hz mixer. Faulty: after 4 s the preset saver keeps the lock while it waits.
#include <chrono>
#include <cstdio>
#include <mutex>
#include <pthread.h>
#include <string>
#include <thread>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using std::this_thread::sleep_for;
using std::this_thread::sleep_until;

static void name(const char *text) { pthread_setname_np(pthread_self(), text); }

static void compute(Clock::duration span) {
    for (auto end = Clock::now() + span; Clock::now() < end;) {}
}

// Prints how many milliseconds after its due time an item was finished.
static void report(Clock::time_point due) {
    std::printf("%.1f\n", std::chrono::duration<double, std::milli>(Clock::now() - due).count());
    std::fflush(stdout);
}

int main(int, char **argv) {
    const bool faulty = std::string(argv[1]) == "faulty";
    const auto start = Clock::now();
    std::mutex settings;
    std::thread saver([&] {
        name("preset-saver");
        for (;;) {
            sleep_for(450ms);
            std::unique_lock lock(settings);
            compute(50us);
            if (!faulty || Clock::now() < start + 4s) lock.unlock();
            sleep_for(90ms);
        }
    });
    std::thread([&] {
        name("mixer");
        for (auto due = start;; due += 10ms) {
            sleep_until(due);
            { std::lock_guard lock(settings); compute(400us); }
            report(due);
            while (due + 10ms < Clock::now()) due += 10ms;
        }
    }).join();
}
