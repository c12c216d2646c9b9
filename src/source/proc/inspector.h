/* Chooses the processes to look at closely, and fills in their detail. */
#pragma once

#include "source/proc/context.h"

/* Flags the processes that are on screen; `visible` false takes the flags off again. */
void inspector_mark_visible(const struct model *model, bool visible);
/* Begins and ends inspections. A new one gets its first reading here. */
void inspector_choose(struct proc_context *context);
/* Measures each inspected process over the frame. */
void inspector_measure(struct proc_context *context);
/* Brings the rows of their threads up to date. */
void inspector_publish(const struct model *model);
