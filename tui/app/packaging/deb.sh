#!/bin/sh
# deb.sh FOLDER MAINTAINER: makes a package beside FOLDER, which holds an installation in
# debian/passwalk and the fixed fields in `control`.
set -eu
umask 022

cd "$1"
root=debian/passwalk
mkdir "$root/DEBIAN"
strip --remove-section=.comment "$root/usr/bin/passwalk"
gzip -9n "$root/usr/share/man/man1/passwalk.1"

: > debian/control # dpkg-shlibdeps wants one to be there
libraries=$(dpkg-shlibdeps -O "$root/usr/bin/passwalk")
{
    sed '/^Description:/,$d' control
    echo "Architecture: $(dpkg --print-architecture)"
    echo "Maintainer: $2"
    echo "Installed-Size: $(du -sk --apparent-size "$root" | cut -f1)"
    echo "Depends: ${libraries#*=}"
    sed -n '/^Description:/,$p' control
} > "$root/DEBIAN/control"
(cd "$root" && find usr -type f -exec md5sum {} + | sort -k2 > DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$root" ..
