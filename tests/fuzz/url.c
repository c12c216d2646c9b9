/* A URL from the command line. */
/* Seeds: tests/fuzz/seeds/url.txt */
#include "wire/http/url.h"
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = xstrndup((const char *)data, size);
    struct error error;
    struct url url;

    if (url_parse(text, 0, &url, &error)) {
        url_is_loopback(&url);
        url_leads_to(&url, "kill");
        url_free(&url);
    }
    url_hide_credentials(text);
    free(text);
    return 0;
}
