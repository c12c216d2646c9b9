#include "ui/dashboard/detail/message_tree.h"

#include <stdio.h>

#include "base/text.h"
#include "monitor/session/message_track.h"
#include "ui/dashboard/detail/message_rows.h"
#include "ui/widget/chart.h"
#include "ui/widget/page.h"

enum {
    PAGE_TEXT_LIMIT = 64 * 1024
};

struct message_tree {
    struct grid grid;
    struct grid_ops ops; /* whose words for an empty tree change */
    struct player *player;
    struct message_track *track;
    struct message_rows rows;
    char *plotted[MESSAGE_PLOT_LIMIT];

    uint64_t revision; /* of the player, when the rows were made */
    bool is_stale;
    bool is_complete; /* the track had all that it will have for that frame */
    char title[96];
};

static bool keep_order(struct grid *grid)
{
    return !grid->ordering.column;
}

static bool hides_empty_notes(const struct grid *grid, const struct column *column)
{
    const struct message_tree *tree = grid->context;

    return !tree->rows.has_comments && text_equal(column->key, "comment");
}

static int plot_of(const struct message_tree *tree, const char *path)
{
    for (int i = 0; i < MESSAGE_PLOT_LIMIT; i++)
        if (text_equal(tree->plotted[i], path))
            return i;
    return -1;
}

static void draw_cell(const struct grid *grid, struct grid_cell cell)
{
    const struct message_row *row = cell.row;
    const bool is_name = text_equal(cell.column->key, "title");
    const bool is_value = text_equal(cell.column->key, "value");

    cell.style = row->is_faint || !(is_name || is_value) ? STYLE_DIM : STYLE_PLAIN;
    if (is_name && plot_of(grid->context, row->path) >= 0)
        cell.style = STYLE_HUE;
    grid_draw_cell(cell);
}

static void show_message(struct message_tree *tree, const struct kept_message *message)
{
    const struct message_schema *schema = message_track_schema(tree->track);
    const struct capnp_field *service = capnp_field_tagged(schema->event, message->envelope.tag);
    char age[TIME_TEXT_SIZE];

    if (!service) {
        tree->ops.when_empty = "The schema has no such service; is it from another checkout?";
        return;
    }

    const struct capnp_value event = message_schema_read(schema, &message->envelope);
    const struct capnp_value body = capnp_value_field(&event, service);
    const nanos since = tree->player->offset - message->offset;
    message_rows_fill(&tree->rows, service->name, &body);
    snprintf(tree->title, sizeof tree->title, "Message%s%s%s%s%s",
             message->envelope.valid ? "" : ", invalid", since < SECOND ? "" : ", ",
             since < SECOND ? "" : time_format_span(age, since), since < SECOND ? "" : " old",
             message->is_cut || tree->rows.is_cut ? ", too long to show it all" : "");
}

static struct message_tree *updated(struct message_tree *tree)
{
    const struct player *player = tree->player;
    const enum message_shape shape = tree->grid.filter[0]         ? MESSAGE_EVERY_PATH
                                     : tree->grid.ordering.column ? MESSAGE_PATHS
                                                                  : MESSAGE_TREE;

    if (tree->revision == player->revision && !tree->is_stale && tree->rows.shape == shape)
        return tree;
    tree->revision = player->revision;
    tree->is_stale = false;
    tree->rows.shape = shape;
    tree->is_complete = message_track_seek(tree->track, player->index, HISTORY_LENGTH);

    const struct kept_message *message =
        tree->is_complete ? message_track_at(tree->track, player->index) : NULL;
    const bool is_reading = !tree->is_complete && !session_attention(player->session);
    tree->ops.when_empty = is_reading ? "Reading the log..." : "None is known at this moment.";
    text_copy(tree->title, sizeof tree->title, message_table.title);
    message_rows_clear(&tree->rows);
    if (message)
        show_message(tree, message);
    grid_set_rows(&tree->grid, ROWS_OF(tree->rows.rows));
    return tree;
}

void message_tree_read(struct message_tree *tree, const char *field, double *values, size_t count)
{
    const struct message_schema *schema = message_track_schema(tree->track);
    const size_t index = tree->player->index;
    struct capnp_path path;
    struct error ignored;
    const bool is_known = updated(tree)->is_complete &&
                          capnp_path_parse(&path, schema->event, field, &ignored) && !path.spreads;

    for (size_t age = 0; age < count; age++) {
        const struct kept_message *message =
            is_known && age <= index ? message_track_at(tree->track, index - age) : NULL;
        double number = NAN;

        if (message) {
            const struct capnp_value value =
                capnp_path_follow(&path, message_schema_read(schema, &message->envelope));

            number = capnp_value_number(&value);
        }
        values[count - 1 - age] = number;
    }
}

