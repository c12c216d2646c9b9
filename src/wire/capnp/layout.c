/*
 * Fields are placed in the order of their ordinals, so that a new one never moves an old one. Each
 * takes the smallest hole that fits, and splits it in halves down to its own size.
 *
 * A union asks the space around it for slots, and each of its members lays itself out in those
 * same slots as if it were alone. A slot that is too small grows if a hole lies just after it.
 *
 * A size is the logarithm of a number of bits. A start is in bits.
 */
#include "wire/capnp/layout.h"

enum {
    TAG_SIZE = 4,
    WORD_SIZE = 6,
    NO_SIZE,
};

/* Halving leaves at most one of each size, and none at 0, which therefore means none. */
struct holes {
    uint32_t start[WORD_SIZE];
};

struct slot {
    uint32_t start;
    unsigned size;
};

/* What one member has taken of one slot: its beginning, less some holes. */
struct share {
    bool used;
    unsigned size;
    struct holes holes; /* from the start of the slot */
};

struct overlay {
    struct capnp_type *type; /* that has the union */
    struct space *around;
    unsigned members_begun;
    ARRAY(struct slot) slots;
    ARRAY(uint32_t) pointers;
};

/* The whole struct, or one member of a union. */
struct space {
    struct overlay *overlay; /* NULL for the struct */
    uint32_t pointer_count;

    uint32_t words;
    struct holes holes;

    bool begun;
    ARRAY(struct share) shares; /* one for each slot */
};

struct layout {
    struct arena arena;
    struct turn {
        struct capnp_field *field; /* NULL for the tag of the union */
        struct space *space;
        struct overlay *overlay;
    } turns[CAPNP_FIELD_LIMIT]; /* by ordinal */
    int end;                    /* past the highest ordinal */
    struct error *error;
};

static unsigned smallest_hole(const struct holes *holes, unsigned size)
{
    for (; size < WORD_SIZE; size++)
        if (holes->start[size])
            return size;
    return NO_SIZE;
}

/* Of a block of size `whole`, only the first of size `taken` is in use. */
static void leave_holes(struct holes *holes, uint32_t start, unsigned taken, unsigned whole)
{
    for (unsigned size = taken; size < whole && size < WORD_SIZE; size++)
        holes->start[size] = start + (1U << size);
}

static bool take_hole(struct holes *holes, unsigned size, uint32_t *start)
{
    const unsigned found = smallest_hole(holes, size);

    if (found == NO_SIZE)
        return false;
    *start = holes->start[found];
    holes->start[found] = 0;
    leave_holes(holes, *start, size, found);
    return true;
}

static bool grow_into_holes(struct holes *holes, struct slot block, unsigned wanted)
{
    for (unsigned size = block.size; size < wanted; size++)
        if (size >= WORD_SIZE || holes->start[size] != block.start + (1U << size))
            return false;
    for (unsigned size = block.size; size < wanted; size++)
        holes->start[size] = 0;
    return true;
}

static bool grow_block(struct space *space, struct slot block, unsigned wanted);

static bool grow_slot(const struct overlay *overlay, struct slot *slot, unsigned wanted)
{
    if (wanted > slot->size && grow_block(overlay->around, *slot, wanted))
        slot->size = wanted;
    return wanted <= slot->size;
}

/* The block is one that the space has given out. */
static bool grow_block(struct space *space, struct slot block, unsigned wanted)
{
    if (!space->overlay)
        return grow_into_holes(&space->holes, block, wanted);

    struct slot *slot = space->overlay->slots.items;
    struct share *share = space->shares.items;
    while (block.start - slot->start >= 1U << slot->size)
        slot++, share++;
    block.start -= slot->start;
    if (block.start > 0 || block.size != share->size)
        return grow_into_holes(&share->holes, block, wanted);
    if (!grow_slot(space->overlay, slot, wanted))
        return false;
    share->size = wanted;
    return true;
}

/* How large the share must be to take one more field. */
static unsigned size_needed(const struct share *share, unsigned size)
{
    if (!share->used)
        return size;
    if (smallest_hole(&share->holes, size) != NO_SIZE)
        return share->size;
    return (size > share->size ? size : share->size) + 1;
}

/* The size of the gap that a field would go into; NO_SIZE if the slot has none. */
static unsigned gap_for(const struct share *share, const struct slot *slot, unsigned size)
{
    const unsigned needed = size_needed(share, size);

    if (needed > slot->size)
        return NO_SIZE;
    if (!share->used)
        return slot->size;
    return needed == share->size ? smallest_hole(&share->holes, size) : needed - 1;
}

static uint32_t take_share(struct share *share, unsigned size)
{
    const unsigned needed = size_needed(share, size);
    uint32_t start = 0;

    if (share->used) {
        leave_holes(&share->holes, 0, share->size, needed);
        take_hole(&share->holes, size, &start);
    }
    share->used = true;
    share->size = needed;
    return start;
}

/* The slot with the tightest gap, else the first that can grow, else the number of slots. */
static size_t choose_slot(const struct space *member, unsigned size)
{
    const struct overlay *overlay = member->overlay;
    const size_t count = overlay->slots.count;
    unsigned tightest = NO_SIZE;
    size_t chosen = count;

    for (size_t i = 0; i < count; i++) {
        const unsigned gap = gap_for(&member->shares.items[i], &overlay->slots.items[i], size);

        if (gap < tightest)
            tightest = gap, chosen = i;
    }
    for (size_t i = 0; i < count && chosen == count; i++)
        if (grow_slot(overlay, &overlay->slots.items[i],
                      size_needed(&member->shares.items[i], size)))
            chosen = i;
    return chosen;
}

