/* Rows to JSON and back, by their tables. */
#pragma once

#include "output/table/table.h"
#include "wire/json/json_reader.h"
#include "wire/json/json_writer.h"

/* Writes the row's members into the object that is open. */
void table_write_members(const struct table *table, const void *row, struct json_writer *writer);
void table_write_row(const struct table *table, const void *row, const char *key,
                     struct json_writer *writer);
void table_write_list(const struct table *table, struct rows rows, const char *key,
                      struct json_writer *writer);

/*
 * A member that is absent or of the wrong type reads as unknown. A row of a list that has a word
 * this release does not know, where it expects an enum, is left out.
 */
void table_read_row(const struct table *table, const cJSON *object, void *row, struct arena *arena);
