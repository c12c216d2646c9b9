#include "source/kotekan/config.h"

#include "base/strbuf.h"
#include "base/text.h"

#define WATCHDOG_SECONDS 60.0 /* kotekan's default */
#define LONGEST_WATCHDOG_SECONDS 1e9

enum {
    REFERENCE_LIMIT = 8,
    CORES_LISTED = 64,
};

/* A block of the config inherits the settings of those around it. */
struct scope {
    const cJSON *block;
    const struct scope *outer;
};

/* What lies beyond the edge of a pipeline, and what can be wrong with it. */
struct outside {
    const char *what, *trouble, *advice;
    const char *unnamed; /* stands for the setting that tells which one, if that is missing */
};

// clang-format off
static const struct outside
    peer = {"its peer", "is down or slow", "check the receiver, and the network on the way to it"},
    senders = {"its senders", "may be down or slow", "check the senders, and the network from them"},
    packets = {"packets", "may not be reaching its network card", "check the link, and its sender"},
    disk = {"the disk of", "may be slow or full", "check that disk's space and load (df, iostat -x)",
            "its files"};
// clang-format on

/* Classes at the edge of a pipeline, with the settings that tell which peer or disk. */
static const struct edge {
    const char *class_name;
    const struct outside *outside;
    const char *place_key, *port_key;
} edges[] = {
    {"bufferSend", &peer, "server_ip", "server_port"},
    {"bufferRecv", &senders},
    {"dpdkCore", &packets},
    {"rawFileWrite", &disk, "base_dir"},
    {"hdf5FileWrite", &disk, "base_dir"},
    {"hdf5N2Write", &disk, "base_dir"},
    {"asdfFileWrite", &disk, "base_dir"},
    {"gdalFileWrite", &disk, "base_dir"},
    {"nDiskFileWrite", &disk, "disk_base"},
    {"VisWriter", &disk, "root_path"},
    {"HFBWriter", &disk, "root_path"},
    {"BasebandWriter", &disk, "root_path"},
};

static const cJSON *setting(const struct scope *scope, const char *key)
{
    const cJSON *value = NULL;

    for (; scope && !value; scope = scope->outer)
        value = json_member(scope->block, key);
    return value;
}

/* A setting may name another. NaN for one that is a longer expression. */
static double number_setting(const struct scope *scope, const char *key, double fallback)
{
    const cJSON *value = setting(scope, key);

    if (!value)
        return fallback;
    for (int i = 0; i < REFERENCE_LIMIT && value && cJSON_IsString(value); i++)
        value = setting(scope, value->valuestring);
    return value && cJSON_IsNumber(value) ? value->valuedouble : NAN;
}

static void read_cores(struct node *stage, const struct scope *scope)
{
    const cJSON *list = setting(scope, "cpu_affinity");
    struct strbuf text = {0};
    int count = 0;

    for (const cJSON *core = list && cJSON_IsArray(list) ? list->child : NULL;
         core && cJSON_IsNumber(core) && count < CORES_LISTED; core = core->next)
        strbuf_format(&text, "%s%d", count++ ? "," : "", core->valueint);
    text_replace(&stage->profile.cores, text.data);
    strbuf_free(&text);
}

static void read_edge(struct profile *profile, const struct edge *edge, const struct scope *scope)
{
    const char *place =
        edge->place_key ? cJSON_GetStringValue(setting(scope, edge->place_key)) : NULL;
    const double port = place && edge->port_key ? number_setting(scope, edge->port_key, NAN) : NAN;
    struct strbuf text = {0};

    strbuf_add_text(&text, edge->outside->what);
    if (place || edge->outside->unnamed)
        strbuf_format(&text, " %.60s", place ? place : edge->outside->unnamed);
    if (port > 0)
        strbuf_format(&text, ":%g", port);
    strbuf_format(&text, " %s", edge->outside->trouble);
    profile->outside = text.data;
    profile->advice = edge->outside->advice;
}

/* Of several that watch one buffer, the first to fire counts. */
static void read_watchdog(struct pipeline *pipeline, const struct scope *scope)
{
    const cJSON *names = setting(scope, "bufs");
    const double seconds = number_setting(scope, "timeout", WATCHDOG_SECONDS);
    const double share = number_setting(scope, "fill_threshold", NAN);
    const nanos silence =
        seconds > 0 && seconds < LONGEST_WATCHDOG_SECONDS ? from_seconds(seconds) : 0;

    for (const cJSON *name = names ? names->child : NULL; name; name = name->next) {
        struct link *buffer =
            cJSON_IsString(name) ? map_get_text(&pipeline->links, name->valuestring) : NULL;

        if (!buffer)
            continue;
        struct watchdog *watchdog = &buffer->watchdog;
        const double fill = floor(share * buffer->capacity) + 1;

        if (silence && (!watchdog->silence || silence < watchdog->silence))
            watchdog->silence = silence;
        if (fill <= buffer->capacity && (!(watchdog->fill > 0) || fill < watchdog->fill))
            watchdog->fill = fill;
    }
}

static void read_stage(struct pipeline *pipeline, const char *name, const struct scope *scope)
{
    struct node *stage = document_stage(pipeline, name, LISTED_BY_CONFIG);
    const char *class_name = json_text(scope->block, "kotekan_stage");

    text_replace(&stage->profile.class_name, class_name);
    text_replace(&stage->profile.outside, NULL);
    stage->profile.advice = NULL;
    stage->profile.workers = number_setting(scope, "num_threads", 1);
    read_cores(stage, scope);
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        if (text_equal(class_name, edges[i].class_name))
            read_edge(&stage->profile, &edges[i], scope);
    if (text_equal(class_name, "monitorBuffer"))
        read_watchdog(pipeline, scope);
}

static size_t read_block(struct pipeline *pipeline, const struct scope *scope, struct strbuf *path)
{
    const size_t length = path->length;
    size_t count = 0;

    if (length > 0 && json_text(scope->block, "kotekan_stage")) {
        read_stage(pipeline, strbuf_text(path), scope);
        return 1;
    }
    for (const cJSON *member = first_member(scope->block); member; member = member->next) {
        if (length + strlen(member->string) >= KOTEKAN_PATH_LIMIT || count >= KOTEKAN_NAME_LIMIT)
            continue;
        strbuf_format(path, "/%s", member->string);
        count += read_block(pipeline, &(struct scope){member, scope}, path);
        strbuf_truncate(path, length);
    }
    return count;
}

bool config_read(struct pipeline *pipeline, const cJSON *config)
{
    struct strbuf path = {0};

    for (size_t i = 0; i < pipeline->links.count; i++)
        ((struct link *)map_at(&pipeline->links, i))->watchdog = (struct watchdog){0};
    pipeline_unlist(pipeline, LISTED_BY_CONFIG);
    const size_t count = read_block(pipeline, &(struct scope){config}, &path);

    pipeline_prune(pipeline);
    strbuf_free(&path);
    return count > 0;
}
