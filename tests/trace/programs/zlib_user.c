// Compresses a line and gets it back, in memory and through a file.
#include <stdio.h>
#include <zlib.h>

int main(void)
{
    static const char TEXT[] = "to and fro, to and fro, to and fro";
    unsigned char packed[100];
    char back[100];
    z_stream stream = {.next_in = (Bytef *)TEXT,
                       .avail_in = sizeof TEXT,
                       .next_out = packed,
                       .avail_out = sizeof packed};
    deflateInit(&stream, Z_BEST_COMPRESSION);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    uLongf size = sizeof back;
    uncompress((Bytef *)back, &size, packed, stream.total_out);
    size = sizeof back;
    uncompress((Bytef *)back, &size, (const Bytef *)TEXT, sizeof TEXT);

    gzFile file = gzopen("line.gz", "w");
    gzprintf(file, "%s %d\n", "line", 1);
    gzclose(file);
    file = gzopen("line.gz", "r");
    fputs(gzgets(file, back, sizeof back), stdout);
    return gzclose(file);
}
