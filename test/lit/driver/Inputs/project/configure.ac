AC_INIT([points], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
LT_INIT([disable-static])
AC_CHECK_FUNCS([strlen no_such_function cbrt])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
