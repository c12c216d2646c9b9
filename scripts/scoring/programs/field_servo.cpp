// A 50 Hz controller. Faulty: every 35th cycle replans the whole path in the loop.
#include <string>

#include "field.hpp"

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
