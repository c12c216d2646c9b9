# shellcheck shell=bash disable=SC2154
# A minimal Debian in a folder, of this machine's release and from its mirror. All of it needs root.

roots=$top/_build/roots

bootstrap() {
    local suite mirror
    # shellcheck disable=SC1091
    suite=$(. /etc/os-release && echo "$VERSION_CODENAME")
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $suite" | sed 1q)
    [ -n "$mirror" ] || die "apt knows no mirror of $suite"
    need debootstrap
    say "bootstrapping $suite in ${roots#"$top"/}"
    rm -rf --one-file-system "$roots/partial"
    mkdir -p "$roots"
    quietly "$roots/debootstrap.log" debootstrap --variant=minbase "$suite" "$roots/partial" "$mirror"
    mv "$roots/partial" "$roots/base"
}

# in_root COMMAND...: whatever it mounts or starts ends with it.
in_root() {
    # shellcheck disable=SC2016
    unshare --mount --pid --fork --kill-child bash -ec '
        mount --bind "$1" "$1"
        mount -t proc proc "$1/proc"
        mount --rbind /dev "$1/dev"
        mount -t tmpfs tmpfs "$1/dev/shm"
        mount --rbind /sys "$1/sys"
        [ ! -d "$2" ] || mount -o bind,ro "$2" "$1/home/user/shared"
        env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive chroot "$1" "${@:3}"
        exit' - "$root" "$top/../shared" "$@"
}

# in_root_as_user COMMAND: a line of shell.
in_root_as_user() {
    in_root su - user -c "$1"
}

# make_root NAME: a new copy with one ordinary user, named by `root`.
make_root() {
    root=$roots/$1
    [ -d "$roots/base" ] || bootstrap
    rm -rf --one-file-system "$root"
    cp -a "$roots/base" "$root"
    cp /etc/resolv.conf "$root/etc"
    printf '127.0.0.1 localhost %s\n' "$(uname -n)" >"$root/etc/hosts"
    apt-config dump | grep -E '^Acquire::https?::Proxy' >"$root/etc/apt/apt.conf.d/proxy" || true
    chroot "$root" useradd --create-home --shell /bin/bash user
    mkdir "$root/home/user/shared"
}
