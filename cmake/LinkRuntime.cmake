# A script that links the runtime's objects into one, from which both of its libraries are made:
#
#   cmake -DCOMPILER=... -DLLVM_BINDIR=... -DINPUTS=... -DOUTPUT=... -P LinkRuntime.cmake
#
# COMPILER is a list that includes its flags. Three things change on the way:
#
# - Calls of the C library go through a table; see runtime/collect/loader/libc_calls.h.
# - Hidden names become local, so that none can clash with the host's.
# - Thread-local variables are exported under the runtime's prefix. The loader has little room for
#   those of libraries, and so a further copy of the runtime takes none of it.
function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

set(joined "${OUTPUT}.joined.o")
run(${COMPILER} -r -nostdlib -o "${joined}" ${INPUTS})

run(${COMPILER} -print-file-name=libc.so.6)
run("${LLVM_BINDIR}/llvm-nm" --dynamic --defined-only "${output}")
set(libc_symbols "${output}")

# Names that begin with two underscores are not the host's to define.
run("${LLVM_BINDIR}/llvm-nm" --undefined-only --format=just-symbols "${joined}")
string(REPLACE "\n" ";" undefined "${output}")
list(FILTER undefined EXCLUDE REGEX "^__")
foreach(name IN LISTS undefined)
  if(libc_symbols MATCHES " [TWi] ${name}@")
    list(APPEND functions "${name}")
    list(APPEND renames "--redefine-sym=${name}=cf_libc_${name}")
  endif()
endforeach()

run("${LLVM_BINDIR}/llvm-readelf" --symbols "${joined}")
string(REGEX MATCHALL " TLS [^\n]* [A-Za-z][^ \n]*\n" variables "${output}\n")
foreach(row IN LISTS variables)
  string(REGEX MATCH "[^ ]+$" name "${row}")
  string(STRIP "${name}" name)
  list(APPEND renames "--redefine-sym=${name}=__cachefrag_private_${name}")
  list(APPEND exports "--globalize-symbol=__cachefrag_private_${name}")
endforeach()
run("${LLVM_BINDIR}/llvm-objcopy" ${renames} "${joined}")

list(JOIN functions "," functions)
file(WRITE "${OUTPUT}.table.c"
  "#include \"collect/loader/libc_calls.h\"\nCF_DEFINE_LIBC_CALLS(\"${functions}\");\n")
run(${COMPILER} "-I${CMAKE_CURRENT_LIST_DIR}/../runtime" -r -nostdlib -o "${OUTPUT}.whole.o"
  "${joined}" "${OUTPUT}.table.c")
run("${LLVM_BINDIR}/llvm-objcopy" --localize-hidden ${exports} "${OUTPUT}.whole.o" "${OUTPUT}")
