#include "../support/support.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/worker.h"
#include "monitor/recorder/recorder_manifest.h"
#include "wire/line_reader.h"

static void assert_file_holds(const char *path, const char *expected)
{
    struct strbuf content = load_file(path);

    assert_string_equal(strbuf_text(&content), expected);
    strbuf_free(&content);
}

static int visible_files_in(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;

    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    if (folder)
        closedir(folder);
    return count;
}

static void a_save_never_replaces_a_file(void **state)
{
    const char *path = store_text(scratch_path("taken/a.json"), "precious");
    struct strbuf content = {0};
    struct error error;

    (void)state;
    strbuf_add_text(&content, "new");
    assert_false(file_save(path, &content, DRAFT_NEW, &error));
    assert_int_equal(errno, EEXIST);
    assert_file_holds(path, "precious");
    assert_true(file_save(path, &content, DRAFT_REPLACE, &error));
    assert_file_holds(path, "new");
    strbuf_free(&content);
}

static void a_kill_during_a_save_leaves_no_file(void **state)
{
    const char *path = scratch_path("killed/a.json");
    const pid_t child = fork();
    int status;

    (void)state;
    if (child == 0) {
        struct draft draft;
        struct error error;

        if (draft_open(&draft, path, &error) && file_write_all(draft.fd, "{\"half\":", 8))
            raise(SIGKILL);
        _exit(1);
    }
    waitpid(child, &status, 0);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(visible_files_in(scratch_path("killed")), 0);
}

static void reading_names_what_is_wrong(void **state)
{
    const char *path = store_text(scratch_path("read/long"), "0123456789");
    struct strbuf content = {0};
    struct error error;

    (void)state;
    assert_true(file_read(path, 10, &content, &error));
    assert_false(file_read(path, 9, &content, &error));
    assert_contains(error.text, "over the limit");
    assert_false(file_read("/dev/zero", 1 << 20, &content, &error));
    assert_contains(error.text, "over the limit of 1 MiB");
    assert_false(file_read(scratch_path("read"), 10, &content, &error));
    assert_contains(error.text, "Is a directory");
    strbuf_free(&content);
}

static void append_gzip_member(const char *path, const char *text)
{
    gzFile file = gzopen(path, "ab");

    gzputs(file, text);
    gzclose(file);
}

static void gzip_members_are_one_content_and_a_cut_one_gives_what_it_has(void **state)
{
    const char *path = scratch_path("members.gz");
    struct error error;
    char text[32] = "";

    (void)state;
    append_gzip_member(path, "one\ntw");
    append_gzip_member(path, "o\n");
    assert_file_holds(path, "one\ntwo\n");

    struct strbuf raw = {0};
    assert_true(file_read(path, 1000, &raw, &error));
    struct stream *stream = stream_open(store_file(path, raw.data, raw.length - 6), &error);
    assert_int_equal(stream_read_full(stream, text, sizeof text, &error), 8);
    assert_true(stream_was_cut(stream));
    stream_close(stream);
    strbuf_free(&raw);
}

static void lines_come_back_whole_with_their_offsets(void **state)
{
    struct strbuf content = {0};
    struct error error;
    struct line line;
    uint64_t seed = 3, offset = 0;

    (void)state;
    for (int i = 0; i < 40; i++) {
        strbuf_repeat(&content, (char)('a' + i % 26), random_below(&seed, i % 8 ? 100 : 400000));
        strbuf_add_char(&content, '\n');
    }
    strbuf_add_text(&content, "torn");
    const char *path = store_file(scratch_path("lines"), content.data, content.length);
    struct line_reader reader = {.stream = stream_open(path, &error), .limit = 400000};
    for (; line_reader_next(&reader, &line, &error) == LINE_READ; offset += line.length + 1) {
        assert_int_equal(line.offset, offset);
        assert_int_equal(line.length, strcspn(content.data + offset, "\n"));
        assert_true(memcmp(line.text, content.data + offset, line.length) == 0);
    }
    assert_string_equal(line_reader_rest(&reader).text, "torn");
    stream_close(reader.stream);
    line_reader_free(&reader);
    strbuf_free(&content);
}

