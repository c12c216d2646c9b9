/* A message as the rows of a tree. */
#pragma once

#include "base/map.h"
#include "output/table/table.h"
#include "wire/capnp/value.h"

enum {
    MESSAGE_ROW_LIMIT = 20000
};

struct message_row {
    const char *title; /* its name or index, indented, or else its path within the service */
    const char *path;  /* as --field and `dump` take it */
    const char *value, *type, *comment;
    unsigned depth;
    bool can_open, is_open;
    bool is_number, is_text;
    bool is_faint; /* it is not set, or is retired */
};

extern const struct table message_table;

/* Rows that are sorted or filtered lose their place in the tree, so they show their paths. */
enum message_shape {
    MESSAGE_TREE,
    MESSAGE_PATHS,
    MESSAGE_EVERY_PATH, /* opened or not */
};

struct message_rows {
    ARRAY(struct message_row) rows;
    bool is_cut; /* at the limit */
    bool has_comments;
    struct arena arena;

    struct map opened; /* of the paths whose children are shown, which it owns */
    enum message_shape shape;
    bool hides_text;
};

/* Makes the rows anew. `name` is the service's in the schema. */
void message_rows_fill(struct message_rows *tree, const char *name, const struct capnp_value *body);
void message_rows_clear(struct message_rows *tree);
/* Takes effect when the rows are next filled. */
void message_rows_toggle(struct message_rows *tree, const char *path);
void message_rows_free(struct message_rows *tree);
