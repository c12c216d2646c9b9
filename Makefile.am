WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings \
	-Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers
AM_CPPFLAGS = -include config.h -I$(srcdir)/src $(DEPS_CFLAGS) $(CURL_CFLAGS)
AM_CFLAGS = -std=c11 $(WARNINGS)
AM_LDFLAGS = -Wl,--as-needed -Wl,--whole-archive,libpipetop.a,--no-whole-archive
ARFLAGS = cr

bin_PROGRAMS = pipetop
pipetop_SOURCES = src/main.c
pipetop_LDADD = libpipetop.a $(DEPS_LIBS)

noinst_LIBRARIES = libpipetop.a

if HAVE_DEMO
noinst_PROGRAMS = pipetop-demo
endif
pipetop_demo_CFLAGS = $(AM_CFLAGS) $(MICROHTTPD_CFLAGS)
pipetop_demo_LDFLAGS = -Wl,--as-needed
pipetop_demo_LDADD = libpipetop.a $(DEPS_LIBS) $(MICROHTTPD_LIBS)

include src/files.am
include tests/files.am

# Unit tests are cmocka programs; system tests drive the built binary from Python.
if HAVE_CMOCKA
check_LIBRARIES = libsupport.a
check_PROGRAMS = $(unit_tests)
endif
libsupport_a_CFLAGS = $(AM_CFLAGS) $(CMOCKA_CFLAGS)
LDADD = libsupport.a libpipetop.a $(DEPS_LIBS) $(CMOCKA_LIBS)

TESTS = $(system_tests) $(check_PROGRAMS)
TEST_EXTENSIONS = .py
PY_LOG_COMPILER = python3
AM_PY_LOG_FLAGS = -B
AM_TESTS_ENVIRONMENT = export PIPETOP_BUILD='$(abs_builddir)' PIPETOP_SOURCE='$(abs_srcdir)';

EXTRA_DIST = $(system_tests) $(test_files) $(other_files)

# For scripts that compile or analyse the sources in their own way.
print-flags:
	@echo $(DEFS) -I$(abs_builddir) $(AM_CPPFLAGS) $(AM_CFLAGS)

.PHONY: print-flags