static void draw_history(const struct grid *grid, struct area cell, const void *row)
{
    const size_t count = (size_t)int_clamp(cell.width, 0, HISTORY_LENGTH);
    const struct message_row *field = row;
    double values[HISTORY_LENGTH];

    if (!field->is_number || field->is_faint)
        return;
    message_tree_read(grid->context, field->path, values, count);
    draw_sparkline(cell, STYLE_HUE, values, count, 0);
}

/* What --field follows of this service is plotted from the start. */
static void plot_followed(struct message_tree *tree, const char *service)
{
    const struct message_schema *schema = message_track_schema(tree->track);
    size_t count = 0;

    for (size_t i = 0; i < schema->followed.count && count < MESSAGE_PLOT_LIMIT; i++) {
        const struct message_field *field = &schema->followed.items[i];

        if (text_equal(field->service->name, service) && field->path.count > 1)
            tree->plotted[count++] = xformat("%s.%s", service, field->name);
    }
}

struct message_tree *message_tree_open(struct player *player, const struct service_row *service,
                                       struct error *why)
{
    struct message_track *track = message_track_open(player->session, service, why);

    if (!track)
        return NULL;

    struct message_tree *tree = xmalloc(sizeof *tree);
    *tree = (struct message_tree){
        .ops = {.extras = {{"HISTORY", "value", 8, 16, 4, draw_history}},
                .hides = hides_empty_notes,
                .draw_cell = draw_cell,
                .arrange = keep_order},
        .player = player,
        .track = track,
        .rows = {.hides_text = message_track_is_redacted(track)},
        .is_stale = true,
    };
    grid_init(&tree->grid, &message_table, &tree->ops, tree);
    plot_followed(tree, service->name);
    return tree;
}

void message_tree_close(struct message_tree *tree)
{
    for (size_t i = 0; i < MESSAGE_PLOT_LIMIT; i++)
        free(tree->plotted[i]);
    grid_free(&tree->grid);
    message_rows_free(&tree->rows);
    message_track_close(tree->track);
    free(tree);
}

/* A live track is filled by the session's own polls. */
void message_tree_wait(const struct message_tree *tree, struct waitset *set)
{
    if (!tree->is_complete && !session_attention(tree->player->session))
        waitset_wake_by(set, LONG_AGO);
}

bool message_tree_wake(struct message_tree *tree)
{
    if (tree->is_complete)
        return false;
    tree->is_stale = true;
    return updated(tree)->is_complete;
}

struct grid *message_tree_grid(struct message_tree *tree)
{
    return &updated(tree)->grid;
}

void message_tree_draw(struct message_tree *tree, struct area area, bool focused)
{
    struct grid *grid = message_tree_grid(tree);

    grid_draw_titled(grid, area, tree->title, focused);
}

static const struct message_row *selected(struct message_tree *tree)
{
    return grid_selected(message_tree_grid(tree));
}

bool message_tree_can_plot(struct message_tree *tree)
{
    return selected(tree) && selected(tree)->is_number;
}

bool message_tree_can_open(struct message_tree *tree)
{
    return selected(tree) && selected(tree)->can_open && tree->rows.shape != MESSAGE_EVERY_PATH;
}

bool message_tree_can_read(struct message_tree *tree)
{
    return selected(tree) && selected(tree)->is_text;
}

struct view *message_tree_page(struct message_tree *tree)
{
    const struct message_schema *schema = message_track_schema(tree->track);
    const char *field = selected(tree)->path;
    const struct kept_message *message = message_track_at(tree->track, tree->player->index);
    struct page *page = page_create(field);
    struct capnp_path path;
    struct error ignored;

    if (message && capnp_path_parse(&path, schema->event, field, &ignored)) {
        const struct capnp_value value =
            capnp_path_follow(&path, message_schema_read(schema, &message->envelope));
        char *text = xmalloc(PAGE_TEXT_LIMIT);

        page_add_text(page, capnp_text_copy(text, PAGE_TEXT_LIMIT, value.bytes));
        free(text);
    }
    return page_view(page);
}

void message_tree_plot(struct message_tree *tree)
{
    const size_t last = MESSAGE_PLOT_LIMIT - 1;
    const int place = plot_of(tree, selected(tree)->path);
    char **plotted = tree->plotted;

    if (place >= 0) {
        free(plotted[place]);
        memmove(plotted + place, plotted + place + 1, (last - (size_t)place) * sizeof *plotted);
        plotted[last] = NULL;
    } else {
        free(plotted[last]);
        memmove(plotted + 1, plotted, last * sizeof *plotted);
        plotted[0] = xstrdup(selected(tree)->path);
    }
}

void message_tree_toggle(struct message_tree *tree)
{
    message_rows_toggle(&tree->rows, selected(tree)->path);
    tree->is_stale = true;
}

const char *message_tree_plotted(const struct message_tree *tree, size_t index)
{
    return index < MESSAGE_PLOT_LIMIT ? tree->plotted[index] : NULL;
}
