#include <getopt.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "demo/fault.h"
#include "demo/manager.h"
#include "demo/queue.h"
#include "demo/role.h"
#include "demo/server.h"
#include "wire/json/json_writer.h"

enum {
    EXIT_USAGE = 2,
    EXIT_SIGNAL_BASE = 128,
    WORK_MS_LIMIT = 1000,
};

static const char usage[] =
    "Usage: pipetop-demo [OPTIONS] [-- COMMAND...]\n"
    "Starts a small pipeline and runs COMMAND with --bus DIR --url URL appended. Without a\n"
    "command, prints where the pipeline is and runs until SIGTERM or the end of input.\n"
    "\n"
    "  --steady       no stage ever falls behind by itself\n"
    "  --no-server    leave out the threaded stages and their REST server\n"
    "  --fault KIND   what SIGUSR1 to modeld turns on and off: slow (default), fsync, leak, udp\n"
    "  --work-ms N    modeld's CPU time for each frame, 0 to 1000 (default 2)\n";

struct launch {
    bool serves;
    char **command; /* NULL-terminated, and perhaps empty */
    char url[32];   /* empty without a server */
    sigset_t signals, original_mask;
};

static _Noreturn void refuse(const char *reason)
{
    fprintf(stderr, "pipetop-demo: %s\n", reason);
    exit(EXIT_USAGE);
}

static enum fault_kind parse_fault(const char *text)
{
    const int index = text_index(fault_names, text);

    if (index < 0)
        refuse("--fault: expected slow, fsync, leak or udp");
    return (enum fault_kind)index;
}

static nanos parse_work(const char *text)
{
    double ms;

    if (!text_to_number(text, &ms) || ms < 0 || ms > WORK_MS_LIMIT)
        refuse("--work-ms: expected a number from 0 to 1000");
    return from_seconds(ms / 1000);
}

static void parse_options(int argc, char **argv, struct demo *demo, struct launch *launch)
{
    static const struct option options[] = {
        {"steady", no_argument, NULL, 's'},      {"no-server", no_argument, NULL, 'n'},
        {"fault", required_argument, NULL, 'f'}, {"work-ms", required_argument, NULL, 'w'},
        {"help", no_argument, NULL, 'h'},        {0},
    };

    for (int option; (option = getopt_long(argc, argv, "+h", options, NULL)) != -1;) {
        switch (option) {
        case 's':
            demo->steady = true;
            break;
        case 'n':
            launch->serves = false;
            break;
        case 'f':
            demo->fault = parse_fault(optarg);
            break;
        case 'w':
            demo->model_work = parse_work(optarg);
            break;
        case 'h':
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        default:
            refuse("see --help");
        }
    }
    launch->command = argv + optind;
}

/* In memory if possible: a queue on a disk would stall its publisher at each write-back. */
static void make_folder(struct demo *demo)
{
    const char *const places[] = {"/dev/shm", getenv("TMPDIR"), "/tmp"};

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (!places[i])
            continue;
        snprintf(demo->folder, sizeof demo->folder, "%s/pipetop-demo-XXXXXX", places[i]);
        if (mkdtemp(demo->folder))
            return;
    }
    demo_fail("cannot make a folder for the queues");
}

static void hold_signals(struct launch *launch)
{
    static const int held[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGCHLD, SIGPIPE};

    signal(SIGCHLD, SIG_DFL); /* if it was left ignored, no exit status could be had */
    sigemptyset(&launch->signals);
    for (size_t i = 0; i < COUNT_OF(held); i++)
        sigaddset(&launch->signals, held[i]);
    sigprocmask(SIG_BLOCK, &launch->signals, &launch->original_mask);
}

static bool start_pipeline(struct demo *demo, struct launch *launch)
{
    role_start(demo, ROLE_MANAGER, manager_run);
    if (launch->serves) {
        role_start(demo, ROLE_SERVER, server_run);
        if (!role_await(demo, ROLE_SERVER))
            return false;
        snprintf(launch->url, sizeof launch->url, "http://127.0.0.1:%d", demo->http_port);
    }
    return role_await(demo, ROLE_MANAGER);
}

static _Noreturn void exec_command(struct demo *demo, struct launch *launch)
{
    static char bus_option[] = "--bus", url_option[] = "--url";
    char *const added[] = {bus_option, demo->folder, launch->serves ? url_option : NULL,
                           launch->url, NULL};
    size_t count = 0;

    while (launch->command[count])
        count++;
    char **argv = xcalloc(count + COUNT_OF(added), sizeof *argv);
    memcpy(argv, launch->command, count * sizeof *argv);
    memcpy(argv + count, added, sizeof added);
    sigprocmask(SIG_SETMASK, &launch->original_mask, NULL);
    execvp(launch->command[0], argv);
    demo_fail("cannot run %s", launch->command[0]);
}

static int run_command(struct demo *demo, struct launch *launch)
{
    const pid_t child = demo_fork(SIGTERM);
    int status = 0;

    if (child == 0)
        exec_command(demo, launch);
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        const int received = sigwaitinfo(&launch->signals, &info);

        /* What the terminal's keys send, the command has had already. */
        if (received == SIGHUP || (received > 0 && info.si_code == SI_USER))
            kill(child, received);
    }
    return WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

static bool announce(const struct demo *demo, const struct launch *launch)
{
    struct strbuf line = {0};
    struct json_writer json = {.out = &line};

    json_open_object(&json, NULL);
    json_put_text(&json, "folder", demo->folder);
    json_put_text(&json, "url", launch->serves ? launch->url : NULL);
    json_open_object(&json, "pids");
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (demo->pids[role] > 0)
            json_put_integer(&json, role_name(role), demo->pids[role]);
    json_close_object(&json);
    json_close_object(&json);
    strbuf_add_char(&line, '\n');

    const bool written = file_write_all(STDOUT_FILENO, line.data, line.length);
    strbuf_free(&line);
    return written;
}

static int run_alone(const struct demo *demo, struct launch *launch)
{
    char ignored[256];

    if (!announce(demo, launch))
        return EXIT_FAILURE;
    sigdelset(&launch->signals, SIGCHLD);
    sigdelset(&launch->signals, SIGUSR1);
    struct pollfd waits[] = {{signalfd(-1, &launch->signals, 0), POLLIN}, {STDIN_FILENO, POLLIN}};
    while (poll(waits, COUNT_OF(waits), -1) > 0 && !waits[0].revents &&
           read(STDIN_FILENO, ignored, sizeof ignored) > 0)
        continue;
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    struct launch launch = {.serves = true};
    struct demo *demo =
        mmap(NULL, sizeof *demo, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status = EXIT_FAILURE;

    if (demo == MAP_FAILED)
        demo_fail("cannot share memory");
    demo->model_work = 2 * MILLISECOND;
    demo->started = demo_now();
    demo->owner = getpid();
    parse_options(argc, argv, demo, &launch);
    hold_signals(&launch);
    make_folder(demo);

    if (!start_pipeline(demo, &launch))
        fputs("pipetop-demo: the pipeline did not start\n", stderr);
    else
        status = launch.command[0] ? run_command(demo, &launch) : run_alone(demo, &launch);

    role_stop(demo, ROLE_SERVER, SIGKILL);
    role_stop(demo, ROLE_MANAGER, SIGTERM);
    queue_remove_folder(demo->folder); /* in case the manager was killed */
    return status;
}
