# Sourced by the scripts beside it and by .ci/run. Sets $root.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
  gcc g++ libc6-dev meson ninja-build pkgconf gettext libxml2-utils desktop-file-utils shared-mime-info
  libgtk-4-dev libadwaita-1-dev libmd4c-dev libjson-glib-dev libnifti2-dev libisal-dev libdnnl-dev
  libgdcm-dev libdcmtk-dev libssl-dev libteem-dev libbz2-dev libzip-dev zlib1g-dev
  adwaita-icon-theme librsvg2-common fonts-cantarell
)
test_packages=(
  xvfb xauth xdotool weston libegl1 libgles2 libgl1-mesa-dri
  appstream mandoc openssl ffmpeg poppler-utils
)

apt_environment=()

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

# Installs those of the named Debian packages that are missing, saying so first. Other systems are
# left to Meson, which names what it cannot find.
install_missing() {
  command -v apt-get >/dev/null || return 0
  local package missing=() as_root=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Organza needs these packages, and will now install them: ${missing[*]}" >&2
  if ((EUID != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo here. Install them as root with apt-get, then run this again." >&2
      return 1
    fi
  fi
  "${as_root[@]}" apt-get update >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${apt_environment[@]}" \
    apt-get install --yes --no-install-recommends "${missing[@]}" >&2
}

# The same for a server that the tests start by themselves. Debian would start it on every interface,
# now and at each boot. No mask or policy stays behind, and one that is installed is left as it is.
install_without_service() (
  command -v apt-get >/dev/null || return 0
  is_installed "$1" && return
  service=$1 as_root=()
  ((EUID == 0)) || as_root=(sudo)
  finish() {
    [[ ! -x /etc/init.d/$service ]] || "${as_root[@]}" /usr/sbin/update-rc.d "$service" disable >&2
    [[ ! -d /run/systemd/system ]] || "${as_root[@]}" systemctl unmask --runtime "$service" >&2
  }
  trap finish EXIT
  [[ ! -d /run/systemd/system ]] || "${as_root[@]}" systemctl mask --runtime "$service" >&2
  # Without systemd, a package starts only the services of the present run level, and 1 has none.
  apt_environment=(RUNLEVEL=1)
  install_missing "$service"
)

# Builds the named targets, or all, in build/.
build() {
  [[ -f $root/build/build.ninja ]] || meson setup "$root/build" "$root" >&2
  ninja -C "$root/build" "$@" >&2
}
