#include "source/pipes/sampler.h"

#include <errno.h>

#include "base/text.h"
#include "model/system/inspection.h"
#include "source/pipes/glance.h"
#include "wire/proc/proc_scan.h"
#include "wire/proc/proc_task.h"

enum {
    THREADS_LOOKED_AT = 256, /* of one process */
    IDLE_LOOK_EVERY = 16,
    EPOLL_TARGET_LIMIT = 64,
};

/* A thread that has not run for this long, while others did, takes no part in the work. */
#define IDLE_AFTER (3 * SECOND)

struct look {
    struct sampler *sampler;
    struct member *member;
    int tid;
};

static void follow_threads(struct member *member, const struct process_detail *detail, nanos now)
{
    const size_t count = size_min(detail->threads.count, THREADS_LOOKED_AT);
    struct looked_thread *threads = xcalloc(count, sizeof *threads);

    for (size_t i = 0, old = 0; i < count; i++) {
        const struct thread_row *row = &detail->threads.items[i];

        /* Both lists are in order of their ids. */
        while (old < member->threads.count && member->threads.items[old].tid < row->tid)
            old++;
        threads[i] = old < member->threads.count && member->threads.items[old].tid == row->tid
                         ? member->threads.items[old]
                         : (struct looked_thread){row->tid, LONG_AGO};
        if (row->cpu_percent > 0)
            threads[i].ran_at = now;
    }
    free(member->threads.items);
    member->threads.items = threads;
    member->threads.count = member->threads.capacity = count;
}

void sampler_follow_threads(struct roster *roster, const struct model *model)
{
    for (size_t i = 0; i < roster->members.count; i++) {
        struct member *member = map_at(&roster->members, i);
        const struct process *process = process_find(model, member->pid);

        if (process && process->inspection && process->inspection->detail.threads.count > 0)
            follow_threads(member, &process->inspection->detail, model->now);
    }
}

/* `wchan` is "0" both for a thread that runs and for a reader who may not know. */
static struct thread_wait read_wchan(const struct look *look)
{
    struct proc_files *files = &look->sampler->files;
    const int pid = look->member->pid;
    const char *name = proc_read_often(files, "/proc/%d/task/%d/wchan", pid, look->tid);
    struct thread_wait wait = wait_from_wchan(name ? name : "");
    struct task_stat stat;

    if (wait.kind == WAIT_UNKNOWN &&
        task_stat_parse(proc_read_often(files, "/proc/%d/task/%d/stat", pid, look->tid), &stat))
        wait.kind = stat.state == 'R' ? WAIT_RUNNING : stat.state == 'D' ? WAIT_DISK : WAIT_UNKNOWN;
    return wait;
}

static struct thread_wait read_wait(const struct look *look)
{
    struct member *member = look->member;

    if (!member->has_only_wchan) {
        const char *text = proc_read_often(&look->sampler->files, "/proc/%d/task/%d/syscall",
                                           member->pid, look->tid);
        const struct thread_wait wait = wait_from_syscall(text ? text : "", CALLS_NATIVE);

        if (!text && (errno == EACCES || errno == EPERM))
            member->has_only_wchan = true;
        if (wait.kind != WAIT_UNKNOWN)
            return wait;
    }
    return read_wchan(look);
}

static enum doing wait_at(struct end *end)
{
    end->waits |= 1;
    end->has_waited = true;
    return end->writes ? DOING_BLOCKED : DOING_STARVED;
}

static void name_awaited(const struct look *look, int fd)
{
    struct member *member = look->member;
    struct proc_files *files = &look->sampler->files;
    const char *link = proc_read_link(files, "/proc/%d/fd/%d", member->pid, fd);
    char *path = xstrndup(link ? link : "", 120), device[64];
    const bool is_file = path[0] == '/' && !text_starts_with(path, "/dev/");
    const char *disk =
        is_file ? proc_descriptor_disk(files, member->pid, fd, device, sizeof device) : NULL;

    member->awaited_fd = fd;
    member->awaiting = is_file                     ? DOING_DISK
                       : path[0] == '/'            ? DOING_DEVICE
                       : strstr(path, "[timerfd]") ? DOING_SLEEP
                                                   : DOING_POLL;
    free(member->awaited);
    member->awaited = disk ? xformat("the disk %s (%s)", disk, path) : xstrdup(path);
    free(path);
}

static enum doing wait_at_descriptor(const struct look *look, int fd, bool writes)
{
    const struct slot *slot = member_slot(look->member, fd);
    struct end *end = !slot ? NULL : writes ? slot->output : slot->input;

    if (end)
        return wait_at(end);
    if (fd != look->member->awaited_fd)
        name_awaited(look, fd);
    return look->member->awaiting;
}

/* By `wchan`, which names no descriptor. */
static enum doing wait_somewhere(struct member *member, struct thread_wait wait)
{
    size_t counts[2] = {0};

