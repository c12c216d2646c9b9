// A tracker that by design moves between 40 Hz and 30 Hz every 3 s.
#include <chrono>
#include <cstdio>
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

int main() {
    name("tracker");
    const auto start = Clock::now();
    for (auto due = start;; due += (due - start) / 3s % 2 ? 33333us : 25000us) {
        sleep_until(due);
        compute(1ms);
        report(due);
    }
}
