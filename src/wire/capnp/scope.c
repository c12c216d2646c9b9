#include "wire/capnp/scope.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "wire/unicode.h"

enum {
    PARAMETER_LIMIT = 16
};

static const struct capnp_type builtin_types[] = {
    {CAPNP_VOID, 0, "Void"},         {CAPNP_BOOL, 1, "Bool"},      {CAPNP_INT, 8, "Int8"},
    {CAPNP_INT, 16, "Int16"},        {CAPNP_INT, 32, "Int32"},     {CAPNP_INT, 64, "Int64"},
    {CAPNP_UINT, 8, "UInt8"},        {CAPNP_UINT, 16, "UInt16"},   {CAPNP_UINT, 32, "UInt32"},
    {CAPNP_UINT, 64, "UInt64"},      {CAPNP_FLOAT, 32, "Float32"}, {CAPNP_FLOAT, 64, "Float64"},
    {CAPNP_TEXT, 0, "Text"},         {CAPNP_DATA, 0, "Data"},      {CAPNP_LIST, 0, "List"},
    {CAPNP_OPAQUE, 0, "AnyPointer"}, {CAPNP_OPAQUE, 0, "AnyList"}, {CAPNP_OPAQUE, 0, "AnyStruct"},
    {CAPNP_OPAQUE, 0, "Capability"},
};

/* Keys of the maps, of which only as much counts as is filled. */
struct child_key {
    const struct declaration *parent;
    char name[SCHEMA_NAME_LIMIT + 1];
};

struct scope_key {
    const struct declaration *declaration;
    struct scope *outer;
    struct scope *arguments[PARAMETER_LIMIT];
};

static struct scope *file_around(struct scope *scope)
{
    while (scope->outer)
        scope = scope->outer;
    return scope;
}

void resolver_blame(struct resolver *resolver, const struct scope *within, unsigned line)
{
    error_prefix(resolver->error, "%s:%u", within->path, line);
}

bool resolver_descend(struct resolver *resolver, const struct scope *within, unsigned line)
{
    if (++resolver->steps > CAPNP_STEP_LIMIT)
        return resolver_failed(resolver, within, line,
                               "the schema expands past the limit of %d steps", CAPNP_STEP_LIMIT);
    if (resolver->depth == CAPNP_NESTING_LIMIT)
        return resolver_failed(resolver, within, line,
                               "it refers to itself, or nests deeper than the limit of %d",
                               CAPNP_NESTING_LIMIT);
    resolver->depth++;
    return true;
}

static struct scope *new_scope(struct resolver *resolver, struct scope scope)
{
    return arena_copy(&resolver->scratch, &scope, sizeof scope);
}

static struct scope *intern(struct resolver *resolver, const struct scope_key *key, size_t bound)
{
    const size_t size = offsetof(struct scope_key, arguments) + bound * sizeof *key->arguments;
    struct scope *scope = map_get(&resolver->scopes, key, size);

    if (!scope) {
        char *kept = arena_copy(&resolver->scratch, key, size);
        void *arguments = bound ? kept + offsetof(struct scope_key, arguments) : NULL;

        scope = new_scope(resolver, (struct scope){key->declaration, key->outer, arguments});
        scope->path = key->outer ? key->outer->path : key->declaration->name;
        map_put(&resolver->scopes, kept, size, scope);
    }
    return scope;
}

struct scope *scope_of(struct resolver *resolver, struct scope *outer,
                       const struct declaration *declaration)
{
    return intern(resolver, &(struct scope_key){declaration, outer}, 0);
}

static struct scope *builtin_named(struct resolver *resolver, const char *name)
{
    struct scope *scope = map_get_text(&resolver->builtins, name);

    for (size_t i = 0; i < COUNT_OF(builtin_types) && !scope; i++) {
        if (strcmp(builtin_types[i].name, name) != 0)
            continue;
        scope = new_scope(resolver, (struct scope){0});
        scope->type = arena_alloc(resolver->kept, sizeof *scope->type);
        *scope->type = builtin_types[i];
        map_put_text(&resolver->builtins, scope->type->name, scope);
    }
    return scope;
}

