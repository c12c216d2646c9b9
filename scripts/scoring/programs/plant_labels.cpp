// A label is printed for each carton. Fault: after a change of product, cartons are queued by
// a path that forgets to notify, so the printer only finds them when its wait times out.
#include "plant_common.h"
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

static std::mutex guard;
static std::condition_variable ready;
static std::deque<double> cartons;

static void print_labels()
{
    set_name("label-print");
    for (long label = 0;; label++) {
        std::unique_lock<std::mutex> hold(guard);
        while (cartons.empty())
            ready.wait_for(hold, std::chrono::seconds(1));
        double seen = cartons.front();
        cartons.pop_front();
        hold.unlock();
        compute(2);
        progress(label, seen);
    }
}

int main(int argc, char **argv)
{
    std::thread(print_labels).detach();
    double start = now();
    for (long carton = 0;; carton++) {
        sleep_until(start + carton * 40);
        std::lock_guard<std::mutex> hold(guard);
        cartons.push_back(now());
        if (!is_faulty(argc, argv) || carton < 85)
            ready.notify_one();
    }
}
