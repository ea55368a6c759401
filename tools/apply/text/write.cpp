#include "text/write.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <list>
#include <unistd.h>

namespace fs = llvm::sys::fs;

namespace cachefrag {
namespace {

std::error_code writeAndClose(int descriptor, StringRef text) {
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  stream << text;
  stream.flush();
  std::error_code error = fs::resize_file(descriptor, text.size());
  if (!error && fsync(descriptor))
    error = {errno, std::generic_category()};
  stream.close();
  if (stream.has_error())
    error = stream.error();
  stream.clear_error();
  return error;
}

std::error_code overwrite(const std::string &path, StringRef text) {
  int descriptor = -1;
  std::error_code error = fs::openFileForWrite(path, descriptor, fs::CD_OpenExisting);
  return error ? error : writeAndClose(descriptor, text);
}

// A file's new text, made ready beside it so that one rename puts it in place.
class StagedFile {
public:
  explicit StagedFile(const FileChange &change) : change(change), path(change.file->path) {}
  StagedFile(const StagedFile &) = delete;
  StagedFile &operator=(const StagedFile &) = delete;
  ~StagedFile() {
    if (!staged.empty())
      unlink(staged.c_str());
  }

  // Each returns the cause of a failure, or nothing.
  std::string prepare() {
    auto present = llvm::MemoryBuffer::getFile(path);
    if (!present || (*present)->getBuffer() != change.file->text)
      return "it changed while the edits were being checked";
    fs::file_status status;
    if (std::error_code error = fs::status(path, status))
      return error.message();
    if (!fs::can_write(path))
      return "it is read-only";
    int descriptor = -1;
    std::string model = (llvm::sys::path::parent_path(path) + "/.cachefrag-XXXXXX").str();
    if ((descriptor = mkstemp(model.data())) < 0)
      return std::generic_category().message(errno);
    staged = model;
    // A rename would part the file from its other names, or from an owner that cannot be given.
    inPlace = fs::changeFileOwnership(descriptor, status.getUser(), status.getGroup()) ||
              fs::setPermissions(descriptor, status.permissions()) || status.getLinkCount() > 1;
    return describe(writeAndClose(descriptor, change.text));
  }

  std::string commit() {
    std::error_code error = inPlace ? overwrite(path, change.text) : fs::rename(staged, path);
    isTouched = inPlace || !error;
    return describe(error);
  }

  std::string undo() const { return isTouched ? describe(overwrite(path, change.file->text)) : ""; }

  std::string name() const { return displayPath(path); }

private:
  static std::string describe(std::error_code error) { return error ? error.message() : ""; }

  const FileChange &change;
  const std::string &path;
  std::string staged;
  bool inPlace = false, isTouched = false;
};

std::string undoAll(const std::list<StagedFile> &files) {
  std::string outcome;
  for (const StagedFile &file : files)
    if (std::string cause = file.undo(); !cause.empty())
      outcome += "; " + file.name() + " could not be put back: " + cause;
  return outcome.empty() ? "; no file was changed" : outcome;
}

std::string stageAndCommit(ArrayRef<FileChange> changes) {
  std::list<StagedFile> files(changes.begin(), changes.end());
  for (auto step : {&StagedFile::prepare, &StagedFile::commit})
    for (StagedFile &file : files)
      if (std::string cause = (file.*step)(); !cause.empty())
        return "cannot write " + file.name() + ": " + cause + undoAll(files);
  return "";
}

} // namespace

std::string writeChanges(ArrayRef<FileChange> changes) {
  // An interrupt has to wait, or it could leave half of the files edited.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  signal(SIGXFSZ, SIG_IGN);
  sigprocmask(SIG_BLOCK, &all, &previous);
  std::string error = stageAndCommit(changes);
  sigprocmask(SIG_SETMASK, &previous, nullptr);
  return error;
}

} // namespace cachefrag
