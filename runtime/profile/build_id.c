#include "profile/build_id.h"

#include "support/numbers.h"

#include <elf.h>

void cf_read_build_id(const void *notes, size_t size_bytes, struct cf_module_chunk *module) {
  const char *bytes = notes;
  Elf64_Nhdr note;
  for (uint64_t at = 0; at + sizeof note <= size_bytes;) {
    memcpy(&note, bytes + at, sizeof note);
    uint64_t name_at = at + sizeof note;
    uint64_t id_at = name_at + cf_round_up(note.n_namesz, sizeof(Elf64_Word));
    at = id_at + cf_round_up(note.n_descsz, sizeof(Elf64_Word));
    if (at <= size_bytes && note.n_type == NT_GNU_BUILD_ID &&
        note.n_namesz == sizeof ELF_NOTE_GNU &&
        memcmp(bytes + name_at, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
      module->build_id_bytes = CF_MIN(note.n_descsz, CF_BUILD_ID_MAX_BYTES);
      memcpy(module->build_id, bytes + id_at, module->build_id_bytes);
    }
  }
}
