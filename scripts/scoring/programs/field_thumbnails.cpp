// A 25 Hz recorder that starts a short-lived thread for each thumbnail.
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
    name("recorder");
    auto due = Clock::now();
    for (long frame = 0;; frame++, due += 40ms) {
        sleep_until(due);
        compute(1ms);
        if (frame % 12 == 0)
            std::thread([] { name("thumbnail"); compute(8ms); sleep_for(120ms); }).detach();
        report(due);
    }
}
