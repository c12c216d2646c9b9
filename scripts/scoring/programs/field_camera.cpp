// A 30 Hz camera, a detector and a publisher. Faulty: inference takes 58 ms a frame.
#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>

#include "field.hpp"

class Queue {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<Clock::time_point> items;

public:
    void push(Clock::time_point item) {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return items.size() < 4; });
        items.push_back(item);
        changed.notify_one();
    }
    Clock::time_point pop() {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return !items.empty(); });
        const auto item = items.front();
        items.pop_front();
        changed.notify_one();
        return item;
    }
};

int main(int, char **argv) {
    const auto inference = std::string(argv[1]) == "faulty" ? 58ms : 9ms;
    Queue frames, boxes;
    std::thread detector([&] {
        name("detector");
        for (;;) { auto frame = frames.pop(); compute(1ms); sleep_for(inference); boxes.push(frame); }
    });
    std::thread publisher([&] {
        name("publisher");
        for (;;) report(boxes.pop());
    });
    std::thread([&] {
        name("grabber");
        for (auto due = Clock::now();; due += 33333us) {
            sleep_until(due);
            compute(500us);
            frames.push(due);
        }
    }).join();
}