/* Returns the size that counts. */
static size_t make_child_key(struct child_key *key, const struct declaration *parent,
                             const char *name)
{
    key->parent = parent;
    text_copy(key->name, sizeof key->name, name);
    return offsetof(struct child_key, name) + strlen(key->name);
}

/* Lists what is found by name in a declaration, at every depth. */
static bool index_children(struct resolver *resolver, const struct scope *file,
                           const struct declaration *parent)
{
    if (parent->parameters && parent->parameters->count > PARAMETER_LIMIT)
        return resolver_failed(resolver, file, parent->line,
                               "%s is over the limit of %d parameters", parent->name,
                               PARAMETER_LIMIT);
    for (struct declaration *child = parent->children; child; child = child->next) {
        struct child_key key;

        if (child->kind >= DECLARATION_FIELD)
            continue;

        const size_t size = make_child_key(&key, parent, child->name);
        if (map_get(&resolver->children, &key, size))
            return resolver_failed(resolver, file, child->line, "%s is declared twice",
                                   child->name);
        map_put(&resolver->children, arena_copy(&resolver->scratch, &key, size), size, child);
        if (!index_children(resolver, file, child))
            return false;
    }
    return true;
}

static bool read_text(struct resolver *resolver, const char *path, struct strbuf *text)
{
    if (resolver->files.count == CAPNP_FILE_LIMIT)
        return failed(resolver->error, "cannot read %s: the schema is over the limit of %d files",
                      path, CAPNP_FILE_LIMIT);
    if (!file_read(path, CAPNP_SCHEMA_BYTE_LIMIT, text, resolver->error))
        return false;
    resolver->bytes += text->length;
    if (resolver->bytes > CAPNP_SCHEMA_BYTE_LIMIT)
        return failed(resolver->error, "cannot read %s: the schema is over the limit of %d MiB",
                      path, CAPNP_SCHEMA_BYTE_LIMIT >> 20);
    unicode_to_utf8(text);
    return true;
}

static struct scope *read_file(struct resolver *resolver, const char *path)
{
    const struct declaration *declaration = NULL;
    struct strbuf text = {0};

    if (read_text(resolver, path, &text))
        declaration = syntax_parse(path, &text, &resolver->scratch, resolver->error);
    strbuf_free(&text);

    struct scope *file = declaration ? scope_of(resolver, NULL, declaration) : NULL;
    return file && index_children(resolver, file, declaration) ? file : NULL;
}

struct scope *scope_of_file(struct resolver *resolver, const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0) {
        error_set_errno(resolver->error, "cannot read %s", path);
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        error_set(resolver->error, "cannot read %s: it is not a plain file", path);
        return NULL;
    }

    const uint64_t identity[] = {status.st_dev, status.st_ino};
    struct scope *file = map_get(&resolver->files, identity, sizeof identity);
    if (!file && (file = read_file(resolver, arena_strdup(&resolver->scratch, path))))
        map_put(&resolver->files, arena_copy(&resolver->scratch, identity, sizeof identity),
                sizeof identity, file);
    return file;
}

/* The caller frees it. NULL if it is in none of the folders. */
static char *path_of_import(const struct resolver *resolver, const char *importer, const char *name)
{
    const char *slash = strrchr(importer, '/');
    struct stat status;

    if (*name != '/')
        return xformat("%.*s%s", slash ? (int)(slash + 1 - importer) : 0, importer, name);
    for (const char *const *folder = resolver->folders; *folder; folder++) {
        char *path = xformat("%s%s", *folder, name);

        if (stat(path, &status) == 0)
            return path;
        free(path);
    }
    return NULL;
}

static struct scope *import(struct resolver *resolver, struct scope *within,
                            const struct token *name)
{
    char *path = path_of_import(resolver, within->path, name->text);
    struct scope *file = path ? scope_of_file(resolver, path) : NULL;

    if (!path)
        error_set(resolver->error, "cannot find the import %s", name->text);
    if (!file)
        resolver_blame(resolver, within, name->line);
    free(path);
    return file;
}

