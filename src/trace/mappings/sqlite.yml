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

flags:
  open: SQLITE_OPEN_*
  prepare: SQLITE_PREPARE_*
  trace: SQLITE_TRACE_*
  encoding: [SQLITE_UTF8, SQLITE_UTF16LE, SQLITE_UTF16BE, SQLITE_UTF16, SQLITE_UTF16_ALIGNED,
             SQLITE_DETERMINISTIC, SQLITE_DIRECTONLY, SQLITE_SUBTYPE, SQLITE_INNOCUOUS]

types:
  sqlite3_destructor_type: destructor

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
  sqlite3_snprintf sqlite3_vsnprintf(size, buffer, format): {buffer: buffer}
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
  sqlite3_config(op): {op: config}
  sqlite3_db_config: {op: db_config}
  sqlite3_limit: {id: limit}
  sqlite3_status*: {op: counter}
  sqlite3_db_status: {op: db_counter}
  sqlite3_stmt_status: {op: stmt_counter}
  sqlite3_file_control: {op: file_control}
  sqlite3_wal_checkpoint_v2: {eMode: checkpoint}
  sqlite3_mutex_alloc(type): {type: mutex}
  sqlite3_txn_state: {return: transaction}
  sqlite3_trace_v2: {uMask: trace}
  sqlite3_*: {eTextRep: encoding, encoding: encoding, destructor: destructor, iErrCode: status}

  # Text and blobs
  sqlite3_prepare sqlite3_prepare_v2 sqlite3_prepare_v3: {zSql: string(nByte)}
  sqlite3_prepare16*: {zSql: buffer, pzTail: buffer}
  sqlite3_bind_text sqlite3_bind_text64 sqlite3_result_text sqlite3_result_text64: {value: string(length)}
  sqlite3_bind_blob* sqlite3_result_blob*: {value: bytes(length)}
  sqlite3_bind_text16 sqlite3_result_text16*: {value: buffer}
  sqlite3_column_text sqlite3_value_text: {return: string}
  sqlite3_column_blob sqlite3_value_blob sqlite3_column_text16 sqlite3_value_text16*: {return: buffer}
  sqlite3_str_append: {zIn: string(N)}
