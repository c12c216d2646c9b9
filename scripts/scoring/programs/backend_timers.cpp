// Healthy: one thread runs jobs with unrelated periods and costs, each when it is due.
#include "backend_common.h"
#include <algorithm>
#include <vector>

struct Job {
    double period;
    size_t rows;
    double due;
};

int main()
{
    double start = now_ms();
    std::vector<Job> jobs = {
        {170, 500, start}, {430, 4000, start}, {1100, 10000, start}, {2900, 40000, start}};
    unsigned seed = 1;
    for (long run = 0;; run++) {
        Job &job = *std::min_element(jobs.begin(), jobs.end(),
                                     [](auto &a, auto &b) { return a.due < b.due; });
        sleep_until(job.due);
        std::vector<unsigned> rows(job.rows);
        std::generate(rows.begin(), rows.end(), [&] { return seed = seed * 1664525 + 1013904223; });
        std::sort(rows.begin(), rows.end());
        report(run, job.due);
        job.due += job.period;
    }
}
