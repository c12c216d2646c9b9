#include "base/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns 0 or an errno. */
static int spawn(const char *const *argv, const posix_spawn_file_actions_t *actions, int flags,
                 pid_t *pid)
{
    posix_spawnattr_t attributes;
    sigset_t signals;

    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE); /* what we ignore would otherwise stay ignored */
    sigaddset(&signals, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             (short)(flags | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF));

    const int code = posix_spawnp(pid, argv[0], actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    return code;
}

bool program_start(const char *const *argv, pid_t *pid, struct error *error)
{
    errno = spawn(argv, NULL, 0, pid);
    return errno == 0 || failed_errno(error, "cannot run %s", argv[0]);
}

static bool start_printing_to(int fd, const char *const *argv, pid_t *pid)
{
    posix_spawn_file_actions_t actions;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

    const int code = spawn(argv, &actions, POSIX_SPAWN_SETPGROUP, pid);
    posix_spawn_file_actions_destroy(&actions);
    return code == 0;
}

static void read_until(int fd, nanos deadline, struct strbuf *out)
{
    size_t room = PROGRAM_OUTPUT_LIMIT;

    for (nanos left; (left = deadline - clock_now(&system_clock)) > 0;) {
        struct pollfd readable = {.fd = fd, .events = POLLIN};
        char chunk[PROGRAM_OUTPUT_LIMIT];

        if (poll(&readable, 1, (int)(left / MILLISECOND) + 1) <= 0)
            continue;
        const ssize_t got = read(fd, chunk, sizeof chunk);
        if (got <= 0)
            return;
        const size_t kept = size_min((size_t)got, room);
        strbuf_add(out, chunk, kept);
        room -= kept;
    }
}

static bool ends_by(pid_t pid, nanos deadline, int *status)
{
    pid_t ended;

    while ((ended = waitpid(pid, status, WNOHANG)) == 0 && clock_now(&system_clock) < deadline)
        poll(NULL, 0, 1);
    return ended != 0;
}

static bool succeeds_by(pid_t pid, nanos deadline)
{
    int status = -1;

    if (ends_by(pid, deadline, &status))
        return status == 0;
    kill(-pid, SIGKILL);
    ends_by(pid, clock_now(&system_clock) + SECOND, &status); /* on a dead mount it never will */
    return false;
}

bool program_ask(const char *const *argv, nanos limit, struct strbuf *out)
{
    const nanos deadline = clock_now(&system_clock) + limit;
    int ends[2];
    pid_t pid;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    const bool started = start_printing_to(ends[1], argv, &pid);
    close(ends[1]);
    if (started)
        read_until(ends[0], deadline, out);
    close(ends[0]);
    return started && succeeds_by(pid, deadline);
}
