// A tracker that by design moves between 40 Hz and 30 Hz every 3 s.
#include <string>

#include "field.hpp"

int main() {
    name("tracker");
    const auto start = Clock::now();
    for (auto due = start;; due += (due - start) / 3s % 2 ? 33333us : 25000us) {
        sleep_until(due);
        compute(1ms);
        report(due);
    }
}
