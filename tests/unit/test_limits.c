/* The limits that no input reaches quickly from outside, with memory and CPU time capped. */
#include <fcntl.h>
#include <libgen.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../support/fake_proc.h"
#include "../support/support.h"
#include "monitor/recorder/saver.h"
#include "output/graph/graph.h"
#include "output/trace/trace_timeline.h"

/* ASan reserves terabytes, so it must watch its own memory. */
#ifdef __SANITIZE_ADDRESS__
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "hard_rss_limit_mb=1024:quarantine_size_mb=16";
}
#endif

static int cap_resources(void **state)
{
    (void)state;
#ifndef __SANITIZE_ADDRESS__
    setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30});
#endif
    return setrlimit(RLIMIT_CPU, &(struct rlimit){60, 60});
}

/* Adds line `i` of a file. `moved` is 0 at first, and 1 once the counters have moved. */
typedef void line_maker(struct strbuf *text, int i, int moved);

static void store_lines(struct fake_proc *fake, const char *path, int count, int moved,
                        line_maker *add)
{
    struct strbuf text = {0};

    for (int i = 0; i < count; i++)
        add(&text, i, moved);
    store_text(fake_proc_path(fake, path), text.data);
    strbuf_free(&text);
}

/* Runs a frame before and after the counters move, with a watched process that is pid 20. */
static void move_counters(struct fake_proc *fake, const char *path, int count, line_maker *add)
{
    fake_proc_spawn(fake, 20, "lidar");
    watchlist_add(&fake->model.watchlist, WATCH_EXPLICIT, 20);
    store_lines(fake, path, count, 0, add);
    fake_proc_start(fake);
    fake_proc_run(fake, 2);
    store_lines(fake, path, count, 1, add);
    fake_proc_run(fake, 1);
}

static void add_disk(struct strbuf *text, int i, int moved)
{
    strbuf_format(text, "8 0 sd%d %d 0 0 %d 0 0 0 0\n", i, moved, moved * i);
}

static void the_slowest_disk_is_among_the_first_1024(void **state)
{
    struct fake_proc *fake = *state;

    move_counters(fake, "/proc/diskstats", 100000, add_disk);
    assert_string_equal(fake->model.machine.slowest_disk, "sd1023");
}

static void add_interface(struct strbuf *text, int i, int moved)
{
    strbuf_format(text, "veth%d:9 %d 0 %d 0 0 0 0 9 0 0 0 0 0 0 0\n", i, moved, moved);
}

static void drops_are_counted_on_1024_interfaces(void **state)
{
    struct fake_proc *fake = *state;

    move_counters(fake, "/proc/net/dev", 100000, add_interface);
    assert_int_equal(fake->frame->system->interfaces.count, 1024);
}

static void add_socket(struct strbuf *text, int i, int moved)
{
    strbuf_format(text, " 1: 0100007F:1CF2 00000000:0000 07 0:0 00:0 0 0 0 %d 2 ffff %d\n", i + 1,
                  1 + moved * (i + 1));
}

static void drops_are_counted_on_16384_sockets(void **state)
{
    struct fake_proc *fake = *state;

    assert_int_equal(symlink("socket:[16384]", fake_proc_path(fake, "/proc/20/fd/3")), 0);
    assert_int_equal(symlink("socket:[16385]", fake_proc_path(fake, "/proc/20/fd/4")), 0);
    move_counters(fake, "/proc/net/udp", 100000, add_socket);
    assert_close(fake_proc_row(fake, 20)->detail->udp_drops, 16384, 0);
}

static void add_socket_with_one_drop(struct strbuf *text, int i, int moved)
{
    strbuf_format(text, " 1: 0100007F:1CF2 00000000:0000 07 0:0 00:0 0 0 0 %d 2 ffff %d\n", i + 1,
                  moved);
}

static void a_frame_searches_8192_descriptors(void **state)
{
    struct fake_proc *fake = *state;
    const int folder = open(dirname(strdupa(fake_proc_path(fake, "/proc/20/fd/0"))), O_DIRECTORY);

    for (int fd = 1; fd <= 9000; fd++) {
        char name[16], target[32];

        snprintf(name, sizeof name, "%d", fd);
        snprintf(target, sizeof target, "socket:[%d]", fd);
        assert_int_equal(symlinkat(target, folder, name), 0);
    }
    close(folder);
    move_counters(fake, "/proc/net/udp", 9000, add_socket_with_one_drop);
    assert_close(fake_proc_row(fake, 20)->detail->udp_drops, 8192, 0);
}

