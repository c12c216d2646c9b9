// What the C++ programs share: names for threads, stand-ins for work, and a report of each item.
#pragma once

#include <chrono>
#include <cstdio>
#include <pthread.h>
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
