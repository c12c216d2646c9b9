#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "../support/bus_bench.h"
#include "../support/fake_queue.h"
#include "../support/support.h"
#include "base/bytes.h"
#include "base/text.h"
#include "wire/json/json_reader.h"
#include "wire/msgq/queue.h"

enum {
    RING = 256000
};

static struct strbuf scratch;

static bool try_open(struct queue *queue, const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct queue_layout layout;

    assert_true(fd >= 0);
    assert_true(queue_infer_layout((uint64_t)lseek(fd, 0, SEEK_END), &layout));
    return queue_open(queue, fd, layout);
}

static enum queue_result drain(struct queue *queue, queue_visitor *visit, void *context)
{
    struct queue_header header;

    return queue_load_header(queue, &header)
               ? queue_read(queue, header.write_pointer, &scratch, visit, context)
               : QUEUE_DAMAGED;
}

static bool is_sample_record(const struct queue_record *record)
{
    return record->length == 48 ||
           capnp_message_size(record->bytes, record->available) == record->length;
}

/* `context` points to the next [offset, bytes, stamp] that is expected. */
static bool match_record(const struct queue_record *record, void *context)
{
    const cJSON **next = context;
    struct envelope envelope = {.stamp = (nanos)load_u64(record->bytes + 24)};

    assert_non_null(*next);
    assert_true(record->length == 48 || envelope_open(record->bytes, record->available, &envelope));
    assert_close(record->offset, cJSON_GetArrayItem(*next, 0)->valuedouble, 0);
    assert_close(record->length, cJSON_GetArrayItem(*next, 1)->valuedouble, 0);
    assert_close((double)envelope.stamp, cJSON_GetArrayItem(*next, 2)->valuedouble, 0);
    *next = (*next)->next;
    return true;
}

static void check_header(const struct queue *queue, const cJSON *truth)
{
    struct queue_reader readers[QUEUE_SLOT_LIMIT], *reader = readers;
    struct queue_header header;

    assert_true(queue_load_header(queue, &header));
    assert_close(queue->layout.slots, json_number(truth, "slots"), 0);
    assert_close(queue->layout.ring_bytes, json_number(truth, "ringBytes"), 0);
    assert_close(queue_cycle(header.write_pointer), json_number(truth, "writeCycle"), 0);
    assert_close(queue_offset(header.write_pointer), json_number(truth, "writeOffset"), 0);
    assert_close((uint32_t)header.writer_id, json_number(truth, "publisherTid"), 0);
    assert_close((double)queue_load_readers(queue, readers), json_number(truth, "numReaders"), 0);
    for (const cJSON *each = json_member(truth, "readers")->child; each; each = each->next) {
        const double behind = (json_number(truth, "writeCycle") - json_number(each, "cycle")) *
                                  queue->layout.ring_bytes +
                              json_number(truth, "writeOffset") - json_number(each, "offset");

        assert_close((uint32_t)reader->id, json_number(each, "tid"), 0);
        assert_close((double)reader->backlog, fmin(behind, queue->layout.ring_bytes), 0);
        assert_int_equal(reader++->overrun, json_number(each, "valid") == 0);
    }
}

static void check_records(struct queue *queue, const cJSON *truth)
{
    const uint64_t end = queue->position, cycle_start = queue_pointer(queue_cycle(end), 0);
    const cJSON *latest = json_member(truth, "latest");
    const cJSON *next = json_member(truth, "previousCycleSafe")->child;
    const uint64_t newest = queue_find_newest(queue, end, &scratch, is_sample_record);

    if (cJSON_IsNull(latest))
        assert_int_equal(newest, end);
    else
        assert_close(queue_offset(newest), latest->child->valuedouble, 0);
    queue->position = queue_find_oldest(queue, end, &scratch, is_sample_record);
    assert_int_equal(queue_read(queue, cycle_start, &scratch, match_record, &next), QUEUE_READ);
    assert_null(next);
    next = json_member(truth, "currentCycle")->child;
    queue->heads_only = true;
    assert_int_equal(drain(queue, match_record, &next), QUEUE_READ);
    assert_null(next);
}

/* The whole source, pointed at the file, finds the service and dates it without counting it. */
static void check_attach(const cJSON *truth)
{
    const char *file = json_text(truth, "fileName");
    const cJSON *stamp = cJSON_GetArrayItem(json_member(truth, "latest"), 2);
    void *state;

    bench_setup(&state);
    const nanos now = bench_advance(state, 100000 * SECOND);
    bench_open_bus(
        state, (struct source_config){.addresses = {(const char *[]){scratch_path("ring")}, 1}});
    bench_finish_poll(state);

    const struct service_row *row =
        bench_service(state, text_starts_with(file, "msgq_") ? file + 5 : file);
    assert_close(row->messages, 0, 0);
    assert_close(row->age_ms, stamp ? ((double)now - stamp->valuedouble) / 1e6 : NAN, 1e-6);
    assert_close(row->slots, json_number(truth, "slots"), 0);
    assert_close(row->slots_used, json_number(truth, "numReaders"), 0);
    bench_teardown(&state);
}

