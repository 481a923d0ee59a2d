# shellcheck shell=bash
# Sourced from the top of the checkout, to find real files from other projects and input generators.
# They stay outside the checkout, and what needs them is skipped without them.
for kind in samples workloads; do
    variable=TARE_${kind^^}
    [ "${!variable-}" ] || [ ! -d "../shared/$kind" ] || export "$variable=$PWD/../shared/$kind"
done
