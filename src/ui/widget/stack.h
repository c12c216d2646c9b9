/* The open views and the footer beneath them: all that the event loop drives. */
#pragma once

#include "ui/widget/prompt.h"

struct stack {
    const struct clock *clock;
    ARRAY(struct view *) views;
    size_t kept; /* those from this position up are about to be closed */
    struct prompt prompt;
    struct {
        char text[1024];
        bool is_failure;
        nanos until; /* 0 when there is none */
    } message;
    bool has_had_key;
    bool wants_repaint;    /* the terminal may show something else than it was sent */
    ARRAY(char *) remarks; /* to be printed at exit */
};

/* Takes over the view. */
void stack_init(struct stack *stack, const struct clock *clock, struct view *first);
/* Closes every view, which may leave more remarks. */
void stack_close(struct stack *stack);
void stack_free(struct stack *stack);

/* False once the user has quit. */
static inline bool stack_is_open(const struct stack *stack)
{
    return stack->views.count > 0;
}

void stack_press(struct stack *stack, int key);
void stack_save(struct stack *stack);
void stack_wait(struct stack *stack, struct waitset *set);
/* Returns whether the screen should be drawn again. */
bool stack_wake(struct stack *stack, const struct waitset *set);
void stack_draw(struct stack *stack, struct area area);
void stack_drawn(struct stack *stack, nanos start, nanos end);