/* The real log gives a record at each read; a file does if they are as long as the buffer. */
static void a_frame_reads_256_kernel_records_and_the_next_one_goes_on(void **state)
{
    struct fake_proc *fake = *state;
    const char *path = store_text(fake_proc_path(fake, "/dev/kmsg"), "");

    fake_proc_start(fake);

    const int log = open(path, O_WRONLY);
    for (int i = 0; i < 300; i++)
        assert_int_equal(dprintf(log, "3,1,5,-;%-8183d\n", i), 8192);
    close(log);
    fake_proc_run(fake, 1);
    assert_int_equal(fake->frame->events.count, 256);
    fake_proc_run(fake, 1);
    assert_int_equal(fake->frame->events.count, 300 - 256);
}

static void of_1024_watches_a_poll_reads_64(void **state)
{
    struct fake_proc *fake = *state;

    fake->config.capturing = true;
    for (int pid = 100; pid < 10000; pid++)
        watchlist_add(&fake->model.watchlist, WATCH_EXPLICIT, pid);
    fake_proc_start(fake);
    fake_proc_poll(fake, SECOND / 20);

    const struct target_round *round = ring_newest(&fake->model.captured.rounds);
    assert_int_equal(round->requested, 64);
    assert_int_equal(round->skipped_targets, 1024 - 64);
}

static void a_capture_follows_256_processes_and_counts_the_rest(void **state)
{
    struct fake_proc *fake = *state;

    fake->config.capturing = true;
    watchlist_add(&fake->model.watchlist, WATCH_EXPLICIT, 20);
    fake_proc_start(fake);
    for (int i = 0; i < 300; i++) {
        struct fake_process *process = fake_proc_spawn(fake, 20, "again");

        fake_proc_poll(fake, SECOND / 20);
        fake_proc_end(fake, process);
    }

    const struct target_round *round = ring_newest(&fake->model.captured.rounds);
    assert_int_equal(fake->model.captured.seen.count, 256);
    assert_int_equal(round->skipped_instances, 1);
}

/* Returns once a thread has opened that process's command line, which then never comes. */
static int block_command_line(struct fake_proc *fake, int pid)
{
    char path[32];
    int writer;

    snprintf(path, sizeof path, "/proc/%d/cmdline", pid);
    const char *pipe = fake_proc_path(fake, path);

    assert_int_equal(mkfifo(pipe, 0600), 0);
    fake_proc_spawn(fake, pid, "stuck");
    while ((writer = open(pipe, O_WRONLY | O_NONBLOCK)) < 0 && poll(NULL, 0, 1) == 0)
        fake_proc_frame(fake, SECOND);
    return writer;
}

static void with_64_command_lines_stuck_the_next_waits_for_one_to_return(void **state)
{
    struct fake_proc *fake = *state;
    int writers[64];

    fake->impatient = true;
    fake_proc_start(fake);
    for (int i = 0; i < 64; i++)
        writers[i] = block_command_line(fake, 100 + i);
    fake_proc_spawn(fake, 200, "waits");
    store_text(fake_proc_path(fake, "/proc/200/cmdline"), "waits");
    fake_proc_run(fake, 20);
    assert_null(fake_proc_row(fake, 200)->command);

    for (int i = 0; i < 64; i++)
        close(writers[i]);
    while (poll(NULL, 0, 1) == 0 && !fake_proc_row(fake, 200)->command)
        fake_proc_frame(fake, 10 * MILLISECOND);
    assert_string_equal(fake_proc_row(fake, 200)->command, "waits");
}

