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
  "*": {flush: flush, level: level, strategy: strategy, method: method, errnum: status,
        buf: buffer, dictionary: buffer, window: buffer}
  compress compress2 uncompress*: {dest: buffer, source: buffer}
  gzgets: {buf: out string(len)}
