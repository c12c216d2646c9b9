#include "source/prometheus/requests.h"

#include "base/text.h"

bool request_ends_kotekan(const struct url *url)
{
    return url_leads_to(url, "kill") || url_leads_to(url, "stop");
}

bool request_check(const char *path, struct error *error)
{
    if (*path != '/' || strchr(path, '#'))
        return failed(error, "a request is a path, such as /stats; the host is that of --metrics");

    char *text = xformat("http://host%s", path);
    struct url url;
    bool is_good = url_parse(text, 0, &url, error);

    if (is_good && request_ends_kotekan(&url))
        is_good = failed(error, "a request for /kill or /stop ends a kotekan");
    url_free(&url);
    free(text);
    return is_good;
}

/* The length of what precedes the request in the path; -1 if it does not end in that. */
static int prefix_length(const char *path, const char *request)
{
    const size_t length = strcspn(path, "?"), tail = strcspn(request, "?");

    return length >= tail && memcmp(path + length - tail, request, tail) == 0 ? (int)(length - tail)
                                                                              : -1;
}

static void add_all(request_list *list, const char *given, const word_list *requests)
{
    const bool is_bare = !*given || text_equal(given, "/");
    int prefix = is_bare ? 0 : -1;
    size_t own = SIZE_MAX;

    for (size_t i = 0; prefix < 0 && i < requests->count; i++)
        prefix = prefix_length(given, requests->items[own = i]);
    for (size_t i = 0; prefix >= 0 && i < requests->count; i++) {
        char *path = i == own && strchr(given, '?')
                         ? xstrdup(given)
                         : xformat("%.*s%s", prefix, given, requests->items[i]);

        if (request_check(path, &(struct error){0}))
            *array_push(list) = path;
        else
            free(path);
    }
}

bool requests_plan(request_list *list, const char *given, const struct metric_map *map)
{
    request_list planned = {0};

    if (map)
        add_all(&planned, given, &map->requests);
    if (planned.count == 0)
        *array_push(&planned) = xstrdup(*given ? given : "/metrics");

    bool differs = planned.count != list->count;
    for (size_t i = 0; !differs && i < planned.count; i++)
        differs = !text_equal(planned.items[i], list->items[i]);
    requests_free(list);
    *list = planned;
    return differs;
}

void requests_free(request_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    array_free(list);
}
