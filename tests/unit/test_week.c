/*
 * A live session for seven simulated days. Every half hour it sees three busy seconds in which
 * every process, queue, stage, finding and event is a new one, so that a day fills every history.
 */
#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../support/fake_event.h"
#include "../support/fake_queue.h"
#include "../support/support.h"
#include "monitor/session/finding_log.h"
#include "monitor/session/session.h"
#include "source/kotekan/kotekan.h"
#include "source/kotekan/server.h"
#include "source/prometheus/exporter.h"

enum {
    DAYS = 7,
    EPISODES_A_DAY = 48,
    EPISODE_SECONDS = 3,
    PROCESSES = 4,
    VALVES = 200, /* each is a finding; a day of them is more than the log keeps */
    LOG_LINES = 60,
    HEAP_SLACK = 4096,         /* less than 16 bytes an episode */
    CACHED_SLACK = 256 * 1024, /* glibc counts the chunks in its thread caches as in use */

    TAG_ERROR_LOG = 83,
    TAG_OF_A_FORK = 200,
};

enum queue_role {
    MANAGER,
    CAMERA,
    MODEL,
    LOG,
    FORK,
    QUEUE_COUNT,
};

struct week {
    struct manual_clock clock;
    struct session_config config;
    struct session *session;
    struct model *model;
    struct waitset set;
    struct server kotekan;
    struct exporter scraped;
    struct fake_queue queues[QUEUE_COUNT];
    struct strbuf text;
    int episode, second;
    kind_bits finding_kinds, event_kinds; /* seen so far, a bit for each */
};

struct usage {
    size_t heap, descriptors;
};

size_t sanitizer_heap(void) __asm__("__sanitizer_get_current_allocated_bytes")
    __attribute__((weak));

/* 0 if the allocator does not say. */
static size_t heap_in_use(void)
{
    if (sanitizer_heap)
        return sanitizer_heap();
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
    return mallinfo2().uordblks + mallinfo2().hblkhd;
#else
    return 0;
#endif
}

static size_t open_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;

    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

/* Good until the next call. The usual fixtures keep their paths, which would count as growth. */
PRINTF_LIKE(2) static const char *path_in(const struct week *week, const char *format, ...)
{
    static char path[4096];
    const int length = snprintf(path, sizeof path, "%s/", week->config.monitor.sources.root);
    va_list args;

    va_start(args, format);
    vsnprintf(path + length, sizeof path - (size_t)length, format, args);
    va_end(args);
    return path;
}

PRINTF_LIKE(2) static const char *text_of(struct week *week, const char *format, ...)
{
    char text[1024];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    strbuf_clear(&week->text);
    strbuf_add_text(&week->text, text);
    return strbuf_text(&week->text);
}

/* Writing over a file would make some file systems wait for the disk. */
static void put(const char *path, const char *text)
{
    unlink(path);
    store_text(path, text);
}

static int pid_of(const struct week *week, int index)
{
    return 10000 + week->episode * PROCESSES + index;
}

static void run_processes(struct week *week)
{
    const int last = pid_of(week, PROCESSES - 1);

    for (int pid = pid_of(week, 0); pid <= last; pid++) {
        mkdir(path_in(week, "proc/%d", pid), 0777);
        put(path_in(week, "proc/%d/cmdline", pid), text_of(week, "job --number %d", pid));
        put(path_in(week, "proc/%d/stat", pid),
            text_of(week, "%d (job%d) S 1 0 0 0 -1 0 0 0 0 0 %d 0 0 0 20 0 1 0 %d 0 900\n", pid,
                    pid, 10 * week->second, pid));
    }
    put(path_in(week, "proc/stat"), text_of(week, "cpu0 1 2 3 4\nprocesses %d\n", last));
    put(path_in(week, "proc/loadavg"), text_of(week, "1.00 1.00 1.00 1/90 %d\n", last));
}

static void end_processes(const struct week *week)
{
    for (int pid = pid_of(week, 0); pid < pid_of(week, PROCESSES); pid++) {
        assert_int_equal(unlink(path_in(week, "proc/%d/cmdline", pid)), 0);
        assert_int_equal(unlink(path_in(week, "proc/%d/stat", pid)), 0);
        assert_int_equal(rmdir(path_in(week, "proc/%d", pid)), 0);
    }
}

/* A fork's service takes one of a few names, since a service that was seen keeps its row. */
static const char *queue_path(const struct week *week, enum queue_role role)
{
    static const char *const names[] = {"managerState", "roadCameraState", "modelV2",
                                        "errorLogMessage", "fork"};

    return role == FORK ? path_in(week, "bus/msgq_%s%d", names[role], week->episode % 8)
                        : path_in(week, "bus/msgq_%s", names[role]);
}

