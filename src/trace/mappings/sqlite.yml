# SQLite. Its header leaves about half of the parameters unnamed.
enums:
  status: [SQLITE_OK..SQLITE_DONE, SQLITE_ERROR_*, SQLITE_IOERR_*, SQLITE_LOCKED_*, SQLITE_BUSY_*,
           SQLITE_CANTOPEN_*, SQLITE_CORRUPT_*, SQLITE_READONLY_*, SQLITE_ABORT_*,
           SQLITE_CONSTRAINT_*, SQLITE_NOTICE_*, SQLITE_WARNING_*, SQLITE_AUTH_*, SQLITE_OK_*]
  datatype: [SQLITE_INTEGER, SQLITE_FLOAT, SQLITE_TEXT, SQLITE_BLOB, SQLITE_NULL]
  destructor: [SQLITE_STATIC, SQLITE_TRANSIENT]
  config: SQLITE_CONFIG_*
  db_config: SQLITE_DBCONFIG_*
  limit: SQLITE_LIMIT_*
  counter: SQLITE_STATUS_*
  db_counter: SQLITE_DBSTATUS_*
  stmt_counter: SQLITE_STMTSTATUS_*
  file_control: SQLITE_FCNTL_*
  checkpoint: SQLITE_CHECKPOINT_*
  mutex: SQLITE_MUTEX_*
  transaction: SQLITE_TXN_*
  lock: SQLITE_LOCK_*
  vtab_config: SQLITE_VTAB_*
  scan_counter: SQLITE_SCANSTAT_*
  test_control: SQLITE_TESTCTRL_PRNG_SAVE..SQLITE_TESTCTRL_LAST
  conflict: [SQLITE_ROLLBACK, SQLITE_IGNORE, SQLITE_FAIL, SQLITE_ABORT, SQLITE_REPLACE]

flags:
  serialize: SQLITE_SERIALIZE_*
  deserialize: SQLITE_DESERIALIZE_*
  open: SQLITE_OPEN_*
  prepare: SQLITE_PREPARE_*
  trace: SQLITE_TRACE_*
  encoding: [SQLITE_UTF8, SQLITE_UTF16LE, SQLITE_UTF16BE, SQLITE_UTF16, SQLITE_UTF16_ALIGNED,
             SQLITE_DETERMINISTIC, SQLITE_DIRECTONLY, SQLITE_SUBTYPE, SQLITE_INNOCUOUS]

types:
  sqlite3_destructor_type: destructor

