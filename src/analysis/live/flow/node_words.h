/* What the findings about nodes say. Each appends a part of a sentence. */
#pragma once

#include "base/strbuf.h"
#include "model/model.h"

/* Its name, with its pid if it is a process, and its source if there are others like that. */
void node_add_name(const struct model *model, const struct pipeline *pipeline,
                   const struct node *node, struct strbuf *text);
/* What waits for it on its fullest input: "4 of 4 frames queued in raw_buf". */
void node_add_backlog(const struct node *node, struct strbuf *text);
/* An amount a second: "20 frames a second", "1.5M a second". */
void link_add_rate(const struct link *link, double rate, struct strbuf *text);
/* "; " and how long it is until the link is full or its watchdog fires, if either is coming. */
void link_add_forecast(const struct link *link, struct strbuf *text);
/* "; " and what its class says of why it stands still, if anything. */
void node_add_outside(const struct node *node, struct strbuf *text);
/* "; " and where its own time goes, if that is known. */
void node_add_occupation(const struct node *node, bool hung, struct strbuf *text);
/* "; " and who waits for it, if anyone does. */
void node_add_victims(const struct node *node, struct strbuf *text);
