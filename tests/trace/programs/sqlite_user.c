// Changes some settings, and runs a query that it has formatted.
#include <sqlite3.h>
#include <stddef.h>

int main(void)
{
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
    sqlite3_config(SQLITE_CONFIG_MMAP_SIZE, (sqlite3_int64)0, (sqlite3_int64)1 << 33);
    sqlite3 *db;
    sqlite3_open("test.db", &db);
    int is_enabled;
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FKEY, 1, &is_enabled);
    char *name = NULL;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_VFSNAME, (void *)&name);
    sqlite3_free(name);

    char *sql =
        sqlite3_mprintf("select '%q', %Q, %lld, ?1 as %w, x'00ff'", "it's", NULL, -5LL, "x");
    sqlite3_stmt *statement;
    sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    sqlite3_bind_text16(statement, 1, u"é€", -1, SQLITE_STATIC);
    sqlite3_step(statement);
    sqlite3_column_text16(statement, 3);
    sqlite3_column_blob(statement, 4);
    sqlite3_finalize(statement);
    sqlite3_free(sql);
    return sqlite3_close(db);
}
