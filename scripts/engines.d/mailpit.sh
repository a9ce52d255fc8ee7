# shellcheck shell=bash disable=SC2154 # install.sh sets $tools.

mailpit_program() { PATH=$PATH:$tools/mailpit/bin command -v mailpit; }

mailpit_install() {
  mailpit_program >/dev/null || install_conda mailpit || {
    echo "Building Mailpit with Go" >&2
    GOBIN=$tools/mailpit/bin go install github.com/axllent/mailpit@v1.27.11 >&2
  } || fail "Mailpit is missing; install it, or install micromamba and run this again"
}

# mailpit_up starts a mail server that delivers nothing, and shows what it gets in a browser.
mailpit_up() {
  local smtp web
  smtp=$(reserve_port "$1" 11025)
  web=$(reserve_port "$1" 18025)
  launch "$1" "$smtp" "$(mailpit_program)" --smtp "127.0.0.1:$smtp" --listen "127.0.0.1:$web" --database mail.db \
    --disable-version-check --smtp-disable-rdns
  echo "Mailpit takes mail at --smtp smtp://127.0.0.1:$smtp, and shows it at http://127.0.0.1:$web" >&2
  echo "SHORTLIST_TEST_MAILPIT=$(mailpit_program)" # each test starts a server of its own
}
