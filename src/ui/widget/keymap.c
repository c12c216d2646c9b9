#include "ui/widget/keymap.h"

/* 0 past the last. */
static int key_at(const struct binding *binding, size_t index)
{
    if (binding->run)
        return index < binding->run ? binding->keys[0] + (int)index : 0;
    return index < COUNT_OF(binding->keys) ? binding->keys[index] : 0;
}

const struct binding *keymap_find(const struct keymap *keymap, struct view *view, int key)
{
    for (size_t i = 0; i < keymap->count; i++) {
        const struct binding *binding = &keymap->bindings[i];

        for (size_t k = 0; key_at(binding, k); k++)
            if (key_at(binding, k) == key && (!binding->applies || binding->applies(view)))
                return binding;
    }
    return NULL;
}

void binding_act(const struct binding *binding, struct view *view, int key)
{
    if (binding->act)
        binding->act(view);
    else
        binding->act_with(view, binding->argument + (binding->run ? key - binding->keys[0] : 0));
}

void binding_add_names(const struct binding *binding, struct strbuf *out)
{
    key_add_name(out, binding->keys[0]);
    if (binding->run) {
        strbuf_add_char(out, '-');
        key_add_name(out, key_at(binding, binding->run - 1U));
        return;
    }
    for (size_t k = 1; key_at(binding, k); k++) {
        strbuf_add_char(out, ' ');
        key_add_name(out, key_at(binding, k));
    }
}
