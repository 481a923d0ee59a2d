// The calls of all threads, in the order in which they began. Memory does not grow with their
// number.
#pragma once

#include "trace/call.h"
#include "trace/recording.h"

typedef struct Decoder Decoder;

Decoder *decoder_new(const CallRecording *recording);
// It also gives the calls that were recorded only for their secrets.
Decoder *decoder_new_unfiltered(const CallRecording *recording);
void decoder_free(Decoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decoder, decoder_free)

// Valid until the next one is asked for. NULL at the end, or once interrupted.
const Call *decoder_next(Decoder *decoder);
// At the end: fails if it was interrupted, or if some records were damaged.
bool decoder_finish(const Decoder *decoder, GError **error);
