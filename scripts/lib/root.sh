# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Makes and enters the Debian 13 root at $root, for systems whose own GIMP is older than 3.

: "${top:?}" "${cache:?}"
root=
debian_keys=/usr/share/keyrings/debian-archive-keyring.gpg

# The Debian mirror that the host's apt uses. On Ubuntu there is none, and debootstrap has a default.
debian_mirror() {
  # shellcheck disable=SC2016 # The fields are apt's.
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' |
    grep -m 1 -E '^https?://' || true
}

# own_apt FOLDER ARGUMENT...: apt-get, with the sources in FOLDER/list and its state beside them. It
# refuses an expired suite even where the system's settings do not.
own_apt() {
  mkdir -p "$1/lists/partial"
  apt-get -o Dir::Etc::SourceList="$1/list" -o Dir::Etc::SourceParts=/nonexistent \
    -o Dir::State::Lists="$1/lists" -o Dir::Cache="$1" -o Acquire::Languages=none \
    -o Acquire::Check-Date=true -o Acquire::Check-Valid-Until=true "${@:2}"
}

# list_suites FOLDER SUITE...: gets their lists for own_apt, or shows why apt refuses them.
list_suites() {
  local mirror suite
  mirror=$(debian_mirror)
  mkdir -p "$1"
  for suite in "${@:2}"; do
    echo "deb [signed-by=$debian_keys] ${mirror:-http://deb.debian.org/debian} $suite main"
  done >"$1/list"
  logged suites own_apt "$1" --error-on=any update || die "apt does not accept Debian's ${*: -1}."
}

# make_root SUITE
make_root() {
  # The root gets its name only when it is whole.
  local partial=$root.partial/root mirror proxy=${http_proxy-}
  [[ ! -e $root ]] || rmdir "$root" || die "$root is no Debian root. Point ND_ROOT elsewhere."
  have apt-get || die "making a Debian root needs apt. See docs/install.md."
  install_packages '' bubblewrap debian-archive-keyring debootstrap
  # debootstrap does not look whether a suite has expired. Only the rolling ones can.
  [[ $1 != sid ]] || list_suites "$root.partial/apt" sid

  mapfile -t mirror < <(debian_mirror)
  eval "$(apt-config shell proxy Acquire::http::Proxy)"
  say "Installing the base system of Debian $1, in $root."
  mkdir -p "$root.partial/debs"
  as_root rm -rf --one-file-system "$partial"
  # debootstrap fails on a path with a space, so it sees the folder as /mnt. In a mount namespace
  # of its own, it leaves nothing mounted when it is interrupted.
  # shellcheck disable=SC2016 # The inner shell expands its own arguments.
  logged debootstrap as_root env ${proxy:+"http_proxy=$proxy"} unshare --mount sh -c '
    mount --bind "$0" /mnt && cd /mnt && exec /usr/sbin/debootstrap --variant=minbase \
      --include=eatmydata --cache-dir=/mnt/debs "$@"' \
    "$root.partial" "$1" /mnt/root "${mirror[@]}" ||
    die "debootstrap failed. Mend what it reports, and run this again."

  as_root mkdir -p "$partial"/{etc/ssl/certs,usr/lib/locale}
  as_root touch "$partial"/etc/{hosts,resolv.conf}
  printf '#!/bin/sh\n# No package may start a service here.\nexit 101\n' |
    as_root install /dev/stdin "$partial/usr/sbin/policy-rc.d"
  {
    apt-config dump | grep -E '^Acquire::https?::Proxy "' || true
    echo 'Acquire::https::CaInfo "/run/host-certificates.crt";'
    echo 'APT::Keep-Downloaded-Packages "false";'
  } | as_root tee "$partial/etc/apt/apt.conf.d/90host" >/dev/null
  as_root mv -T "$partial" "$root"
  as_root rm -rf "$root.partial"
}

# administer_root COMMAND...: runs it as the root's administrator, with only the network shared.
administer_root() {
  as_root bwrap --die-with-parent --bind "$root" / --dev /dev --proc /proc --tmpfs /run \
    --ro-bind-try /etc/hosts /etc/hosts --ro-bind-try /etc/resolv.conf /etc/resolv.conf \
    --ro-bind-try /etc/ssl/certs/ca-certificates.crt /run/host-certificates.crt --chdir / \
    env -i PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
    ${http_proxy:+"http_proxy=$http_proxy"} ${https_proxy:+"https_proxy=$https_proxy"} \
    eatmydata "$@"
}

