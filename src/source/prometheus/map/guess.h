/* A map for an unknown service, from the names that follow common conventions. */
#pragma once

#include "source/prometheus/map/survey.h"

/* Appends the map's text, or nothing if no name is plain. `stage_label` may be NULL. */
void guess_map(const struct survey *survey, const char *stage_label, struct strbuf *out);
/* Appends a map to edit: that one, which may be NULL, and as comments the names that it leaves. */
void guess_draft(const struct survey *survey, const struct metric_map *guess, struct strbuf *out);
