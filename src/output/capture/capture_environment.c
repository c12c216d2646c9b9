#include "output/capture/capture_environment.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"
#include "base/sha256.h"
#include "base/text.h"
#include "model/capture/format1.h"

#define GIT_TIME_LIMIT (3 * SECOND)
#define OWN_PROGRAM "/proc/self/exe"

enum {
    SHORT_TEXT_LIMIT = 256
};

bool capture_check_source_root(const char *root, struct error *error)
{
    char *mark = xformat("%s/%s", root, format1.hashed_sources[0]);
    char *older_mark = xformat("%s/cereal/log.capnp", root); /* before mid-2026 */
    const bool found = access(mark, F_OK) == 0 || access(older_mark, F_OK) == 0;

    free(mark);
    free(older_mark);
    return found || failed(error, "cannot use --source-root %s: it does not hold %s", root,
                           format1.hashed_sources[0]);
}

/* Null if nothing is left. */
static void put_trimmed(struct json_writer *json, const char *key, const char *text)
{
    static const char spaces[] = " \t\r\n";
    char trimmed[SHORT_TEXT_LIMIT + 1];

    text_copy(trimmed, sizeof trimmed, text + strspn(text, spaces));
    for (size_t end = strlen(trimmed); end > 0 && strchr(spaces, trimmed[end - 1]);)
        trimmed[--end] = '\0';
    json_put_text(json, key, *trimmed ? trimmed : NULL);
}

static void put_file(struct json_writer *json, const char *key, const char *path)
{
    struct strbuf content = {0};
    struct error ignored;
    const bool read = path && file_read(path, 1 << 16, &content, &ignored);

    put_trimmed(json, key, read ? strbuf_text(&content) : "");
    strbuf_free(&content);
}

static void write_machine(struct json_writer *json, bool here, bool anonymous)
{
    struct utsname names;
    const bool named = here && uname(&names) == 0;
    const long cores = here ? sysconf(_SC_NPROCESSORS_ONLN) : 0;

    json_put_text(json, "system", named ? names.sysname : NULL);
    json_put_text(json, "release", named ? names.release : NULL);
    json_put_text(json, "machine", named ? names.machine : NULL);
    json_put_null(json, "python");
    json_put_number(json, "logicalCpuCount", cores > 0 ? (double)cores : NAN);
    put_file(json, "agnosVersion", here ? "/VERSION" : NULL);
    put_file(json, "bootId", here && !anonymous ? "/proc/sys/kernel/random/boot_id" : NULL);
}

static char own_hash[SHA256_TEXT_SIZE];

static void hash_own_program(void)
{
    sha256_of_file(OWN_PROGRAM, own_hash);
}

static void write_tool(struct json_writer *json, bool anonymous)
{
    static pthread_once_t hashed = PTHREAD_ONCE_INIT;
    char *path = realpath(OWN_PROGRAM, NULL);

    pthread_once(&hashed, hash_own_program);
    json_open_object(json, "tool");
    json_put_text(json, "path", anonymous ? NULL : path);
    json_put_text(json, "sha256", *own_hash ? own_hash : NULL);
    json_put_text(json, "version", PACKAGE_STRING);
    json_close_object(json);
    free(path);
}

/* The options keep git from rewriting the index, and from starting a watcher of files. */
static bool ask_git(const char *root, const char *command, const char *argument, struct strbuf *out)
{
    const char *const argv[] = {"git",   "--no-optional-locks",
                                "-c",    "core.fsmonitor=",
                                "-c",    "status.showUntrackedFiles=normal",
                                "-C",    root,
                                command, argument,
                                NULL};

    return root && program_ask(argv, GIT_TIME_LIMIT, out);
}

static void write_git(struct json_writer *json, const char *root)
{
    struct strbuf head = {0}, changes = {0};
    const bool has_head = ask_git(root, "rev-parse", "HEAD", &head);

    put_trimmed(json, "gitHead", has_head ? strbuf_text(&head) : "");
    if (has_head && ask_git(root, "status", "--porcelain", &changes))
        json_put_bool(json, "gitDirty", changes.length > 0);
    else
        json_put_null(json, "gitDirty");
    strbuf_free(&head);
    strbuf_free(&changes);
}

static void write_checkout(struct json_writer *json, const struct capture_context *context,
                           const struct origin_row *origin)
{
    char *root = context->source_root ? realpath(context->source_root, NULL) : NULL;

    json_put_text(json, "sourceRoot", context->anonymous ? NULL : root);
    json_put_text(json, "sourceBinding", root ? "explicit" : "unavailable");
    json_put_null(json, "importedOpenpilotRoot");
    json_put_null(json, "declaredRootMatchesImported");
    if (origin && origin->commit) {
        json_put_text(json, "gitHead", origin->commit);
        json_put_bool(json, "gitDirty", origin->dirty);
    } else {
        write_git(json, root);
    }
    json_open_object(json, "sourceSha256");
    for (const char *const *name = format1.hashed_sources; root && *name; name++) {
        char *path = xformat("%s/%s", root, *name);
        char hash[SHA256_TEXT_SIZE];

        if (sha256_of_file(path, hash))
            json_put_text(json, *name, hash);
        free(path);
    }
    json_close_object(json);
    free(root);
}

/* Version 1 spells the zone as an offset. */
static void put_time(struct json_writer *json, const char *key, nanos wall)
{
    char iso[TIME_TEXT_SIZE];
    char *text = xformat("%.*s+00:00", (int)strcspn(time_format_iso(iso, wall), "Z"), iso);

    json_put_text(json, key, text);
    free(text);
}

void capture_write_environment(struct json_writer *json, const struct capture_context *context,
                               const struct origin_row *origin, nanos began)
{
    const bool here = !context->recorded;

    json_open_object(json, "environment");
    put_time(json, "recordedAtUtc", began);
    write_machine(json, here, context->anonymous);
    write_tool(json, context->anonymous);
    write_checkout(json, context, origin);
    json_open_object(json, "collectorEnvironment");
    for (const char *const *name = format1.noted_variables; *name; name++)
        json_put_text(json, *name, here && !context->anonymous ? getenv(*name) : NULL);
    json_close_object(json);
    json_close_object(json);
}
