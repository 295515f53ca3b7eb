#!/bin/sh
# Install Solr, OpenRefine, two IIIF viewers, geckodriver and Label Studio into the given folder,
# unless they are there.
set -eu
folder=$1
mkdir -p "$folder"

from_conda_forge() {
    [ -e "$folder/$1/installed" ] && return
    if ! command -v micromamba >/dev/null; then
        echo "These tests take $1 from conda-forge: put micromamba on PATH and try again." >&2
        exit 1
    fi
    echo "Installing $1 in $folder/$1"
    micromamba create --yes --quiet --prefix "$(cd "$folder" && pwd)/$1" --channel conda-forge \
        $2
    touch "$folder/$1/installed"
}

from_conda_forge solr "apache-solr=10 openjdk=21"
from_conda_forge openrefine "openrefine=3.5 openjdk=21"
from_conda_forge geckodriver geckodriver

# Each package has a bundle with all that it needs.
from_npm() {
    [ -e "$folder/$1/installed" ] && return
    echo "Installing $1 in $folder/$1"
    mkdir -p "$folder/$1"
    (cd "$folder/$1" && tar -xzf "$(npm pack --silent "$1@$2")" && touch installed)
}

from_npm mirador 4.0
from_npm universalviewer 4.4

if [ ! -e "$folder/label-studio/installed" ]; then
    echo "Installing Label Studio in $folder/label-studio"
    "${PYTHON:-python3}" -m venv "$folder/label-studio"
    "$folder/label-studio/bin/pip" install --quiet --no-compile "label-studio==1.23.*"
    touch "$folder/label-studio/installed"
fi
