/* The arguments of someone else's events, made strict on their way into a trace of ours. */
#pragma once

#include "wire/json/json_writer.h"

/* Writes the member "args", unless `arguments` is NULL. What is no JSON, such as NaN, is null. */
void trace_arguments_write(const char *arguments, struct json_writer *writer);

/* The series of a counter are the arguments that are numbers, bare or quoted. */
bool trace_arguments_have_series(const char *arguments);
void trace_arguments_write_series(const char *arguments, struct json_writer *writer);
