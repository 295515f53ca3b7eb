#!/bin/sh
# Install the servers and programs that the tests start, if they are missing.
set -eu
# Debian has no SeaweedFS.
if ! command -v weed >/dev/null && [ ! -x .venv/seaweedfs/bin/weed ]; then
    if conda=$(command -v micromamba || command -v mamba || command -v conda); then
        "$conda" create --yes --quiet --prefix "$PWD/.venv/seaweedfs" --override-channels \
            --channel conda-forge seaweedfs
    else
        .venv/bin/pip install --quiet py-rattler  # conda's own library
        .venv/bin/python - <<'END'
import asyncio
import rattler

async def install():
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["seaweedfs"], virtual_packages=machine)
    await rattler.install(packages, ".venv/seaweedfs", show_progress=False)

asyncio.run(install())
END
    fi
fi

missing=
PATH=$PATH:/usr/sbin:.venv/postgres/bin
ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || command -v initdb >/dev/null || missing=postgresql
if [ -n "$missing" ] && [ "$(id -u)" != 0 ] && command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix .venv/postgres --channel conda-forge postgresql
    missing=
fi
command -v chromium >/dev/null || missing="$missing chromium"
command -v openssl >/dev/null || missing="$missing openssl"
command -v nginx >/dev/null || missing="$missing nginx"
command -v soffice >/dev/null || missing="$missing libreoffice-writer-nogui libreoffice-impress-nogui"
for language in eng deu frk; do
    tesseract --list-langs 2>/dev/null | grep -qx $language || missing="$missing tesseract-ocr tesseract-ocr-$language"
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "The tests need these programs on PATH: $missing" >&2
    exit 1
fi
echo "Installing for the tests: $missing"
[ "$(id -u)" = 0 ] && as_root= || as_root=sudo
$as_root apt-get update --quiet=2
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install --quiet=2 --no-install-recommends $missing
# The tests start their own, and Debian's would listen on port 80.
case $missing in *nginx*) $as_root systemctl disable --now nginx 2>/dev/null || true ;; esac
