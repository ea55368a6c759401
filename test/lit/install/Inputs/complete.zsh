# usage: zsh complete.zsh COMPLETION_FILE TEXT
# Types TEXT and a tab into an interactive Zsh, and prints the command line that results.
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "autoload -U compinit; compinit -u -D; _cachefrag() { source ${(q)1} }"
zpty -w shell 'compdef _cachefrag cachefrag'
zpty -w shell "$2"$'\t\C-aprint -r -- LINE"":'
zpty -r shell output '*LINE:*'$'\n'
print -r -- "[${${output##*LINE:}%%$'\r'*}]"
zpty -d shell
