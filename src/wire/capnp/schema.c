/*
 * Turns declarations into types. Structs refer to one another in circles, so a struct's type is
 * made empty when it is first named and filled later; defaults come last, as they need the filled
 * types.
 */
#include "wire/capnp/schema.h"

#include "base/text.h"
#include "wire/capnp/constant.h"
#include "wire/capnp/layout.h"

enum {
    TYPE_NAME_LIMIT = 96,
    /* Each field is held against those before it, for its name and its place. */
    PAIRS_PER_STEP = 16,
};

struct pending_default {
    struct capnp_field *field;
    struct scope *within;
    const struct expression *value;
};

struct compiler {
    struct resolver resolver;
    struct capnp_schema *schema;
    ARRAY(struct scope *) structs; /* every one that has been named */
    ARRAY(struct pending_default) defaults;
};

static struct capnp_type *new_type(struct compiler *compiler, enum capnp_kind kind,
                                   const char *name)
{
    struct arena *arena = &compiler->schema->arena;
    struct capnp_type *type = arena_alloc(arena, sizeof *type);

    *type = (struct capnp_type){kind, .name = arena_strdup(arena, name), .tag_offset = CAPNP_NONE,
                                .tag_ordinal = CAPNP_NONE};
    return type;
}

/* Of a struct, a group or an enum. Those of a union count as members of what it is in. */
static size_t count_members(const struct declaration *parent)
{
    size_t count = 0;

    for (const struct declaration *child = parent->children; child; child = child->next)
        count += child->kind == DECLARATION_UNION ? count_members(child)
                                                  : child->kind >= DECLARATION_FIELD;
    return count;
}

static bool make_enum(struct compiler *compiler, struct scope *scope)
{
    struct arena *arena = &compiler->schema->arena;
    const struct declaration *declaration = scope->declaration;
    struct capnp_type *type = scope->type = new_type(compiler, CAPNP_ENUM, declaration->name);

    type->bits = 16;
    type->count = count_members(declaration);
    type->enumerants = arena_alloc(arena, type->count * sizeof *type->enumerants);
    compiler->resolver.steps += type->count;
    for (const struct declaration *each = declaration->children; each; each = each->next) {
        if ((size_t)each->ordinal >= type->count || type->enumerants[each->ordinal])
            return resolver_failed(&compiler->resolver, scope, each->line,
                                   "the numbers of %s do not count up from @0", type->name);
        type->enumerants[each->ordinal] = arena_strdup(arena, each->name);
    }
    return true;
}

static bool make_type(struct compiler *compiler, struct scope *scope, const struct scope *user,
                      unsigned line);

static bool make_list(struct compiler *compiler, struct scope *scope, const struct scope *user,
                      unsigned line)
{
    if (!resolver_descend(&compiler->resolver, user, line) ||
        !make_type(compiler, scope->element, user, line))
        return false;
    compiler->resolver.depth--;

    char *name = xformat("List(%.*s)", TYPE_NAME_LIMIT, scope->element->type->name);
    scope->type = new_type(compiler, CAPNP_LIST, name);
    scope->type->element = scope->element->type;
    free(name);
    return true;
}

/* Gives the scope its type. `user` and `line` say who asks. */
static bool make_type(struct compiler *compiler, struct scope *scope, const struct scope *user,
                      unsigned line)
{
    const struct declaration *declaration = scope->declaration;

    if (scope->type)
        return scope->type->kind != CAPNP_LIST || scope->element ||
               resolver_failed(&compiler->resolver, user, line, "List needs a parameter");
    if (scope->element)
        return make_list(compiler, scope, user, line);
    switch (declaration->kind) {
    case DECLARATION_STRUCT:
        scope->type = new_type(compiler, CAPNP_STRUCT, declaration->name);
        *array_push(&compiler->structs) = scope;
        return true;
    case DECLARATION_INTERFACE:
        scope->type = new_type(compiler, CAPNP_OPAQUE, declaration->name);
        return true;
    case DECLARATION_ENUM:
        return make_enum(compiler, scope);
    default:
        return resolver_failed(&compiler->resolver, user, line, "%s is not a type",
                               declaration->name);
    }
}

static bool fill_fields(struct compiler *compiler, struct scope *scope,
                        const struct declaration *parent, struct capnp_type *type);

static bool add_field(struct compiler *compiler, struct scope *scope,
                      const struct declaration *member, struct capnp_type *type, bool in_union)
{
    struct resolver *resolver = &compiler->resolver;
    struct arena *arena = &compiler->schema->arena;

    if (capnp_field_named(type, member->name))
        return resolver_failed(resolver, scope, member->line, "%s is declared twice", member->name);

    struct capnp_field *field = &type->fields[type->count++];
    *field = (struct capnp_field){
        .name = arena_strdup(arena, member->name),
        .comment = arena_strdup(arena, member->comment),
        .ordinal = (int16_t)member->ordinal,
        .tag = in_union ? 0 : CAPNP_NONE,
    };
    if (member->kind == DECLARATION_GROUP) {
        field->type = new_type(compiler, CAPNP_GROUP, member->name);
        if (count_members(member) == 0)
            return resolver_failed(resolver, scope, member->line, "%s is empty", member->name);
        return fill_fields(compiler, scope, member, field->type);
    }

    struct scope *named = scope_resolve(resolver, scope, member->type);
    if (!named || !make_type(compiler, named, scope, member->line))
        return false;
    field->type = named->type;
    if (member->value)
        *array_push(&compiler->defaults) = (struct pending_default){field, scope, member->value};
    return true;
}

