#include "collect/system/mappings.h"

#include "collect/system/system.h"
#include "support/numbers.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Bounds the time in a process with very many mappings, at about 10,000 of them. */
enum { READ_BYTES = 4096, MAX_READS = 256 };

/* The parts of a line such as `7f00-7f80 rw-s 00000000 00:01 1027 /dev/zero`. */
enum column { START, END, PERMISSIONS, OFFSET, MAJOR, MINOR, INODE, PATH };

/* The text is taken one character at a time, since a read may end anywhere. */
struct line {
  uint64_t numbers[PATH];
  enum column column;
  bool is_shared;
};

struct cf_mapping cf_static_data(void) {
  const Elf64_Phdr *headers = (const Elf64_Phdr *)getauxval(AT_PHDR);
  size_t count = getauxval(AT_PHNUM);
  uintptr_t shift = count ? (uintptr_t)headers - headers[0].p_vaddr : 0;
  /* A static program may not say where its headers lie. They then follow the file's own. */
  if (count && headers[0].p_type != PT_PHDR)
    shift -= sizeof(Elf64_Ehdr);
  struct cf_mapping data = {0};
  for (size_t i = 0; i < count; i++)
    if (headers[i].p_type == PT_LOAD && (headers[i].p_flags & PF_W)) {
      data.start = data.end ? data.start : shift + headers[i].p_vaddr;
      data.end = shift + headers[i].p_vaddr + headers[i].p_memsz;
    }
  return data;
}

static void take_character(struct line *line, char character) {
  if (line->column == PATH)
    return;
  if (character == ' ' || character == ':' || (character == '-' && line->column == START)) {
    line->column++;
  } else if (line->column == PERMISSIONS) {
    line->is_shared = character == 's';
  } else {
    uint64_t *number = &line->numbers[line->column];
    *number *= line->column == INODE ? 10 : 16;
    *number += (uint64_t)(character <= '9' ? character - '0' : character - 'a' + 10);
  }
}

void cf_list_shared_mappings(cf_mapping_handler *handle, void *context) {
  static char text[READ_BYTES]; /* the host's stack may be tiny */
  int descriptor = cf_open("/proc/self/maps", O_RDONLY);
  if (descriptor < 0)
    return;
  struct line line = {0};
  const uint64_t *numbers = line.numbers;
  long size_bytes = 1;
  for (int reads = 0; size_bytes > 0 && reads < MAX_READS; reads++) {
    size_bytes = syscall(SYS_read, descriptor, text, sizeof text);
    for (long i = 0; i < size_bytes; i++) {
      if (text[i] != '\n') {
        take_character(&line, text[i]);
        continue;
      }
      if (line.is_shared)
        handle(context, &(struct cf_mapping){numbers[START], numbers[END],
                                             numbers[MAJOR] << 32 | numbers[MINOR], numbers[INODE],
                                             numbers[OFFSET]});
      line = (struct line){0};
    }
  }
  cf_close(descriptor);
}
