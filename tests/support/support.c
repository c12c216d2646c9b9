#include "support.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "wire/stream.h"

static struct arena paths;
static char *scratch_root;
static pid_t scratch_owner;

void check_close(double actual, double expected, double tolerance, const char *what,
                 const char *file, int line)
{
    if (isnan(expected) ? isnan(actual)
                        : actual == expected || fabs(actual - expected) <= tolerance)
        return;
    print_error("%s is %.17g, not %.17g\n", what, actual, expected);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in \"%s\"\n", part, text ? text : "(null)");
    _fail(file, line);
}

static const char *setting(const char *name, const char *fallback)
{
    const char *value = getenv(name);

    return value && *value ? value : fallback;
}

__attribute__((format(printf, 2, 0))) static char *path_under(const char *root, const char *format,
                                                              va_list args)
{
    char rest[4096];

    vsnprintf(rest, sizeof rest, format, args);
    return arena_format(&paths, "%s/%s", root, rest);
}

const char *fixture_path(const char *format, ...)
{
    const char *root = arena_format(&paths, "%s/tests/data", setting("PIPETOP_SOURCE", "."));
    va_list args;

    va_start(args, format);
    const char *path = path_under(root, format, args);
    va_end(args);
    return path;
}

const char *shared_path(const char *format, ...)
{
    const char *root = arena_format(&paths, "%s/../shared/data", setting("PIPETOP_SOURCE", "."));
    const char *samples = arena_format(&paths, "%s/samples", setting("PIPETOP_BUILD", "."));
    const bool has_root = access(root, R_OK) == 0;
    va_list args;

    va_start(args, format);
    const char *path = path_under(has_root ? root : samples, format, args);
    va_end(args);
    if (!has_root && access(path, R_OK) != 0) {
        print_message("skipped: %s is absent\n", root);
        skip();
    }
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner)
        nftw(scratch_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *format, ...)
{
    va_list args;

    if (!scratch_root) {
        scratch_root = arena_format(&paths, "%s/pipetop-test-XXXXXX", setting("TMPDIR", "/tmp"));
        assert_non_null(mkdtemp(scratch_root));
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    va_start(args, format);
    char *path = path_under(scratch_root, format, args);
    va_end(args);
    for (char *slash = path + strlen(scratch_root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    return path;
}

struct strbuf load_file(const char *path)
{
    enum {
        STEP = 1 << 16
    };
    struct strbuf content = {0};
    struct error error;
    struct stream *stream = stream_open(path, &error);
    ssize_t got = -1;

    while (stream && (got = stream_read(stream, strbuf_room(&content, STEP), STEP, &error)) > 0)
        strbuf_truncate(&content, content.length + (size_t)got);
    strbuf_truncate(&content, content.length);
    stream_close(stream);
    if (got < 0)
        fail_msg("%s", error.text);
    return content;
}

const char *store_file(const char *path, const void *data, size_t length)
{
    FILE *file = fopen(path, "wb");

    assert_non_null(file);
    if (length > 0)
        assert_int_equal(fwrite(data, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *store_text(const char *path, const char *text)
{
    return store_file(path, text, strlen(text));
}

uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);

    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

size_t random_below(uint64_t *state, size_t bound)
{
    return bound ? random_next(state) % bound : 0;
}

double random_fraction(uint64_t *state)
{
    return (double)(random_next(state) >> 11) / 0x1p53;
}

void random_mutate(uint64_t *state, struct strbuf *data)
{
    for (size_t edits = 1 + random_below(state, 4); edits > 0 && data->length > 0; edits--) {
        const size_t at = random_below(state, data->length), choice = random_below(state, 16);

        if (choice == 0) {
            strbuf_truncate(data, at);
        } else if (choice < 3) {
            memmove(data->data + at, data->data + at + 1, data->length - at - 1);
            strbuf_truncate(data, data->length - 1);
        } else if (choice < 5) {
            strbuf_add_char(data, '\0');
            memmove(data->data + at + 1, data->data + at, data->length - at - 1);
        } else if (choice < 9) {
            data->data[at] = data->data[random_below(state, data->length)];
        } else {
            data->data[at] = (char)random_next(state);
        }
    }
}