static void create_queues(struct week *week)
{
    for (enum queue_role i = 0; i < QUEUE_COUNT; i++) {
        week->queues[i] = fake_queue_open(queue_path(week, i), 15, 256000);
        fake_queue_set_writer(&week->queues[i], (uint64_t)pid_of(week, 0));
        fake_queue_subscribe(&week->queues[i], (uint64_t)pid_of(week, 1) + 1000000);
    }
}

static void remove_queues(struct week *week)
{
    for (enum queue_role i = 0; i < QUEUE_COUNT; i++) {
        fake_queue_close(&week->queues[i]);
        assert_int_equal(unlink(queue_path(week, i)), 0);
    }
}

static void send_to(struct week *week, enum queue_role role, struct fake_event event)
{
    fake_queue_send(&week->queues[role], event.bytes, event.length);
}

static void publish(struct week *week)
{
    const nanos now = week->clock.now, exposed = now - 90 * MILLISECOND;
    const uint32_t frame_id = (uint32_t)(now / (SECOND / 20));

    send_to(week, MANAGER,
            fake_manager(now, text_of(week, "daemon%03d", week->episode), pid_of(week, 0),
                         week->second < EPISODE_SECONDS - 1));
    send_to(week, CAMERA, fake_camera(exposed + MILLISECOND, frame_id, exposed - 1, exposed));
    send_to(week, MODEL, fake_model(now, frame_id, exposed, 80));
    send_to(week, FORK, fake_event(TAG_OF_A_FORK, now, false));
    for (int i = 0; i < LOG_LINES; i++) {
        struct fake_event line = fake_event(TAG_ERROR_LOG, now - LOG_LINES + i, true);

        fake_event_set_body_text(&line, text_of(week, "error %02d at %09u", i, frame_id));
        send_to(week, LOG, line);
    }
}

static void reply(struct week *week, enum endpoint endpoint, const char *body)
{
    server_receive(&week->kotekan, week->model, endpoint,
                   &(struct http_reply){.status = 200, .body = body, .length = strlen(body)});
}

static void answer_as_kotekan(struct week *week)
{
    const int id = week->episode;

    reply(week, ENDPOINT_STATUS, "{\"running\": true}");
    reply(week, ENDPOINT_BUFFERS,
          text_of(week,
                  "{\"buffer%03d\": {\"num_frames\": 2, \"num_full_frame\": 2, \"frames\": [1, 1], "
                  "\"producers\": {\"/source%03d\": {}}, "
                  "\"consumers\": {\"/sink%03d\": {\"marked_frame_empty\": [0, 0]}}}}",
                  id, id, id));
    reply(week, ENDPOINT_TRACKERS,
          text_of(week,
                  "{\"/sink%03d\": {\"work%03d\": {\"unit\": \"ms\", "
                  "\"samples\": [{\"timestamp\": %.0f, \"value\": 3}]}}}",
                  id, id, to_ms(model_wall_time(week->model, week->clock.now))));
    strbuf_clear(&week->text);
    for (int i = 0; i < VALVES; i++)
        strbuf_format(&week->text,
                      "kotekan_valve_dropped_frames_total{stage_name=\"/valve%03d.%03d\"} %d\n", id,
                      i, week->second == EPISODE_SECONDS - 1);
    reply(week, ENDPOINT_METRICS, strbuf_text(&week->text));
}

static void answer_a_scrape(struct week *week)
{
    const struct model *model = week->model;
    const char *text = text_of(week,
                               "# TYPE a_seconds histogram\n"
                               "a_seconds_bucket{stage=\"s%03d\",le=\"+Inf\"} %d\n"
                               "# TYPE b_total counter\nb_total{id=\"%03d\"} %d\n",
                               week->episode, week->second, week->episode, week->second);
    struct strbuf body = {0};

    strbuf_add_text(&body, text);
    exporter_take(&week->scraped, body, "");
    exporter_digest(&week->scraped, model->now, model->wall_offset, 100);
    assert_true(exporter_publish(&week->scraped));
}

/* The clock waits for the workers, or a slow one would be taken for stuck and replaced. */
static void run_until_idle(struct week *week)
{
    for (;;) {
        session_wake(week->session, &week->set);
        waitset_reset(&week->set);
        session_wait(week->session, &week->set);
        if (week->set.fds.count == 0)
            return;
        assert_true(poll(week->set.fds.items, week->set.fds.count, 60 * 1000) > 0);
    }
}

