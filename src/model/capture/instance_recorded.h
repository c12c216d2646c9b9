/* Instances from a recording's lists of processes, so that its captures have process figures. */
#pragma once

struct model;

/* After each list: samples the watched processes, or the busiest if none is watched. */
void instances_sample_recorded(struct model *model);