static void an_endless_line_is_refused(void **state)
{
    struct error error;
    struct line line;
    struct line_reader reader = {.stream = stream_open("/dev/zero", &error), .limit = 1 << 20};

    (void)state;
    assert_int_equal(line_reader_next(&reader, &line, &error), LINE_FAILED);
    assert_string_equal(error.text, "a line is over the limit of 1 MiB");
    stream_close(reader.stream);
    line_reader_free(&reader);
}

static const char *record(const char *name, uint64_t limit)
{
    const char *path = store_text(scratch_path("manifest/%s", name), "0123456789");
    struct error error;

    assert_true(recorder_manifest_update(scratch_path("manifest"), &path, 1, limit, &error));
    return path;
}

/* Takes the place of libc's, since root may remove any file. */
int unlinkat(int fd, const char *name, int flag)
{
    if (strcmp(name, "pipetop-immutable.json") != 0)
        return (int)syscall(SYS_unlinkat, fd, name, flag);
    errno = EPERM;
    return -1;
}

static void a_recording_that_cannot_be_removed_is_named_and_spares_no_other(void **state)
{
    const char *paths[] = {store_text(scratch_path("stuck/pipetop-immutable.json"), "old"),
                           store_text(scratch_path("stuck/pipetop-plain.json"), "old")};
    struct error error;

    (void)state;
    assert_true(recorder_manifest_update(scratch_path("stuck"), paths, 2, 0, &error));
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_false(recorder_manifest_update(scratch_path("stuck"), NULL, 0, 0, &error));
        assert_contains(error.text, "pipetop-immutable.json: Operation not permitted");
        assert_int_not_equal(access(paths[1], F_OK), 0);
    }
}

static void the_disk_cap_removes_only_what_the_recorder_wrote(void **state)
{
    const char *stranger =
        store_text(scratch_path("manifest/pipetop-20200101-000000.json"), "mine");
    const char *edited = record("pipetop-1.json", 25);
    const char *oldest = record("pipetop-2.json", 25);

    (void)state;
    store_text(edited, "0123456789, with my notes");
    const char *kept = record("pipetop-3.json", 25);
    assert_int_equal(access(oldest, F_OK), 0);
    record("pipetop-4.json", 25);
    assert_int_not_equal(access(oldest, F_OK), 0);
    assert_int_equal(access(kept, F_OK), 0);

    const char *newest = record("pipetop-5.json", 0);
    assert_int_equal(visible_files_in(scratch_path("manifest")), 3);
    assert_file_holds(newest, "0123456789");
    assert_file_holds(stranger, "mine");
    assert_file_holds(edited, "0123456789, with my notes");
}

struct pipe_job {
    struct job job;
    int started_fd, stuck_fd, released_fd;
};

static void block_on_pipe(struct job *job)
{
    const struct pipe_job *piped = (const struct pipe_job *)job;
    char byte;

    if (file_write_all(piped->started_fd, "s", 1) && read(piped->stuck_fd, &byte, 1) < 0)
        abort();
}

static void report_release(struct job *job)
{
    file_write_all(((const struct pipe_job *)job)->released_fd, "r", 1);
}

static void a_stuck_job_does_not_hold_up_the_exit(void **state)
{
    static struct pipe_job job;
    struct worker *worker = worker_create();
    int news[2], stuck[2];
    char byte;

    (void)state;
    assert_int_equal(pipe(news) | pipe(stuck), 0);
    job = (struct pipe_job){{block_on_pipe, NULL, report_release}, news[1], stuck[0], news[1]};
    worker_submit(worker, &job.job);
    assert_int_equal(read(news[0], &byte, 1), 1);
    worker_destroy(worker);
    close(stuck[1]);
    assert_int_equal(read(news[0], &byte, 1), 1);
    assert_int_equal(byte, 'r');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_save_never_replaces_a_file),
        cmocka_unit_test(a_kill_during_a_save_leaves_no_file),
        cmocka_unit_test(reading_names_what_is_wrong),
        cmocka_unit_test(gzip_members_are_one_content_and_a_cut_one_gives_what_it_has),
        cmocka_unit_test(lines_come_back_whole_with_their_offsets),
        cmocka_unit_test(an_endless_line_is_refused),
        cmocka_unit_test(a_recording_that_cannot_be_removed_is_named_and_spares_no_other),
        cmocka_unit_test(the_disk_cap_removes_only_what_the_recorder_wrote),
        cmocka_unit_test(a_stuck_job_does_not_hold_up_the_exit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