static void there_are_1024_findings_of_399_bytes(void **state)
{
    struct findings findings;

    (void)state;
    findings_init(&findings, 0);
    findings_begin_round(&findings, SECOND);
    for (int i = 0; i < 100000; i++) {
        char subject[16];

        snprintf(subject, sizeof subject, "%d", i);
        findings_claim(&findings, &(struct claim){FINDING_SLOW, subject_named(subject)}, "%1000s",
                       subject);
    }
    findings_end_round(&findings);
    assert_int_equal(findings.open.count, 1024);
    assert_int_equal(strlen(((const struct finding *)map_at(&findings.open, 0))->latest.text), 399);
    findings_free(&findings);
}

static void a_recording_has_4096_rows_of_32_lanes_and_counts_what_it_drops(void **state)
{
    const char *path = scratch_path("crowded.json");
    struct timeline timeline;
    struct error error;

    (void)state;
    assert_true(timeline_open(&timeline, path, 0, &error));
    for (int i = 0; i < 32 + 7; i++)
        timeline_add_span(&timeline, timeline_row(&timeline, "group", "overlapping"), 0, SECOND);
    for (int i = 1; i < 4096 + 1000; i++) {
        char name[16];

        snprintf(name, sizeof name, "%d", i);
        timeline_add_span(&timeline, timeline_row(&timeline, "group", name), 0, SECOND);
    }
    assert_true(timeline_close(&timeline, SECOND, &error));

    struct strbuf text = load_file(path);
    assert_contains(text.data, "\"count\":1007}");
    strbuf_free(&text);
}

static void a_graph_is_cut_at_262144_edges(void **state)
{
    struct frame *frame = frame_create();
    struct buffer_row buffer = {.source = "node"};
    struct graph graph = {0};

    (void)state;
    for (int i = 0; i < 1000; i++)
        *arena_push(&frame->arena, &buffer.consumers) = arena_format(&frame->arena, "stage%d", i);
    for (int i = 0; i < 300; i++) {
        buffer.name = arena_format(&frame->arena, "buffer%d", i);
        *frame_push(frame, buffers) = buffer;
    }
    graph_build(&graph, frame, GRAPH_EVERYTHING);
    assert_int_equal(graph.edge_count, 262144);
    assert_true(graph.truncated);
    graph_free(&graph);
    frame_release(frame);
}

static sem_t disk;

static void wait_for_the_disk(struct job *job)
{
    (void)job;
    sem_wait(&disk);
}

static void release_job(struct job *job)
{
    free(job);
}

static void a_ninth_save_is_refused_until_the_disk_catches_up(void **state)
{
    struct saver saver;
    size_t waiting = 0;

    (void)state;
    sem_init(&disk, 0, 0);
    saver_init(&saver, "slow");
    for (; waiting < 100 && !saver_is_full(&saver); waiting++) {
        struct job *job = xmalloc(sizeof *job);

        *job = (struct job){wait_for_the_disk, .release = release_job};
        worker_submit(saver.worker, job);
    }
    for (size_t i = 0; i < waiting; i++)
        sem_post(&disk);
    worker_drain(saver.worker);
    assert_int_equal(waiting, 8);
    assert_string_equal(((const struct notice *)ring_newest(&saver.notices))->text,
                        "cannot save: 8 saves are still waiting for slow");
    assert_false(saver_is_full(&saver));
    saver_free(&saver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_PROC_TEST(the_slowest_disk_is_among_the_first_1024),
        FAKE_PROC_TEST(drops_are_counted_on_1024_interfaces),
        FAKE_PROC_TEST(drops_are_counted_on_16384_sockets),
        FAKE_PROC_TEST(a_frame_searches_8192_descriptors),
        FAKE_PROC_TEST(a_frame_reads_256_kernel_records_and_the_next_one_goes_on),
        FAKE_PROC_TEST(of_1024_watches_a_poll_reads_64),
        FAKE_PROC_TEST(a_capture_follows_256_processes_and_counts_the_rest),
        FAKE_PROC_TEST(with_64_command_lines_stuck_the_next_waits_for_one_to_return),
        cmocka_unit_test(there_are_1024_findings_of_399_bytes),
        cmocka_unit_test(a_recording_has_4096_rows_of_32_lanes_and_counts_what_it_drops),
        cmocka_unit_test(a_graph_is_cut_at_262144_edges),
        cmocka_unit_test(a_ninth_save_is_refused_until_the_disk_catches_up),
    };

    return cmocka_run_group_tests(tests, cap_resources, NULL);
}
