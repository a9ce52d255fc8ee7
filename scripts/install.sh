# shellcheck shell=bash
# Installs the programs that tests and benchmarks need. Sourced, not run.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/shortlist/tools

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# install_debian installs Debian packages, and fails where it has no right to.
install_debian() {
  local as_root=()
  command -v apt-get >/dev/null || return 1
  if [ "$(id -u)" != 0 ]; then
    sudo -n true 2>/dev/null || return 1
    as_root=(sudo)
  fi
  echo "Installing $* with apt-get" >&2
  "${as_root[@]}" apt-get update -qq >&2 &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

# install_conda installs a conda-forge package under $tools/NAME.
install_conda() {
  command -v micromamba >/dev/null || return 1
  echo "Installing $1 with micromamba" >&2
  micromamba create -y -q -p "$tools/$1" -c conda-forge "$1" >&2
}

# need makes sure of a program, given its name and its Debian package.
need() {
  command -v "$1" >/dev/null || install_debian "$2" || fail "$1 is missing; install it (on Debian: apt-get install $2)"
}

# need_node_modules installs the packages that check the dashboard, and the tests' OpenID Connect provider.
need_node_modules() {
  need npm npm
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund >&2
}

# need_python makes sure of a Python that can make virtual environments, which Debian packages apart.
need_python() {
  python3 -c 'import ensurepip' 2>/dev/null || install_debian python3-venv ||
    fail "Python 3 with venv is missing; install it (on Debian: apt-get install python3-venv)"
}

# install_python prints the folder of a virtual environment, given a name for it and pip's arguments. It is made once
# for each list of arguments and each Python.
install_python() {
  local venv
  need_python
  venv=$tools/$1-$({ echo "${@:2}"; python3 -VV; } | cksum | cut -d' ' -f1)
  if [ ! -e "$venv/installed" ] || [ ! -x "$venv/bin/python" ]; then
    echo "Installing $1 with pip" >&2
    python3 -m venv --clear "$venv" >&2 || fail "could not make a virtual environment in $venv"
    "$venv/bin/python" -m pip install -q --disable-pip-version-check "${@:2}" >&2 || fail "pip could not install $1"
    touch "$venv/installed"
  fi
  echo "$venv"
}

# install_maven prints a folder with the jars that a POM depends on, fetching them once.
install_maven() {
  local jars
  jars=$tools/$(basename "$1" .pom)-$(cksum <"$1" | cut -d' ' -f1)
  need keytool default-jre-headless
  if [ ! -d "$jars" ]; then
    need mvn maven
    echo "Installing $(basename "$1" .pom) with Maven" >&2
    mvn -q -B -f "$1" org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \
      -DincludeScope=runtime -DoutputDirectory="$jars.part" >&2 || fail "Maven could not fetch $1"
    mv "$jars.part" "$jars"
  fi
  echo "$jars"
}
