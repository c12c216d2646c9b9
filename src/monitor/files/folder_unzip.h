/* A plain copy of a compressed file, beside it. */
#pragma once

#include "monitor/files/folder.h"

/* The name without its .gz, .zst or .bz2, and with .json if it then lacks that. Caller frees it. */
char *folder_unzipped_path(const struct folder_row *row);
/*
 * Whole or not at all, never over another file, and never so large that it fills the disk.
 * `was_cut` says whether the original ended too soon. Blocks.
 */
bool folder_unzip(const char *from, const char *to, bool *was_cut, struct error *error);
