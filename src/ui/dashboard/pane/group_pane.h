/* The machine's units and containers, each against its limits. */
#pragma once

#include "ui/dashboard/pane/pane_kinds.h"

extern const struct pane_ops group_pane_ops;