static bool add_members(struct compiler *compiler, struct scope *scope,
                        const struct declaration *parent, struct capnp_type *type)
{
    struct resolver *resolver = &compiler->resolver;
    const bool in_union = parent->kind == DECLARATION_UNION;
    bool has_union = in_union, added = true;

    for (const struct declaration *each = parent->children; added && each; each = each->next) {
        if (each->ordinal >= CAPNP_FIELD_LIMIT || type->count > CAPNP_FIELD_LIMIT)
            return resolver_failed(resolver, scope, each->line, "%s is over the limit of %d fields",
                                   scope->declaration->name, CAPNP_FIELD_LIMIT);
        if (each->kind == DECLARATION_UNION) {
            if (has_union || count_members(each) < 2)
                return resolver_failed(resolver, scope, each->line, "a union needs %s",
                                       has_union ? "a name here" : "two members");
            has_union = true;
            type->tag_ordinal = each->ordinal;
            added = add_members(compiler, scope, each, type);
        } else if (each->kind >= DECLARATION_FIELD) {
            added = add_field(compiler, scope, each, type, in_union);
        }
        resolver->steps += 1 + (each->ordinal > 0 ? (size_t)each->ordinal / PAIRS_PER_STEP : 0);
    }
    return added;
}

static bool fill_fields(struct compiler *compiler, struct scope *scope,
                        const struct declaration *parent, struct capnp_type *type)
{
    type->fields =
        arena_alloc(&compiler->schema->arena, count_members(parent) * sizeof *type->fields);
    return add_members(compiler, scope, parent, type);
}

static bool fill_struct(struct compiler *compiler, struct scope *scope)
{
    struct error why;

    return fill_fields(compiler, scope, scope->declaration, scope->type) &&
           (capnp_lay_out(scope->type, &why) ||
            resolver_failed(&compiler->resolver, scope, scope->declaration->line, "%s %s",
                            scope->type->name, why.text));
}

/* Names the structs that are declared in the scope, at every depth. */
static void define_structs(struct compiler *compiler, struct scope *outer, const char *prefix)
{
    struct capnp_schema *schema = compiler->schema;

    for (const struct declaration *each = outer->declaration->children; each; each = each->next) {
        if (each->kind != DECLARATION_STRUCT)
            continue;

        struct scope *scope = scope_of(&compiler->resolver, outer, each);
        const char *name = arena_format(&schema->arena, "%.*s%s%s", SCHEMA_NAME_LIMIT, prefix,
                                        *prefix ? "." : "", each->name);
        make_type(compiler, scope, outer, each->line);
        *array_push(&schema->structs) = (struct capnp_definition){name, scope->type};
        define_structs(compiler, scope, name);
    }
}

static bool fill_default(struct compiler *compiler, const struct pending_default *pending)
{
    struct capnp_constant *constant = arena_alloc(&compiler->schema->arena, sizeof *constant);

    pending->field->initial = constant;
    return constant_evaluate(&compiler->resolver, pending->within, pending->value,
                             pending->field->type, constant);
}

bool capnp_schema_load(struct capnp_schema *schema, const char *path, const char *const *folders,
                       struct error *error)
{
    struct compiler compiler = {{folders, &schema->arena, .error = error}, schema};

    *schema = (struct capnp_schema){0};

    struct scope *file = scope_of_file(&compiler.resolver, path);
    bool done = file != NULL;
    if (file)
        define_structs(&compiler, file, "");
    for (size_t i = 0; done && i < compiler.structs.count; i++)
        done = fill_struct(&compiler, compiler.structs.items[i]);
    for (size_t i = 0; done && i < compiler.defaults.count; i++)
        done = fill_default(&compiler, &compiler.defaults.items[i]);
    array_free(&compiler.structs);
    array_free(&compiler.defaults);
    resolver_free(&compiler.resolver);
    return done;
}

void capnp_schema_free(struct capnp_schema *schema)
{
    array_free(&schema->structs);
    arena_free(&schema->arena);
}

const struct capnp_type *capnp_schema_struct(const struct capnp_schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->structs.count; i++)
        if (text_equal(schema->structs.items[i].name, name))
            return schema->structs.items[i].type;
    return NULL;
}

const struct capnp_field *capnp_field_tagged(const struct capnp_type *type, unsigned tag)
{
    for (size_t i = 0; i < type->count; i++)
        if (type->fields[i].tag == (int)tag)
            return &type->fields[i];
    return NULL;
}
