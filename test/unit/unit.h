/* cmocka, after the headers that it needs first. */
#ifndef CF_TEST_UNIT_H
#define CF_TEST_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Declares a test that uses no cmocka state. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

#endif
