// The files that `tare init` writes.
#pragma once

// A tare.yml whose build command suits the project in `directory`.
char *starter_config(const char *directory);
// A GitHub Actions workflow for pull requests. `action` is what its `uses:` lines name, and
// `subdirectory` is where tare.yml lies in the repository.
char *starter_workflow(const char *action, const char *subdirectory);
