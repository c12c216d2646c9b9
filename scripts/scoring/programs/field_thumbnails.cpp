// A 25 Hz recorder that starts a short-lived thread for each thumbnail.
#include <string>

#include "field.hpp"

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