choices:
  setting:
    ? SQLITE_CONFIG_SINGLETHREAD SQLITE_CONFIG_MULTITHREAD SQLITE_CONFIG_SERIALIZED
      SQLITE_CONFIG_SCRATCH SQLITE_CONFIG_PCACHE SQLITE_CONFIG_GETPCACHE
    :
    ? SQLITE_CONFIG_MEMSTATUS SQLITE_CONFIG_URI SQLITE_CONFIG_COVERING_INDEX_SCAN
      SQLITE_CONFIG_SMALL_MALLOC SQLITE_CONFIG_STMTJRNL_SPILL SQLITE_CONFIG_SORTERREF_SIZE
      SQLITE_CONFIG_WIN32_HEAPSIZE
    : number
    SQLITE_CONFIG_PMASZ: as unsigned
    SQLITE_CONFIG_MEMDB_MAXSIZE: as sqlite3_int64
    SQLITE_CONFIG_PCACHE_HDRSZ SQLITE_CONFIG_ROWID_IN_VIEW: out
    SQLITE_CONFIG_MALLOC: {methods: as sqlite3_mem_methods *}
    SQLITE_CONFIG_GETMALLOC: {methods: out as sqlite3_mem_methods *}
    SQLITE_CONFIG_MUTEX: {methods: as sqlite3_mutex_methods *}
    SQLITE_CONFIG_GETMUTEX: {methods: out as sqlite3_mutex_methods *}
    SQLITE_CONFIG_PCACHE2: {methods: as sqlite3_pcache_methods2 *}
    SQLITE_CONFIG_GETPCACHE2: {methods: out as sqlite3_pcache_methods2 *}
    SQLITE_CONFIG_PAGECACHE: {memory: handle, size: number, count: number}
    SQLITE_CONFIG_HEAP: {memory: handle, size: number, smallest: number}
    SQLITE_CONFIG_LOOKASIDE: {size: number, count: number}
    SQLITE_CONFIG_LOG SQLITE_CONFIG_SQLLOG: {callback: handle function, data: handle}
    SQLITE_CONFIG_MMAP_SIZE: {usual: as sqlite3_int64, largest: as sqlite3_int64}

  # Each switch takes 1, 0, or -1 to leave it, and then tells how it stands.
  db_setting:
    SQLITE_DBCONFIG_ENABLE_FKEY..SQLITE_DBCONFIG_MAX: {value: number, result: out}
    SQLITE_DBCONFIG_MAINDBNAME: string
    SQLITE_DBCONFIG_LOOKASIDE: {memory: handle, size: number, count: number}

  vtab_setting:
    SQLITE_VTAB_CONSTRAINT_SUPPORT: number
    SQLITE_VTAB_INNOCUOUS SQLITE_VTAB_DIRECTONLY SQLITE_VTAB_USES_ALL_SCHEMAS:

  # Where a call replaces the value with the earlier setting, the one that it was given is shown.
  file_operation:
    SQLITE_FCNTL_LOCKSTATE: out lock as int *
    ? SQLITE_FCNTL_LAST_ERRNO SQLITE_FCNTL_HAS_MOVED SQLITE_FCNTL_EXTERNAL_READER
      SQLITE_FCNTL_PERSIST_WAL SQLITE_FCNTL_POWERSAFE_OVERWRITE
    : out as int *
    SQLITE_FCNTL_CHUNK_SIZE SQLITE_FCNTL_LOCK_TIMEOUT SQLITE_FCNTL_RESERVE_BYTES: in as int *
    SQLITE_FCNTL_WIN32_AV_RETRY: out(2) as int *
    SQLITE_FCNTL_DATA_VERSION: out as unsigned *
    SQLITE_FCNTL_SIZE_HINT SQLITE_FCNTL_OVERWRITE SQLITE_FCNTL_MMAP_SIZE: in as sqlite3_int64 *
    SQLITE_FCNTL_SIZE_LIMIT: out as sqlite3_int64 *
    SQLITE_FCNTL_SET_LOCKPROXYFILE SQLITE_FCNTL_TRACE SQLITE_FCNTL_SYNC: string
    ? SQLITE_FCNTL_GET_LOCKPROXYFILE SQLITE_FCNTL_VFSNAME SQLITE_FCNTL_TEMPFILENAME
    : out string as char **
    SQLITE_FCNTL_PRAGMA: out list string(3) as char **
    ? SQLITE_FCNTL_FILE_POINTER SQLITE_FCNTL_JOURNAL_POINTER SQLITE_FCNTL_CKSM_FILE
    : out handle as sqlite3_file **
    SQLITE_FCNTL_VFS_POINTER: out handle as sqlite3_vfs **
    SQLITE_FCNTL_WIN32_GET_HANDLE SQLITE_FCNTL_WIN32_SET_HANDLE: out handle as void **
    SQLITE_FCNTL_BUSYHANDLER: in(2) as void **
    # These take nothing, or what only an extension knows.
    ? SQLITE_FCNTL_SYNC_OMITTED SQLITE_FCNTL_COMMIT_PHASETWO SQLITE_FCNTL_WAL_BLOCK
      SQLITE_FCNTL_*_ATOMIC_WRITE SQLITE_FCNTL_CKPT_* SQLITE_FCNTL_RESET_CACHE SQLITE_FCNTL_ZIPVFS
      SQLITE_FCNTL_RBU SQLITE_FCNTL_PDB
    : handle

  scan_status:
    SQLITE_SCANSTAT_NLOOP SQLITE_SCANSTAT_NVISIT: as sqlite3_int64 *
    SQLITE_SCANSTAT_NCYCLE: timed as sqlite3_int64 *
    SQLITE_SCANSTAT_EST: as double *
    SQLITE_SCANSTAT_NAME SQLITE_SCANSTAT_EXPLAIN: string as char **
    SQLITE_SCANSTAT_SELECTID SQLITE_SCANSTAT_PARENTID: as int *

  encoded_text:
    default: string(length)
    SQLITE_UTF16 SQLITE_UTF16LE: utf16(length)
    SQLITE_UTF16BE: utf16be(length)

