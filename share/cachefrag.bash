# Bash completion for cachefrag. Commands and options come from its --help.
# shellcheck shell=bash

_cachefrag() {
  local program=${1/#\~/$HOME} current=$2 option=$3 words
  # Bash splits --option=value into three words.
  if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
    current=''
  elif [[ $option == = ]]; then
    option=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  if ((COMP_CWORD == 1)); then
    words="--help --version $("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p')"
  elif [[ $option == --format && ${COMP_WORDS[1]} != report ]]; then
    words='text json'
  elif [[ $option == --clock ]]; then
    words='wall cpu'
  elif [[ $option == --format ]]; then
    words='text json html sarif'
  elif [[ $option == --sort ]]; then
    words='time misses count score memory'
  elif [[ $option == --color ]]; then
    words='auto always never'
  elif [[ $current == -* ]]; then
    words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
      sed -En 's/^ {2,6}(-[a-zA-Z], )?(--?[a-z][-a-z]*).*/\2/p')
  fi
  # With no reply, Bash offers file names.
  mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$current")
}

complete -o default -F _cachefrag cachefrag
