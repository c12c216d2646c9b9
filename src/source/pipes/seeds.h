/* Which processes a survey starts from. */
#pragma once

#include "model/model.h"
#include "source/pipes/survey.h"

/* Whether the user has named a process, or had pipetop start one. */
bool seeds_are_named(const struct model *model);
/* Whether there is anything to start from: what is named or, if all else is quiet, what is busy. */
bool seeds_exist(const struct model *model, const struct pipeline *own, int self_pid);
/* Gives the survey every process but pipetop, with ROLE_SEED for those to start from. */
void seeds_fill(struct survey *survey, const struct model *model, int self_pid);
