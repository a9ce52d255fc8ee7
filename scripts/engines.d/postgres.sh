# shellcheck shell=bash disable=SC2154 # install.sh sets $tools, and engines $state.

# postgres_bin prints the folder of PostgreSQL's server programs.
postgres_bin() {
  local dir
  for dir in /usr/lib/postgresql/*/bin "$(pg_config --bindir 2>/dev/null)" "$tools/postgresql/bin"; do
    if [ -x "$dir/initdb" ] && [ -x "$dir/postgres" ]; then
      echo "$dir"
      return
    fi
  done
  return 1
}

# PostgreSQL's programs refuse to run as root.
as_postgres=(env)
[ "$(id -u)" != 0 ] || as_postgres=(env -C / setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)

postgres_run() { "${as_postgres[@]}" "$(postgres_bin)/$1" "${@:2}"; }

# postgres_own makes a folder fit for a server's data.
postgres_own() {
  chmod 700 "$1"
  [ "$(id -u)" != 0 ] || chown -R nobody "$1"
}

# postgres_launch starts the server whose data is in a folder. A killed one leaves its lock.
postgres_launch() {
  local port
  port=$(reserve_port "$1" 15432)
  # shellcheck disable=SC2016 # The inner shell expands it.
  launch "$1" "$port" sh -c 'rm -f data/postmaster.pid; exec "$@"' - "${as_postgres[@]}" "$(postgres_bin)/postgres" \
    -D "$1/data" -h 127.0.0.1 -p "$port" -k '' -c max_connections=300
  await "PostgreSQL is ready" postgres_run pg_isready -h 127.0.0.1 -p "$port"
}

# postgres_url prints the URL of the servers in some folders.
postgres_url() {
  local dir hosts=
  for dir; do hosts+=,127.0.0.1:$(<"$dir/port"); done
  echo "postgres://shortlist:$(<"$state/postgres/password")@${hosts#,}/postgres?sslmode=disable"
}

postgres_install() {
  postgres_bin >/dev/null || install_debian postgresql || install_conda postgresql ||
    fail "PostgreSQL is missing; install it, or install micromamba and run this again"
}

postgres_up() {
  random_word >"$1/password"
  postgres_own "$1"
  # The tests open thousands of connections, and SCRAM is slow by design. Those through PgBouncer do use it. The method
  # "password" would be as slow, because the server would check the password against a SCRAM hash.
  postgres_run initdb --pgdata "$1/data" --username shortlist --pwfile "$1/password" \
    --auth md5 --encoding UTF8 --locale C --no-sync >/dev/null
  postgres_launch "$1"
  echo "SHORTLIST_DATABASE=$(postgres_url "$1")"
}
