#include "cli/screen.h"

#include <unistd.h>

#include "cli/command/commands.h"
#include "cli/options/config_file.h"
#include "cli/signals.h"
#include "ui/browser/browser_view.h"
#include "ui/dashboard/dashboard.h"
#include "ui/term/terminal.h"
#include "ui/widget/stack.h"

/* Between two drawings that no key asked for: a file being read has news far more often. */
#define SHORTEST_SHOWING (30 * MILLISECOND)

static void restore_and_die(int number)
{
    terminal_restore();
    raise(number);
}

static bool has_disposition(int number, void (*handler)(int))
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler == handler;
}

/* Before curses starts, which would otherwise install handlers of its own. */
static void catch_signals(void)
{
    static const int events[] = {SIGQUIT, SIGHUP, SIGUSR1, SIGWINCH, SIGCONT};
    static const int crashes[] = {SIGSEGV, SIGABRT, SIGFPE, SIGILL};
    const struct sigaction last_words = {.sa_handler = restore_and_die,
                                         .sa_flags = (int)SA_RESETHAND};

    signals_catch_exit();
    for (size_t i = 0; i < COUNT_OF(events); i++)
        signals_catch(events[i]);
    if (!has_disposition(SIGTSTP, SIG_IGN))
        signals_catch(SIGTSTP);
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        if (has_disposition(crashes[i], SIG_DFL))
            sigaction(crashes[i], &last_words, NULL);
}

static void suspend(void)
{
    terminal_restore();
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    signals_catch(SIGTSTP);
}

/* Returns whether the screen should be drawn again. */
static bool obey_signals(struct stack *stack)
{
    if (signals_take(SIGTSTP)) {
        suspend();
        stack->wants_repaint = true;
    }
    if (signals_take(SIGCONT))
        stack->wants_repaint = true;
    if (signals_take(SIGWINCH))
        stack->wants_repaint = true;
    if (signals_take(SIGUSR1))
        stack_save(stack);
    return stack->wants_repaint;
}

static bool is_told_to_end(void)
{
    return signals_want_exit() || signals_take(SIGHUP) || signals_take(SIGQUIT);
}

static bool press_keys(struct stack *stack)
{
    const nanos now = clock_now(stack->clock);
    bool pressed = false;

    for (int key; stack_is_open(stack) && (key = terminal_take_key(now)) != K_NONE; pressed = true)
        stack_press(stack, key);
    return pressed;
}

/* Returns the time at which the drawing was finished. */
static nanos draw(struct stack *stack)
{
    const nanos start = clock_now(stack->clock);

    stack_draw(stack, terminal_begin());
    terminal_present();

    const nanos end = clock_now(stack->clock);
    stack_drawn(stack, start, end);
    return end;
}

static void wait_for_anything(struct stack *stack, struct waitset *set, nanos draw_at)
{
    waitset_reset(set);
    terminal_wait(set);
    stack_wait(stack, set);
    if (terminal_is_ready())
        waitset_wake_by(set, draw_at);
    signals_sleep(set);
}

static void run(struct stack *stack)
{
    struct waitset set = {0};
    nanos draw_at = LONG_AGO, drawn_at = LONG_AGO;

    while (stack_is_open(stack) && !is_told_to_end()) {
        if (stack->wants_repaint)
            terminal_resume();
        stack->wants_repaint = false;
        if (clock_now(stack->clock) >= draw_at && terminal_is_ready()) {
            drawn_at = draw(stack);
            draw_at = NEVER;
        }
        wait_for_anything(stack, &set, draw_at);
        if (!terminal_wake(&set, clock_now(stack->clock)))
            break;
        if (stack_wake(stack, &set) && draw_at == NEVER)
            draw_at = drawn_at + SHORTEST_SHOWING;
        if (obey_signals(stack))
            draw_at = LONG_AGO;
        if (press_keys(stack))
            draw_at = LONG_AGO;
    }
    waitset_free(&set);
}

/* Writing to a terminal that has stopped reading would keep the program from ending. */
static void print_remarks(const struct stack *stack)
{
    struct pollfd room = {.fd = STDERR_FILENO, .events = POLLOUT};
    const int patience_ms = 250;

    for (size_t i = 0; i < stack->remarks.count && poll(&room, 1, patience_ms) != 0; i++)
        report("%s", stack->remarks.items[i]);
}

int screen_run(struct view *view)
{
    struct stack stack;
    struct error error;

    stack_init(&stack, &system_clock, view);
    catch_signals();

    const bool opened = terminal_open(&error);
    if (opened) {
        report_before_fatal(terminal_restore);
        run(&stack);
        terminal_close();
    }
    stack_close(&stack);
    print_remarks(&stack);
    stack_free(&stack);
    return opened ? EXIT_DONE : report_failure(&error);
}

static char *save_defaults(const struct process_choice *choice, const char *sort,
                           struct error *error)
{
    const struct setting settings[] = {
        {"sort", sort},
        {"columns", choice->columns},
        {"user", choice->user},
        {"hide-kernel", choice->hides_kernel ? "" : NULL},
        {"tree", choice->tree ? "" : NULL},
        {"threads", choice->threads ? "" : NULL},
    };
    char *path = config_file_path();

    if (path ? config_file_update(path, settings, COUNT_OF(settings), error)
             : failed(error, "cannot save the defaults: HOME is not set"))
        return path;
    free(path);
    return NULL;
}

int show_on_screen(const struct options *options, struct session *session)
{
    const struct dashboard_setup setup = {
        &options->session, .at = options->session.landmark, options->sort,
        options->filter,   .browse = browser_view_create,   options->processes,
        save_defaults};
    const int status = screen_run(dashboard_create(session, &setup));

    return session_state(session).failed ? EXIT_FAILED : status;
}
