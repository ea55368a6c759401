# tsort, of GNU coreutils, ordering a build of 40,000 files (C, autotools).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo coreutils; }

generate() {
  FORCE_UNSAFE_CONFIGURE=1 ./configure --disable-nls --disable-dependency-tracking
  # shellcheck disable=SC2016 # for make
  make --eval='.SECONDEXPANSION:' --eval='sources: $$(BUILT_SOURCES)' sources
  rm -r gnulib-tests tests po
  print_input graph objects=40000 headers=8000 format='%s %s\n' > graph.txt
}

# The makefile would compile all of Gnulib.
build() {
  "$CC" $CFLAGS -Ilib src/{tsort,version}.c lib/{c-strcasecmp,close-stream,closeout,exitfail}.c \
    lib/{fadvise,fclose,fflush,freopen-safer,fseeko,hard-locale,localcharset,long-options}.c \
    lib/{mbrtowc,progname,quotearg,readtokens,setlocale_null,version-etc,version-etc-fsf}.c \
    lib/{xalloc-die,xmalloc}.c $LDFLAGS -o tsort
}

workload() { $RUN ./tsort graph.txt | cksum; }
