#include "wire/http/http_internal.h"

#include <strings.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
/* Beyond a mebibyte each, the bodies in flight share this, so that many floods cannot add up. */
#define SHARED_BODY_LIMIT (128 * MIB)
#define HEADER_LIMIT (MIB / 16)
#define KEPT_BODY_LIMIT (MIB / 8)

#define set_option(peer, option, value)                                                            \
    (peer)->http->curl->easy_setopt((peer)->easy, CURLOPT_##option, value)
#define get_info(peer, info, out)                                                                  \
    (peer)->http->curl->easy_getinfo((peer)->easy, CURLINFO_##info, out)

static size_t on_body(const char *bytes, size_t one, size_t length, void *context)
{
    struct http_peer *peer = context;
    const size_t total = peer->body.length + length;

    (void)one;
    if (total > peer->size_limit) {
        error_set(&peer->problem, "the reply is too large: over %zu MiB", peer->size_limit / MIB);
        return 0;
    }
    if (total > MIB && peer->http->body_bytes + length > SHARED_BODY_LIMIT) {
        error_set(&peer->problem, "the replies in flight are too large: over %zu MiB together",
                  SHARED_BODY_LIMIT / MIB);
        return 0;
    }
    strbuf_add(&peer->body, bytes, length);
    peer->http->body_bytes += length;
    return length;
}

static size_t on_header(const char *bytes, size_t one, size_t length, void *context)
{
    struct http_peer *peer = context;
    char line[64] = "";

    (void)one;
    peer->looking_up = false;
    peer->header_bytes += length;
    if (peer->header_bytes > HEADER_LIMIT) {
        error_set(&peer->problem, "the reply's headers are too large");
        return 0;
    }
    if (length < sizeof line && strncasecmp(memcpy(line, bytes, length), "Date:", 5) == 0) {
        const time_t seconds = peer->http->curl->getdate(line + 5, NULL);

        peer->date = seconds > 0 ? from_seconds((double)seconds) : 0;
    }
    return length;
}

static int on_lookup(void *resolver, void *reserved, void *context)
{
    (void)resolver, (void)reserved;
    ((struct http_peer *)context)->looking_up = true;
    return 0;
}

static int on_new_socket(void *context, curl_socket_t fd, curlsocktype purpose)
{
    (void)fd, (void)purpose;
    ((struct http_peer *)context)->looking_up = false;
    return CURL_SOCKOPT_OK;
}

static void add_header(struct http_peer *peer, const char *start, const char *value)
{
    char *line = xformat("%s%s", start, value);

    peer->headers = peer->http->curl->slist_append(peer->headers, line);
    free(line);
}

static void set_transport(struct http_peer *peer, const struct url *url)
{
    set_option(peer, PRIVATE, peer);
    set_option(peer, NOSIGNAL, 1L);
    set_option(peer, USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
    set_option(peer, HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    set_option(peer, FOLLOWLOCATION, 0L);
    set_option(peer, PATH_AS_IS, 1L);
    set_option(peer, WRITEFUNCTION, on_body);
    set_option(peer, WRITEDATA, peer);
    set_option(peer, RESOLVER_START_FUNCTION, on_lookup);
    set_option(peer, RESOLVER_START_DATA, peer);
    set_option(peer, SOCKOPTFUNCTION, on_new_socket);
    set_option(peer, SOCKOPTDATA, peer);
    set_option(peer, HEADERFUNCTION, on_header);
    set_option(peer, HEADERDATA, peer);
    if (url_is_loopback(url))
        set_option(peer, PROXY, "");
}

static void set_access(struct http_peer *peer, const struct http_peer_options *options)
{
    if (options->gzip)
        set_option(peer, ACCEPT_ENCODING, "gzip");
    if (options->accept)
        add_header(peer, "Accept: ", options->accept);
    if (options->token)
        add_header(peer, "Authorization: Bearer ", options->token);
    set_option(peer, HTTPHEADER, peer->headers);
    if (options->ca_file) {
        set_option(peer, CAINFO, options->ca_file);
        set_option(peer, CAPATH, NULL);
    }
    if (options->netrc_file) {
        set_option(peer, NETRC, (long)CURL_NETRC_OPTIONAL);
        set_option(peer, NETRC_FILE, options->netrc_file);
    }
}

static bool check_readable(const char *path, struct error *error)
{
    return !path || access(path, R_OK) == 0 || failed_errno(error, "cannot read %s", path);
}

struct http_peer *http_add_peer(struct http *http, const struct url *url,
                                const struct http_peer_options *options, struct error *error)
{
    if (!check_readable(options->ca_file, error) || !check_readable(options->netrc_file, error))
        return NULL;
    if (url->secure && !(http->curl->version_info(CURLVERSION_NOW)->features & CURL_VERSION_SSL)) {
        error_set(error, "this build has no TLS, so it cannot read https");
        return NULL;
    }
    CURL *easy = http->curl->easy_init();
    if (!easy) {
        error_set(error, "cannot start libcurl");
        return NULL;
    }
    struct http_peer *peer = xmalloc(sizeof *peer);
    *peer = (struct http_peer){
        .http = http,
        .easy = easy,
        .origin = xformat("%s://%s%s%s:%d", url->secure ? "https" : "http",
                          options->credentials ? options->credentials : "",
                          options->credentials ? "@" : "", url->host, url->port),
        .on_reply = options->on_reply,
        .owner = options->owner,
        .size_limit = options->size_limit,
        .network_delay = url_is_loopback(url) ? 0 : NEVER,
    };
    set_transport(peer, url);
    set_access(peer, options);
    *array_push(&http->peers) = peer;
    return peer;
}

void http_peer_free(struct http_peer *peer)
{
    const struct curl_library *curl = peer->http->curl;

    if (peer->busy)
        curl->multi_remove_handle(peer->http->multi, peer->easy);
    curl->easy_cleanup(peer->easy);
    curl->slist_free_all(peer->headers);
    strbuf_free(&peer->body);
    free(peer->origin);
    free(peer);
}

void http_get(struct http_peer *peer, const char *target, nanos time_limit)
{
    char *url = xformat("%s%s", peer->origin, target);

    peer->busy = true;
    peer->started = clock_now(peer->http->clock);
    peer->time_limit = time_limit;
    peer->date = 0;
    peer->header_bytes = 0;
    peer->problem.text[0] = '\0';
    set_option(peer, URL, url);
    peer->http->curl->multi_add_handle(peer->http->multi, peer->easy);
    free(url);
}

struct strbuf http_take_body(struct http_peer *peer)
{
    const struct strbuf body = peer->body;

    peer->http->body_bytes -= body.length;
    peer->body = (struct strbuf){0};
    return body;
}

bool http_is_idle(const struct http_peer *peer)
{
    return !peer->busy;
}

nanos http_time_waited(const struct http_peer *peer, nanos now)
{
    return peer->busy && now > peer->started ? now - peer->started : 0;
}

/* In our own words or in libcurl's fixed ones, neither of which can repeat a credential. */
static void explain_failure(struct http_peer *peer, CURLcode result, struct error *out)
{
    char span[TIME_TEXT_SIZE];
    long cause = 0;

    get_info(peer, OS_ERRNO, &cause);
    time_format_span(span, peer->time_limit);
    if (peer->problem.text[0])
        *out = peer->problem;
    else if (result == CURLE_OPERATION_TIMEDOUT && peer->header_bytes > 0)
        error_set(out, "timed out: the reply did not end within %s", span);
    else if (result == CURLE_OPERATION_TIMEDOUT)
        error_set(out, "timed out: no reply within %s", span);
    else if (result == CURLE_COULDNT_CONNECT)
        error_set(out, "cannot connect%s%s", cause ? ": " : "", cause ? strerror((int)cause) : "");
    else if (result == CURLE_PARTIAL_FILE || (result == CURLE_RECV_ERROR && peer->header_bytes > 0))
        error_set(out, "the reply was cut short");
    else if (result == CURLE_GOT_NOTHING || result == CURLE_RECV_ERROR)
        error_set(out, "the connection was closed without a reply");
    else if (result == CURLE_UNSUPPORTED_PROTOCOL || result == CURLE_WEIRD_SERVER_REPLY)
        error_set(out, "the reply is not HTTP");
    else if (result == CURLE_PEER_FAILED_VERIFICATION)
        error_set(out, "its TLS certificate is not trusted, or is for another name");
    else if (result == CURLE_SSL_CACERT_BADFILE)
        error_set(out, "no certificates to trust could be read; name a PEM file with --cacert");
    else
        error_set(out, "%s", peer->http->curl->easy_strerror(result));
}

static void explain_status(int status, struct error *out)
{
    const char *meaning = status / 100 == 3                ? ", a redirect, which is not followed"
                          : status == 401 || status == 403 ? ": credentials missing or refused"
                          : status == 404                  ? ": not found"
                                                           : "";

    error_set(out, "HTTP %d%s", status, meaning);
}

static void measure(struct http_peer *peer, struct http_reply *reply)
{
    curl_off_t resolved = 0, connected = 0, asked = 0, ended = 0;
    long connections = 0;

    get_info(peer, NUM_CONNECTS, &connections);
    get_info(peer, NAMELOOKUP_TIME_T, &resolved);
    get_info(peer, CONNECT_TIME_T, &connected);
    get_info(peer, PRETRANSFER_TIME_T, &asked);
    get_info(peer, TOTAL_TIME_T, &ended);
    const nanos handshake = (connected - resolved) * MICROSECOND;
    if (connections > 0 && handshake > 0 && handshake < peer->network_delay)
        peer->network_delay = handshake;

    const nanos delay = peer->network_delay == NEVER ? 0 : peer->network_delay;
    reply->round_trip = reply->outcome == HTTP_ANSWERED
                            ? (ended - asked) * MICROSECOND
                            : clock_now(peer->http->clock) - peer->started;
    reply->server_time = reply->round_trip > delay ? reply->round_trip - delay : 0;
}

static enum http_outcome outcome_of(CURLcode result)
{
    if (result == CURLE_COULDNT_CONNECT || result == CURLE_COULDNT_RESOLVE_HOST ||
        result == CURLE_COULDNT_RESOLVE_PROXY)
        return HTTP_ABSENT;
    return result == CURLE_OK ? HTTP_ANSWERED : HTTP_BROKEN;
}

void http_peer_finish(struct http_peer *peer, CURLcode result)
{
    struct error problem;
    const char *content_type = NULL;
    long status = 0;

    get_info(peer, RESPONSE_CODE, &status);
    get_info(peer, CONTENT_TYPE, &content_type);
    struct http_reply reply = {
        .outcome = outcome_of(result),
        .status = (int)status,
        .problem = result == CURLE_OK && status == 200 ? NULL : problem.text,
        .content_type = content_type ? content_type : "",
        .body = strbuf_text(&peer->body),
        .length = peer->body.length,
        .date = peer->date,
    };
    get_info(peer, REDIRECT_URL, &reply.location);
    if (result != CURLE_OK)
        explain_failure(peer, result, &problem);
    else if (status != 200)
        explain_status(reply.status, &problem);
    measure(peer, &reply);
    peer->http->curl->multi_remove_handle(peer->http->multi, peer->easy);
    peer->busy = peer->looking_up = false;

    peer->on_reply(peer->owner, &reply);
    peer->http->body_bytes -= peer->body.length;
    if (peer->body.capacity > KEPT_BODY_LIMIT)
        strbuf_free(&peer->body);
    else
        strbuf_clear(&peer->body);
}
