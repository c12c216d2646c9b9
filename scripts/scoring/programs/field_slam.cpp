// Odometry and mapping share two locks. Faulty: loop closure at 4 s swaps their order.
#include <mutex>
#include <string>

#include "field.hpp"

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
