# shellcheck shell=bash disable=SC2154
# The C library and the libraries of the static binary, built from Debian's source packages.
#
# The C library is musl. A static glibc still reads the locale files and loads the name service
# modules of the machine it runs on; musl has UTF-8 and its resolver built in.

static_root=$top/_build/static
fallback_terminals=xterm-256color,xterm,screen,screen-256color,tmux,tmux-256color,linux,vt100
sections='-ffunction-sections -fdata-sections -fno-asynchronous-unwind-tables -fno-unwind-tables'

# source_apt get|cache ARGUMENT...: on the sources of the machine's own repositories, with a state
# of its own.
source_apt() {
    "apt-$1" -c "$static_root/apt/apt.conf" "${@:2}"
}

prepare_source_apt() {
    local dir=$static_root/apt list parts file
    eval "$(apt-config shell list Dir::Etc::SourceList/f parts Dir::Etc::SourceParts/d)"
    rm -rf "$dir/sources"
    mkdir -p "$dir"/{sources,lists/partial,cache}
    for file in "$list" "$parts"*.list "$parts"*.sources; do
        [ ! -f "$file" ] || sed -E '/^deb-src\s/d; s/^deb\s/deb-src /; s/^Types:.*/Types: deb-src/' \
            "$file" >"$dir/sources/${file##*/}"
    done
    cat >"$dir/apt.conf" <<END
Dir::Etc::SourceList "/dev/null";
Dir::Etc::SourceParts "$dir/sources";
Dir::State::Lists "$dir/lists";
Dir::Cache "$dir/cache";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
END
    source_apt get update -qq >&2 || say "could not update every list of sources; trying anyway"
    source_apt_is_ready=yes
}

# Newest first. A mirror may list a version whose files it lacks.
source_versions() {
    source_apt cache showsrc --only-source "$1" | sed -n 's/^Version: //p' | sort -urV
}

# fetch_source PACKAGE: unpacks it, with Debian's patches, as $static_root/src/PACKAGE.
fetch_source() {
    local unpacked=$static_root/src/$1 download=$static_root/download/$1 version
    local log=$download/fetch.log
    [ ! -d "$unpacked" ] || return 0
    [ -n "${source_apt_is_ready-}" ] || prepare_source_apt
    rm -rf "$download"
    mkdir -p "$download" "$static_root/src"
    for version in $(source_versions "$1"); do
        if (cd "$download" && source_apt get source --only-source "$1=$version") >"$log" 2>&1; then
            mv "$download/$1"-*/ "$unpacked"
            return
        fi
        say "warning: could not fetch $1 $version; an older one may lack its fixes"
    done
    tail -n 20 "$log" >&2 || true
    die "could not fetch the source package $1"
}

# Each make_PACKAGE runs in an empty folder, with `source` naming the unpacked package.

make_musl() {
    CC=$triplet-gcc "$source/configure" --target="$triplet" --prefix="$sysroot" \
        --disable-shared --enable-wrapper=gcc
    make -j"$jobs" install

    local headers=/usr/$triplet/include asm=/usr/$triplet/include/asm
    [ "$arch" != "$(uname -m)" ] || headers=/usr/include asm=/usr/include/$triplet/asm
    ln -sf "$headers/linux" "$headers/asm-generic" "$asm" "$sysroot/include"
    cat >"$CC" <<END
#!/bin/sh
exec $triplet-gcc -specs "$sysroot/lib/musl-gcc.specs" -static -fno-pie $sections "\$@"
END
    chmod +x "$CC"
}

