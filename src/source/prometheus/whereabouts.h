/* Where the metrics probably are, when they are not where they were asked for. */
#pragma once

#include "source/prometheus/map/atlas.h"
#include "wire/http/http.h"

bool reply_is_html(const struct http_reply *reply);
/* Appends "; " and a hint, for HTML, a redirect or a path that is not found. */
void whereabouts_add(const struct http_reply *reply, const char *asked, const struct atlas *atlas,
                     struct strbuf *out);
