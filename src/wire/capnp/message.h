/*
 * Reads unpacked Cap'n Proto messages without a schema. Nothing here can fail or leave the buffer:
 * a pointer that is null, of the wrong kind or out of bounds reads as an empty value.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CAPNP_WORD = 8,
    CAPNP_SEGMENT_LIMIT = 512
};

struct capnp_segment {
    const uint8_t *message; /* begins with the table of segments */
    size_t message_length;
    const uint8_t *start;
    size_t words;
};

/* All zero is a struct in which every field has its default. */
struct capnp_struct {
    struct capnp_segment segment;
    const uint8_t *data; /* its pointers follow the data */
    uint32_t data_bytes, pointer_count;
};

/* Every element is seen as a struct: a number as its data, a pointer as its first pointer. */
struct capnp_list {
    struct capnp_struct first;
    uint32_t count;
    bool of_bits; /* then `first` has them all as its data */
};

/* Not NUL-terminated. */
struct capnp_text {
    const char *bytes;
    size_t length;
};

/* The size of the table of segments, from a message's first four bytes; 0 if it is no table. */
size_t capnp_table_size(const uint8_t *head);
/* The size of the whole message, or 0 unless the `length` bytes hold a table. */
uint64_t capnp_message_size(const uint8_t *head, size_t length);

/* The bytes may be only the start of the message. False if they hold no root struct. */
bool capnp_root(const uint8_t *bytes, size_t length, struct capnp_struct *root);

/* Offsets are in bytes. A field that the struct is too short for is 0. */
uint8_t capnp_u8(const struct capnp_struct *from, size_t offset);
uint16_t capnp_u16(const struct capnp_struct *from, size_t offset);
uint32_t capnp_u32(const struct capnp_struct *from, size_t offset);
uint64_t capnp_u64(const struct capnp_struct *from, size_t offset);
bool capnp_bit(const struct capnp_struct *from, size_t offset, unsigned bit);
double capnp_f32(const struct capnp_struct *from, size_t offset);
double capnp_f64(const struct capnp_struct *from, size_t offset);

struct capnp_struct capnp_struct_at(const struct capnp_struct *from, size_t pointer);
/* Lists of bits, and of elements that take no room, read as empty. */
struct capnp_list capnp_list_at(const struct capnp_struct *from, size_t pointer);
struct capnp_text capnp_text_at(const struct capnp_struct *from, size_t pointer);
/* `index` must be below the count. */
struct capnp_struct capnp_element(const struct capnp_list *list, size_t index);

/* For a reader that must tell empty from damaged: these fail unless the pointer leads to one. */
bool capnp_is_null(const struct capnp_struct *from, size_t pointer);
bool capnp_find_struct(const struct capnp_struct *from, size_t pointer, struct capnp_struct *found);
/* If its elements take no room, the count is not bounded by the size of the message. */
bool capnp_find_list(const struct capnp_struct *from, size_t pointer, struct capnp_list *found);

/* Copies what fits in `size` bytes, with a NUL, and without splitting a character. */
char *capnp_text_copy(char *out, size_t size, struct capnp_text text);
