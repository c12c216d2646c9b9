// Odometry and mapping share two locks. Faulty: loop closure at 4 s swaps their order.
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
    std::mutex pose, map;
    std::thread mapper([&] {
        name("mapper");
        for (auto due = start + 7ms;; due += 100ms) {
            sleep_until(due);
            const bool swapped = faulty && due > start + 4s;
            std::lock_guard first(swapped ? map : pose);
            compute(swapped ? 25ms : 1ms);
            std::lock_guard second(swapped ? pose : map);
        }
    });
    std::thread([&] {
        name("odometry");
        for (auto due = start;; due += 20ms) {
            sleep_until(due);
            { std::lock_guard first(pose), second(map); compute(600us); }
            report(due);
        }
    }).join();
}