static struct scope *child_named(struct resolver *resolver, struct scope *parent, const char *name)
{
    struct child_key key;
    const size_t size = make_child_key(&key, parent->declaration, name);
    const struct declaration *child = map_get(&resolver->children, &key, size);

    return child ? scope_of(resolver, parent, child) : NULL;
}

static struct scope *parameter_named(struct resolver *resolver, const struct scope *scope,
                                     const char *name)
{
    const struct expression *all = scope->declaration->parameters;
    size_t index = 0;

    for (const struct expression *each = all ? all->items : NULL; each; each = each->next, index++)
        if (strcmp(each->token.text, name) == 0)
            return scope->arguments ? scope->arguments[index]
                                    : builtin_named(resolver, "AnyPointer");
    return NULL;
}

static struct scope *look_up(struct resolver *resolver, struct scope *within, const char *name)
{
    for (struct scope *found; within; within = within->outer)
        if ((found = child_named(resolver, within, name)) ||
            (found = parameter_named(resolver, within, name)))
            return found;
    return builtin_named(resolver, name);
}

/* Follows an alias. Fails if nothing was found under the name. */
static struct scope *settle(struct resolver *resolver, const struct scope *within,
                            const struct token *name, struct scope *found)
{
    if (!found) {
        (void)resolver_failed(resolver, within, name->line, "%s is not declared", name->text);
        return NULL;
    }
    if (!found->declaration || found->declaration->kind != DECLARATION_ALIAS)
        return found;
    if (!found->target)
        found->target = scope_resolve(resolver, found->outer, found->declaration->type);
    return found->target;
}

/* NULL stays NULL. */
static struct scope *list_of(struct resolver *resolver, struct scope *element)
{
    if (element && !element->list)
        element->list = new_scope(resolver, (struct scope){.element = element});
    return element ? element->list : NULL;
}

static struct scope *apply(struct resolver *resolver, struct scope *within, struct scope *generic,
                           const struct expression *application)
{
    const struct declaration *declaration = generic->declaration;
    const bool is_list = generic == builtin_named(resolver, "List");
    const size_t wanted =
        declaration && declaration->parameters ? declaration->parameters->count : is_list;
    struct scope_key key = {declaration, generic->outer};
    size_t count = 0;

    if (application->count != wanted || wanted == 0) {
        (void)resolver_failed(resolver, within, application->token.line,
                              "the type takes %zu parameters, not %zu", wanted, application->count);
        return NULL;
    }
    if (is_list)
        return list_of(resolver, scope_resolve(resolver, within, application->items));
    for (const struct expression *item = application->items; item; item = item->next)
        if (!(key.arguments[count++] = scope_resolve(resolver, within, item)))
            return NULL;
    return intern(resolver, &key, count);
}

static struct scope *resolve(struct resolver *resolver, struct scope *within,
                             const struct expression *expression)
{
    const struct token *token = &expression->token;
    struct scope *base =
        expression->base ? scope_resolve(resolver, within, expression->base) : file_around(within);

    if (!base)
        return NULL;
    if (expression->kind == EXPRESSION_IMPORT)
        return import(resolver, within, token);
    if (expression->kind == EXPRESSION_APPLICATION)
        return apply(resolver, within, base, expression);
    if (expression->kind == EXPRESSION_MEMBER)
        return settle(resolver, within, token, child_named(resolver, base, token->text));
    if (expression->kind == EXPRESSION_TOKEN && token->kind == TOKEN_NAME)
        return settle(resolver, within, token, look_up(resolver, within, token->text));
    (void)resolver_failed(resolver, within, token->line, "there is a value where a name should be");
    return NULL;
}

struct scope *scope_resolve(struct resolver *resolver, struct scope *within,
                            const struct expression *expression)
{
    if (!resolver_descend(resolver, within, expression->token.line))
        return NULL;

    struct scope *scope = resolve(resolver, within, expression);
    resolver->depth--;
    return scope;
}

void resolver_free(struct resolver *resolver)
{
    map_free(&resolver->files, NULL);
    map_free(&resolver->children, NULL);
    map_free(&resolver->scopes, NULL);
    map_free(&resolver->builtins, NULL);
    arena_free(&resolver->scratch);
}
