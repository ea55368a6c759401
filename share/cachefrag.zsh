#compdef cachefrag
# Zsh completion for cachefrag. Commands and options come from its --help.

local program=${~words[1]}
local -a commands options

if (( CURRENT == 2 )); then
  commands=(${(f)"$($program --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  */\1:/p')"})
  _describe command commands
elif compset -P '--format='; then
  compadd text json
  [[ $words[2] != report ]] || compadd html sarif
elif compset -P '--clock='; then
  compadd wall cpu
elif compset -P '--sort='; then
  compadd time misses count score memory
elif compset -P '--color='; then
  compadd auto always never
elif compset -P '--*=' || [[ $PREFIX != -* ]]; then
  _files
else
  options=($($program $words[2] --help 2>/dev/null |
    sed -En 's/^ {2,6}(-[a-zA-Z], )?(--?[a-z][-a-z]*=?).*/\2/p'))
  compadd -S '' -- ${(M)options:#*=}
  compadd -- ${options:#*=}
fi
