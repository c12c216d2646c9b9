// A 50 Hz controller. Faulty: every 35th cycle replans the whole path in the loop.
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

int main(int, char **argv) {
    const bool faulty = std::string(argv[1]) == "faulty";
    std::thread([&] {
        name("controller");
        auto due = Clock::now();
        for (long cycle = 1;; cycle++, due += 20ms) {
            sleep_until(due);
            compute(faulty && cycle % 35 == 0 ? 95ms : 1ms);
            report(due);
            while (due + 20ms < Clock::now()) due += 20ms;
        }
    }).join();
}
