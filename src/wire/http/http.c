#include "wire/http/http_internal.h"

enum {
    KEPT_CONNECTION_LIMIT = 512
};

static int on_socket(CURL *easy, curl_socket_t fd, int what, void *context, void *unused)
{
    struct http *http = context;
    size_t index = 0;

    (void)easy, (void)unused;
    while (index < http->sockets.count && http->sockets.items[index].fd != fd)
        index++;
    if (index < http->sockets.count)
        http->sockets.items[index] = http->sockets.items[--http->sockets.count];
    if (what != CURL_POLL_REMOVE)
        *array_push(&http->sockets) = (struct pollfd){
            .fd = fd,
            .events =
                (short)((what & CURL_POLL_IN ? POLLIN : 0) | (what & CURL_POLL_OUT ? POLLOUT : 0)),
        };
    return 0;
}

static int on_timer(CURLM *multi, long milliseconds, void *context)
{
    struct http *http = context;

    (void)multi;
    http->timer = milliseconds < 0 ? NEVER : clock_now(http->clock) + milliseconds * MILLISECOND;
    return 0;
}

struct http *http_open(const struct clock *clock, struct error *error)
{
    const struct curl_library *curl = curl_library_load(error);

    if (!curl)
        return NULL;
    CURLM *multi = curl->multi_init();
    if (!multi) {
        error_set(error, "cannot start libcurl");
        return NULL;
    }
    struct http *http = xmalloc(sizeof *http);
    *http = (struct http){.curl = curl, .clock = clock, .multi = multi, .timer = NEVER};
    curl->multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl->multi_setopt(multi, CURLMOPT_SOCKETDATA, http);
    curl->multi_setopt(multi, CURLMOPT_TIMERFUNCTION, on_timer);
    curl->multi_setopt(multi, CURLMOPT_TIMERDATA, http);
    curl->multi_setopt(multi, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTION_LIMIT);
    return http;
}

static bool is_looking_up(const struct http *http)
{
    for (size_t i = 0; i < http->peers.count; i++)
        if (http->peers.items[i]->looking_up)
            return true;
    return false;
}

void http_close(struct http *http)
{
    /* Tidying up would wait for the name server, so that is left to the end of the process. */
    if (!http || is_looking_up(http))
        return;
    for (size_t i = 0; i < http->peers.count; i++)
        http_peer_free(http->peers.items[i]);
    http->curl->multi_cleanup(http->multi);
    array_free(&http->peers);
    array_free(&http->sockets);
    free(http);
}

static nanos deadline_of(const struct http_peer *peer)
{
    return peer->busy && !peer->looking_up ? peer->started + peer->time_limit : NEVER;
}

void http_wait(const struct http *http, struct waitset *set)
{
    for (size_t i = 0; i < http->sockets.count; i++)
        waitset_add(set, http->sockets.items[i].fd, http->sockets.items[i].events);
    for (size_t i = 0; i < http->peers.count; i++)
        waitset_wake_by(set, deadline_of(http->peers.items[i]));
    waitset_wake_by(set, http->timer);
}

static bool owns_socket(const struct http *http, int fd)
{
    for (size_t i = 0; i < http->sockets.count; i++)
        if (http->sockets.items[i].fd == fd)
            return true;
    return false;
}

static void act(struct http *http, curl_socket_t fd, int events)
{
    const int actions = (events & (POLLIN | POLLHUP) ? CURL_CSELECT_IN : 0) |
                        (events & POLLOUT ? CURL_CSELECT_OUT : 0) |
                        (events & POLLERR ? CURL_CSELECT_IN | CURL_CSELECT_OUT : 0);
    int running;

    http->curl->multi_socket_action(http->multi, fd, actions, &running);
}

static void finish_ended(struct http *http)
{
    const CURLMsg *message;
    int left;

    while ((message = http->curl->multi_info_read(http->multi, &left))) {
        void *peer;

        http->curl->easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &peer);
        http_peer_finish(peer, message->data.result);
    }
}

void http_wake(struct http *http, const struct waitset *set)
{
    const nanos now = clock_now(http->clock);

    for (size_t i = 0; i < set->fds.count; i++)
        if (set->fds.items[i].revents && owns_socket(http, set->fds.items[i].fd))
            act(http, set->fds.items[i].fd, set->fds.items[i].revents);
    if (http->timer <= now) {
        http->timer = NEVER;
        act(http, CURL_SOCKET_TIMEOUT, 0);
    }
    finish_ended(http);
    for (size_t i = 0; i < http->peers.count; i++)
        if (deadline_of(http->peers.items[i]) <= now)
            http_peer_finish(http->peers.items[i], CURLE_OPERATION_TIMEDOUT);
}