static void check_ring(const char *truth_path)
{
    char *image_path =
        xformat("%.*s.img.zst", (int)(strlen(truth_path) - strlen(".truth.json")), truth_path);
    struct strbuf text = load_file(truth_path), image = load_file(image_path);
    struct error error;
    cJSON *truth = json_parse(text.data, text.length, &error);
    const char *path =
        store_file(scratch_path("ring/%s", json_text(truth, "fileName")), image.data, image.length);
    struct queue queue;

    assert_true(try_open(&queue, path));
    check_header(&queue, truth);
    check_records(&queue, truth);
    queue_close(&queue);
    check_attach(truth);
    unlink(path);
    cJSON_Delete(truth);
    strbuf_free(&image);
    strbuf_free(&text);
    free(image_path);
}

static void every_ring_gives_its_recorded_answers(void **state)
{
    glob_t found;

    (void)state;
    char *pattern = xformat("%s/*.truth.json", shared_path("openpilot/rings"));
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    free(pattern);
    assert_true(found.gl_pathc >= 18);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check_ring(found.gl_pathv[i]);
    globfree(&found);
}

static void the_layout_follows_from_the_size(void **state)
{
    struct queue_layout layout;

    (void)state;
    for (uint32_t slots = 1; slots <= QUEUE_SLOT_LIMIT; slots++) {
        assert_true(queue_infer_layout(RING + 24 + 24 * slots, &layout));
        assert_int_equal(layout.slots, slots);
        assert_int_equal(layout.ring_bytes, RING);
    }
    assert_false(queue_infer_layout(0, &layout));
    assert_false(queue_infer_layout(384, &layout));
    assert_false(queue_infer_layout(RING + 385, &layout));
    assert_false(queue_infer_layout((UINT64_C(1) << 32) + 384, &layout));
}

/* Every word of message n is n, and its length follows from n, so any tear shows. */
struct numbering {
    uint64_t last, count;
    size_t most_words;
};

static size_t words_of(const struct numbering *numbering, uint64_t number)
{
    return 1 + random_below(&number, numbering->most_words);
}

static void send_numbered(struct fake_queue *writer, struct numbering *sent)
{
    static uint64_t payload[RING / 3 / 8];
    const size_t words = words_of(sent, ++sent->last);

    for (size_t i = 0; i < words; i++)
        payload[i] = sent->last;
    fake_queue_send(writer, payload, words * 8);
}

static bool check_numbered(const struct queue_record *record, void *context)
{
    struct numbering *read = context;
    const uint64_t number = load_u64(record->bytes);

    assert_true(number > read->last);
    assert_int_equal(record->length, words_of(read, number) * 8);
    assert_int_equal(memcmp(record->bytes, record->bytes + 8, record->available - 8), 0);
    read->last = number;
    read->count++;
    return true;
}

static void a_reader_that_keeps_up_misses_nothing_across_wraps(void **state)
{
    struct fake_queue writer = fake_queue_open(scratch_path("wraps"), 15, RING);
    struct numbering sent = {.most_words = 2500}, read = sent;
    struct queue queue;
    uint64_t seed = 1;

    (void)state;
    writer.words[1] = queue_pointer(UINT32_MAX - 3, 0); /* the count of wraps wraps too */
    send_numbered(&writer, &sent);
    assert_true(try_open(&queue, scratch_path("wraps")));
    for (int round = 0; round < 300; round++) {
        for (size_t i = random_below(&seed, 8); i > 0; i--)
            send_numbered(&writer, &sent);
        queue.heads_only = round % 3 == 0;
        assert_int_equal(drain(&queue, check_numbered, &read), QUEUE_READ);
    }
    assert_int_equal(read.count, sent.last - 1);
    queue_close(&queue);
    fake_queue_close(&writer);
}

static void an_overrun_is_noticed_and_reading_goes_on(void **state)
{
    struct fake_queue writer = fake_queue_open(scratch_path("lapped"), 15, RING);
    struct numbering sent = {.most_words = 100}, read = sent;
    struct queue queue;

    (void)state;
    assert_true(try_open(&queue, scratch_path("lapped")));
    while (sent.last < 1000)
        send_numbered(&writer, &sent);
    assert_int_equal(drain(&queue, check_numbered, &read), QUEUE_OVERRUN);
    assert_int_equal(read.count, 0);
    assert_int_equal(drain(&queue, check_numbered, &read), QUEUE_READ);
    assert_int_equal(read.last, 1000);
    queue_close(&queue);
    fake_queue_close(&writer);
}

struct race {
    struct fake_queue writer;
    struct numbering sent;
    atomic_bool over;
};

