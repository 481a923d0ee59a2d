#include "instrument/instrument.h"

Instrument *instrument_new(const InstrumentOptions *options, GError **error)
{
    static Instrument *(*const BY_MODE[MODE_COUNT])(const InstrumentOptions *, GError **) = {
        [MODE_INSTRUCTIONS] = counter_new, [MODE_TIME] = clock_new,  [MODE_MEMORY] = heap_new,
        [MODE_CACHE] = counter_new,        [MODE_CALLS] = calls_new, [MODE_SIZE] = size_new,
        [MODE_CYCLES] = counter_new};
    return BY_MODE[options->mode](options, error);
}

void instrument_free(Instrument *instrument)
{
    if (instrument && instrument->free)
        instrument->free(instrument);
    g_free(instrument);
}

Instrument *listener_new(void)
{
    return g_memdup2(&(Instrument){.marking = MARK_NAMES}, sizeof(Instrument));
}
