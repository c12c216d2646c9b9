WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings \
	-Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers
AM_CPPFLAGS = -include config.h -I$(srcdir)/src $(DEPS_CFLAGS) $(CURL_CFLAGS)
AM_CFLAGS = -std=c11 $(WARNINGS)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr

bin_PROGRAMS = pipetop
pipetop_SOURCES = src/main.c
pipetop_LDADD = libpipetop.a $(DEPS_LIBS)

noinst_LIBRARIES = libpipetop.a

noinst_PROGRAMS =
if HAVE_DEMO
noinst_PROGRAMS += pipetop-demo
endif
pipetop_demo_CFLAGS = $(AM_CFLAGS) $(MICROHTTPD_CFLAGS)
pipetop_demo_LDADD = libpipetop.a $(DEPS_LIBS) $(MICROHTTPD_LIBS)

# The built-in maps are the installed examples, as rows of a name and a text.
builtin_maps = docs/examples/frigate.map docs/examples/mediamtx.map docs/examples/nats.map \
	docs/examples/otelcol.map docs/examples/triton.map docs/examples/vector.map \
	docs/examples/vllm.map
CLEANFILES = builtin_maps.inc
builtin_maps.inc: $(builtin_maps)
	$(AM_V_GEN)for map in $(builtin_maps); do \
		echo "{\"$$(basename $$map .map)\","; \
		sed 's/["\\?]/\\&/g; s/.*/"&\\n"/' "$(srcdir)/$$map" || exit; \
		echo "},"; \
	done >$@.new && mv $@.new $@
# Through a variable, or automake would take this for the whole rule of that object.
builtin_maps_user = src/source/prometheus/map/atlas.$(OBJEXT)
$(builtin_maps_user) print-flags: builtin_maps.inc

# The pages of man/ go to manual/ with their lists of keys and columns. A cross build cannot run the
# program that writes those, so its pages keep the lines that stand for them.
if CROSS_COMPILING
fill_page = cat
else
noinst_PROGRAMS += pipetop-manual
page_filler = pipetop-manual$(EXEEXT)
fill_page = ./$(page_filler)
endif
pipetop_manual_SOURCES = scripts/manual.c
pipetop_manual_LDADD = libpipetop.a $(DEPS_LIBS)
manual.stamp: $(srcdir)/man/*.[1-8] $(page_filler)
	$(AM_V_GEN)rm -rf manual && mkdir manual && for page in $(srcdir)/man/*.[1-8]; do \
		$(fill_page) <"$$page" >"manual/$${page##*/}" || exit; \
	done && touch $@
all-local: manual.stamp
clean-local:
	rm -rf manual manual.stamp samples samples.stamp

include src/files.am
include tests/files.am

# Unit tests are cmocka programs; system tests drive the built binary from Python.
if HAVE_CMOCKA
check_LIBRARIES = libsupport.a
check_PROGRAMS = $(unit_tests)
endif
libsupport_a_CFLAGS = $(AM_CFLAGS) $(CMOCKA_CFLAGS)
LDADD = libsupport.a libpipetop.a $(DEPS_LIBS) $(CMOCKA_LIBS)

check_DATA = samples.stamp
samples.stamp: $(srcdir)/tests/data/samples/samples.tar.xz
	$(AM_V_GEN)rm -rf samples && mkdir samples && \
		tar -C samples -xJf - <$(srcdir)/tests/data/samples/samples.tar.xz && touch $@

TESTS = $(system_tests) $(check_PROGRAMS)
TEST_EXTENSIONS = .py
PY_LOG_COMPILER = python3
AM_PY_LOG_FLAGS = -B
AM_TESTS_ENVIRONMENT = export PIPETOP_BUILD='$(abs_builddir)' \
	PIPETOP_SOURCE="$$(cd $(srcdir) && pwd)";
-include $(srcdir)/tests/quiet.mk

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
zshcompletion_DATA = scripts/completion/_pipetop

# Whatever is in these folders is installed, so a new manual page or example needs no entry here.
install-data-local: manual.stamp
	for page in manual/*; do \
		dir="$(DESTDIR)$(mandir)/man$${page##*.}"; \
		$(MKDIR_P) "$$dir" && $(INSTALL_DATA) "$$page" "$$dir" || exit; \
	done
	$(MKDIR_P) "$(DESTDIR)$(docdir)/examples" "$(DESTDIR)$(bashcompletiondir)"
	$(INSTALL_DATA) $(srcdir)/docs/examples/* "$(DESTDIR)$(docdir)/examples"
	$(INSTALL_DATA) $(srcdir)/scripts/completion/pipetop.bash "$(DESTDIR)$(bashcompletiondir)/pipetop"

uninstall-local:
	for page in $(srcdir)/man/*.[1-8]; do \
		rm -f "$(DESTDIR)$(mandir)/man$${page##*.}/$${page##*/}"; \
	done
	for example in $(srcdir)/docs/examples/*; do \
		rm -f "$(DESTDIR)$(docdir)/examples/$${example##*/}"; \
	done
	rmdir "$(DESTDIR)$(docdir)/examples" "$(DESTDIR)$(docdir)" 2>/dev/null || :
	rm -f "$(DESTDIR)$(bashcompletiondir)/pipetop"

EXTRA_DIST = $(system_tests) $(test_files) $(other_files) $(builtin_maps)

# For scripts that compile or analyse the sources in their own way.
print-flags:
	@echo $(DEFS) -I$(abs_builddir) $(AM_CPPFLAGS) $(AM_CFLAGS)

.PHONY: print-flags
