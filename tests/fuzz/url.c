/* A URL from the command line, or from a redirect; and a page that may link to the metrics. */
/* Seeds: tests/fuzz/seeds/url.txt */
#include "wire/http/url.h"
#include "source/prometheus/requests.h"
#include "source/prometheus/whereabouts.h"
#include "source/trace/profiler/profiler.h"
#include "support/fuzz.h"

static struct atlas atlas;

static void plan(const char *given)
{
    request_list requests = {0};

    for (size_t i = 0; i < atlas.maps.count; i++)
        requests_plan(&requests, given, atlas.maps.items[i]);
    requests_free(&requests);
}

static void find_metrics(const char *text)
{
    char *page = xformat("<a href=%s", text);
    struct http_reply reply = {.status = 200, .body = page, .length = strlen(page)};
    struct strbuf hint = {0};

    whereabouts_add(&reply, text, &atlas, &hint);
    reply.location = text;
    whereabouts_add(&reply, "/", &atlas, &hint);
    strbuf_free(&hint);
    free(page);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = xstrndup((const char *)data, size);
    struct error error;
    struct url url;

    if (atlas.maps.count == 0 && !atlas_open(&atlas, NULL, 0, &error))
        abort();
    if (url_parse(text, 0, &url, &error)) {
        url_is_loopback(&url);
        url_leads_to(&url, "kill");
        plan(url.target);
        url_free(&url);
    }
    if (profiler_is_address(text))
        profiler_check_address(text, &error);
    find_metrics(text);
    url_hide_credentials(text);
    free(text);
    return 0;
}
