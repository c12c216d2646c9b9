#include "output/frame/command_shelf.h"

enum {
    MOST_BORROWERS = 128 /* it then starts afresh, which sheds the lines of ended processes */
};

const struct frame *command_shelf_open(struct command_shelf *shelf)
{
    if (shelf->borrowers == MOST_BORROWERS)
        command_shelf_free(shelf);
    if (!shelf->lender)
        shelf->lender = frame_create();
    shelf->borrowers++;
    return shelf->lender;
}

const char *command_shelf_share(struct command_shelf *shelf, const char *command,
                                size_t *added_bytes)
{
    char *copy = command ? map_get_text(&shelf->commands, command) : NULL;

    if (command && !copy) {
        copy = arena_strdup(&shelf->lender->arena, command);
        map_put_text(&shelf->commands, copy, copy);
        *added_bytes += strlen(copy) + 1;
    }
    return copy;
}

void command_shelf_free(struct command_shelf *shelf)
{
    map_free(&shelf->commands, NULL);
    frame_release(shelf->lender);
    *shelf = (struct command_shelf){0};
}
