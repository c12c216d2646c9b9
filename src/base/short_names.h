/* Names made to fit a column in such a way that they can still be told apart. */
#pragma once

#include "base/arena.h"

/*
 * Replaces each name that is wider than `cells` with a shorter one in the arena. The words that
 * most names share go first, and nothing goes that leaves the rest fitting another name, as far as
 * the width allows. A name may be NULL.
 */
void names_shorten(const char **names, size_t count, size_t cells, struct arena *arena);
