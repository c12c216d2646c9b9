#include "wire/http/url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum {
    HOST_LIMIT = 255
};

static bool check_characters(const char *text, struct error *error)
{
    if (strlen(text) > URL_LIMIT)
        return failed(error, "it is longer than %d characters", URL_LIMIT);
    for (; *text; text++)
        if ((unsigned char)*text <= ' ' || *text == 0x7f || *text == '\\')
            return failed(error, "it holds a space, a backslash or a control character");
    return true;
}

static bool take_scheme(const char **cursor, struct url *url, struct error *error)
{
    const char *text = *cursor;
    const size_t length = strspn(text, LETTERS DIGITS "+-.");

    if (!text_starts_with(text + length, "://"))
        return true;
    url->secure = strncasecmp(text, "https:", 6) == 0;
    if (!url->secure && strncasecmp(text, "http:", 5) != 0)
        return failed(error, "only http and https are spoken");
    *cursor += length + 3;
    return true;
}

static void take_credentials(const char **cursor, struct url *url)
{
    const char *at = memrchr(*cursor, '@', strcspn(*cursor, "/?#"));

    if (!at)
        return;
    url->credentials = xstrndup(*cursor, (size_t)(at - *cursor));
    *cursor = at + 1;
}

/* Reads an address in brackets, leaving out its zone. */
static bool read_ipv6(const char *host, struct in6_addr *address)
{
    char text[INET6_ADDRSTRLEN];
    const size_t length = host[0] == '[' ? strcspn(host + 1, "%]") : 0;

    if (length == 0 || length >= sizeof text)
        return false;
    memcpy(text, host + 1, length);
    text[length] = '\0';
    return inet_pton(AF_INET6, text, address) == 1;
}

static bool take_host(const char **cursor, struct url *url, struct error *error)
{
    const char *text = *cursor;
    size_t length = strspn(text, LETTERS DIGITS "-._");
    struct in6_addr address;

    if (read_ipv6(text, &address)) {
        length = 1 + strspn(text + 1, LETTERS DIGITS "-._:%");
        length = text[length] == ']' ? length + 1 : 0;
    }
    if (length == 0 || length > HOST_LIMIT || !strchr(":/?#", text[length]))
        return failed(error, "it has no valid host (an IPv6 address goes in brackets)");
    url->host = xstrndup(text, length);
    for (char *letter = url->host; *letter && *letter != '%'; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    *cursor += length;
    return true;
}

static bool take_port(const char **cursor, struct url *url, struct error *error)
{
    if (**cursor != ':')
        return true;
    const char *digits = *cursor + 1;
    const size_t length = strspn(digits, DIGITS);
    const long port = length > 0 && length <= 5 ? strtol(digits, NULL, 10) : 0;

    if (port < 1 || port > 65535 || !strchr("/?#", digits[length]))
        return failed(error, "its port is not a number from 1 to 65535");
    url->port = (int)port;
    *cursor = digits + length;
    return true;
}

bool url_parse(const char *text, int bare_port, struct url *url, struct error *error)
{
    *url = (struct url){0};
    if (!check_characters(text, error) || !take_scheme(&text, url, error))
        return false;
    take_credentials(&text, url);
    url->port = bare_port ? bare_port : url->secure ? 443 : 80;
    if (!take_host(&text, url, error) || !take_port(&text, url, error)) {
        url_free(url);
        return false;
    }
    url->target = xformat("%s%.*s", *text == '?' ? "/" : "", (int)strcspn(text, "#"), text);
    return true;
}

void url_free(struct url *url)
{
    free(url->host);
    free(url->target);
    free(url->credentials);
    *url = (struct url){0};
}

bool url_is_loopback(const struct url *url)
{
    struct in6_addr six;
    struct in_addr four;

    if (read_ipv6(url->host, &six))
        return IN6_IS_ADDR_LOOPBACK(&six) || (IN6_IS_ADDR_V4MAPPED(&six) && six.s6_addr[12] == 127);
    if (inet_aton(url->host, &four))
        return ntohl(four.s_addr) >> 24 == 127 || four.s_addr == htonl(INADDR_ANY);
    return text_equal(url->host, "localhost") || text_equal(url->host, "localhost.") ||
           text_ends_with(url->host, ".localhost");
}

/* Returns whether anything was decoded. */
static bool decode_percents(char *text)
{
    const char *in = text;
    char *out = text;

    while (*in) {
        if (in[0] == '%' && isxdigit((unsigned char)in[1]) && isxdigit((unsigned char)in[2])) {
            *out++ = (char)strtol((const char[]){in[1], in[2], '\0'}, NULL, 16);
            in += 3;
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
    return out != in;
}

/* Servers disagree about what ".." takes away, so in a path with one any segment may be last. */
static bool may_end_in(const char *path, const char *name)
{
    const char *end = path + strcspn(path, "?#");
    const bool climbs = memmem(path, (size_t)(end - path), "..", 2) != NULL;
    bool named = false;

    for (; path < end; path += strcspn(path, "/\\?#"), path += path < end) {
        const size_t length = strcspn(path, "/\\?#; \t\r\n");

        if (strspn(path, ".") < length && !(named && climbs))
            named = length == strlen(name) && strncasecmp(path, name, length) == 0;
    }
    return named;
}

bool url_leads_to(const struct url *url, const char *name)
{
    char *path = xstrdup(url->target);
    bool leads;

    do
        leads = may_end_in(path, name);
    while (!leads && decode_percents(path));
    free(path);
    return leads;
}

void url_hide_credentials(char *text)
{
    while ((text = strstr(text, "://"))) {
        text += 3;
        const char *at = memrchr(text, '@', strcspn(text, "/?# "));

        if (at)
            memset(text, '*', (size_t)(at - text));
    }
}