# The programs come from the root. All else, the user's files and display included, is the host's.
mount_system() {
  local path
  for path in usr etc var; do mounts+=(--bind "$root/$path" "/$path"); done
  for path in bin sbin lib lib64; do mounts+=(--symlink "usr/$path" "/$path"); done
  for path in /*; do
    case $path in
      /usr | /etc | /var | /bin | /sbin | /lib | /lib32 | /lib64 | /libx32) ;;
      *) [[ ! -d $path ]] || mounts+=(--dev-bind-try "$path" "$path") ;;
    esac
  done
  for path in /etc/{passwd,group,hosts,resolv.conf,ssl/certs} /usr/lib/locale; do
    [[ ! -e $root$path ]] || mounts+=(--ro-bind-try "$path" "$path")
  done
  mounts+=(--bind-try /var/tmp /var/tmp --tmpfs /usr/local)

  # A checkout or a home under /usr or /var would be hidden by the root's own.
  for path in "$top" "${HOME-}" "$(pwd -P)"; do
    [[ $path == /usr/* || $path == /var/* ]] || continue
    [[ $path == /usr/local/* || $path == /var/tmp/* || -d $root$path ]] ||
      as_root mkdir -p "$root$path"
    if [[ $path == "$top" ]] || ! compgen -G "$root$path/*" >/dev/null; then
      mounts+=(--bind-try "$path" "$path")
    fi
  done
}

# The driver's libraries must match the host's kernel module, so they cannot come from the root.
mount_nvidia() {
  local name path
  [[ -z ${cuda-} ]] || mounts+=(--ro-bind "$cuda" /usr/local/cuda)
  while read -r name path; do
    mounts+=(--ro-bind-try "$path" "/usr/local/lib/$name")
  done < <(/sbin/ldconfig -p | awk '$1 ~ /^lib(cuda\.|cudnn|nvidia-(ptx|nvvm|gpucomp|ml))/ &&
             $2 ~ /64/ && !seen[$1]++ { print $1, $NF }')
  for path in /usr/include/{,*-linux-gnu/}cudnn*.h; do
    [[ ! -e $path ]] || mounts+=(--ro-bind "$path" "/usr/local/include/${path##*/}")
  done
}

# enter_root COMMAND...: becomes that command, in the root, in the same folder, as the same user.
enter_root() {
  local mounts=() name
  mount_system
  mount_nvidia
  # These would lead to the host's compilers, libraries and Python.
  for name in CC CXX CPATH LD_PRELOAD PKG_CONFIG_PATH PYTHONHOME PYTHONPATH VIRTUAL_ENV; do
    mounts+=(--unsetenv "$name")
  done
  mounts+=(--setenv ND_IN_ROOT 1)
  mounts+=(--setenv PATH /usr/local/cuda/bin:/usr/sbin:/usr/bin --setenv CUDA_HOME /usr/local/cuda
    --setenv LD_LIBRARY_PATH /usr/local/lib:/usr/local/cuda/lib64 --chdir "$(pwd -P)")

  # Ctrl-C ends bwrap at once, which would kill the command before it has cleaned up.
  set -- setpriv --pdeathsig TERM "$@"
  if ((EUID == 0)) || bwrap --dev-bind / / true 2>/dev/null; then
    exec bwrap --die-with-parent "${mounts[@]}" "$@"
  fi
  # Ubuntu lets no ordinary user make namespaces, so root makes them and then becomes the user.
  have sudo || die "bwrap may not make a namespace here, and sudo is missing. Run this as root."
  exec sudo --preserve-env bwrap "${mounts[@]}" --setenv HOME "$HOME" \
    setpriv --reuid "$EUID" --regid "$(id -g)" --groups "$(id -G | tr ' ' ,)" "$@"
}

# interrupt_under PID: interrupts what that process runs through sudo and bwrap.
interrupt_under() {
  local pid=$1
  while [[ $(<"/proc/$pid/comm") =~ ^(sudo|bwrap)$ ]]; do
    read -r pid _ <"/proc/$pid/task/$pid/children" || [[ -n $pid ]] || return
  done
  [[ $pid != "$1" ]] && kill -INT "$pid"
}

# wait_in_root COMMAND...: as enter_root, but on Ctrl-C it ends only once the command has cleaned up.
wait_in_root() {
  local job status=0 interrupted=
  [[ -z $(trap -p INT) ]] || enter_root "$@"
  (
    trap '' INT QUIT
    enter_root env --default-signal=INT,QUIT "$@"
  ) <&0 &
  job=$!
  trap 'interrupted=yes; { interrupt_under "$job" || kill "$job" || true; } 2>/dev/null' INT
  wait "$job" || status=$?
  [[ -n $interrupted ]] || exit "$status"
  until wait; do :; done
  trap - INT
  kill -INT $$
  exit 130
}
