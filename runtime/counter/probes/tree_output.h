// Writing the tree to the record.
#pragma once

// Writes the kept counts and calls, and clears them.
void tree_output_write(void);
