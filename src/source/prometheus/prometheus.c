#include "source/prometheus/prometheus.h"

#include "base/file.h"
#include "base/text.h"
#include "source/prometheus/target.h"
#include "wire/unicode.h"

#define REPLY_LIMIT ((size_t)32 << 20)
#define SHORTEST_PERIOD (250 * MILLISECOND)
#define ACCEPTED                                                                                   \
    "text/plain;version=0.0.4,application/openmetrics-text;version=1.0.0;q=0.8,*/*;q=0.1"

enum {
    TOKEN_LIMIT = 16 * 1024,
    ROWS_ON_SCREEN = 2000, /* stages, and latencies, of a shelved endpoint */
};

struct prometheus {
    struct source source;
    struct scraping scraping;
    struct http *http;
    struct target *targets;
    size_t count;
};

static void prometheus_wait(struct source *source, struct waitset *set)
{
    const struct prometheus *prometheus = (const struct prometheus *)source;

    http_wait(prometheus->http, set);
    worker_wait(prometheus->scraping.worker, set);
    for (size_t i = 0; i < prometheus->count; i++)
        target_wait(&prometheus->targets[i], set);
}

static void prometheus_wake(struct source *source, struct model *model, const struct waitset *set)
{
    struct prometheus *prometheus = (struct prometheus *)source;
    const nanos woken = model->now; /* reading one reply must not count against the others */

    http_wake(prometheus->http, set);
    worker_collect(prometheus->scraping.worker);
    for (size_t i = 0; i < prometheus->count; i++)
        target_advance(&prometheus->targets[i], woken);
}

static void prometheus_close(struct source *source)
{
    struct prometheus *prometheus = (struct prometheus *)source;

    prometheus->scraping.is_closing = true;
    worker_drain(prometheus->scraping.worker);
    worker_destroy(prometheus->scraping.worker);
    http_close(prometheus->http);
    for (size_t i = 0; i < prometheus->count; i++)
        target_free(&prometheus->targets[i]);
    atlas_free(&prometheus->scraping.atlas);
    free(prometheus->targets);
    free(prometheus);
}

const char *prometheus_draft(const struct source *source)
{
    const struct target *target = ((const struct prometheus *)source)->targets;

    return !target->is_digesting && target->exporter.state->status == SOURCE_AVAILABLE
               ? strbuf_text(&target->exporter.choice.draft)
               : NULL;
}

static bool is_taken(const struct model *model, const char *name)
{
    for (size_t i = 0; i < model->sources.count; i++)
        if (text_equal(model->sources.items[i]->name, name))
            return true;
    return false;
}

/* Without the query, which may hold a secret. The caller frees it. */
static char *name_of(const struct model *model, const struct url *url, const char *path)
{
    const int length = (int)strcspn(path, "?");
    const bool is_usual = length == strlen("/metrics") && text_starts_with(path, "/metrics");
    char *stem =
        xformat("%s:%d%.*s", url->host, url->port, is_usual || model->redacted ? 0 : length, path);
    char *name = xstrdup(stem);

    for (int attempt = 2; is_taken(model, name); attempt++) {
        free(name);
        name = xformat("%s#%d", stem, attempt);
    }
    free(stem);
    return name;
}

static bool add_target(struct prometheus *prometheus, const struct url *url, const char *token,
                       struct error *error)
{
    struct scraping *scraping = &prometheus->scraping;
    struct target *target = &prometheus->targets[prometheus->count++];
    const struct http_peer_options options = {
        .on_reply = target_hear,
        .owner = target,
        .size_limit = REPLY_LIMIT,
        .accept = ACCEPTED,
        .gzip = true,
        .credentials = url->credentials,
        .ca_file = scraping->config.ca_file,
        .netrc_file = scraping->config.netrc_file,
        .token = token,
    };
    char *name = name_of(scraping->model, url, url->target[0] ? url->target : "/metrics");
    struct source_state *state = source_state_add(scraping->model, SOURCE_PROMETHEUS, name);

    free(name);
    target_init(target, scraping, url->target,
                (struct exporter){pipeline_add(scraping->model, state), state, &scraping->atlas,
                                  scraping->config.stage_label,
                                  scraping->config.eager ? ROWS_ON_SCREEN : SIZE_MAX});
    target->peer = http_add_peer(prometheus->http, url, &options, error);
    return target->peer || failed_within(error, "--metrics %s", state->name);
}

