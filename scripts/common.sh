# shellcheck shell=bash
# Shared by the scripts beside it: installing packages, and building out of tree.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=$(nproc)

# shellcheck disable=SC2034
build_packages=(gcc libc6-dev make autoconf automake 'pkg-config|pkgconf' libncurses-dev libcjson-dev
    zlib1g-dev libzstd-dev liblz4-dev libbz2-dev 'libcurl4-openssl-dev|libcurl4-gnutls-dev')

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
    say "$@"
    exit 1
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "cannot run this without root or sudo: $*"
    fi
}

# is_installed 'NAME|OTHER': whether either package is.
is_installed() {
    local names
    IFS='|' read -ra names <<<"$1"
    grep -qx installed <<<"$(dpkg-query -W -f '${db:Status-Status}\n' "${names[@]}" 2>/dev/null)"
}

# need PACKAGE...: installs those that are missing. Elsewhere than on Debian, configure will tell.
need() {
    local package missing=()
    command -v apt-get >/dev/null || return 0
    for package; do
        is_installed "$package" || missing+=("${package%%|*}")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "installing ${missing[*]}"
    as_root apt-get update -qq >&2 || say "could not update the package lists; trying anyway"
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# quietly LOG COMMAND...: shows the output only if the command fails.
quietly() {
    local log=$1
    shift
    "$@" </dev/null >"$log" 2>&1 || {
        tail -n 60 "$log" >&2
        die "failed: $*"
    }
}

# unpack COMMAND PACKAGE: puts the command on the PATH without installing its package, which would
# start a daemon.
unpack() {
    local dir=$top/_build/unpacked
    [[ :$PATH: == *:$dir/usr/bin:* ]] || export PATH=$PATH:$dir/usr/bin
    if command -v "$1" >/dev/null || ! command -v apt-get >/dev/null; then
        return
    fi
    say "unpacking $2 in ${dir#"$top"/}"
    apt-cache show "$2" >/dev/null 2>&1 || as_root apt-get update -qq >&2
    mkdir -p "$dir"
    (cd "$dir" && quietly download.log apt-get download "$2")
    find "$dir" -maxdepth 1 -name '*.deb' -exec dpkg-deb -x {} "$dir" \; -delete
}

# configure NAME [ARGUMENT...]: prepares _build/NAME, and sets `build` to it. It configures again
# when the arguments, or the libraries that are optional, have changed.
configure() {
    build=$top/_build/$1
    shift
    mkdir -p "$build"
    [ -x "$top/configure" ] || quietly "$build/autoreconf.log" autoreconf -i "$top"

    local wanted="$*" library
    for library in cmocka libmicrohttpd; do
        wanted+=" $(pkg-config --modversion $library 2>/dev/null || echo none)"
    done
    if [ ! -f "$build/Makefile" ] || [ "$(cat "$build/configured" 2>/dev/null)" != "$wanted" ]; then
        say "configuring and building in ${build#"$top"/}"
        (cd "$build" && quietly configure.log ../../configure "$@")
        printf '%s\n' "$wanted" >"$build/configured"
    fi
}

# compile TARGET...: in the folder that was configured last.
compile() {
    quietly "$build/make.log" make -C "$build" -j"$jobs" "$@"
}
