// Compiles a Rust project's dependencies once, not once for each tree.
//
// After a build, what Cargo made of packages whose sources lie outside the tree is kept, and a new
// tree starts with a copy. Cargo names each such output by a hash of its version, features and
// options, and checks it again. The project's own crates are never kept: Cargo judges those by
// their files' times, which say nothing across revisions. It only saves time, so nothing here
// fails.
#pragma once

#include "workspace/inventory.h"

// `key` stands for the build's script and surroundings.
void cargo_seed(const Workspace *workspace, const char *key, const char *root);
void cargo_harvest(const Workspace *workspace, const char *key, const char *root,
                   const Inventory *manifest);
