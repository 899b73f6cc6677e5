#!/bin/sh
# Organza @VERSION@ in one file. Run it with --help.
#
# This script is followed by the program zstd, and then by a tar archive of Organza and its
# libraries, which the first start unpacks. It needs only what every Debian has. It works in
# subshells, so that the programs get the user's environment and umask as they are.

fail() {
  printf 'organza: %s\n' "$*" >&2
  exit 1
}

check_system() {
  [ "$(uname -m)" = @MACHINE@ ] || fail "This file is for @MACHINE@ processors, not for $(uname -m)."
  printf '%s\n' "glibc @GLIBC@" "$(getconf GNU_LIBC_VERSION)" | sort -C -V ||
    fail "This file needs glibc @GLIBC@ or later, as in Debian @DEBIAN@."
  [ -e /proc/self/exe ] || fail "/proc is not mounted."
}

# Fills the empty folder $1.
unpack() (
  zstd=$1/zstd
  tail -c +@ZSTD_START@ <"$0" | head -c @ZSTD_BYTES@ >"$zstd" && chmod u+x "$zstd" || exit 1
  [ -x "$zstd" ] || fail "Programs may not run from ${1%/*}."
  tail -c +@ARCHIVE_START@ <"$0" | "$zstd" --decompress --quiet --long |
    tar --extract --no-same-owner --no-same-permissions --directory "$1" && rm "$zstd"
)

check_download() {
  [ "$(tail -c +@ZSTD_START@ <"$0" | cksum)" = '@PAYLOAD_SUM@' ] ||
    fail "$0 is damaged or incomplete. Copy it again."
}

# A cleaner of caches can have removed some of the files, and a power cut can have emptied them.
is_whole() {
  [ "$(find "$1" ! -type d -printf '%P %s\n' 2>/dev/null | LC_ALL=C sort | cksum)" = '@LISTING_SUM@' ] &&
    [ -x "$1/bin/organza" ]
}

# Whether no other user can change what lies in the folder $1, or put another in its place. The
# owner of the shell stands for root, who has another number in some containers. A group of the
# user's own name is taken to have no other member.
is_private() (
  folder=$1
  set --
  above=$folder
  while [ -n "$above" ]; do
    [ ! -e "$above" ] && [ ! -L "$above" ] || set -- "$@" "$above"
    above=${above%/*}
  done
  doubtful=$(find "$@" / -maxdepth 0 \( ! -type d \
    -o ! -uid "$user" ! -uid "$administrator" \
    -o \( -perm -o+w -o -perm -g+w ! -gid "$own_group" \) ! -perm -1000 \) -print) || exit 1
  [ -z "$doubtful" ] && { [ ! -e "$folder" ] || { [ -O "$folder" ] && [ ! -k "$folder" ]; }; }
)

# Tries the function $1 on each folder in which Organza may be kept, until it succeeds.
for_each_place() {
  cache=${XDG_CACHE_HOME:-${HOME:+$HOME/.cache}}
  for place in "${cache:+$cache/organza/program}" "${TMPDIR:+$TMPDIR/organza-$user}" \
    "/var/tmp/organza-$user" "/tmp/organza-$user" \
    "${XDG_RUNTIME_DIR:+$XDG_RUNTIME_DIR/organza-$user}" "/dev/shm/organza-$user"; do
    [ -n "$place" ] || continue
    place=$(realpath -m -- "${place%/*}/")/${place##*/}
    # The lists in which libraries look for their data are divided by colons.
    case $place in *:*) continue ;; esac
    "$1" "$place" && printf '%s\n' "$place/@ID@" && return
  done
  return 1
}

has_copy() {
  [ -d "$1/@ID@" ] && is_private "$1" && is_whole "$1/@ID@"
}

# A copy gets its name only when it is whole. The lock lets a second start wait for the first one's,
# and where a file system has no locks, the later copy is dropped.
make_copy() (
  umask 077
  is_private "$1" && mkdir -p "$1" && is_private "$1" || fail "$1 cannot be made for this user alone."
  copy=$1/@ID@
  { flock 9 2>/dev/null
    is_whole "$copy" && exit
    find "$1" -mindepth 1 -maxdepth 1 -type d \
      \( -name 'unpacking-*' -mmin +60 -o -name 'version-*' -mtime +30 \) -exec rm -rf {} +
    draft=$(mktemp -d "$1/unpacking-XXXXXX") || exit 1
    trap 'rm -rf "$draft"' EXIT
    trap 'exit 1' HUP INT TERM
    unpack "$draft" || exit 1
    [ ! -e "$copy" ] || is_whole "$copy" || rm -rf "$copy"
    mv -T "$draft" "$copy" 2>/dev/null
    is_whole "$copy"
  } 9>>"$1/lock"
)

# Prints the folder of an unpacked copy, and marks it as in use.
find_copy() (
  user=$(id -u)
  administrator=$(stat -L -c %u /bin/sh)
  own_group=2147483647
  [ "$(id -gn 2>/dev/null)" != "$(id -un 2>/dev/null)" ] || own_group=$(id -g)
  if ! outcome=$(for_each_place has_copy); then
    check_system
    check_download
    outcome=$(for_each_place make_copy 2>&1) || {
      printf '%s\n' "$outcome" | grep -v '^tar: ' >&2
      fail "There is no folder to unpack into. Set XDG_CACHE_HOME to one of your own that has" \
        "@MEGABYTES@ MB free, and from which programs may run."
    }
  fi
  copy=$(printf '%s\n' "$outcome" | tail -n 1)
  touch -c "$copy" 2>/dev/null
  printf '%s\n' "$copy"
)

if [ "$1" = --unpack ]; then
  [ $# = 2 ] || { echo "organza: --unpack needs a new folder" >&2 && exit 2; }
  set -- "$(realpath -m -- "$2")"
  check_system
  check_download
  mkdir -- "$1" || exit 1
  unpack "$1" || { rm -rf -- "$1" && exit 1; }
  exit
fi

organza_copy=$(find_copy) || exit 1
case ${0##*/} in organza-cli*) set -- --cli "$@" ;; esac
case $1 in
  --cli)
    shift
    exec "$organza_copy/bin/organza-cli" "$@"
    ;;
  --licenses | --licences) exec cat "$organza_copy/share/licenses.txt" ;;
  --help | -h)
    "$organza_copy/bin/organza" --help
    echo "As the first option of this single file:"
    echo "  --cli COMMAND ...   Run the command line; --cli --help lists its commands"
    echo "  --licenses          Print the licences of Organza, its models and its libraries"
    echo "  --unpack DIR        Unpack into a new folder, whose bin/ has both programs"
    exit
    ;;
esac
exec "$organza_copy/bin/organza" "$@"
exit 1
