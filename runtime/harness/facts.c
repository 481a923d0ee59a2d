#include "facts.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

// The facts of one section are neighbours.
struct Fact {
    Fact *next;
    char *section, *key;
    char *json;
};

static void write_string(FILE *file, const char *text)
{
    fputc('"', file);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == '"' || *at == '\\')
            fprintf(file, "\\u%04x", *at);
        else
            fputc(*at, file);
    }
    fputc('"', file);
}

static char *encode_values(const char *const *values, size_t count, bool is_list)
{
    char *json = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&json, &size);
    if (!file)
        return NULL;
    fputs(is_list ? "[" : "", file);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", file);
        write_string(file, values[i]);
    }
    fputs(is_list ? "]" : "", file);
    fclose(file);
    return json;
}

static void fact_free(Fact *fact)
{
    free(fact->section);
    free(fact->key);
    free(fact->json);
    free(fact);
}

bool tare_facts_set(Fact **facts, const char *section, const char *key, const char *const *values,
                    size_t count, bool is_list)
{
    Fact *fact = malloc(sizeof *fact);
    if (!fact)
        return false;
    *fact = (Fact){NULL, strdup(section), strdup(key), encode_values(values, count, is_list)};
    if (!fact->section || !fact->key || !fact->json) {
        fact_free(fact);
        return false;
    }

    Fact **place = facts;
    while (*place && strcmp((*place)->section, section) != 0)
        place = &(*place)->next;
    for (; *place && strcmp((*place)->section, section) == 0; place = &(*place)->next) {
        if (strcmp((*place)->key, key) == 0) {
            Fact *replaced = *place;
            *place = replaced->next;
            fact_free(replaced);
            break;
        }
    }
    fact->next = *place;
    *place = fact;
    return true;
}

void tare_facts_free(Fact *facts)
{
    while (facts) {
        Fact *next = facts->next;
        fact_free(facts);
        facts = next;
    }
}

static size_t align_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static bool write_build_id_in(FILE *file, const unsigned char *notes, const ElfW(Phdr) * segment)
{
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        ElfW(Nhdr) note;
        memcpy(&note, notes + at, sizeof note);
        size_t description = align_up(at + sizeof note + note.n_namesz, alignment);
        at = align_up(description + note.n_descsz, alignment);
        if (note.n_type == NT_GNU_BUILD_ID && at <= segment->p_memsz) {
            fputs(", \"build_id\": \"", file);
            for (size_t i = 0; i < note.n_descsz; i++)
                fprintf(file, "%02x", notes[description + i]);
            fputc('"', file);
            return true;
        }
    }
    return false;
}

typedef struct {
    FILE *file;
    const char *separator;
} LibraryList;

static int write_library(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    LibraryList *list = data;
    const char *slash = strrchr(library->dlpi_name, '/');
    if (!slash)
        return 0; // the program itself, or the vDSO
    fputs(list->separator, list->file);
    list->separator = ", ";
    write_string(list->file, slash + 1);
    fputs(": {\"path\": ", list->file);
    write_string(list->file, library->dlpi_name);
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        const unsigned char *start = (const unsigned char *)(library->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE && write_build_id_in(list->file, start, segment))
            break;
    }
    fputc('}', list->file);
    return 0;
}

void tare_facts_write(const Fact *facts, FILE *file)
{
    fputs("{\"integration_environment\": {", file);
    bool opens_section = true;
    for (const Fact *fact = facts; fact; fact = fact->next) {
        if (opens_section) {
            write_string(file, fact->section);
            fputs(": {", file);
        }
        write_string(file, fact->key);
        opens_section = !fact->next || strcmp(fact->next->section, fact->section) != 0;
        fprintf(file, ": %s%s%s", fact->json, opens_section ? "}" : "", fact->next ? ", " : "");
    }
    fputs("},\n \"linked_libraries\": {", file);
    dl_iterate_phdr(write_library, &(LibraryList){file, ""});
    fputs("}}\n", file);
}
