/* The arguments of someone else's events, made strict on their way into a trace of ours. */
#pragma once

#include "wire/json/json_writer.h"

/* Writes the member "args", unless `arguments` is NULL. What is no JSON, such as NaN, is null. */
void trace_arguments_write(const char *arguments, struct json_writer *writer);

/* The series of a counter are the arguments that are numbers, bare or quoted. */
bool trace_arguments_have_series(const char *arguments);
/* A series without a name takes the counter's, since Tracy's importer goes by that alone. */
void trace_arguments_write_series(const char *arguments, const char *counter,
                                  struct json_writer *writer);
