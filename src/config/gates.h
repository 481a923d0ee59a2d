// The keys of tare.yml that say what fails the gate: `thresholds`, `limits` and `gate`.
#pragma once

#include "config/yaml.h"
#include "model/spec.h"

// The first two are given a mapping.
bool gates_read_thresholds(const Node *mapping, Spec *spec, GError **error);
bool gates_read_limits(const Node *mapping, Spec *spec, GError **error);
bool gates_read_gate(const Node *value, Spec *spec, GError **error);

// Once an entry has been read: adds the modes that its limits and gated metrics need, so that none
// passes for want of a figure, and drops the top level's that cannot apply to it.
bool gates_complete(const Node *entry, Spec *spec, GError **error);