    for (size_t i = 0; i < member->ends.count; i++)
        if (channel_is_pipe(member->ends.items[i]->channel) != wait.on_socket &&
            (wait.kind != WAIT_TRANSFER || member->ends.items[i]->fd != 2))
            counts[member->ends.items[i]->writes]++;
    const bool writes = wait.kind == WAIT_TRANSFER ? counts[true] > 0 : wait.kind == WAIT_WRITE;

    if (counts[writes] == 0 || (wait.kind == WAIT_TRANSFER && counts[!writes] > 0))
        return DOING_POLL;
    for (size_t i = 0; i < member->ends.count; i++) {
        struct end *end = member->ends.items[i];

        if (end->writes != writes || channel_is_pipe(end->channel) == wait.on_socket)
            continue;
        if (counts[writes] == 1 && end->fd != 2)
            wait_at(end);
        else if (!end->has_both_sides)
            end->may_wait |= 1;
    }
    return writes ? DOING_BLOCKED : DOING_STARVED;
}

/* The call names both descriptors, and only `wchan` says which of them it waits at. */
static enum doing wait_in_transfer(const struct look *look, struct thread_wait wait)
{
    const enum wait_kind side = read_wchan(look).kind;
    const bool reads_link = member_slot(look->member, wait.fd);

    if (side == WAIT_WRITE || (side == WAIT_TRANSFER && !reads_link))
        return wait_at_descriptor(look, wait.other_fd, true);
    if (side == WAIT_READ || (side == WAIT_TRANSFER && !member_slot(look->member, wait.other_fd)))
        return wait_at_descriptor(look, wait.fd, false);
    if (side == WAIT_DISK)
        return wait_at_descriptor(look, reads_link ? wait.other_fd : wait.fd, reads_link);
    return side == WAIT_RUNNING ? DOING_COMPUTE : DOING_POLL;
}

/* A loop asks to hear of room only while it has something to write. */
static enum doing wait_in_epoll(const struct look *look, int fd)
{
    const struct member *member = look->member;
    enum doing doing = DOING_POLL;
    struct epoll_target target;

    if (member->slots.count > EPOLL_TARGET_LIMIT || member->role == ROLE_OUTSIDER)
        return doing;
    for (const char *line =
             proc_read_often(&look->sampler->files, "/proc/%d/fdinfo/%d", member->pid, fd);
         line; line = scan_next_line(line)) {
        const struct slot *slot =
            epoll_target_parse(line, &target) ? member_slot(member, target.fd) : NULL;

        if (slot && slot->input && target.awaits_input)
            wait_at(slot->input);
        if (slot && slot->output && target.awaits_room)
            doing = wait_at(slot->output);
    }
    return doing;
}

static enum doing doing_of(const struct look *look, struct thread_wait wait)
{
    static const enum doing plain[] = {
        [WAIT_UNKNOWN] = DOING_UNKNOWN, [WAIT_RUNNING] = DOING_COMPUTE, [WAIT_DISK] = DOING_DISK,
        [WAIT_SLEEP] = DOING_SLEEP,     [WAIT_POLL] = DOING_POLL,       [WAIT_CHILD] = DOING_CHILD,
        [WAIT_FILE_LOCK] = DOING_PEER,
    };

    if (wait.kind >= WAIT_READ && wait.kind <= WAIT_TRANSFER && wait.fd < 0)
        return wait_somewhere(look->member, wait);
    switch (wait.kind) {
    case WAIT_READ:
    case WAIT_WRITE:
    case WAIT_CONTROL:
        return wait_at_descriptor(look, wait.fd, wait.kind == WAIT_WRITE);
    case WAIT_TRANSFER:
        return wait_in_transfer(look, wait);
    case WAIT_EPOLL:
        return wait_in_epoll(look, wait.fd);
    case WAIT_FUTEX:
        return wait.is_shared ? DOING_PEER : DOING_LOCK;
    default:
        return plain[wait.kind];
    }
}

static nanos last_activity(const struct member *member)
{
    nanos last = LONG_AGO;

    for (size_t i = 0; i < member->threads.count; i++)
        last = nanos_max(last, member->threads.items[i].ran_at);
    return last;
}

/* An idle thread that waits for a command is not its process waiting for input. */
static enum doing look_at_threads(struct sampler *sampler, struct member *member,
                                  const struct model *model, bool has_run)
{
    const nanos last = last_activity(member);
    enum doing doing = DOING_UNKNOWN;

    for (size_t i = 0; i < member->threads.count; i++) {
        struct looked_thread *thread = &member->threads.items[i];
        const struct look look = {sampler, member, thread->tid};
        const bool works =
            last > LONG_AGO ? last - thread->ran_at < IDLE_AFTER : thread->tid == member->pid;

        /* Waking makes a thread runnable before it has run. */
        const bool is_read = (has_run && works) || thread->wait.kind <= WAIT_RUNNING ||
                             (member->look_count + i) % IDLE_LOOK_EVERY == 0;
        if (is_read)
            thread->wait = read_wait(&look);

        const enum doing own = doing_of(&look, thread->wait);
        struct thread_log *log = thread_log_find(&model->threads, thread->tid);
        if (log && (is_read || works))
            glance_record(sampler, log, &thread->wait, own, is_read, model->now);
        if (own < doing && (works || own < DOING_STARVED))
            doing = own;
    }
    return doing;
}

