#!/bin/sh
# Gradescope runs this once, when it builds the autograder's image.
set -eu

apt-get update
apt-get install -y python3-venv gcc-riscv64-unknown-elf
python3 -m venv /autograder/venv
/autograder/venv/bin/pip install /autograder/source/uiap_hil-*.whl
