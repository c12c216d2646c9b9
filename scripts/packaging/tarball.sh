# shellcheck shell=bash disable=SC2154

# make_tarball: runs `make dist`, and sets `tarball` and `version`.
make_tarball() {
    need "${build_packages[@]}"
    configure dist
    compile dist
    version=$(sed -n 's/^PACKAGE_VERSION = //p' "$build/Makefile")
    # shellcheck disable=SC2034
    tarball=$build/pipetop-$version.tar.gz
}
