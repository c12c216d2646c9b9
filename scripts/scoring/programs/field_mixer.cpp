// A 100 Hz mixer. Faulty: after 4 s the preset saver keeps the lock while it waits.
#include <mutex>
#include <string>

#include "field.hpp"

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
