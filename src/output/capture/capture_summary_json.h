/* The part of a capture that holds its services and processes. */
#pragma once

#include "model/capture/capture_summary.h"
#include "wire/json/json_writer.h"

void capture_write_distribution(struct json_writer *json, const char *key,
                                const struct distribution *values);
/* Writes `messageSource`, `services`, `managerObservations` and `processes`. */
void capture_write_summary(struct json_writer *json, const struct capture_summary *summary);
