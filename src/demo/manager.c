#include "demo/manager.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "demo/daemons.h"
#include "demo/device.h"
#include "demo/queue.h"
#include "demo/role.h"

#define REPORT_PERIOD (500 * MILLISECOND)
#define RESTART_DELAY (3 * SECOND) /* long enough to be seen on the screen */

struct daemon {
    pid_t pid;     /* kept after its death, as openpilot's manager keeps it */
    nanos died;    /* 0 while it runs */
    int exit_code; /* negative for a signal */
};

struct manager {
    struct demo *demo;
    sigset_t signals;
    struct daemon daemons[DAEMON_COUNT];
    struct device device;
    struct queue process_queue, device_queue;
};

static void start_daemon(struct manager *manager, enum role role)
{
    static role_player *const players[DAEMON_COUNT] = {
        [ROLE_CAMERA] = camerad_run,     [ROLE_MODEL] = modeld_run, [ROLE_PLANNER] = plannerd_run,
        [ROLE_CONTROLS] = controlsd_run, [ROLE_CAR] = card_run,
    };

    role_start(manager->demo, role, players[role]);
    manager->daemons[role] = (struct daemon){.pid = manager->demo->pids[role]};
}

static void tend_daemon(struct manager *manager, enum role role)
{
    struct daemon *daemon = &manager->daemons[role];
    int status;

    if (daemon->died) {
        if (demo_now() - daemon->died >= RESTART_DELAY)
            start_daemon(manager, role);
    } else if (waitpid(daemon->pid, &status, WNOHANG) == daemon->pid) {
        daemon->died = demo_now();
        daemon->exit_code = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
        manager->demo->pids[role] = 0;
        if (role == ROLE_MODEL)
            manager->demo->udp_port = 0;
    }
}

static void report(struct manager *manager)
{
    struct message message;
    struct record entries[DAEMON_COUNT];
    const struct record body = message_begin(&message, TOPIC_MANAGER);

    message_add_records(&message, &body.pointers[MANAGER_PROCESSES_POINTER], (struct shape){2, 1},
                        entries, DAEMON_COUNT);
    for (enum role role = 0; role < DAEMON_COUNT; role++) {
        const struct daemon *daemon = &manager->daemons[role];
        const struct record entry = entries[role];
        const char *name = role_name(role);

        record_set(entry, PROCESS_PID, (uint32_t)daemon->pid, 4);
        record_set_bit(entry, PROCESS_RUNNING_BIT, !daemon->died);
        record_set_bit(entry, PROCESS_SHOULD_RUN_BIT, true);
        record_set(entry, PROCESS_EXIT_CODE, (uint32_t)daemon->exit_code, 4);
        message_add_bytes(&message, &entry.pointers[PROCESS_NAME_POINTER], name, strlen(name) + 1);
    }
    queue_send(&manager->process_queue, &message);
    device_describe(&manager->device, manager->demo->started, &message);
    queue_send(&manager->device_queue, &message);
}

/* Looks after the daemons until `end`. False if it is time to stop. */
static bool tend_until(struct manager *manager, nanos end)
{
    for (nanos left; (left = end - demo_now()) > 0;) {
        const struct timespec timeout = {left / SECOND, left % SECOND};
        const int received = sigtimedwait(&manager->signals, NULL, &timeout);

        if (received == SIGTERM || received == SIGHUP || getppid() != manager->demo->owner)
            return false;
        for (enum role role = 0; role < DAEMON_COUNT; role++)
            tend_daemon(manager, role);
    }
    return true;
}

static bool start_daemons(struct manager *manager)
{
    for (enum role role = 0; role < DAEMON_COUNT; role++) {
        start_daemon(manager, role);
        if (!role_await(manager->demo, role))
            return false;
    }
    return true;
}

void manager_run(struct demo *demo)
{
    static const int signals[] = {SIGTERM, SIGHUP, SIGCONT, SIGCHLD};
    struct manager manager = {.demo = demo};

    sigemptyset(&manager.signals);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&manager.signals, signals[i]);
    sigprocmask(SIG_BLOCK, &manager.signals, NULL);

    if (start_daemons(&manager)) {
        manager.process_queue = queue_publish(demo->folder, TOPIC_MANAGER);
        manager.device_queue = queue_publish(demo->folder, TOPIC_DEVICE);
        do {
            report(&manager);
            demo->up[ROLE_MANAGER] = true;
        } while (tend_until(&manager, demo_now() + REPORT_PERIOD));
    }
    for (enum role role = 0; role < DAEMON_COUNT; role++)
        role_stop(demo, role, SIGKILL);
    queue_remove_folder(demo->folder);
}
