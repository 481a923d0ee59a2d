# shellcheck shell=bash
# Sourced from the top of the checkout, to find real files from other projects. They stay outside the
# checkout, and the tests that read them are skipped without them.
[ "${TARE_SAMPLES-}" ] || [ ! -d ../shared/samples ] || export TARE_SAMPLES=$PWD/../shared/samples
