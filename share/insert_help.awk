# Copies a manual page to the file $MANUAL. A line `.HELP COMMAND` becomes a section that holds what
# `$CACHEFRAG COMMAND --help` prints.

function emit(line) { print line > ENVIRON["MANUAL"] }

function escaped(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  gsub(/`/, "\\(ga", text)
  sub(/^ +/, "", text)
  return "\\&" text
}

# An option is indented a little, and its description follows two spaces or is indented further.
function emit_option(line) {
  if (line ~ /^   ? ? ? ?-/) {
    sub(/^ +/, "", line)
    match(line, /  |$/)
    emit(".TP\n\\fB" escaped(substr(line, 1, RSTART - 1)) "\\fR")
    line = substr(line, RSTART)
  }
  if (line != "")
    emit(escaped(line))
}

function emit_help(command,    help, line, part) {
  help = "\"$CACHEFRAG\" " command " --help"
  while ((help | getline line) > 0) {
    if (sub(/^Usage: /, "", line)) {
      emit(".SS " escaped(line))
    } else if (line == "") {
      emit(part == "examples" ? ".EE\n.RE\n.PP" : ".PP")
      part = ""
    } else if (line == "Options:") {
      part = "options"
    } else if (line ~ /^Examples?:$/) {
      emit(line "\n.RS\n.EX")
      part = "examples"
    } else if (part == "options") {
      emit_option(line)
    } else {
      emit(escaped(line))
    }
  }
  if (part == "examples")
    emit(".EE\n.RE")
  if (close(help) != 0)
    exit 1
}

$1 == ".HELP" { emit_help($2); next }
{ emit($0) }
