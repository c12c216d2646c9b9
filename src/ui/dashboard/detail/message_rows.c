#include "ui/dashboard/detail/message_rows.h"

#include "base/text.h"
#include "wire/capnp/value_json.h"

enum {
    PREVIEW_BYTES = 200, /* more than a line has room for */
    PREVIEW_ELEMENTS = 8,
    INDENT = 2,
};

#define ROW struct message_row
static const struct column columns[] = {
    {COLUMN("title", "FIELD", TEXT, title, 16, 0, "a field or an index; + marks one that opens"),
     .widest = 48},
    {DATA_COLUMN("path", TEXT, path, "as --field takes it"), .identity = true},
    {COLUMN("value", "VALUE", TEXT, value, 14, 0, "in the newest message; dim if it is not set"),
     .widest = 40},
    {COLUMN("type", "TYPE", TEXT, type, 7, 5, "as the schema gives it"), .widest = 20},
    {COLUMN("comment", "NOTE", TEXT, comment, 8, 6, "the comment beside it in the schema"),
     .widest = 160},
};

const struct table message_table = {TABLE("message", "Message", columns)};

static bool has_children(const struct capnp_value *value)
{
    if (value->presence != CAPNP_SET && !value->constant)
        return false;
    return value->type->kind == CAPNP_LIST ? capnp_value_length(value) > 0
                                           : capnp_has_fields(value->type) && value->type->count;
}

static void preview_number(const struct capnp_value *value, struct strbuf *out)
{
    const char *name = capnp_value_enumerant(value);
    char text[NUMBER_TEXT_SIZE];

    strbuf_add_text(out, name ? name : capnp_value_spell(value, text));
}

static void preview_bytes(const struct capnp_value *value, bool hidden, struct strbuf *out)
{
    const struct capnp_text bytes = value->bytes;
    char text[PREVIEW_BYTES];

    if (value->type->kind == CAPNP_TEXT && !hidden) {
        strbuf_format(out, "\"%s\"", capnp_text_copy(text, sizeof text, bytes));
        return;
    }
    strbuf_format(out, "%zu byte%s ", bytes.length, plural(bytes.length));
    if (!hidden)
        capnp_add_hex(out, (struct capnp_text){bytes.bytes, size_min(bytes.length, PREVIEW_BYTES)});
}

static void preview_list(const struct capnp_value *list, struct strbuf *out)
{
    const size_t length = capnp_value_length(list);

    strbuf_format(out, "[%zu]", length);
    for (size_t i = 0; i < length && capnp_is_number(list->type->element); i++) {
        const struct capnp_value element = capnp_value_element(list, i);
        char text[NUMBER_TEXT_SIZE];

        strbuf_add_text(out, i < PREVIEW_ELEMENTS ? " " : " ...");
        if (i == PREVIEW_ELEMENTS)
            break;
        if (element.type->kind == CAPNP_FLOAT)
            strbuf_add_text(out, number_any(text, capnp_value_number(&element), 6));
        else
            preview_number(&element, out);
    }
}

/* What tells a struct from its neighbours: the member of its union, or else its first name. */
static void preview_fields(const struct capnp_value *parent, bool hides_text, struct strbuf *out)
{
    for (size_t i = 0; i < parent->type->count && out->length == 0; i++) {
        const struct capnp_field *field = &parent->type->fields[i];
        const struct capnp_value value = capnp_value_field(parent, field);
        const bool is_name = text_equal(field->name, "name") || text_equal(field->name, "key");

        if (field->tag != CAPNP_NONE && value.presence != CAPNP_ABSENT)
            strbuf_add_text(out, field->name);
        else if (is_name && value.presence == CAPNP_SET && field->type->kind == CAPNP_TEXT)
            preview_bytes(&value, hides_text, out);
        else if (is_name && value.presence == CAPNP_SET && field->type->kind == CAPNP_ENUM)
            preview_number(&value, out);
    }
}

static void preview(const struct capnp_value *value, bool hides_text, struct strbuf *out)
{
    const enum capnp_kind kind = value->type->kind;

    if (value->presence == CAPNP_DAMAGED)
        strbuf_add_text(out, "unreadable");
    else if (value->presence == CAPNP_UNSET && !value->constant)
        strbuf_add_text(out, "-");
    else if (capnp_is_number(value->type))
        preview_number(value, out);
    else if (kind == CAPNP_TEXT || kind == CAPNP_DATA)
        preview_bytes(value, hides_text, out);
    else if (kind == CAPNP_LIST)
        preview_list(value, out);
    else if (capnp_has_fields(value->type))
        preview_fields(value, hides_text, out);
}

