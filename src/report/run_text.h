// One run for people, as text or Markdown.
#pragma once

#include "model/run.h"
#include "report/view.h"

// With `detailed`, also its machine and the distributions.
GString *run_text(const Run *run, const View *view, const Style *style, bool detailed);
