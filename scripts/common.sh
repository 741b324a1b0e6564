# Shared by the scripts beside it: where things are, and how to install what is missing.
project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/phosnav
# Outside the checkout, so that a new clone need not build Bevy again.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$cache/target}

if ! command -v cargo >/dev/null; then
  echo "phosnav needs Rust 1.95 or newer: see https://rustup.rs" >&2
  exit 1
fi

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian or Ubuntu packages that are missing.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "Without apt, make sure yourself of the equivalents of: $*" >&2
    return
  fi
  local package missing=()
  for package; do
    dpkg-query --show --showformat='${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  if ((${#missing[@]})); then
    echo "Installing with apt: ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
  fi
}

# Installs Python packages, given as pip's arguments, into the scripts' own virtual environment.
venv=$cache/venv
need_venv() {
  python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile "$@" >&2
}

# What it takes to build phosnav and to run it. The program fetches ONNX Runtime itself, with pip.
packages=(
  gcc libc6-dev pkg-config libudev-dev libasound2-dev libwayland-dev
  libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1 libvulkan1 mesa-vulkan-drivers
  libopenxr-loader1 libopenxr-dev
)
python3 -m pip --version >/dev/null 2>&1 || packages+=(python3-pip)
