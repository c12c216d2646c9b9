#include "ui/widget/stack.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "ui/widget/help.h"

#define MESSAGE_TIME (8 * SECOND)

enum {
    REMARK_LIMIT = 100
};

static struct view *top_of(const struct stack *stack)
{
    return stack->views.items[stack->views.count - 1];
}

static size_t position_of(const struct view *view)
{
    size_t position = 0;

    while (view->stack->views.items[position] != view)
        position++;
    return position;
}

static void keep_only(struct stack *stack, size_t count)
{
    if (count < stack->kept)
        stack->kept = count;
}

/* Returns whether any view was closed. */
static bool settle(struct stack *stack)
{
    const size_t before = stack->views.count;

    while (stack->views.count > stack->kept) {
        struct view *view = top_of(stack);
        void (*destroy)(struct view *) = view->ops->destroy;

        if (stack->prompt.asker == view)
            stack->prompt.asker = NULL;
        destroy(view);
        stack->views.count--;
    }
    stack->kept = SIZE_MAX;
    return stack->views.count != before;
}

static void push(struct stack *stack, struct view *view)
{
    view->stack = stack;
    *array_push(&stack->views) = view;
}

void view_open(struct view *view, struct view *next)
{
    push(view->stack, next);
}

void view_close(struct view *view)
{
    keep_only(view->stack, position_of(view));
}

__attribute__((format(printf, 3, 0))) static void set_message(struct stack *stack, bool is_failure,
                                                              const char *format, va_list args)
{
    vsnprintf(stack->message.text, sizeof stack->message.text, format, args);
    stack->message.is_failure = is_failure;
    stack->message.until = clock_now(stack->clock) + MESSAGE_TIME;
}

void view_notify(struct view *view, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    set_message(view->stack, false, format, args);
    va_end(args);
}

void view_complain(struct view *view, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    set_message(view->stack, true, format, args);
    va_end(args);
}

void view_remark_at_exit(struct view *view, const char *format, ...)
{
    struct stack *stack = view->stack;
    char text[sizeof stack->message.text];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (stack->remarks.count == REMARK_LIMIT) {
        free(stack->remarks.items[0]);
        memmove(stack->remarks.items, stack->remarks.items + 1,
                --stack->remarks.count * sizeof *stack->remarks.items);
    }
    *array_push(&stack->remarks) = xstrdup(text);
}

void view_ask(struct view *view, const struct question *question)
{
    struct prompt *prompt = &view->stack->prompt;

    *prompt = (struct prompt){view, .changed = question->changed, .answered = question->answered};
    text_copy(prompt->label, sizeof prompt->label, question->label);
    text_copy(prompt->text, sizeof prompt->text, question->text);
}

void view_confirm(struct view *view, void (*agreed)(struct view *view), const char *format, ...)
{
    struct prompt *prompt = &view->stack->prompt;
    va_list args;

    *prompt = (struct prompt){view, .agreed = agreed};
    va_start(args, format);
    vsnprintf(prompt->label, sizeof prompt->label, format, args);
    va_end(args);
}

static bool has_view_below(struct view *view)
{
    return position_of(view) > 0;
}

static void repaint(struct view *view)
{
    view->stack->wants_repaint = true;
}

static void quit(struct view *view)
{
    keep_only(view->stack, 0);
}

static const struct binding general_bindings[] = {
    {{K_ESCAPE}, "back", "return to the view below", view_close, .applies = has_view_below},
    {{'?', 'h', K_F1}, "help", "show or hide the help", help_toggle},
    {{CONTROL('L')}, NULL, "draw the screen afresh", repaint},
    {{'q', K_F10}, "quit", "quit; so does Ctrl-C, and Ctrl-Z suspends", quit},
};

const struct keymap general_keymap = KEYMAP("Everywhere", general_bindings);

void stack_init(struct stack *stack, const struct clock *clock, struct view *first)
{
    *stack = (struct stack){.clock = clock, .kept = SIZE_MAX};
    push(stack, first);
}

void stack_close(struct stack *stack)
{
    keep_only(stack, 0);
    settle(stack);
}

void stack_free(struct stack *stack)
{
    stack_close(stack);
    for (size_t i = 0; i < stack->remarks.count; i++)
        free(stack->remarks.items[i]);
    array_free(&stack->remarks);
    array_free(&stack->views);
}

void stack_press(struct stack *stack, int key)
{
    stack->message.until = 0;
    if (!stack->prompt.asker || !prompt_press(&stack->prompt, key)) {
        struct view *view = top_of(stack);
        const struct binding *binding = view_binding(view, key);

        /* While a question is open, only keys that cannot lead away from it get through. */
        if (binding && (!stack->prompt.asker || (key >= K_UP && key <= K_PAGE_DOWN)))
            binding_act(binding, view);
    }
    settle(stack);
}

void stack_save(struct stack *stack)
{
    for (size_t i = 0; i < stack->views.count; i++) {
        struct view *view = stack->views.items[i];

        if (view->ops->save) {
            view->ops->save(view);
            return;
        }
    }
}

void stack_wait(struct stack *stack, struct waitset *set)
{
    for (size_t i = 0; i < stack->views.count; i++) {
        struct view *view = stack->views.items[i];

        if (view->ops->wait)
            view->ops->wait(view, set);
    }
    if (stack->message.until)
        waitset_wake_by(set, stack->message.until);
}

bool stack_wake(struct stack *stack, const struct waitset *set)
{
    bool changed = stack->message.until && clock_now(stack->clock) >= stack->message.until;

    if (changed)
        stack->message.until = 0;
    for (size_t i = 0; i < stack->views.count; i++) {
        struct view *view = stack->views.items[i];

        if (view->ops->wake)
            changed |= view->ops->wake(view, set);
    }
    return settle(stack) || changed;
}

/* A long message, such as a path with the reason why it failed, grows upwards over the view. */
static void draw_message(const struct stack *stack, struct area area)
{
    const struct area measure = area_part(area, 1, 0, area.width - 1, 0);
    const enum style style = stack->message.is_failure ? STYLE_BAD : STYLE_GOOD;
    const struct area lines =
        area_take_bottom(&area, draw_wrapped(measure, 0, style, stack->message.text));

    draw_fill(lines, STYLE_PLAIN, ' ');
    draw_wrapped(area_part(lines, 1, 0, lines.width, lines.height), 0, style, stack->message.text);
}

void stack_draw(struct stack *stack, struct area area)
{
    struct view *view = top_of(stack);
    struct area body = area;
    const struct area footer = area_take_bottom(&body, area.height > 2 || stack->prompt.asker);

    view->ops->draw(view, body);
    if (stack->prompt.asker)
        prompt_draw(&stack->prompt, footer);
    else if (stack->message.until)
        draw_message(stack, area);
    else
        footer_draw(view, footer);
}

void stack_drawn(struct stack *stack, nanos start, nanos end)
{
    for (size_t i = 0; i < stack->views.count; i++) {
        struct view *view = stack->views.items[i];

        if (view->ops->drawn)
            view->ops->drawn(view, start, end);
    }
}