functions:
  # Names
  ? sqlite3_close* sqlite3_exec sqlite3_*changes* sqlite3_*last_insert_rowid sqlite3_interrupt
    sqlite3_busy_* sqlite3_err*code sqlite3_errmsg* sqlite3_error_offset sqlite3_extended_*
    sqlite3_system_errno sqlite3_limit sqlite3_get_autocommit sqlite3_db_config sqlite3_db_status
    sqlite3_db_mutex sqlite3_db_release_memory sqlite3_db_cacheflush sqlite3_*_hook sqlite3_trace*
    sqlite3_profile sqlite3_progress_handler sqlite3_set_authorizer sqlite3_create_collation*
    sqlite3_collation_needed* sqlite3_file_control sqlite3_txn_state sqlite3_overload_function
    sqlite3_declare_vtab sqlite3_vtab_config sqlite3_vtab_on_conflict sqlite3_blob_open(db)
  :
  ? sqlite3_step sqlite3_reset sqlite3_finalize sqlite3_clear_bindings sqlite3_*sql sqlite3_stmt_*
    sqlite3_data_count sqlite3_db_handle sqlite3_column_count sqlite3_bind_parameter_*(stmt)
  :
  sqlite3_exec(db, sql, callback, data, errmsg):
  sqlite3_column_*(stmt, column):
  sqlite3_bind_null sqlite3_bind_parameter_name(stmt, index):
  sqlite3_bind_int* sqlite3_bind_double sqlite3_bind_value sqlite3_bind_pointer(stmt, index, value):
  sqlite3_bind_zeroblob*(stmt, index, length):
  sqlite3_bind_text* sqlite3_bind_blob*(stmt, index, value, length, destructor):
  sqlite3_value_*(value):
  sqlite3_result_* sqlite3_user_data sqlite3_aggregate_context sqlite3_context_db_handle(context):
  sqlite3_result_int* sqlite3_result_double sqlite3_result_value(context, value):
  sqlite3_result_text* sqlite3_result_blob*(context, value, length, destructor):
  sqlite3_result_error(context, message, length): {message: string(length)}
  sqlite3_result_error_code(context, code): {code: status}
  sqlite3_errstr(code): {code: status}
  sqlite3_malloc*(size): {return: new}
  sqlite3_realloc*(memory, size):
  sqlite3_free sqlite3_msize(memory):
  sqlite3_mprintf sqlite3_vmprintf(format):
  sqlite3_snprintf sqlite3_vsnprintf(size, buffer, format):
  sqlite3_strnicmp(left, right, length): {left: string(length), right: string(length)}
  sqlite3_stricmp(left, right):
  sqlite3_sleep(ms):
  sqlite3_str_*(str):
  sqlite3_str_new(db):
  sqlite3_vfs_*register(vfs):
  sqlite3_mutex_*(mutex):
  sqlite3_blob_close sqlite3_blob_bytes sqlite3_blob_re* sqlite3_blob_write(blob):

  # Result codes
  ? sqlite3_open* sqlite3_close* sqlite3_exec sqlite3_prepare* sqlite3_step sqlite3_reset
    sqlite3_finalize sqlite3_bind_* sqlite3_clear_bindings sqlite3_initialize sqlite3_shutdown
    sqlite3_*config sqlite3_err*code sqlite3_extended_* sqlite3_busy_* sqlite3_get_table
    sqlite3_set_authorizer sqlite3_trace_v2 sqlite3_create_function* sqlite3_create_window_function
    sqlite3_create_collation* sqlite3_collation_needed* sqlite3_create_module* sqlite3_drop_modules
    sqlite3_declare_vtab sqlite3_overload_function sqlite3_*load_extension sqlite3_auto_extension
    sqlite3_table_column_metadata sqlite3_blob_* sqlite3_vfs_*register sqlite3_mutex_try
    sqlite3_file_control sqlite3_status* sqlite3_db_status sqlite3_db_cacheflush
    sqlite3_db_release_memory sqlite3_backup_step sqlite3_backup_finish sqlite3_unlock_notify
    sqlite3_wal_*checkpoint* sqlite3_deserialize sqlite3_enable_shared_cache sqlite3_str_errcode
  : {return: status}
  sqlite3_bind_parameter_count sqlite3_bind_parameter_index sqlite3_blob_bytes: {return: number}

  # Other constants
  sqlite3_open*: {ppDb: out new, flags: open}
  sqlite3_prepare*: {ppStmt: out new, prepFlags: prepare}
  sqlite3_column_type sqlite3_value_type sqlite3_value_numeric_type: {return: datatype}
  sqlite3_limit: {id: limit}
  sqlite3_status*: {op: counter}
  sqlite3_db_status: {op: db_counter}
  sqlite3_stmt_status: {op: stmt_counter}
  sqlite3_wal_checkpoint_v2: {eMode: checkpoint}
  sqlite3_mutex_alloc(type): {type: mutex}
  sqlite3_txn_state: {return: transaction}
  sqlite3_trace_v2: {uMask: trace}
  sqlite3_*: {eTextRep: encoding, encoding: encoding, destructor: destructor, iErrCode: status}

  # Text and blobs
  sqlite3_prepare sqlite3_prepare_v2 sqlite3_prepare_v3: {zSql: string(nByte)}
  sqlite3_bind_text sqlite3_result_text: {value: string(length)}
  sqlite3_bind_text64 sqlite3_result_text64: {value: encoded_text(encoding)}
  sqlite3_bind_blob* sqlite3_result_blob*: {value: bytes(length)}
  sqlite3_column_text sqlite3_value_text: {return: string}
  # Asking for the length just after the value changes nothing, and is what SQLite advises.
  sqlite3_column_blob: {return: data(sqlite3_column_bytes)}
  sqlite3_value_blob: {return: data(sqlite3_value_bytes)}
  sqlite3_str_append: {zIn: string(N)}
  sqlite3_blob_read: {Z: out data(N)}
  sqlite3_blob_write: {z: data(n)}
  sqlite3_randomness: {P: buffer(N)}
  sqlite3_serialize: {mFlags: serialize}
  sqlite3_deserialize: {pData: data(szDb), mFlags: deserialize}
  sqlite3_keyword_check: {1: string(arg2)}
  sqlite3_keyword_name: {2: out string(arg3), return: status}
  sqlite3_drop_modules: {azKeep: string until 0}
  sqlite3_create_filename: {azParam: list string(nParam * 2)}
  sqlite3_snprintf sqlite3_vsnprintf: {buffer: out string(size)}

  # UTF-16
  sqlite3_open16: {filename: utf16}
  sqlite3_complete16: {sql: utf16}
  sqlite3_prepare16*: {zSql: utf16(nByte), pzTail: out utf16}
  sqlite3_create_function16: {zFunctionName: utf16}
  sqlite3_create_collation16: {zName: utf16}
  sqlite3_bind_text16 sqlite3_result_text16*: {value: utf16(length)}
  sqlite3_result_text16be: {value: utf16be(length)}
  sqlite3_result_error16: {2: utf16(arg3)}
  sqlite3_column_*16 sqlite3_value_text16* sqlite3_errmsg16: {return: utf16}
  sqlite3_column_bytes16: {return: number}
  sqlite3_value_text16be: {return: utf16be}

  # Values whose type another argument gives
  sqlite3_config(op): {op: config, ...: setting(op)}
  sqlite3_db_config: {op: db_config, ...: db_setting(op)}
  sqlite3_vtab_config: {op: vtab_config, ...: vtab_setting(op)}
  sqlite3_vtab_on_conflict: {return: conflict}
  sqlite3_file_control: {op: file_control, 4: file_operation(op)}
  sqlite3_stmt_scanstatus*: {iScanStatusOp: scan_counter, pOut: out scan_status(iScanStatusOp)}
  # SQLite leaves the arguments of its own tests undocumented.
  sqlite3_test_control: {op: test_control}
  sqlite3_mprintf sqlite3_snprintf: {...: printf qQwz(format)}
  sqlite3_log sqlite3_str_appendf: {...: printf qQwz(zFormat)}
  sqlite3_vmprintf: {2: printf qQwz(format)}
  sqlite3_vsnprintf: {4: printf qQwz(format)}
  sqlite3_str_vappendf: {3: printf qQwz(zFormat)}
