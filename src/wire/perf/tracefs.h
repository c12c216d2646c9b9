/* The numbers and layouts of the kernel's tracepoints, which only root may read. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/*
 * A descriptor of the top folder of tracefs, or -1 and errno. Where tracefs is not mounted, it is
 * mounted in a namespace that nothing else sees and that ends with the descriptor.
 */
int tracefs_open(void);
/* The text of events/EVENT/format, to be freed; or NULL and errno. */
char *tracefs_read_format(int tracefs, const char *event);

/* -1 if the format has none. */
int tracepoint_id(const char *format);
/* Where a field of at least `size` bytes lies in a raw sample; -1 if there is no such field. */
int tracepoint_offset(const char *format, const char *field, size_t size);
