#include "ui/widget/stack.h"

#include "ui/widget/help.h"

static struct view *top_of(const struct stack *stack)
{
    return stack->views.items[stack->views.count - 1];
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

void stack_init(struct stack *stack, const struct clock *clock, struct view *first)
{
    *stack = (struct stack){.clock = clock, .kept = SIZE_MAX};
    first->stack = stack;
    *array_push(&stack->views) = first;
}

void stack_close(struct stack *stack)
{
    stack->kept = 0;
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
    stack->has_had_key = true;
    if (!stack->prompt.asker || !prompt_press(&stack->prompt, key)) {
        struct view *view = top_of(stack);
        const struct binding *binding = view_binding(view, key);

        /* While a question is open, only keys that cannot lead away from it get through. */
        if (binding && (!stack->prompt.asker || (key >= K_UP && key <= K_PAGE_DOWN)))
            binding_act(binding, view, key);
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
