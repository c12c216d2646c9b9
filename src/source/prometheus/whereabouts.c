#include "source/prometheus/whereabouts.h"

#include "base/text.h"
#include "wire/unicode.h"

enum {
    PAGE_SEARCHED = 64 * 1024, /* bytes */
    LINK_LIMIT = 100,
};

#define HINT "; the metrics are probably at "

bool reply_is_html(const struct http_reply *reply)
{
    return !reply->problem && reply->body[strspn(reply->body, UTF8_MARK " \t\r\n")] == '<';
}

static bool is_path(const char *target, const char *path)
{
    return strcspn(target, "?") == strlen(path) && text_starts_with(target, path);
}

/* Without credentials or a query, which may hold a secret. */
static void add_address(struct strbuf *out, const char *address)
{
    char *copy = xstrndup(address, size_min(strcspn(address, "?#\"'> "), URL_LIMIT));

    url_hide_credentials(copy);
    strbuf_format(out, "%.*s", LINK_LIMIT, copy);
    free(copy);
}

static bool is_requested(const char *link, const struct atlas *atlas)
{
    const char *last = basename(link);

    for (size_t i = 0; *last && i < atlas->maps.count; i++) {
        const word_list *requests = &atlas->maps.items[i]->requests;

        for (size_t j = 0; j < requests->count; j++)
            if (is_path(requests->items[j] + 1, last))
                return true;
    }
    return false;
}

/* The first link of the page that speaks of metrics, or that a map would ask for. */
static bool add_link(const struct http_reply *reply, const struct atlas *atlas, struct strbuf *out)
{
    char *page = xstrndup(reply->body, size_min(reply->length, PAGE_SEARCHED));
    struct strbuf link = {0};
    bool is_found = false;

    for (const char *at = page; !is_found && (at = strcasestr(at, "href="));) {
        at += strlen("href=");
        at += strspn(at, "\"'");
        strbuf_clear(&link);
        add_address(&link, at + (text_starts_with(at, "./") ? 1 : 0));
        is_found = !strstr(link.data, "//") &&
                   (text_ends_with(link.data, "metrics") || is_requested(link.data, atlas));
    }
    if (is_found)
        strbuf_format(out, HINT "%s%s", link.data[0] == '/' ? "" : "/", link.data);
    strbuf_free(&link);
    free(page);
    return is_found;
}

static void add_known_paths(const struct atlas *atlas, struct strbuf *out)
{
    const char *separator = "; try";

    for (size_t i = atlas->named; i < atlas->maps.count; i++) {
        const struct metric_map *map = atlas->maps.items[i];

        if (map->requests.count > 0) {
            strbuf_format(out, "%s %s for %s", separator, map->requests.items[0], map->name);
            separator = ", or";
        }
    }
}

void whereabouts_add(const struct http_reply *reply, const char *asked, const struct atlas *atlas,
                     struct strbuf *out)
{
    const bool is_html = reply_is_html(reply), is_top = is_path(asked, "/");

    if (reply->location) {
        const bool is_likely = strstr(reply->location, "metrics") != NULL;

        strbuf_add_text(out, is_likely ? HINT : "; it leads to ");
        add_address(out, reply->location);
        if (!is_likely && is_top)
            strbuf_add_text(out, HINT "/metrics");
    } else if ((is_html && !add_link(reply, atlas, out)) || reply->status == 404) {
        if (is_top)
            strbuf_add_text(out, HINT "/metrics");
        else if (is_path(asked, "/metrics"))
            add_known_paths(atlas, out);
    }
}
