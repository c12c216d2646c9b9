#include "ui/term/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "ui/term/display.h"
#include "ui/term/key.h"

#define SEQUENCE_PATIENCE (20 * MILLISECOND) /* after which an ESC was the Esc key */

enum {
    DEFAULT_WIDTH = 80,
    DEFAULT_HEIGHT = 24,
    WIDTH_LIMIT = 1000,
    HEIGHT_LIMIT = 500,
    RESTORE_PATIENCE_MS = 250,
};

static struct {
    int input; /* -1 without a keyboard */
    bool taken, gone;
    struct termios found;
    struct canvas canvas;
    struct strbuf output;
    size_t sent; /* of the output */
    char typed[256];
    size_t typed_length;
    nanos typed_at;
} terminal;

static int mode_fd(void)
{
    return terminal.input >= 0 ? terminal.input : STDOUT_FILENO;
}

bool terminal_open(struct error *error)
{
    if (!isatty(STDOUT_FILENO))
        return failed(error, "cannot start the screen: standard output is not a terminal");
    if (!display_open(error))
        return false;
    terminal.input =
        isatty(STDIN_FILENO) ? STDIN_FILENO : open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NOCTTY);
    terminal_resume();
    return true;
}

void terminal_resume(void)
{
    if (!terminal.taken)
        tcgetattr(mode_fd(), &terminal.found);

    struct termios raw = terminal.found;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ECHONL | IEXTEN);
    raw.c_iflag &= ~(tcflag_t)(ICRNL | INLCR | IGNCR);
    raw.c_oflag &= ~(tcflag_t)ONLCR;
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    tcsetattr(mode_fd(), TCSANOW, &raw);
    terminal.taken = true;
    display_forget();
}

/* The shell shares the descriptor's flags, so they are changed only for the moment. */
static size_t write_some(const char *bytes, size_t length)
{
    const int flags = fcntl(STDOUT_FILENO, F_GETFL);

    fcntl(STDOUT_FILENO, F_SETFL, flags | O_NONBLOCK);
    const ssize_t written = write(STDOUT_FILENO, bytes, length);
    terminal.gone |= written < 0 && errno != EAGAIN && errno != EINTR;
    fcntl(STDOUT_FILENO, F_SETFL, flags);
    return written > 0 ? (size_t)written : 0;
}

/* Gives up on a terminal that has stopped reading. */
static void write_patiently(const char *bytes, size_t length)
{
    struct pollfd room = {.fd = STDOUT_FILENO, .events = POLLOUT};

    for (size_t sent = 0, more = 1; sent < length && more > 0; sent += more)
        more = poll(&room, 1, RESTORE_PATIENCE_MS) ? write_some(bytes + sent, length - sent) : 0;
}

static void drop_output(void)
{
    terminal.output.length = terminal.sent = 0;
}

void terminal_restore(void)
{
    char farewell[512];

    if (!terminal.taken)
        return;
    terminal.taken = false;
    write_patiently(strbuf_text(&terminal.output) + terminal.sent,
                    terminal.output.length - terminal.sent);
    drop_output();
    write_patiently(farewell, display_leave(farewell, sizeof farewell));
    tcsetattr(mode_fd(), TCSANOW, &terminal.found);
}

void terminal_close(void)
{
    terminal_restore();
    display_close();
    if (terminal.input > STDIN_FILENO)
        close(terminal.input);
    canvas_free(&terminal.canvas);
    strbuf_free(&terminal.output);
}

bool terminal_is_ready(void)
{
    return terminal.output.length == 0;
}

void terminal_wait(struct waitset *set)
{
    if (terminal.input >= 0)
        waitset_add(set, terminal.input, POLLIN);
    waitset_add(set, STDOUT_FILENO, terminal_is_ready() ? 0 : POLLOUT);
    if (terminal.typed_length > 0)
        waitset_wake_by(set, terminal.typed_at + SEQUENCE_PATIENCE);
    if (terminal.gone)
        waitset_wake_by(set, LONG_AGO);
}

static void send_output(void)
{
    if (terminal_is_ready())
        return;
    terminal.sent +=
        write_some(terminal.output.data + terminal.sent, terminal.output.length - terminal.sent);
    if (terminal.sent == terminal.output.length)
        drop_output();
}

/* Another reader, such as an ssh that asks for a password, may have taken the bytes first. */
static void read_input(nanos now)
{
    const int flags = fcntl(terminal.input, F_GETFL);

    fcntl(terminal.input, F_SETFL, flags | O_NONBLOCK);
    const ssize_t length = read(terminal.input, terminal.typed + terminal.typed_length,
                                sizeof terminal.typed - terminal.typed_length);
    terminal.gone |= length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR);
    fcntl(terminal.input, F_SETFL, flags);
    terminal.typed_length += length > 0 ? (size_t)length : 0;
    terminal.typed_at = now;
}

bool terminal_wake(const struct waitset *set, nanos now)
{
    const int input = waitset_events(set, terminal.input);
    const int output = waitset_events(set, STDOUT_FILENO);

    if ((input | output) & (POLLHUP | POLLERR | POLLNVAL))
        return false;
    if (input & POLLIN)
        read_input(now);
    if (output & POLLOUT)
        send_output();
    return !terminal.gone;
}

int terminal_take_key(nanos now)
{
    int key = K_NONE;

    while (key == K_NONE && terminal.typed_length > 0) {
        size_t taken = key_decode(terminal.typed, terminal.typed_length, &key);

        if (taken == 0 && now < terminal.typed_at + SEQUENCE_PATIENCE)
            break;
        if (taken == 0) {
            taken = 1;
            key = terminal.typed[0] == K_ESCAPE ? K_ESCAPE : K_NONE;
        }
        terminal.typed_length -= taken;
        memmove(terminal.typed, terminal.typed + taken, terminal.typed_length);
    }
    return key;
}

/* A serial line reports no size. */
static int dimension(int reported, const char *variable, int usual, int limit)
{
    const char *text = getenv(variable);
    const long value = reported > 0 ? reported : text ? strtol(text, NULL, 10) : 0;

    return value <= 0 ? usual : value > limit ? limit : (int)value;
}

struct area terminal_begin(void)
{
    struct winsize size = {0};

    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return canvas_reset(&terminal.canvas,
                        dimension(size.ws_col, "COLUMNS", DEFAULT_WIDTH, WIDTH_LIMIT),
                        dimension(size.ws_row, "LINES", DEFAULT_HEIGHT, HEIGHT_LIMIT));
}

void terminal_present(void)
{
    display_update(&terminal.canvas, &terminal.output);
    send_output();
}