static bool parse_url(const char *text, struct url *url, struct error *error)
{
    if (!url_parse(text, 0, url, error))
        return failed_within(error, "bad --metrics URL");
    if (request_ends_kotekan(url))
        return failed(error, "refused --metrics URL: a request for /kill or /stop ends a kotekan");
    return true;
}

static bool check_url(const char *text, struct error *error)
{
    struct url url;
    const bool is_good = parse_url(text, &url, error);

    url_free(&url);
    return is_good;
}

static bool read_token(const char *path, struct strbuf *token, struct error *error)
{
    if (!file_read(path, TOKEN_LIMIT, token, error))
        return false;
    unicode_to_utf8(token);

    const char *text = strbuf_text(token) + strspn(strbuf_text(token), " \t\r\n");
    size_t length = 0;
    while (text[length] > ' ' && text[length] < 0x7f)
        length++;
    if (length == 0 || text[length + strspn(text + length, " \t\r\n")] != '\0')
        return failed(error, "cannot use %s: a token file holds one word, the token", path);
    memmove(token->data, text, length);
    strbuf_truncate(token, length);
    return true;
}

static const char *plain_host(const struct url *url)
{
    return text_equal(url->host, "localhost") ? "127.0.0.1" : url->host;
}

/* If another source reads these very metrics, it shows them on its own rows. */
static bool hand_over(const struct model *model, const struct url *url)
{
    bool is_taken_over = false;

    if (url->target[0] && !text_equal(url->target, "/") && !text_equal(url->target, "/metrics"))
        return false;
    for (size_t i = 0; !is_taken_over && i < model->pipelines.count; i++) {
        struct pipeline *pipeline = model->pipelines.items[i];
        struct error error;
        struct url own;

        if (!pipeline->reads_metrics || !url_parse(pipeline->source->name, 0, &own, &error))
            continue;
        is_taken_over = own.port == url->port && text_equal(plain_host(&own), plain_host(url));
        pipeline->wants_all_metrics |= is_taken_over;
        url_free(&own);
    }
    return is_taken_over;
}

static bool add_targets(struct prometheus *prometheus, struct error *error)
{
    const struct source_config *config = &prometheus->scraping.config;
    struct strbuf token = {0};
    bool added = !config->token_file || read_token(config->token_file, &token, error);

    for (size_t i = 0; added && i < config->addresses.count; i++) {
        struct url url;

        added = parse_url(config->addresses.items[i], &url, error) &&
                (hand_over(prometheus->scraping.model, &url) ||
                 add_target(prometheus, &url, token.data, error));
        url_free(&url);
    }
    strbuf_free(&token);
    return added;
}

/* Once a frame, but often enough for the window to hold a few. */
static nanos scrape_period(const struct source_config *config, nanos window)
{
    const nanos longest = nanos_max(window / 2, SECOND);

    return nanos_max(nanos_min(config->frame_period, longest), SHORTEST_PERIOD);
}

static bool prometheus_open(const struct source_config *config, struct model *model,
                            struct source **source, struct error *error)
{
    static const struct source_ops ops = {
        .wait = prometheus_wait, .wake = prometheus_wake, .close = prometheus_close};

    if (config->addresses.count == 0)
        return true;
    struct prometheus *prometheus = xmalloc(sizeof *prometheus);
    *prometheus = (struct prometheus){
        .source = {&ops},
        .scraping = {*config, model, scrape_period(config, model->window), worker_create()},
        .http = http_open(config->clock, error),
        .targets = xcalloc(config->addresses.count, sizeof *prometheus->targets),
    };
    if (!prometheus->http ||
        !atlas_open(&prometheus->scraping.atlas, config->maps.items, config->maps.count, error) ||
        !add_targets(prometheus, error)) {
        prometheus_close(&prometheus->source);
        return false;
    }
    *source = &prometheus->source;
    return true;
}

const struct source_type prometheus_source = {
    prometheus_open,
    {"metrics", 0, "URL", "a Prometheus or JSON endpoint; repeatable", check_url},
};
