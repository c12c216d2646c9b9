#include "source/kotekan/kotekan.h"

#include <stdio.h>
#include <strings.h>

#include "base/text.h"
#include "source/kotekan/dump.h"
#include "source/kotekan/server_process.h"
#include "wire/http/port_probe.h"

#define SEARCH_PERIOD (2 * SECOND)
#define REPLY_LIMIT ((size_t)32 << 20)

struct connection {
    struct kotekan *kotekan;
    struct http_peer *peer;
    enum endpoint asked;
    struct server server;
    struct server_process process;
};

struct kotekan {
    struct source source;
    struct source_config config;
    struct model *model;
    struct http *http;
    struct worker *worker;
    ARRAY(struct connection *) connections;

    /* Until something is found there is no libcurl, and only a plain connect now and then. */
    struct source_state *sought; /* NULL unless searching */
    struct port_probe probe;
    nanos next_probe;
};

static void on_reply(void *owner, const struct http_reply *reply)
{
    struct connection *connection = owner;
    struct kotekan *kotekan = connection->kotekan;

    model_set_time(kotekan->model, kotekan->config.clock);
    server_receive(&connection->server, kotekan->model, connection->asked, reply);
}

static bool connect_to(struct kotekan *kotekan, const struct url *url, struct source_state *state,
                       struct error *error)
{
    const struct source_config *config = &kotekan->config;

    if (!kotekan->http && !(kotekan->http = http_open(config->clock, error)))
        return false;
    struct connection *connection = xcalloc(1, sizeof *connection);
    const struct http_peer_options options = {
        .on_reply = on_reply,
        .owner = connection,
        .size_limit = REPLY_LIMIT,
        .ca_file = config->ca_file,
    };

    connection->peer = http_add_peer(kotekan->http, url, &options, error);
    if (!connection->peer) {
        free(connection);
        return false;
    }
    const bool is_local = url_is_loopback(url) || strcasecmp(url->host, kotekan->model->host) == 0;
    connection->kotekan = kotekan;
    connection->process = (struct server_process){config->root, is_local ? url->port : 0};
    server_init(&connection->server, kotekan->model, state, config->frame_period,
                config->addresses.count);
    *array_push(&kotekan->connections) = connection;
    return true;
}

static bool is_connected_to(const struct model *model, const char *name)
{
    for (size_t i = 0; i < model->sources.count; i++)
        if (text_equal(model->sources.items[i]->type, SOURCE_KOTEKAN) &&
            text_equal(model->sources.items[i]->name, name))
            return true;
    return false;
}

static bool parse_url(const char *text, struct url *url, struct error *error)
{
    return url_parse(text, KOTEKAN_PORT, url, error) || failed_within(error, "bad --url");
}

static bool check_url(const char *text, struct error *error)
{
    struct url url;

    if (!parse_url(text, &url, error))
        return false;
    url_free(&url);
    return true;
}

static bool add_named(struct kotekan *kotekan, const char *text, struct error *error)
{
    struct url url;

    if (!parse_url(text, &url, error))
        return false;

    char *name = xformat("%s:%d", url.host, url.port);
    /* A server named twice would be asked for twice its share. */
    const bool added =
        is_connected_to(kotekan->model, name) ||
        connect_to(kotekan, &url, source_state_add(kotekan->model, SOURCE_KOTEKAN, name), error);
    if (!added)
        error_prefix(error, "%s", name);
    free(name);
    url_free(&url);
    return added;
}

static void follow_probe(struct kotekan *kotekan, enum probe_result result)
{
    struct source_state *state = kotekan->sought;
    struct error error;
    struct url url;

    if (result != PROBE_OPEN || !url_parse(state->name, 0, &url, &error))
        return;
    if (connect_to(kotekan, &url, state, &error))
        kotekan->sought = NULL;
    else
        source_state_set(state, SOURCE_ERROR, "%s", error.text);
    url_free(&url);
}