static uint32_t place_data(struct arena *arena, struct space *space, unsigned size);

static void place_tag(struct arena *arena, const struct overlay *overlay)
{
    if (overlay->type->tag_offset == CAPNP_NONE)
        overlay->type->tag_offset = (int)place_data(arena, overlay->around, TAG_SIZE);
}

/* A field can be made the first member of a new union, so the tag comes only with the second. */
static void begin_member(struct arena *arena, struct space *member)
{
    if (!member->begun && ++member->overlay->members_begun == 2)
        place_tag(arena, member->overlay);
    member->begun = true;
}

static uint32_t place_in_member(struct arena *arena, struct space *member, unsigned size)
{
    struct overlay *overlay = member->overlay;

    begin_member(arena, member);
    while (member->shares.count <= overlay->slots.count)
        *arena_push(arena, &member->shares) = (struct share){0};

    const size_t chosen = choose_slot(member, size);
    if (chosen == overlay->slots.count) {
        const struct slot slot = {place_data(arena, overlay->around, size), size};

        *arena_push(arena, &overlay->slots) = slot;
    }
    return overlay->slots.items[chosen].start + take_share(&member->shares.items[chosen], size);
}

static uint32_t place_data(struct arena *arena, struct space *space, unsigned size)
{
    uint32_t start;

    if (space->overlay)
        return place_in_member(arena, space, size);
    if (!take_hole(&space->holes, size, &start)) {
        start = space->words++ << WORD_SIZE;
        leave_holes(&space->holes, start, size, WORD_SIZE);
    }
    return start;
}

static uint32_t place_pointer(struct arena *arena, struct space *space)
{
    struct overlay *overlay = space->overlay;

    if (!overlay)
        return space->pointer_count++;
    begin_member(arena, space);
    if (space->pointer_count == overlay->pointers.count) {
        const uint32_t pointer = place_pointer(arena, overlay->around);

        *arena_push(arena, &overlay->pointers) = pointer;
    }
    return overlay->pointers.items[space->pointer_count++];
}

static void place_field(struct arena *arena, struct space *space, struct capnp_field *field)
{
    if (field->type->kind >= CAPNP_TEXT)
        field->offset = place_pointer(arena, space);
    else if (field->type->bits > 0)
        field->offset = place_data(arena, space, (unsigned)__builtin_ctz(field->type->bits));
    else /* it takes no room, but begins every member that it is in */
        for (; space->overlay; space = space->overlay->around)
            begin_member(arena, space);
}

static bool add_turn(struct layout *layout, int ordinal, struct turn turn)
{
    if (layout->turns[ordinal].space)
        return failed(layout->error, "has @%d twice", ordinal);
    layout->turns[ordinal] = turn;
    if (ordinal >= layout->end)
        layout->end = ordinal + 1;
    return true;
}

static int16_t lowest_ordinal(const struct capnp_type *group)
{
    int lowest = group->tag_ordinal != CAPNP_NONE ? group->tag_ordinal : CAPNP_FIELD_LIMIT;

    for (size_t i = 0; i < group->count; i++)
        if (group->fields[i].ordinal < lowest)
            lowest = group->fields[i].ordinal;
    return (int16_t)lowest;
}

/* The members of a union are numbered in the order of their ordinals. */
static void number_members(const struct capnp_type *type)
{
    struct capnp_field *const first = type->fields, *const end = first + type->count;

    for (struct capnp_field *member = first; member < end; member++) {
        if (member->tag == CAPNP_NONE)
            continue;
        member->tag = 0;
        for (const struct capnp_field *other = first; other < end; other++)
            if (other->tag != CAPNP_NONE && other->ordinal < member->ordinal)
                member->tag++;
    }
}

static bool add_turns(struct layout *layout, struct capnp_type *type, struct space *space)
{
    struct overlay *overlay = arena_alloc(&layout->arena, sizeof *overlay);

    *overlay = (struct overlay){type, space};
    for (size_t i = 0; i < type->count; i++) {
        struct capnp_field *field = &type->fields[i];
        const bool is_group = field->type->kind == CAPNP_GROUP;
        struct space *own = space;

        if (field->tag != CAPNP_NONE) {
            own = arena_alloc(&layout->arena, sizeof *own);
            own->overlay = overlay;
        }
        if (is_group ? !add_turns(layout, field->type, own)
                     : !add_turn(layout, field->ordinal, (struct turn){field, own}))
            return false;
        if (is_group)
            field->ordinal = lowest_ordinal(field->type);
    }
    number_members(type);
    return type->tag_ordinal == CAPNP_NONE ||
           add_turn(layout, type->tag_ordinal, (struct turn){NULL, space, overlay});
}

static bool take_turns(struct layout *layout)
{
    for (int ordinal = 0; ordinal < layout->end; ordinal++) {
        const struct turn *turn = &layout->turns[ordinal];

        if (!turn->space)
            return failed(layout->error, "skips @%d", ordinal);
        if (turn->field)
            place_field(&layout->arena, turn->space, turn->field);
        else
            place_tag(&layout->arena, turn->overlay);
    }
    return true;
}

bool capnp_lay_out(struct capnp_type *type, struct error *error)
{
    struct layout layout = {.error = error};
    struct space whole = {0};
    const bool done = add_turns(&layout, type, &whole) && take_turns(&layout);

    arena_free(&layout.arena);
    return done;
}
