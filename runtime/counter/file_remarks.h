// What the engine tells tare's log of files (src/base/file_log.h) about a system call. A remark
// goes in the sixth argument, which no call that names a file uses, and where a seccomp filter sees
// it.
#pragma once

#include <stdint.h>

enum { FILE_REMARK_ARGUMENT = 5 };

// The engine makes the call for itself.
#define FILE_REMARK_OWN UINT64_C(0x7461726590c3e701)
// It writes a file from the start, and no process of the run has yet looked for that name.
#define FILE_REMARK_UNSOUGHT UINT64_C(0x7461726590c3e702)
// The same, but a directory has been listed, which may have shown whether the file was there.
#define FILE_REMARK_UNSOUGHT_BY_NAME UINT64_C(0x7461726590c3e703)
