/* A budget file, together with the baseline that its relative rules refer to. */
#pragma once

#include "analysis/capture/budget.h"
#include "monitor/files/measurement.h"

struct budget_file {
    struct budget budget;
    struct measurement baseline;
};

/*
 * Reads it, and proofreads it against `known` (see budget_proofread). It must not move afterwards.
 * `baseline_path` may be NULL. Leaves nothing to free when it fails.
 */
bool budget_file_load(struct budget_file *file, const char *path, const char *baseline_path,
                      const struct reading *reading, const struct figures *known, bool complete,
                      struct error *error);
/* For a running system: only the fields, and the figures that every capture has, are known. */
bool budget_file_load_live(struct budget_file *file, const char *path, const char *baseline_path,
                           const struct reading *reading, struct error *error);
/* Accepts one that is all zero. */
void budget_file_free(struct budget_file *file);
