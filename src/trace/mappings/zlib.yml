# zlib. Its header leaves the parameters of the 64-bit functions unnamed.
enums:
  status: Z_OK..Z_VERSION_ERROR
  flush: Z_NO_FLUSH..Z_TREES
  level: Z_NO_COMPRESSION..Z_DEFAULT_COMPRESSION
  strategy: Z_FILTERED..Z_DEFAULT_STRATEGY
  method: Z_DEFLATED
  whence: [SEEK_SET, SEEK_CUR, SEEK_END]

types:
  voidp: buffer
  voidpc: buffer

structs:
  # zlib leaves adler and data_type unset in some streams, so they would differ from run to run.
  z_stream: {next_in: data(avail_in), next_out: buffer(avail_out), msg: string, state: omitted,
             data_type: omitted, adler: omitted, reserved: omitted}
  gz_header: {text: boolean, extra: data(extra_len), name: string, comment: string, hcrc: boolean}

functions:
  gzopen gzopen64(path, mode): {return: new}
  gzdopen: {return: new}
  gzseek gzseek64(file, offset, whence): {whence: whence}
  gztell* gzoffset* gzgetc*(file):
  adler32_combine*(adler1, adler2, len2): {adler1: hex, adler2: hex}
  crc32_combine crc32_combine64(crc1, crc2, len2):
  crc32_combine_gen*(len2):
  zError(status): {status: status}
  inflateSyncPoint inflateUndermine inflateValidate inflateCodesUsed *ResetKeep(strm):
  deflate* inflate* compress compress2 uncompress* gzflush gzsetparams gzclose*: {return: status}
  deflateBound inflateMark inflateCodesUsed inflateSyncPoint: {return: number}
  adler32* crc32* zlibCompileFlags: {return: hex, adler: hex, crc: hex, crc1: hex, crc2: hex}
  "*": {flush: flush, level: level, strategy: strategy, method: method, errnum: status}

  adler32 adler32_z crc32 crc32_z gzwrite: {buf: data(len)}
  compress compress2 uncompress*: {dest: out data(destLen), source: data(sourceLen)}
  "*SetDictionary": {dictionary: data(dictLength)}
  "*GetDictionary": {dictionary: out data(dictLength)}
  # Other functions may be given a stream whose input and output are not set.
  deflate inflate inflateSync: {strm: object}
  deflateSetHeader: {head: struct}
  inflateBackInit_: {window: handle window}
  get_crc_table: {return: buffer(1024)}
  gzread: {buf: out data(len) filled return}
  gzfread: {buf: out data(return * size)}
  gzfwrite: {buf: data(nitems * size)}
  gzgets: {buf: out string(len)}
