# Manual pages and shell completion. Both take the commands' options from --help, so that each
# option is described once.
set(manual "${PROJECT_BINARY_DIR}/share/man/man1")
file(MAKE_DIRECTORY "${manual}")
configure_file(cachefrag-cc.1.in "${manual}/cachefrag-cc.1" @ONLY)
file(CREATE_LINK cachefrag-cc.1 "${manual}/cachefrag-c++.1" SYMBOLIC)

configure_file(cachefrag.1.in cachefrag.1.in @ONLY)
add_custom_command(OUTPUT "${manual}/cachefrag.1"
  COMMAND "${CMAKE_COMMAND}" -E env "CACHEFRAG=$<TARGET_FILE:cachefrag>"
    "MANUAL=${manual}/cachefrag.1" awk -f "${CMAKE_CURRENT_SOURCE_DIR}/insert_help.awk" cachefrag.1.in
  DEPENDS cachefrag cachefrag-apply insert_help.awk "${CMAKE_CURRENT_BINARY_DIR}/cachefrag.1.in"
  VERBATIM)
add_custom_target(manual ALL DEPENDS "${manual}/cachefrag.1")

install(DIRECTORY "${manual}" DESTINATION share/man)
install(FILES cachefrag.bash DESTINATION share/bash-completion/completions RENAME cachefrag)
install(FILES cachefrag.zsh DESTINATION share/zsh/vendor-completions RENAME _cachefrag)
