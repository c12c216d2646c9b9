#include "demo/role.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "demo/work.h"

static const struct {
    const char *name;
    int death_signal;
} roles[ROLE_COUNT] = {
    [ROLE_CAMERA] = {"camerad", SIGKILL},
    [ROLE_MODEL] = {"modeld", SIGKILL},
    [ROLE_PLANNER] = {"plannerd", SIGKILL},
    [ROLE_CONTROLS] = {"controlsd", SIGKILL},
    [ROLE_CAR] = {"card", SIGKILL},
    /* It has the folder to remove, and this signal wakes it even if it is stopped. */
    [ROLE_MANAGER] = {"manager", SIGCONT},
    [ROLE_SERVER] = {"kotekan", SIGKILL},
};

const char *role_name(enum role role)
{
    return roles[role].name;
}

void demo_fail(const char *format, ...)
{
    const char *reason = strerror(errno);
    va_list arguments;

    va_start(arguments, format);
    fputs("pipetop-demo: ", stderr);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, ": %s\n", reason);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

pid_t demo_fork(int death_signal)
{
    const pid_t parent = getpid();
    const pid_t child = fork();

    if (child < 0)
        demo_fail("cannot start a process");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, death_signal);
        if (getppid() != parent)
            _exit(EXIT_FAILURE);
    }
    return child;
}

/* The terminal, with its Ctrl-C and Ctrl-Z, belongs to the command. */
static void leave_terminal(void)
{
    const int nowhere = open("/dev/null", O_RDWR);

    setpgid(0, 0);
    if (nowhere > STDERR_FILENO) {
        dup2(nowhere, STDIN_FILENO);
        dup2(nowhere, STDOUT_FILENO);
        close(nowhere);
    }
}

void role_start(struct demo *demo, enum role role, role_player *play)
{
    const pid_t child = demo_fork(roles[role].death_signal);
    sigset_t blocked;

    if (child > 0) {
        demo->pids[role] = child;
        return;
    }
    prctl(PR_SET_NAME, roles[role].name);
    leave_terminal();
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1); /* the model takes it between frames */
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    play(demo);
    _exit(EXIT_SUCCESS);
}

bool role_await(const struct demo *demo, enum role role)
{
    while (!demo->up[role]) {
        siginfo_t end = {0};

        if (waitid(P_PID, (id_t)demo->pids[role], &end, WEXITED | WNOHANG | WNOWAIT) != 0 ||
            end.si_pid != 0)
            return false;
        work_rest(2 * MILLISECOND);
    }
    return true;
}

void role_stop(struct demo *demo, enum role role, int signal_number)
{
    const pid_t pid = demo->pids[role];

    if (pid <= 0)
        return;
    kill(pid, signal_number);
    kill(pid, SIGCONT);
    waitpid(pid, NULL, 0);
    demo->pids[role] = 0;
}
