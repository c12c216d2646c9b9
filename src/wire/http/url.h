/* HTTP addresses as people type them: `host`, `host:port` or a whole URL. */
#pragma once

#include "base/error.h"

enum {
    URL_LIMIT = 4096
};

struct url {
    bool secure;
    char *host; /* in lower case; an IPv6 address is in brackets */
    int port;
    char *target;      /* the path and the query as given; "" if there was neither */
    char *credentials; /* "user:password", still percent-encoded; NULL if there were none */
};

/*
 * `bare_port` is for text that gives no port, unless it is 0 and the scheme decides. The message
 * of a failure never repeats the text, which may hold a password.
 */
bool url_parse(const char *text, int bare_port, struct url *url, struct error *error);
void url_free(struct url *url);

bool url_is_loopback(const struct url *url);
/* Whether a server or a proxy, however it decodes and tidies the path, could end it in `name`. */
bool url_leads_to(const struct url *url, const char *name);
/* Overwrites the credentials of every URL in the text, such as a command line, with stars. */
void url_hide_credentials(char *text);
