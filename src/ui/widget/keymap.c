#include "ui/widget/keymap.h"

const struct binding *keymap_find(const struct keymap *keymap, struct view *view, int key)
{
    for (size_t i = 0; i < keymap->count; i++) {
        const struct binding *binding = &keymap->bindings[i];

        for (size_t k = 0; k < COUNT_OF(binding->keys) && binding->keys[k]; k++)
            if (binding->keys[k] == key && (!binding->applies || binding->applies(view)))
                return binding;
    }
    return NULL;
}

void binding_act(const struct binding *binding, struct view *view)
{
    if (binding->act)
        binding->act(view);
    else
        binding->act_with(view, binding->argument);
}

void binding_add_names(const struct binding *binding, struct strbuf *out)
{
    for (size_t k = 0; k < COUNT_OF(binding->keys) && binding->keys[k]; k++) {
        strbuf_add_text(out, k ? " " : "");
        key_add_name(out, binding->keys[k]);
    }
}