static void kotekan_frame(struct source *source, struct model *model)
{
    struct kotekan *kotekan = (struct kotekan *)source;

    if (kotekan->sought && model->now >= kotekan->next_probe) {
        kotekan->next_probe = model->now + SEARCH_PERIOD - 50 * MILLISECOND; /* frames jitter */
        follow_probe(kotekan, port_probe_start(&kotekan->probe));
    }
    for (size_t i = 0; i < kotekan->connections.count; i++) {
        struct connection *connection = kotekan->connections.items[i];

        server_process_update(&connection->process, &connection->server, model, kotekan->worker);
    }
}

static void kotekan_wait(struct source *source, struct waitset *set)
{
    struct kotekan *kotekan = (struct kotekan *)source;

    port_probe_wait(&kotekan->probe, set);
    if (!kotekan->http)
        return;
    http_wait(kotekan->http, set);
    for (size_t i = 0; i < kotekan->connections.count; i++) {
        const struct connection *connection = kotekan->connections.items[i];
        nanos due;

        server_next(&connection->server, &due);
        if (http_is_idle(connection->peer))
            waitset_wake_by(set, due);
    }
}

static void advance(struct connection *connection, nanos now)
{
    nanos due;

    if (!http_is_idle(connection->peer)) {
        server_wait_for(&connection->server, connection->asked,
                        http_time_waited(connection->peer, now));
        return;
    }
    const enum endpoint next = server_next(&connection->server, &due);
    if (due <= now) {
        connection->asked = next;
        http_get(connection->peer, endpoints[next].path, endpoints[next].time_limit);
    }
}

static void kotekan_wake(struct source *source, struct model *model, const struct waitset *set)
{
    struct kotekan *kotekan = (struct kotekan *)source;

    if (kotekan->sought)
        follow_probe(kotekan, port_probe_wake(&kotekan->probe, set));
    if (!kotekan->http)
        return;
    worker_collect(kotekan->worker);
    http_wake(kotekan->http, set);
    source->wants_polls = false;
    for (size_t i = 0; i < kotekan->connections.count; i++) {
        advance(kotekan->connections.items[i], model->now);
        source->wants_polls |= kotekan->connections.items[i]->server.running;
    }
}

static void kotekan_close(struct source *source)
{
    struct kotekan *kotekan = (struct kotekan *)source;

    worker_destroy(kotekan->worker);
    http_close(kotekan->http);
    port_probe_stop(&kotekan->probe);
    for (size_t i = 0; i < kotekan->connections.count; i++) {
        server_free(&kotekan->connections.items[i]->server);
        free(kotekan->connections.items[i]);
    }
    array_free(&kotekan->connections);
    free(kotekan);
}

static const struct source_ops ops = {
    .frame = kotekan_frame,
    .wait = kotekan_wait,
    .wake = kotekan_wake,
    .close = kotekan_close,
};

bool kotekan_open_searching(const struct source_config *config, int port, struct model *model,
                            struct source **source, struct error *error)
{
    if (!config->search && config->addresses.count == 0)
        return true;
    struct kotekan *kotekan = xmalloc(sizeof *kotekan);
    *kotekan = (struct kotekan){
        .source = {&ops},
        .config = *config,
        .model = model,
        .worker = worker_create(),
        .probe = PORT_PROBE_OF(port),
        .next_probe = LONG_AGO,
    };
    for (size_t i = 0; i < config->addresses.count; i++) {
        if (!add_named(kotekan, config->addresses.items[i], error)) {
            kotekan_close(&kotekan->source);
            return false;
        }
    }
    if (config->addresses.count == 0) {
        char name[32];

        snprintf(name, sizeof name, "127.0.0.1:%d", port);
        kotekan->sought = source_state_add(model, SOURCE_KOTEKAN, name);
        source_state_set(kotekan->sought, SOURCE_UNAVAILABLE, "nothing listens on %s", name);
    }
    *source = &kotekan->source;
    return true;
}

static bool kotekan_open(const struct source_config *config, struct model *model,
                         struct source **source, struct error *error)
{
    return kotekan_open_searching(config, KOTEKAN_PORT, model, source, error);
}

const struct source_type kotekan_source = {
    kotekan_open,
    {"url", 'a', "URL", "a kotekan server: HOST[:PORT]; repeatable", check_url},
    &dump_format,
};
