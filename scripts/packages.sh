# shellcheck shell=bash
# Sourced by the other scripts, from the top of the checkout.

# install_packages FILE...: installs whichever Debian packages in those lists are missing.
install_packages() {
    local wanted present missing=() package as_root=()
    mapfile -t wanted < <(sed -E 's/#.*//; s/[[:space:]]+//g; /^$/d' "$@" | sort -u)
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed. Needed: ${wanted[*]}" >&2
        return
    fi
    # What a package provides counts too: NodeSource's nodejs holds npm, and conflicts with Debian's.
    present=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' |
        sed -n 's/^installed //p' | tr ' ,' '\n')
    for package in "${wanted[@]}"; do
        grep -qxF "$package" <<<"$present" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    echo "Installing ${missing[*]}" >&2
    if [ "$(id -u)" -ne 0 ]; then
        as_root=(sudo)
        if ! command -v sudo >/dev/null; then
            echo "That needs root, and there is no sudo. As root: apt-get install ${missing[*]}" >&2
            return 1
        fi
    fi
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# build_in DIRECTORY TARGETS OPTION...: configures it, again if the options have changed, and builds.
build_in() {
    local directory=$1 targets=$2 again=()
    shift 2
    if [ ! -f "$directory/build.ninja" ] || [ "$(cat "$directory/.options" 2>/dev/null)" != "$*" ]; then
        [ ! -f "$directory/build.ninja" ] || again=(--reconfigure)
        local log
        log=$(meson setup "${again[@]}" "$directory" "$@" 2>&1) || {
            echo "$log" >&2
            return 1
        }
        echo "$*" >"$directory/.options"
    fi
    local quiet=(--quiet)
    [ ! -t 2 ] || quiet=()
    # shellcheck disable=SC2086  # a list of words
    ninja "${quiet[@]}" -C "$directory" $targets >&2
}

# Warnings are errors only in CI, so that a newer compiler never stops a user's build.
build_optimised() {
    build_in build "$1" -Doptimization=2 "-Dwerror=$([ "${TARE_STRICT-}" ] && echo true || echo false)"
}