# archive NAME FILE...: for a library that is no more than a few C files.
archive() {
    printf '%s\0' "${@:2}" | xargs -0 -n 4 -P "$jobs" "$CC" "${library_flags[@]}" -c
    "$AR" crs "$sysroot/lib/lib$1.a" ./*.o
    rm ./*.o
}

# describe MODULE LIBRARY [FLAG...]: tells pkg-config of it.
describe() {
    local version
    version=$(dpkg-parsechangelog -l "$source/debian/changelog" -S Version)
    mkdir -p "$PKG_CONFIG_LIBDIR"
    printf 'Name: %s\nDescription: %s\nVersion: %s\nLibs: -l%s\nCflags: %s\n' \
        "$1" "$1" "${version#*:}" "$2" "${*:3}" >"$PKG_CONFIG_LIBDIR/$1.pc"
}

make_cjson() {
    archive cjson "$source/cJSON.c"
    install -D -t "$sysroot/include/cjson" "$source/cJSON.h"
    describe libcjson cjson "-I$sysroot/include/cjson"
}

make_zlib() {
    library_flags+=(-DHAVE_UNISTD_H)
    archive z "$source"/*.c
    cp "$source"/{zlib,zconf}.h "$sysroot/include"
    describe zlib z
}

make_libzstd() {
    library_flags+=(-DZSTD_DISABLE_ASM -DZSTD_LEGACY_SUPPORT=0)
    archive zstd "$source"/lib/{common,compress,decompress}/*.c
    cp "$source"/lib/{zstd,zstd_errors}.h "$sysroot/include"
}

make_lz4() {
    archive lz4 "$source/lib/lz4.c"
    cp "$source/lib/lz4.h" "$sysroot/include"
}

make_bzip2() {
    archive bz2 "$source"/{blocksort,bzlib,compress,crctable,decompress,huffman,randtable}.c
    cp "$source/bzlib.h" "$sysroot/include"
}

make_mbedtls() {
    library_flags=(-Os "-I$source/include")
    archive mbedx509 "$source"/library/x509*.c
    archive mbedtls "$source"/library/ssl_*.c
    shopt -s extglob
    local rest="$source/library/!(x509*|ssl_*).c" files
    mapfile -t files < <(compgen -G "$rest")
    archive mbedcrypto "${files[@]}"
    cp -r "$source"/include/{mbedtls,psa} "$sysroot/include"
}

make_curl() {
    cmake "$source" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_BUILD_TYPE=MinSizeRel \
        -DCMAKE_INSTALL_PREFIX="$sysroot" -DCMAKE_INSTALL_LIBDIR=lib \
        -DCMAKE_FIND_ROOT_PATH="$sysroot" -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY \
        -DBUILD_SHARED_LIBS=OFF -DHTTP_ONLY=ON -DCURL_USE_MBEDTLS=ON -DHAVE_POLL_FINE=1 \
        -DCURL_CA_BUNDLE=/etc/ssl/certs/ca-certificates.crt -DCURL_CA_PATH=none \
        -D{BUILD_CURL_EXE,BUILD_TESTING,ENABLE_MANUAL,USE_LIBIDN2}=OFF \
        -DCURL_USE_{OPENSSL,LIBPSL,LIBSSH2}=OFF \
        -DCURL_DISABLE_{ALTSVC,COOKIES,DOH,HSTS,NTLM}=ON
    make -j"$jobs" install
    describe libcurl 'curl -lmbedtls -lmbedx509 -lmbedcrypto -lz'
}

make_ncurses() {
    "$source/configure" --host="$arch-linux-musl" --with-build-cc=gcc --prefix="$sysroot" \
        --enable-widec --enable-overwrite --disable-{db-install,stripping} \
        --without-{ada,cxx,cxx-binding,debug,dlsym,gpm,manpages,progs,shared,tests} \
        --with-fallbacks="$fallback_terminals" --with-default-terminfo-dir=/usr/share/terminfo \
        --with-terminfo-dirs=/etc/terminfo:/lib/terminfo:/usr/share/terminfo CFLAGS=-Os
    make -C include install
    make -C ncurses -j"$jobs" libs
    make -C ncurses install.libs
    describe ncursesw ncursesw
}

# Unless told otherwise, cmocka.h defines a uintptr_t of its own, which is too narrow with musl.
make_cmocka() {
    library_flags=(-O1 "-I$source/include" -D_UINTPTR_T_DEFINED -DHAVE_STRUCT_TIMESPEC
        -DHAVE_{INTTYPES,MALLOC,SIGNAL,STRINGS}_H -DHAVE_{SIGLONGJMP,STRSIGNAL}
        -DHAVE_GCC_THREAD_LOCAL_STORAGE)
    archive cmocka "$source/src/cmocka.c"
    sed '1i #define _UINTPTR_T_DEFINED' "$source/include/cmocka.h" >"$sysroot/include/cmocka.h"
    describe cmocka cmocka
}

# provide PACKAGE...: builds those that the sysroot lacks, or whose recipe has changed.
provide() {
    local package recipe source work library_flags=(-O2)
    for package; do
        work=$static_root/$arch/work/$package source=$static_root/src/$package
        recipe="$(declare -f "make_$package") $sections $fallback_terminals"
        [ "$(cat "$work/recipe" 2>/dev/null)" != "$recipe" ] || continue
        say "building $package for $arch"
        fetch_source "$package"
        rm -rf "$work"
        mkdir -p "$work"
        # Not through `quietly`, whose || would switch errexit off inside the recipe.
        (cd "$work" && "make_$package") </dev/null >"$work/log" 2>&1 &
        wait $! || { tail -n 40 "$work/log" >&2 && die "could not build $package"; }
        printf '%s\n' "$recipe" >"$work/recipe"
    done
}

# use_sysroot ARCH: builds what is missing of it, and points the compiler's variables there.
use_sysroot() {
    arch=$1 triplet=$1-linux-gnu sysroot=$static_root/$1/sysroot
    local tools=(gcc libc6-dev make cmake autoconf automake 'pkg-config|pkgconf' dpkg-dev ncurses-bin)
    [ "$arch" = "$(uname -m)" ] ||
        tools+=("gcc-${triplet/_/-}" "linux-libc-dev-$(sed 's/aarch64/arm64/; s/x86_64/amd64/' <<<"$arch")-cross")
    command -v apt-get >/dev/null || die "this needs Debian's source packages, and so apt-get"
    need "${tools[@]}"

    export CC=$sysroot/bin/cc AR=$triplet-ar RANLIB=$triplet-ranlib
    export PKG_CONFIG_LIBDIR=$sysroot/lib/pkgconfig
    unset CFLAGS CPPFLAGS LDFLAGS PKG_CONFIG_PATH
    provide musl cjson zlib libzstd lz4 bzip2 mbedtls curl ncurses
}

# Threads get the stack that glibc would give them, not musl's 128 KiB.
configure_static() {
    configure "static-$arch" --host="$arch-linux-musl" --enable-linked-curl \
        --with-{zstd,bzip2,lz4} CPPFLAGS="-include $top/scripts/packaging/musl.h" \
        CFLAGS='-O2 -Werror=implicit-function-declaration' \
        LDFLAGS=-Wl,--gc-sections,-z,stack-size=8388608
}
