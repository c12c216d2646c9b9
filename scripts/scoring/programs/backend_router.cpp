// Three threads look up routes under a shared lock; another reloads the table once.
// Faulty: it takes the lock before the slow fetch of the new table, not after.
#include "backend_common.h"
#include <mutex>
#include <pthread.h>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

static std::shared_mutex guard;
static std::vector<int> routes(4096, 1);

static std::vector<int> fetch()
{
    std::this_thread::sleep_for(std::chrono::milliseconds(1800));
    return std::vector<int>(4096, 2);
}

static void reload(bool faulty)
{
    pthread_setname_np(pthread_self(), "route-reload");
    for (int pause = 3500;; pause = 60000) {
        std::this_thread::sleep_for(std::chrono::milliseconds(pause));
        std::unique_lock lock(guard, std::defer_lock);
        if (faulty)
            lock.lock();
        auto fresh = fetch();
        if (!faulty)
            lock.lock();
        routes.swap(fresh);
    }
}

static void forward(int number)
{
    pthread_setname_np(pthread_self(), ("forward-" + std::to_string(number)).c_str());
    double due = now_ms();
    for (long packet = 0;; packet++) {
        sleep_until(due += 20);
        std::shared_lock lock(guard);
        if (routes[packet % routes.size()])
            report(packet, due);
    }
}

int main(int argc, char **argv)
{
    for (int number = 0; number < 3; number++)
        std::thread(forward, number).detach();
    std::thread(reload, argc > 1 && std::string(argv[1]) == "faulty").join();
}
