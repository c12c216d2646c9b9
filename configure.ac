AC_PREREQ([2.69])
AC_INIT([pipetop], [1.1.0])
AC_CONFIG_SRCDIR([src/base/alloc.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([dlopen], [dl])
LIBS="-lm $LIBS"
PKG_CHECK_MODULES([DEPS], [ncursesw libcjson >= 1.7.13 zlib])
PKG_CHECK_MODULES([CURL], [libcurl >= 7.68])

AC_ARG_ENABLE([linked-curl],
  [AS_HELP_STRING([--enable-linked-curl], [link libcurl instead of loading it when first needed])])
AS_IF([test "$enable_linked_curl" = yes],
  [AC_DEFINE([LINKED_CURL], [1], [libcurl is linked, not loaded.])
   DEPS_LIBS="$DEPS_LIBS $CURL_LIBS"])

# PIPETOP_OPTIONAL(name, MACRO, header, library, function, purpose)
AC_DEFUN([PIPETOP_OPTIONAL], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [do not read $6])])
  found=0
  AS_IF([test "$with_$1" != no],
    [AC_CHECK_HEADER([$3], [AC_CHECK_LIB([$4], [$5], [found=1 DEPS_LIBS="$DEPS_LIBS -l$4"])])])
  AS_IF([test "$with_$1$found" = yes0], [AC_MSG_ERROR([--with-$1 needs $3 and lib$4])])
  AC_DEFINE_UNQUOTED([$2], [$found], [1 to read $6.])
])
PIPETOP_OPTIONAL([zstd], [HAVE_ZSTD], [zstd.h], [zstd], [ZSTD_decompressStream], [zstd files])
PIPETOP_OPTIONAL([bzip2], [HAVE_BZIP2], [bzlib.h], [bz2], [BZ2_bzDecompress], [bzip2 files])
PIPETOP_OPTIONAL([lz4], [HAVE_LZ4], [lz4.h], [lz4], [LZ4_decompress_safe], [puffin files in LZ4])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
PKG_CHECK_MODULES([MICROHTTPD], [libmicrohttpd], [have_demo=yes], [have_demo=no])
AM_CONDITIONAL([HAVE_DEMO], [test "$have_demo" = yes])

AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