static void *write_flat_out(void *context)
{
    struct race *race = context;

    while (!race->over)
        send_numbered(&race->writer, &race->sent);
    return NULL;
}

static void run_race(const char *path, size_t most_words)
{
    struct race race = {fake_queue_open(path, 15, RING), .sent = {.most_words = most_words}};
    struct numbering read = race.sent;
    struct queue queue;
    pthread_t thread;

    assert_true(try_open(&queue, path));
    assert_int_equal(pthread_create(&thread, NULL, write_flat_out, &race), 0);
    for (int overruns = 0; overruns < 40 || read.count < 100;) {
        const enum queue_result result = drain(&queue, check_numbered, &read);

        assert_int_not_equal(result, QUEUE_DAMAGED);
        overruns += result == QUEUE_OVERRUN;
        /* Holds back until the writer is about to reach what is to be read next. */
        while (result == QUEUE_READ &&
               __atomic_load_n(&race.writer.words[1], __ATOMIC_ACQUIRE) + RING / 3 <
                   queue.position + queue_pointer(1, 0))
            sched_yield();
    }
    race.over = true;
    pthread_join(thread, NULL);
    queue_close(&queue);
    fake_queue_close(&race.writer);
}

static void a_writer_flat_out_gets_no_torn_message_accepted(void **state)
{
    (void)state;
    run_race(scratch_path("small"), 75);
    run_race(scratch_path("large"), RING / 3 / 8 - 1);
}

/* The writer has begun a record over the reader's position, and has not yet published it. */
static void a_record_being_written_is_not_read(void **state)
{
    static const uint8_t payload[RING / 4];
    struct fake_queue writer = fake_queue_open(scratch_path("begun"), 15, RING);
    struct queue queue;

    (void)state;
    fake_queue_send(&writer, payload, 1000);
    assert_true(try_open(&queue, scratch_path("begun")));
    for (int i = 0; i < 3; i++)
        fake_queue_send(&writer, payload, sizeof payload);
    writer.words[1] = queue_pointer(1, 0);
    assert_int_equal(drain(&queue, NULL, NULL), QUEUE_OVERRUN);
    queue_close(&queue);
    fake_queue_close(&writer);
}

static void a_queue_truncated_to_nothing_is_survived(void **state)
{
    const char *path = scratch_path("truncated");
    struct fake_queue writer = fake_queue_open(path, 15, RING);
    struct queue_reader readers[QUEUE_SLOT_LIMIT];
    struct queue queue;

    (void)state;
    assert_true(try_open(&queue, path));
    assert_int_equal(truncate(path, 0), 0);
    for (int again = 0; again < 2; again++) {
        assert_int_equal(drain(&queue, NULL, NULL), QUEUE_DAMAGED);
        assert_int_equal(queue_read(&queue, 64, &scratch, NULL, NULL), QUEUE_DAMAGED);
        assert_int_equal(queue_load_readers(&queue, readers), 0);
    }
    queue_close(&queue);
    fake_queue_close(&writer);
}

static bool stays_in_ring(const struct queue_record *record, void *context)
{
    (void)context;
    assert_true(record->available <= record->length && record->offset + record->length < 4096);
    return true;
}

static void noise_anywhere_in_the_file_harms_nothing(void **state)
{
    const char *path = scratch_path("noise");
    struct fake_queue writer = fake_queue_open(path, 15, 4096);
    uint64_t seed = 7;
    struct queue queue;

    (void)state;
    assert_true(try_open(&queue, path));
    for (int round = 0; round < 3000; round++) {
        const uint64_t kinds[] = {random_next(&seed), random_below(&seed, 200), UINT64_MAX};

        writer.words[48 + random_below(&seed, 512)] = kinds[random_below(&seed, 3)];
        writer.words[1] =
            queue_pointer((uint32_t)random_below(&seed, 3), 8 * (uint32_t)random_below(&seed, 512));
        drain(&queue, stays_in_ring, NULL);
        queue_find_newest(&queue, writer.words[1], &scratch, is_sample_record);
    }
    queue_close(&queue);
    writer.words[0] = 16;
    assert_false(try_open(&queue, path));
    assert_int_equal(errno, EBADMSG);
    fake_queue_close(&writer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_ring_gives_its_recorded_answers),
        cmocka_unit_test(the_layout_follows_from_the_size),
        cmocka_unit_test(a_reader_that_keeps_up_misses_nothing_across_wraps),
        cmocka_unit_test(an_overrun_is_noticed_and_reading_goes_on),
        cmocka_unit_test(a_writer_flat_out_gets_no_torn_message_accepted),
        cmocka_unit_test(a_record_being_written_is_not_read),
        cmocka_unit_test(a_queue_truncated_to_nothing_is_survived),
        cmocka_unit_test(noise_anywhere_in_the_file_harms_nothing),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    strbuf_free(&scratch);
    return failures;
}
