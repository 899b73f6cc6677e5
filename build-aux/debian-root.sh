# Bare Debian systems in folders, for the checks beside this file. Source it after setup.sh, as root.
#
#   make_debian_root trixie WORK/trixie-base   once; a folder that is there is kept
#   use_debian_root WORK/check WORK/trixie-base   a fresh copy of it; without a base, the folder as it is
#   "${inside[@]}" [NAME=VALUE…] COMMAND…      runs there, with none of this system's environment
#   offline [NAME=VALUE…] COMMAND…             the same without a network
#   add_packages PACKAGE…                      installs them there, and logs to WORK/check-apt.log
#   expect_window NAME TITLE SECONDS SCRIPT    starts a window there, on this system's Xvfb

# $DEBIAN_MIRROR, or the one that this system's apt uses. Without either, debootstrap has a default.
debian_mirror() {
  # shellcheck disable=SC2016
  echo "${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}"
}

make_debian_root() {
  local suite=$1 folder=$2 mirror
  [[ ! -e $folder ]] || return 0
  install_missing debootstrap debian-archive-keyring eatmydata
  mirror=$(debian_mirror)
  rm -rf "$folder.new"
  mkdir -p "$folder.new"
  eatmydata debootstrap --variant=minbase "$suite" "$folder.new" ${mirror:+"$mirror"} >"$folder.log" ||
    { tail "$folder.log" >&2 && return 1; }
  echo force-unsafe-io >"$folder.new/etc/dpkg/dpkg.cfg.d/unsafe-io"
  echo 'Dpkg::Use-Pty "false";' >"$folder.new/etc/apt/apt.conf.d/no-terminal"
  # No package starts a service there.
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$folder.new/usr/sbin/policy-rc.d"
  mv "$folder.new" "$folder"
}

# Sets $system and $inside.
use_debian_root() {
  system=$(realpath -m "$1")
  if (($# > 1)); then
    rm -rf --one-file-system "$system" "$system-apt.log"
    cp -a "$2" "$system"
  fi
  # What a command starts or mounts there ends with it.
  inside=(
    unshare --pid --kill-child --mount-proc --root="$system"
    env -i HOME=/root PATH=/usr/sbin:/usr/bin LANG=C.UTF-8
  )
}

offline() {
  unshare --net "${inside[@]}" "$@"
}

add_packages() {
  "${inside[@]}" DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --no-install-recommends "$@" &>>"$system-apt.log" ||
    { tail "$system-apt.log" >&2 && return 1; }
}

# Runs under xvfb-run, with the arguments of expect_window and then the way into the system.
watch_window() {
  local name=$1 title=$2 deadline=$((SECONDS + $3)) script=$4 process
  "${@:5}" DISPLAY="$DISPLAY" XAUTHORITY=/tmp/xauthority G_DEBUG=fatal-criticals sh -c "$script" &
  process=$!
  # shellcheck disable=SC2064
  trap "kill -KILL $process" EXIT
  disown
  until xdotool search --onlyvisible --name "$title" >/dev/null; do
    kill -0 "$process" && ((SECONDS < deadline)) || return 1
    sleep 1
  done
  sleep 20
  cp "$work/Xvfb_screen0" "$work/$name.xwd"
  xdotool search --onlyvisible --name "$title" >/dev/null
}

# expect_window NAME TITLE SECONDS SCRIPT [PREFIX…]: the script must show a window with this title in
# that time, and still show it a while later. NAME.xwd, beside the system, shows the screen.
expect_window() {
  local -x work=${system%/*}
  "${@:5}" xvfb-run --auto-servernum --auth-file="$system/tmp/xauthority" \
    --server-args="-screen 0 1366x900x24 -noreset -fbdir $work" \
    bash -c "$(declare -f watch_window)"'; watch_window "$@"' - "${@:1:4}" "${inside[@]}"
}
