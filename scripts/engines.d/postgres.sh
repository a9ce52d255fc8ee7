# shellcheck shell=bash disable=SC2154 # install.sh sets $tools.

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

# postgres_run runs one of those programs. They refuse to run as root.
postgres_run() {
  local program
  program=$(postgres_bin)/$1
  shift
  if [ "$(id -u)" = 0 ]; then
    (cd / && runuser -u nobody -- "$program" "$@")
  else
    "$program" "$@"
  fi
}

postgres_up() {
  local dir=$1 port password
  postgres_bin >/dev/null || install_debian postgresql || install_conda postgresql ||
    fail "PostgreSQL is missing; install it, or install micromamba and run this again"
  port=$(free_port 15432)
  password=$(od -An -N12 -tx1 /dev/urandom | tr -d ' \n')
  chmod 700 "$dir"
  echo "$password" >"$dir/password"
  [ "$(id -u)" != 0 ] || chown -R nobody "$dir"

  postgres_run initdb --pgdata "$dir/data" --username shortlist --pwfile "$dir/password" \
    --auth scram-sha-256 --encoding UTF8 --locale C --no-sync >/dev/null
  postgres_run pg_ctl start --pgdata "$dir/data" --log "$dir/log" --wait \
    -o "-h 127.0.0.1 -p $port -k '' -c max_connections=300" >/dev/null ||
    fail "PostgreSQL did not start: $(tail -n 5 "$dir/log")"
  echo "SHORTLIST_DATABASE=postgres://shortlist:$password@127.0.0.1:$port/postgres?sslmode=disable"
}

postgres_down() {
  [ ! -f "$1/data/postmaster.pid" ] || postgres_run pg_ctl stop --pgdata "$1/data" --mode immediate --wait >/dev/null || true
}
