#include "ui/widget/view.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "ui/widget/stack.h"

#define MESSAGE_TIME (8 * SECOND)

enum {
    REMARK_LIMIT = 100
};

static size_t position_of(const struct view *view)
{
    size_t position = 0;

    while (view->stack->views.items[position] != view)
        position++;
    return position;
}

void view_open(struct view *view, struct view *next)
{
    next->stack = view->stack;
    *array_push(&view->stack->views) = next;
}

void view_close(struct view *view)
{
    view->stack->kept = size_min(view->stack->kept, position_of(view));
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

void view_announce(struct view *view, bool is_failure, const char *text)
{
    struct stack *stack = view->stack;

    (is_failure ? view_complain : view_notify)(view, "%s", text);
    if (stack->remarks.count == REMARK_LIMIT) {
        free(stack->remarks.items[0]);
        memmove(stack->remarks.items, stack->remarks.items + 1,
                --stack->remarks.count * sizeof *stack->remarks.items);
    }
    *array_push(&stack->remarks) = xstrdup(stack->message.text);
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
