// Which files are linked together, as far as the profile and the sources tell.
#ifndef CF_APPLY_STORAGE_LINKING_H
#define CF_APPLY_STORAGE_LINKING_H

#include "storage/survey.h"

namespace cachefrag {

class Linking {
public:
  Linking(const Survey &survey, ArrayRef<Call> calls);

  // One in a header comes once for each unit that includes it.
  ArrayRef<Call> callsByUnit() const { return unitCalls; }

  bool definesMain(size_t unit) const;

  // A file of a program that may make one of the calls without this unit's main file, or nothing.
  // That program is a process of the profile, or else the two files cannot be linked together.
  std::string findFileLinkedWithout(size_t unit) const;

  // Whether one program may hold two compilations of the file.
  bool mayBeLinkedTwice(const SourceFile &file) const;

private:
  // Another file with a main(), or nothing.
  std::string findOtherProgram(const SourceFile &main) const;

  Project &project;
  ArrayRef<const SourceFile *> filesWithMain;
  Project::Units relevant; // all but the main files of programs that do not know the struct
  std::vector<Call> unitCalls;
};

} // namespace cachefrag

#endif
