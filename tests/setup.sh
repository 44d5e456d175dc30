#!/bin/sh
# Installs what is missing of the Debian packages that the arguments name.
set -eu

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. Install your system's equivalents of: $*"
    exit 0
fi

# A program that came from elsewhere serves as well as the package of its name.
has() {
    command -v "$1" >/dev/null || dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep -q ' ok installed$'
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

for package; do
    shift
    has "$package" || set -- "$@" "$package"
done
[ $# != 0 ] || exit 0

if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
    echo "There is no sudo. As root, run: apt-get install $*" >&2
    exit 1
fi
echo "Installing $*"
# One unreachable source fails the update, though the packages may all come from the others.
as_root apt-get -qq update || true
as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "$@"
