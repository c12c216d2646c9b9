#include "source/prometheus/prometheus.h"

#include "base/file.h"
#include "base/text.h"
#include "source/prometheus/scrape.h"
#include "wire/http/http.h"
#include "wire/unicode.h"

#define REPLY_LIMIT ((size_t)32 << 20)
#define TIME_LIMIT (10 * SECOND)
#define PATIENCE (2 * SECOND) /* beyond what the last scrape took */
#define SHORTEST_PERIOD (250 * MILLISECOND)
#define RETRY_PERIOD (500 * MILLISECOND)
#define FLOOD_RETRY_PERIOD (10 * SECOND)
#define ACCEPTED                                                                                   \
    "text/plain;version=0.0.4,application/openmetrics-text;version=1.0.0;q=0.8,*/*;q=0.1"

enum {
    TOKEN_LIMIT = 16 * 1024,
    SAMPLE_BUDGET = 1000000, /* of history, for all the series of all the endpoints */
    FEWEST_SAMPLES_KEPT = 13,
    FLOOD_BYTES = 1 << 20,
    IDLE_PER_BUSY = 3, /* a slow endpoint is left alone for this many times what it took */
};

struct target {
    struct prometheus *prometheus;
    struct source_state *state;
    struct pipeline *pipeline;
    struct http_peer *peer;
    char *path;
    nanos due, heard_at, cost;
    size_t series;
};

struct prometheus {
    struct source source;
    struct source_config config;
    struct model *model;
    struct http *http;
    nanos period;
    struct target *targets;
    size_t count;
    size_t series; /* of all the targets */
};

static void fail(struct target *target, enum source_status status, const char *reason)
{
    if (!target->pipeline->stale)
        pipeline_go_stale(target->pipeline);
    source_state_set(target->state, status, "%s", reason);
}

static size_t samples_kept(const struct prometheus *prometheus)
{
    const size_t affordable = SAMPLE_BUDGET / (prometheus->series + 1);

    return affordable > FEWEST_SAMPLES_KEPT ? affordable : FEWEST_SAMPLES_KEPT;
}

static void read_reply(struct target *target, const struct http_reply *reply)
{
    struct prometheus *prometheus = target->prometheus;
    const struct scrape scrape = {
        .text = reply->body,
        .length = reply->length,
        .content_type = reply->content_type,
        .time = prometheus->model->now,
        .wall_offset = prometheus->model->wall_offset,
        .stage_label = prometheus->config.stage_label,
        .samples_kept = samples_kept(prometheus),
    };
    struct scrape_counts counts;
    struct error error;

    if (!scrape_read(target->pipeline, &scrape, &counts, &error))
        fail(target, SOURCE_ERROR, error.text);
    else if (counts.skipped > 0)
        source_state_set(target->state, SOURCE_AVAILABLE,
                         "%zu series; unreadable lines skipped: %zu, the first being line %zu",
                         counts.series, counts.skipped, counts.first_skipped);
    else
        source_state_set(target->state, SOURCE_AVAILABLE, "%zu series", counts.series);
    if (!target->pipeline->stale)
        target->pipeline->read_at = scrape.time;
    prometheus->series += counts.series - target->series;
    target->series = counts.series;
}

/* Halfway between frames, so that each has a new scrape, and the first has two to compare. */
static nanos next_slot(const struct prometheus *prometheus, nanos after)
{
    const nanos origin = prometheus->model->started - prometheus->period / 2;

    return origin + ((after - origin) / prometheus->period + 1) * prometheus->period;
}

static void on_reply(void *owner, const struct http_reply *reply)
{
    struct target *target = owner;
    struct model *model = target->prometheus->model;

    model_set_time(model, target->prometheus->config.clock);
    const bool after_gap = model->last_gap > target->heard_at;
    if (after_gap)
        pipeline_go_stale(target->pipeline);
    target->heard_at = model->now;
    target->cost = reply->problem || after_gap ? 0 : reply->server_time;
    target->state->round_trip_ms = reply->outcome == HTTP_ANSWERED ? to_ms(reply->round_trip) : NAN;
    if (reply->problem)
        fail(target, reply->outcome == HTTP_ABSENT ? SOURCE_UNAVAILABLE : SOURCE_ERROR,
             reply->problem);
    else
        read_reply(target, reply);

    nanos rest = target->cost * IDLE_PER_BUSY;
    if (target->state->status != SOURCE_AVAILABLE)
        rest = nanos_max(rest, reply->length > FLOOD_BYTES ? FLOOD_RETRY_PERIOD : RETRY_PERIOD);
    target->due = next_slot(target->prometheus, model->now + rest);
}