static void add_children(struct message_rows *tree, const char *path, unsigned depth,
                         const struct capnp_value *parent);

static const char *title_of(struct message_rows *tree, const struct message_row *row)
{
    const char *first = strchr(row->path, '.'), *last = strrchr(row->path, '.');

    if (tree->shape != MESSAGE_TREE)
        return first ? first + 1 : row->path;
    return arena_format(&tree->arena, "%*s %s", (int)row->depth * INDENT + 1,
                        row->is_open    ? "-"
                        : row->can_open ? "+"
                                        : "",
                        last ? last + 1 : row->path);
}

/* `row` has its path, comment and depth. */
static void add_row(struct message_rows *tree, struct message_row row,
                    const struct capnp_value *value)
{
    struct strbuf text = {0};

    tree->is_cut |= tree->rows.count == MESSAGE_ROW_LIMIT;
    if (tree->is_cut || value->presence == CAPNP_ABSENT)
        return;
    preview(value, tree->hides_text, &text);
    row.value = arena_strdup(&tree->arena, strbuf_text(&text));
    strbuf_free(&text);
    row.type = value->type->kind != CAPNP_GROUP        ? value->type->name
               : value->type->tag_offset == CAPNP_NONE ? "group"
                                                       : "union";
    row.can_open = has_children(value) && row.depth + 2 < CAPNP_NESTING_LIMIT;
    row.is_open = row.can_open &&
                  (tree->shape == MESSAGE_EVERY_PATH || map_get_text(&tree->opened, row.path));
    row.is_number = capnp_is_number(value->type);
    row.is_text = value->type->kind == CAPNP_TEXT && value->bytes.length > 0 && !tree->hides_text;
    tree->has_comments |= *row.comment != '\0';
    row.is_faint = value->presence != CAPNP_SET || strstr(row.path, "DEPRECATED") ||
                   strstr(row.path, ".deprecated");
    row.title = title_of(tree, &row);
    *array_push(&tree->rows) = row;
    if (row.is_open)
        add_children(tree, row.path, row.depth + 1, value);
}

static void add_children(struct message_rows *tree, const char *path, unsigned depth,
                         const struct capnp_value *parent)
{
    const bool is_list = parent->type->kind == CAPNP_LIST;
    const size_t count = is_list ? capnp_value_length(parent) : parent->type->count;

    for (size_t i = 0; i < count && !tree->is_cut; i++) {
        const struct capnp_field *field = is_list ? NULL : &parent->type->fields[i];
        const struct capnp_value value =
            field ? capnp_value_field(parent, field) : capnp_value_element(parent, i);
        const char *own = field ? arena_format(&tree->arena, "%s.%s", path, field->name)
                                : arena_format(&tree->arena, "%s.%zu", path, i);

        add_row(tree,
                (struct message_row){.path = own,
                                     .comment = field && field->comment ? field->comment : "",
                                     .depth = depth},
                &value);
    }
}

void message_rows_clear(struct message_rows *tree)
{
    arena_free(&tree->arena);
    tree->rows.count = 0;
    tree->is_cut = tree->has_comments = false;
}

void message_rows_fill(struct message_rows *tree, const char *name, const struct capnp_value *body)
{
    message_rows_clear(tree);
    if (has_children(body))
        add_children(tree, name, 0, body);
    else
        add_row(tree, (struct message_row){.path = name, .comment = ""}, body);
}

static bool drop_if_equal(void *path, void *unwanted)
{
    const bool is_equal = text_equal(path, unwanted);

    if (is_equal)
        free(path);
    return is_equal;
}

void message_rows_toggle(struct message_rows *tree, const char *path)
{
    char *copy = xstrdup(path);

    if (map_get_text(&tree->opened, path)) {
        map_remove_if(&tree->opened, drop_if_equal, copy);
        free(copy);
    } else {
        map_put_text(&tree->opened, copy, copy);
    }
}

void message_rows_free(struct message_rows *tree)
{
    message_rows_clear(tree);
    array_free(&tree->rows);
    map_free(&tree->opened, free);
}
