#!/usr/bin/env bash
# usage: complete.bash COMPLETION_FILE WORD...
# Prints what Bash would offer for the last word of `cachefrag WORD...`.
# shellcheck source=/dev/null
. "$1"
COMP_WORDS=(cachefrag "${@:2}")
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_cachefrag cachefrag "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
echo "[${COMPREPLY[*]}]"
