#include "wire/capnp/value.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static uint64_t stored_bits(const struct capnp_struct *from, size_t offset, unsigned width)
{
    switch (width) {
    case 1:
        return capnp_bit(from, offset / 8, offset % 8);
    case 8:
        return capnp_u8(from, offset / 8);
    case 16:
        return capnp_u16(from, offset / 8);
    case 32:
        return capnp_u32(from, offset / 8);
    case 64:
        return capnp_u64(from, offset / 8);
    default:
        return 0;
    }
}

static struct capnp_value empty(const struct capnp_type *type, enum capnp_presence presence)
{
    struct capnp_value value;

    memset(&value, 0, sizeof value); /* an initialiser would clear only the union's first member */
    value.type = type;
    value.presence = presence;
    if (type->kind == CAPNP_TEXT || type->kind == CAPNP_DATA)
        value.bytes.bytes = "";
    return value;
}

/* `constant` may be NULL. */
static struct capnp_value from_schema(const struct capnp_type *type,
                                      const struct capnp_constant *constant,
                                      enum capnp_presence presence)
{
    struct capnp_value value = empty(type, presence);

    value.constant = constant;
    if (constant && constant->bytes)
        value.bytes = (struct capnp_text){constant->bytes, constant->count};
    else if (constant && capnp_is_number(type))
        value.bits = constant->bits;
    return value;
}

/* A list of numbers or pointers may have grown into a list of structs that begin with those. */
static bool can_hold(const struct capnp_list *list, const struct capnp_type *element)
{
    if (list->count == 0 || element->kind == CAPNP_VOID)
        return true;
    if (list->of_bits || element->kind == CAPNP_BOOL)
        return list->of_bits && element->kind == CAPNP_BOOL;
    if (element->kind >= CAPNP_TEXT)
        return element->kind == CAPNP_STRUCT || list->first.pointer_count > 0;
    return list->first.data_bytes * 8 >= element->bits;
}

static bool find_bytes(const struct capnp_struct *from, size_t pointer, struct capnp_value *value)
{
    const bool has_nul = value->type->kind == CAPNP_TEXT;
    struct capnp_list list;

    if (!capnp_find_list(from, pointer, &list) || list.of_bits || list.first.data_bytes != 1 ||
        list.count < has_nul)
        return false;
    value->bytes = (struct capnp_text){(const char *)list.first.data, list.count - has_nul};
    return true;
}

static struct capnp_value behind_pointer(const struct capnp_struct *from, size_t pointer,
                                         const struct capnp_type *type,
                                         const struct capnp_constant *initial)
{
    struct capnp_value value = empty(type, CAPNP_SET);
    bool found = true;

    if (capnp_is_null(from, pointer))
        return from_schema(type, initial, CAPNP_UNSET);
    if (type->kind == CAPNP_STRUCT)
        found = capnp_find_struct(from, pointer, &value.fields);
    else if (type->kind == CAPNP_LIST)
        found = capnp_find_list(from, pointer, &value.list) && can_hold(&value.list, type->element);
    else if (type->kind != CAPNP_OPAQUE)
        found = find_bytes(from, pointer, &value);
    return found ? value : empty(type, CAPNP_DAMAGED);
}

/* Which member of the union is set. */
static uint64_t tag_of(const struct capnp_value *parent)
{
    for (size_t i = parent->constant ? parent->constant->count : 0; i-- > 0;)
        if (parent->constant->items[i].field->tag != CAPNP_NONE)
            return (uint64_t)parent->constant->items[i].field->tag;
    return stored_bits(&parent->fields, (size_t)parent->type->tag_offset, 16);
}

