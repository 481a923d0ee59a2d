flags:
  handling: [DEPOT_FRAGILE, DEPOT_HEAVY, DEPOT_CREATE]

choices:
  command:
    DEPOT_RESET:
    DEPOT_SET_NAME: string
    DEPOT_SET_RANGE: {low: as long, high: as double}
    DEPOT_GET_SIZE: {unit: number, size: out as size_t *}
  mode: {DEPOT_CREATE: {mode: octal}, default: }
  property:
    DEPOT_KEY_COLOUR: as enum depot_colour
    DEPOT_KEY_SLOTS: inline until -1 as long
    DEPOT_KEY_LABEL: string as char *
  answer:
    DEPOT_KEY_COLOUR: as enum depot_colour *
    DEPOT_KEY_SLOTS: list as short *
    DEPOT_KEY_LABEL: string
  part:
    DEPOT_TAG_LID: as struct depot_lid *
    DEPOT_TAG_STRAP: as struct depot_strap *

structs:
  depot_crate: {flags: handling}
  depot_reading: {flags: handling}
  depot_lid: {more: part(*)}
  depot_strap: {more: part(*)}

functions:
  depot_fit: {part: part(*)}
  depot_control: {...: command(command)}
  depot_open: {flags: handling, ...: mode(flags & DEPOT_CREATE)}
  depot_join: {...: inline string until 0}
  depot_arrange: {properties: property until 0}
  depot_query: {value: out answer(key) within size filled used}
  depot_label: {names: string until 0, data: data(size)}
