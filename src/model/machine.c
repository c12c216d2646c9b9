#include "model/machine.h"

#include <math.h>

void machine_init(struct machine *machine)
{
    *machine = (struct machine){
        .row = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN,
                NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, {0}, {0}},
    };
}

void machine_free(struct machine *machine)
{
    for (size_t i = 0; i < machine->row.temperatures.count; i++)
        free((char *)machine->row.temperatures.items[i].name);
    array_free(&machine->row.temperatures);
    array_free(&machine->row.cores);
}