static nanos cpu_time_of(const struct sampler *sampler, int pid)
{
    nanos time;

    return sampler->cpu_clock && sampler->cpu_clock->read(sampler->cpu_clock, pid, &time) ? time
                                                                                          : -1;
}

void sampler_look(struct sampler *sampler, struct member *member, const struct model *model)
{
    const struct process *process = process_find(model, member->pid);
    const nanos cpu_time = cpu_time_of(sampler, member->pid);
    const bool has_run = cpu_time < 0 || cpu_time != member->cpu_time;
    const bool is_stopped =
        process && process->inspection && process->inspection->around.stoppage.now;

    for (size_t i = 0; i < member->ends.count; i++) {
        member->ends.items[i]->waits <<= 1;
        member->ends.items[i]->may_wait <<= 1;
    }
    for (enum doing doing = 0; doing < DOING_COUNT; doing++)
        member->doing[doing] <<= 1;
    /* A stopped thread still shows the call that it was in. */
    member->doing[is_stopped && (!has_run || cpu_time < 0)
                      ? DOING_STOPPED
                      : look_at_threads(sampler, member, model, has_run)] |= 1;
    member->cpu_time = cpu_time;
    member->look_count++;
}

static void read_member(struct sampler *sampler, struct member *member, const struct model *model)
{
    const char *io =
        member->refusal ? NULL : proc_read_often(&sampler->files, "/proc/%d/io", member->pid);
    const struct process *process = process_find(model, member->pid);

    recent_add(&member->read, scan_value(io, "rchar:"));
    recent_add(&member->read_calls, scan_value(io, "syscr:"));
    recent_add(&member->written, scan_value(io, "wchar:"));
    recent_add(&member->write_calls, scan_value(io, "syscw:"));
    if (recent_rise(&member->write_calls, 1) > 0)
        member->write_bytes =
            recent_rise(&member->written, 1) / recent_rise(&member->write_calls, 1);
    recent_add(&member->ran, member->cpu_time >= 0 ? (double)member->cpu_time
                             : process             ? (double)process->reading.ticks
                                                   : NAN);
    if (process && member->cpu_time >= 0 && !isnan(process->row.wait_percent))
        recent_add(&member->core_waits, process->row.wait_percent / 100);
    /* The descriptor may lead to another file by now. */
    if (member->look_count % 8 == 0)
        member->awaited_fd = -1;
}

static bool ask_socket(struct sampler *sampler, const struct channel *channel, bool sender,
                       struct socket_state *state)
{
    const uint64_t inode = sender ? channel->sender_inode : channel->receiver_inode;

    if (!inode || !channel_is_tcp(channel))
        return inode && socket_diag_unix(&sampler->diag, inode, state);
    return socket_diag_tcp(&sampler->diag, sender ? channel->sender : channel->receiver,
                           sender ? channel->receiver : channel->sender, state);
}

static void read_socket(struct sampler *sampler, struct channel *channel)
{
    struct socket_state sender = {0}, receiver = {0};
    const bool has_sender = ask_socket(sampler, channel, true, &sender);
    const bool has_receiver = ask_socket(sampler, channel, false, &receiver);
    const bool is_counted = (has_sender || has_receiver) && channel_is_tcp(channel);

    /* What waits at the sender while the receiver has nothing is held up by the network. */
    if (is_counted && has_receiver && receiver.received == 0)
        sender = (struct socket_state){0};
    recent_add(&channel->queued,
               has_sender || has_receiver ? (double)sender.unsent + receiver.received : NAN);
    recent_add(&channel->backed_up, sender.is_backed_up);
    recent_add(&channel->delivered, !is_counted ? NAN
                                    : has_receiver
                                        ? (double)receiver.total_received - receiver.received
                                        : (double)sender.total_sent);
}

static bool concerns_the_pipeline(const struct channel *channel)
{
    for (size_t i = 0; i < channel->ends.count; i++)
        if (channel->ends.items[i]->member->role != ROLE_OUTSIDER)
            return true;
    return false;
}

void sampler_read(struct sampler *sampler, struct roster *roster, const struct model *model)
{
    recent_add(&roster->times, to_seconds(model->now));
    for (size_t i = 0; i < roster->members.count; i++)
        read_member(sampler, map_at(&roster->members, i), model);
    for (size_t i = 0; i < roster->channels.count; i++) {
        struct channel *channel = map_at(&roster->channels, i);

        if (!channel_is_pipe(channel) && concerns_the_pipeline(channel))
            read_socket(sampler, channel);
    }
}