struct capnp_value capnp_value_field(const struct capnp_value *parent,
                                     const struct capnp_field *field)
{
    const struct capnp_type *type = field->type;

    if (!capnp_is_readable(parent))
        return empty(type, parent->presence);
    if (field->tag != CAPNP_NONE && tag_of(parent) != (uint64_t)field->tag)
        return empty(type, CAPNP_ABSENT);
    for (size_t i = parent->constant ? parent->constant->count : 0; i-- > 0;)
        if (parent->constant->items[i].field == field)
            return from_schema(type, &parent->constant->items[i], CAPNP_SET);
    if (type->kind == CAPNP_GROUP)
        return capnp_value_of(type, parent->fields);
    if (type->kind >= CAPNP_TEXT)
        return behind_pointer(&parent->fields, field->offset, type, field->initial);

    const uint64_t initial = field->initial ? field->initial->bits : 0;
    return (struct capnp_value){
        type, .bits = stored_bits(&parent->fields, field->offset, type->bits) ^ initial};
}

size_t capnp_value_length(const struct capnp_value *list)
{
    return list->constant ? list->constant->count : list->list.count;
}

struct capnp_value capnp_value_element(const struct capnp_value *list, size_t index)
{
    const struct capnp_type *type = list->type->element;

    if (index >= capnp_value_length(list))
        return empty(type, list->presence == CAPNP_DAMAGED ? CAPNP_DAMAGED : CAPNP_ABSENT);
    if (list->constant)
        return from_schema(type, &list->constant->items[index], CAPNP_SET);
    if (list->list.of_bits)
        return (struct capnp_value){type,
                                    .bits = stored_bits(&list->list.first, index, type->bits)};

    const struct capnp_struct element = capnp_element(&list->list, index);
    if (type->kind == CAPNP_STRUCT)
        return capnp_value_of(type, element);
    if (type->kind >= CAPNP_TEXT)
        return behind_pointer(&element, 0, type, NULL);
    return (struct capnp_value){type, .bits = stored_bits(&element, 0, type->bits)};
}

static int64_t signed_of(const struct capnp_value *value)
{
    const uint64_t sign = UINT64_C(1) << (value->type->bits - 1);

    return (int64_t)((value->bits ^ sign) - sign);
}

static double real_of(const struct capnp_value *value)
{
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)value->bits};
    const union {
        uint64_t bits;
        double value;
    } wide = {value->bits};

    return value->type->bits == 32 ? narrow.value : wide.value;
}

static char *spell_real(const struct capnp_value *value, char out[NUMBER_TEXT_SIZE])
{
    const bool is_narrow = value->type->bits == 32;
    const double real = real_of(value);

    if (!isfinite(real))
        return strcpy(out, isnan(real) ? "NaN" : real > 0 ? "Infinity" : "-Infinity");
    for (int digits = is_narrow ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(out, NUMBER_TEXT_SIZE, "%.*g", digits, real);
        if ((is_narrow ? strtof(out, NULL) : strtod(out, NULL)) == real)
            break;
    }
    return out;
}

char *capnp_value_spell(const struct capnp_value *value, char out[NUMBER_TEXT_SIZE])
{
    if (value->type->kind == CAPNP_FLOAT)
        return spell_real(value, out);
    if (value->type->kind == CAPNP_BOOL)
        return strcpy(out, value->bits ? "true" : "false");
    if (value->type->kind == CAPNP_INT)
        snprintf(out, NUMBER_TEXT_SIZE, "%" PRId64, signed_of(value));
    else
        snprintf(out, NUMBER_TEXT_SIZE, "%" PRIu64, value->bits);
    return out;
}

/* Widened as it is, a Float32 of 0.1 would break a budget of 0.1. */
double capnp_value_number(const struct capnp_value *value)
{
    char text[NUMBER_TEXT_SIZE];

    if (!capnp_is_readable(value) || !capnp_is_number(value->type))
        return NAN;
    if (value->type->kind == CAPNP_FLOAT)
        return value->type->bits == 32 ? strtod(spell_real(value, text), NULL) : real_of(value);
    return value->type->kind == CAPNP_INT ? (double)signed_of(value) : (double)value->bits;
}

const char *capnp_value_enumerant(const struct capnp_value *value)
{
    const struct capnp_type *type = value->type;

    return type->kind == CAPNP_ENUM && capnp_is_readable(value) && value->bits < type->count
               ? type->enumerants[value->bits]
               : NULL;
}
