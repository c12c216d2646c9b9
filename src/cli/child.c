#include "cli/child.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/program.h"
#include "cli/report.h"
#include "cli/signals.h"

#define GRACE (3 * SECOND)

bool child_start(struct child *child, char *const *argv, struct watchlist *watchlist,
                 struct error *error)
{
    *child = (struct child){.outcome = {.exit_status = -1, .signal = -1, .cpu_seconds = NAN}};
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signals_catch(SIGCHLD);
    if (!program_start((const char *const *)argv, &child->outcome.pid, error))
        return false;
    watchlist_add(watchlist, WATCH_COMMAND, child->outcome.pid);
    return true;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* Returns whether any child is left, be it the command or an orphan of its. */
static bool collect(struct child *child)
{
    struct rusage usage;
    int status;
    pid_t pid;

    while ((pid = wait4(-1, &status, WNOHANG, &usage)) > 0) {
        if (pid != child->outcome.pid || child->ended)
            continue;
        child->ended = true;
        child->outcome.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
        child->outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : -1;
        child->outcome.cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    }
    return pid == 0;
}

bool child_has_ended(struct child *child)
{
    if (signals_take(SIGCHLD))
        collect(child);
    return child->ended;
}

/* Only a child of ours keeps its pid until we collect it, so only those are sure to be the same. */
static bool is_our_child(int pid)
{
    siginfo_t ignored;

    return waitid(P_PID, (id_t)pid, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void signal_descendants(const struct child *child, const struct watchlist *watchlist,
                               int number, bool adopted_only)
{
    for (size_t i = 0; i < watchlist->watches.count; i++) {
        const struct watch *watch = &watchlist->watches.items[i];

        if (watch->origin == WATCH_COMMAND && watch->pid != child->outcome.pid &&
            (!adopted_only || is_our_child(watch->pid)))
            kill(watch->pid, number);
    }
}

/* Returns whether any child is left. */
static bool wait_a_moment(struct child *child, nanos deadline)
{
    struct waitset set = {0};

    waitset_reset(&set);
    waitset_wake_by(&set, deadline);
    signals_sleep(&set);
    waitset_free(&set);
    return collect(child);
}

void child_stop(struct child *child, const struct watchlist *watchlist)
{
    const nanos patience = clock_now(&system_clock) + GRACE, deadline = patience + SECOND;
    bool left = true;

    if (child->outcome.pid == 0 || !collect(child) || child->ended)
        return;
    child->outcome.outlived = true;
    kill(child->outcome.pid, SIGTERM);
    signal_descendants(child, watchlist, SIGTERM, false);
    while (left && clock_now(&system_clock) < patience)
        left = wait_a_moment(child, patience);
    while (left && clock_now(&system_clock) < deadline) {
        if (!child->ended)
            kill(child->outcome.pid, SIGKILL);
        signal_descendants(child, watchlist, SIGKILL, true);
        left = wait_a_moment(child, deadline);
    }
}

void child_report_ending(const struct child *child, const char *name, double seconds)
{
    const struct command_outcome *outcome = &child->outcome;

    if (outcome->outlived)
        report("%s was still running after %.1f s, and was told to end", name, seconds);
    else if (outcome->exit_status > 0)
        report("%s exited with status %d", name, outcome->exit_status);
    else if (outcome->signal > 0)
        report("%s was ended by signal %d", name, outcome->signal);
}