static void prometheus_wait(struct source *source, struct waitset *set)
{
    const struct prometheus *prometheus = (const struct prometheus *)source;

    http_wait(prometheus->http, set);
    for (size_t i = 0; i < prometheus->count; i++)
        if (http_is_idle(prometheus->targets[i].peer))
            waitset_wake_by(set, prometheus->targets[i].due);
}

static void advance(struct target *target, nanos now)
{
    const nanos waited = http_time_waited(target->peer, now);

    if (http_is_idle(target->peer) && target->due <= now) {
        http_get(target->peer, target->path, TIME_LIMIT);
    } else if (waited > PATIENCE + target->cost && target->state->status != SOURCE_ERROR) {
        target->state->round_trip_ms = NAN;
        fail(target, SOURCE_ERROR, "no whole reply yet: it hangs, or is very slow");
    }
}

static void prometheus_wake(struct source *source, struct model *model, const struct waitset *set)
{
    struct prometheus *prometheus = (struct prometheus *)source;
    const nanos woken = model->now; /* reading one reply must not count against the others */

    http_wake(prometheus->http, set);
    for (size_t i = 0; i < prometheus->count; i++)
        advance(&prometheus->targets[i], woken);
}

static void prometheus_close(struct source *source)
{
    struct prometheus *prometheus = (struct prometheus *)source;

    http_close(prometheus->http);
    for (size_t i = 0; i < prometheus->count; i++)
        free(prometheus->targets[i].path);
    free(prometheus->targets);
    free(prometheus);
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
    char *stem = xformat("%s:%d%.*s", url->host, url->port, is_usual ? 0 : length, path);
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
    struct target *target = &prometheus->targets[prometheus->count++];
    const struct http_peer_options options = {
        .on_reply = on_reply,
        .owner = target,
        .size_limit = REPLY_LIMIT,
        .accept = ACCEPTED,
        .gzip = true,
        .credentials = url->credentials,
        .ca_file = prometheus->config.ca_file,
        .netrc_file = prometheus->config.netrc_file,
        .token = token,
    };

    *target = (struct target){prometheus, .due = LONG_AGO, .heard_at = LONG_AGO};
    target->path = xstrdup(url->target[0] ? url->target : "/metrics");
    char *name = name_of(prometheus->model, url, target->path);
    target->state = source_state_add(prometheus->model, SOURCE_PROMETHEUS, name);
    target->pipeline = pipeline_add(prometheus->model, target->state);
    target->pipeline->blindness.reason = "no rule for these metrics says what is late";
    target->pipeline->blindness.remedy = "put limits on them with --budget";
    target->pipeline->period = nanos_max(prometheus->period, SECOND);
    free(name);

    target->peer = http_add_peer(prometheus->http, url, &options, error);
    return target->peer || failed_within(error, "--metrics %s", target->state->name);
}

static bool parse_url(const char *text, struct url *url, struct error *error)
{
    if (!url_parse(text, 0, url, error))
        return failed_within(error, "bad --metrics URL");
    if (url_leads_to(url, "kill") || url_leads_to(url, "stop"))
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

static bool add_targets(struct prometheus *prometheus, struct error *error)
{
    const struct source_config *config = &prometheus->config;
    struct strbuf token = {0};
    bool added = !config->token_file || read_token(config->token_file, &token, error);

    for (size_t i = 0; added && i < config->addresses.count; i++) {
        struct url url;

        added = parse_url(config->addresses.items[i], &url, error) &&
                add_target(prometheus, &url, token.data, error);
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
        .config = *config,
        .model = model,
        .http = http_open(config->clock, error),
        .period = scrape_period(config, model->window),
        .targets = xcalloc(config->addresses.count, sizeof *prometheus->targets),
    };
    if (!prometheus->http || !add_targets(prometheus, error)) {
        prometheus_close(&prometheus->source);
        return false;
    }
    *source = &prometheus->source;
    return true;
}

const struct source_type prometheus_source = {
    prometheus_open,
    {"metrics", 0, "URL", "a Prometheus text endpoint; repeatable", check_url},
};
