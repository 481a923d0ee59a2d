// The JVM's methods as it describes them, such as "Lshop/Till;add(J[I)V", named as its perf maps
// name them: "void shop.Till.add(long, int[])".
#pragma once

#include "symbol/module.h"

typedef struct JvmMethods JvmMethods;

// Their sources are looked for under `directory`.
JvmMethods *jvm_methods_new(const char *directory);
void jvm_methods_free(JvmMethods *methods);

// It lasts until the next call, and its strings as long as `methods`. `line` may be 0.
const SourceFrame *jvm_methods_find(JvmMethods *methods, const char *description, uint32_t line);
