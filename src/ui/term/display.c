#include "ui/term/display.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS 1
#include <curses.h>
#include <term.h>

enum {
    DEFAULT_COLOUR = -1,
    WANTED_PIPE_SIZE = 1 << 20,
    MOST_BYTES_PER_CELL = 48,
    READ_SIZE = 4096,
};

/* No black, white or dark blue, and never a background: each vanishes on some theme. */
static const struct look {
    short colour;
    attr_t with_colour, without_colour;
} looks[STYLE_COUNT] = {
    [STYLE_PLAIN] = {DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [STYLE_DIM] = {DEFAULT_COLOUR, A_DIM, A_NORMAL},
    [STYLE_BOLD] = {DEFAULT_COLOUR, A_BOLD, A_BOLD},
    [STYLE_ACCENT] = {COLOR_CYAN, A_BOLD, A_BOLD},
    [STYLE_GOOD] = {COLOR_GREEN, A_NORMAL, A_NORMAL},
    [STYLE_WARNING] = {COLOR_YELLOW, A_BOLD, A_BOLD},
    [STYLE_BAD] = {COLOR_RED, A_BOLD, A_BOLD},
    [STYLE_HUE] = {COLOR_CYAN, A_NORMAL, A_NORMAL},
    [STYLE_HUE + 1] = {COLOR_GREEN, A_NORMAL, A_NORMAL},
    [STYLE_HUE + 2] = {COLOR_YELLOW, A_NORMAL, A_NORMAL},
    [STYLE_HUE + 3] = {COLOR_MAGENTA, A_NORMAL, A_NORMAL},
    [STYLE_HUE + 4] = {COLOR_RED, A_NORMAL, A_NORMAL},
};

static struct {
    SCREEN *screen;
    FILE *sink;    /* the end of the pipe that curses writes */
    int source;    /* the other end */
    int pipe_size; /* bytes */
    bool coloured;
    struct canvas shown; /* empty when unknown */
} display;

static bool open_pipe(struct error *error)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return failed_errno(error, "cannot start the screen");
    fcntl(ends[1], F_SETPIPE_SZ, WANTED_PIPE_SIZE);
    display.pipe_size = fcntl(ends[1], F_GETPIPE_SZ);
    display.source = ends[0];
    display.sink = fdopen(ends[1], "w");
    return display.sink || failed_errno(error, "cannot start the screen");
}

static bool can_address_cursor(const char *name)
{
    int status;

    if (!name || !*name || setupterm(name, fileno(display.sink), &status) != OK)
        return false;

    const bool can = cursor_address != NULL;
    del_curterm(cur_term);
    return can;
}

static bool start_curses(struct error *error)
{
    const char *const names[] = {getenv("TERM"),  "xterm-256color", "xterm", "screen",
                                 "tmux-256color", "linux",          "vt100"};

    if (names[0] && strcmp(names[0], "dumb") == 0)
        return failed(error, "cannot start the screen: TERM is dumb; use --batch");
    for (size_t i = 0; i < COUNT_OF(names) && !display.screen; i++)
        if (can_address_cursor(names[i]))
            display.screen = newterm(names[i], display.sink, stdin);
    return display.screen ||
           failed(error,
                  "cannot start the screen: there is no terminfo entry for '%s' or for any common "
                  "terminal; use --batch",
                  names[0] ? names[0] : "");
}

static void start_colour(void)
{
    const char *refusal = getenv("NO_COLOR");

    display.coloured =
        !(refusal && *refusal) && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (short style = 0; display.coloured && style < STYLE_COUNT; style++)
        if (looks[style].colour != DEFAULT_COLOUR)
            init_pair(style, looks[style].colour, DEFAULT_COLOUR);
}

bool display_open(struct error *error)
{
    if (!open_pipe(error))
        return false;
    if (!start_curses(error)) {
        display_close();
        return false;
    }
    start_colour();
    typeahead(-1);
    /* Cells go straight into the virtual screen, which saves a third of what curses would keep. */
    wresize(stdscr, 1, 1);
    leaveok(newscr, true);
    idlok(stdscr, true);
    curs_set(0);
    /* Until it has been ended once, curses makes a system call for each move of the cursor. */
    char unsent[512];
    display_leave(unsent, sizeof unsent);
    return true;
}

void display_close(void)
{
    if (display.screen)
        delscreen(display.screen);
    fclose(display.sink);
    close(display.source);
    canvas_free(&display.shown);
    display.screen = NULL;
}

static void send(struct strbuf *out)
{
    ssize_t length;

    doupdate();
    do {
        length = read(display.source, strbuf_room(out, READ_SIZE), READ_SIZE);
        strbuf_truncate(out, out->length + (length > 0 ? (size_t)length : 0));
    } while (length == READ_SIZE);
}

static void start_afresh(int width, int height, struct strbuf *out)
{
    if (isendwin())
        send(out); /* leaving that state, curses looks for the size by itself */
    resize_term(height, width);
    werase(newscr);
    clearok(curscr, true);
    send(out);
    canvas_reset(&display.shown, width, height);
}

static void put_cell(int x, int y, struct cell cell)
{
    const short style = (short)(cell.style & ~STYLE_REVERSED);
    const struct look *look = &looks[style];
    const attr_t attributes = (display.coloured ? look->with_colour : look->without_colour) |
                              (cell.style & STYLE_REVERSED ? A_REVERSE : A_NORMAL);
    const bool paired = display.coloured && look->colour != DEFAULT_COLOUR;
    const wchar_t text[] = {(wchar_t)cell.character, 0};
    cchar_t glyph;

    setcchar(&glyph, text, attributes, paired ? style : 0, NULL);
    mvwadd_wchnstr(newscr, y, x, &glyph, 1);
}

/* Curses is told only of the cells that changed, which is most of what keeps a frame cheap. */
static void update_line(const struct canvas *canvas, int y)
{
    const struct cell *wanted = &canvas->cells[y * canvas->width];
    struct cell *shown = &display.shown.cells[y * canvas->width];
    const size_t size = (size_t)canvas->width * sizeof *shown;

    if (memcmp(wanted, shown, size) == 0)
        return;
    for (int x = 0; x < canvas->width; x++)
        if (wanted[x].character &&
            (wanted[x].character != shown[x].character || wanted[x].style != shown[x].style))
            put_cell(x, y, wanted[x]);
    memcpy(shown, wanted, size);
}

void display_update(const struct canvas *canvas, struct strbuf *out)
{
    /* Nobody empties the pipe while curses writes, so it gets no more at once than must fit. */
    const int band = int_max(1, display.pipe_size / (MOST_BYTES_PER_CELL * canvas->width));

    if (canvas->width != display.shown.width || canvas->height != display.shown.height)
        start_afresh(canvas->width, canvas->height, out);
    for (int y = 0; y < canvas->height; y++) {
        update_line(canvas, y);
        if ((y + 1) % band == 0 || y + 1 == canvas->height)
            send(out);
    }
}

size_t display_leave(char *out, size_t size)
{
    endwin();
    display_forget();

    const ssize_t length = read(display.source, out, size);
    return length > 0 ? (size_t)length : 0;
}

void display_forget(void)
{
    display.shown.width = display.shown.height = 0;
}
