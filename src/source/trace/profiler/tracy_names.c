#include "source/trace/profiler/tracy_names.h"

#include <inttypes.h>

static const struct {
    enum tracy_role answer;
    const char *noun;
} kinds[] = {
    [TRACY_ASK_STRING] = {TRACY_STRING, "text"},
    [TRACY_ASK_THREAD_NAME] = {TRACY_THREAD_NAME, "thread"},
    [TRACY_ASK_LOCATION] = {TRACY_LOCATION, "zone"},
    [TRACY_ASK_PLOT_NAME] = {TRACY_PLOT_NAME, "plot"},
    [TRACY_ASK_FRAME_NAME] = {TRACY_FRAME_NAME, "frame"},
    [TRACY_ASK_FIBER_NAME] = {TRACY_FIBER_NAME, "fiber"},
};

static void ask(struct tracy_names *names, struct tracy_name *name)
{
    tracy_write_query((enum tracy_query)name->key.query, name->key.address, names->queries);
    names->unknown++;
    if (name->key.query != TRACY_ASK_LOCATION)
        return;
    *(names->first_asked ? &names->last_asked->next : &names->first_asked) = name;
    names->last_asked = name;
}

struct tracy_name *tracy_name(struct tracy_names *names, enum tracy_query query, uint64_t address)
{
    const struct tracy_key key = {address, query};
    struct tracy_name *name = map_get(&names->all, &key, sizeof key);

    if (name)
        return name;
    name = arena_alloc(&names->arena, sizeof *name);
    name->key = key;
    name->is_known = address == 0;
    name->name.text =
        address ? arena_format(&names->arena, "%s 0x%" PRIx64, kinds[query].noun, address) : "";
    map_put(&names->all, &name->key, sizeof key, name);
    trace_limit_names(names->trace, names->all.count, names->arena.bytes);
    if (address)
        ask(names, name);
    return name;
}

static void settle(struct tracy_names *names, struct tracy_name *name, const char *text)
{
    trace_replace_name(names->trace, trace_text_of(name->name.text), trace_text_of(text));
    if (name->track)
        trace_rename(names->trace, &name->track->name, trace_text_of(text));
    name->name = (struct cached_name){text};
    name->is_known = true;
    names->unknown--;
}

/* A location only says where its name is, and then waits for that. */
static void take_location(struct tracy_names *names, uint64_t address)
{
    struct tracy_name *location = names->first_asked;

    if (!location)
        return;
    names->first_asked = location->next;

    struct tracy_name *string = tracy_name(names, TRACY_ASK_STRING, address);
    if (string->is_known) {
        settle(names, location, string->name.text);
        return;
    }
    location->next = string->next;
    string->next = location;
}

static void take_text(struct tracy_names *names, struct tracy_key key,
                      const struct tracy_item *answer)
{
    struct tracy_name *name = map_get(&names->all, &key, sizeof key);

    if (!name || name->is_known)
        return;

    const char *text = arena_strndup(&names->arena, answer->text, answer->length);
    for (; name; name = name->next)
        settle(names, name, text);
    trace_limit_names(names->trace, names->all.count, names->arena.bytes);
}

void tracy_names_take_answer(struct tracy_names *names, const struct tracy_item *answer)
{
    uint64_t query = 0;

    while (query < COUNT_OF(kinds) && kinds[query].answer != answer->role)
        query++;
    if (query == TRACY_ASK_LOCATION)
        take_location(names, answer->address);
    else
        take_text(names, (struct tracy_key){answer->address, query}, answer);
}

void tracy_names_free(struct tracy_names *names)
{
    map_free(&names->all, NULL);
    arena_free(&names->arena);
}