static void take_frame(struct week *week)
{
    const size_t index = session_state(week->session).end;

    run_until_idle(week);

    const struct frame *frame = session_frame(week->session, index);
    assert_non_null(frame);
    assert_true(frame->processes.count >= PROCESSES);
    for (size_t i = 0; i < frame->findings.count; i++)
        week->finding_kinds |= KIND_BIT(frame->findings.items[i].kind);
    for (size_t i = 0; i < frame->events.count; i++)
        week->event_kinds |= KIND_BIT(frame->events.items[i].kind);
    frame_release(frame);
}

static void live_an_episode(struct week *week)
{
    week->clock.now += (24 * 3600 / EPISODES_A_DAY - EPISODE_SECONDS) * SECOND;
    create_queues(week);
    for (week->second = 0; week->second < EPISODE_SECONDS; week->second++) {
        week->clock.now += SECOND;
        model_set_time(week->model, &week->clock.clock);
        run_processes(week);
        publish(week);
        answer_as_kotekan(week);
        answer_a_scrape(week);
        take_frame(week);
    }
    end_processes(week);
    remove_queues(week);
    week->episode++;
}

static void record_and_save(struct week *week)
{
    struct notice notice;

    session_toggle_trace(week->session);
    live_an_episode(week);
    session_save_capture(week->session, session_state(week->session).end - 1);
    session_finish(week->session);
    for (int saved = 0; saved < 2; saved++) {
        assert_true(session_take_notice(week->session, &notice));
        assert_contains(notice.text, "saved");
    }
}

/* The least of the day: the log is trimmed in batches. */
static struct usage live_a_day(struct week *week)
{
    struct usage least = {SIZE_MAX, SIZE_MAX};

    record_and_save(week);
    for (int i = 1; i < EPISODES_A_DAY; i++) {
        live_an_episode(week);

        const struct usage now = {heap_in_use(), open_descriptors()};
        least.heap = now.heap < least.heap ? now.heap : least.heap;
        least.descriptors =
            now.descriptors < least.descriptors ? now.descriptors : least.descriptors;
    }
    return least;
}

static void begin(struct week *week)
{
    static const char *bus_folder;

    bus_folder = scratch_path("root/bus/");
    *week = (struct week){.clock = manual_clock_at(1000 * SECOND, 1800000000 * SECOND)};
    week->config = (struct session_config){
        .monitor = {.sources = {.clock = &week->clock.clock,
                                .root = scratch_path("root"),
                                .poll_period = SECOND,
                                .frame_period = SECOND},
                    .addresses = {{&bus_folder, 1}},
                    .window = 10 * SECOND},
        .dir = scratch_path("saved/"),
        .history = 3600 * SECOND,
    };
    store_text(scratch_path("root/proc/meminfo"), "MemTotal: 4096 kB\nMemAvailable: 2048 kB\n");
    week->session = session_open_live(&week->config, &(struct error){0});
    assert_non_null(week->session);

    /* Replies go straight to the session's model, which is what holds its attention. */
    week->model =
        (void *)((char *)session_attention(week->session) - offsetof(struct model, attention));
    server_init(&week->kotekan, week->model, source_state_add(week->model, SOURCE_KOTEKAN, "k"),
                SECOND, 1);
    static const struct atlas no_maps;
    struct source_state *scraped = source_state_add(week->model, SOURCE_PROMETHEUS, "p");

    week->scraped = (struct exporter){pipeline_add(week->model, scraped), scraped, &no_maps};
}

static void check_that_it_was_eventful(struct week *week)
{
    const struct frame *log = session_finding_log(week->session);

    assert_true(log->findings.count >= FINDING_LOG_LIMIT);
    assert_int_equal(log->events.count, FINDING_LOG_LIMIT);
    assert_true(week->finding_kinds & KIND_BIT(FINDING_DROPPING));
    assert_true(week->finding_kinds & KIND_BIT(FINDING_PROCESS_DOWN));
    assert_true(week->finding_kinds & KIND_BIT(FINDING_SLOW));
    assert_true(week->event_kinds & 1U << EVENT_LOG);
}

static void memory_and_descriptors_stay_flat_after_the_first_day(void **state)
{
    struct week week;

    (void)state;
    if (heap_in_use() == 0) {
        print_message("this allocator does not say how much is in use\n");
        skip();
    }
    begin(&week);
    live_a_day(&week);

    const struct usage settled = live_a_day(&week);
    for (int day = 3; day <= DAYS; day++) {
        const struct usage usage = live_a_day(&week);

        assert_in_range(usage.heap, 1, settled.heap + (sanitizer_heap ? HEAP_SLACK : CACHED_SLACK));
        assert_int_equal(usage.descriptors, settled.descriptors);
    }
    check_that_it_was_eventful(&week);
    exporter_free(&week.scraped);
    server_free(&week.kotekan);
    session_close(week.session);
    waitset_free(&week.set);
    strbuf_free(&week.text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_and_descriptors_stay_flat_after_the_first_day),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
